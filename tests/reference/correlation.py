"""Correlations pair by pair, by SciPy where it has them."""

import warnings
from itertools import combinations_with_replacement

import numpy as np
from scipy import stats


def scipy_matrix(rows, method):
    if method == "fechner":
        rows = np.sign(
            rows - [np.mean(column[column == column]) if (column == column).any() else 0 for column in rows.T]
        )
    matrix = np.full((rows.shape[1],) * 2, np.nan)
    for i, j in combinations_with_replacement(range(len(matrix)), 2):
        x, y = rows[~np.isnan(rows[:, i] + rows[:, j])][:, [i, j]].T
        if method == "fechner":
            matrix[i, j] = matrix[j, i] = x @ y / np.sqrt((x @ x) * (y @ y)) if x.any() and y.any() else np.nan
        elif len(x) > 1:
            with warnings.catch_warnings(action="ignore"):
                matrix[i, j] = matrix[j, i] = {"kendall": stats.kendalltau, "pearson": stats.pearsonr}[method](x, y)[0]
    return matrix
