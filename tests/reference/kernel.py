"""Nadaraya-Watson regression from the full matrix of weights."""

import numpy as np
from scipy.optimize import minimize_scalar


def exact_gmc(y, x, scan=12):
    """GMC(y | x) and its bandwidth, by a scan of the leave-one-out error and then Brent's method."""
    squares = np.subtract.outer(x, x) ** 2
    np.fill_diagonal(squares, np.inf)
    nearest = squares.min(axis=1, keepdims=True)

    def error(log_bandwidth, distances):
        # Exponents far below the largest count for nothing, and denormal results would be slow.
        weights = np.exp(np.maximum(distances * (-0.5 * np.exp(-2 * log_bandwidth)), -100))
        return np.mean((y - weights @ y / weights.sum(axis=1)) ** 2)

    relative = squares - nearest
    grid = np.log(x.std() * np.geomspace(0.01, 10, scan))
    start, step = min(grid, key=lambda each: error(each, relative)), grid[1] - grid[0]
    best = minimize_scalar(error, bounds=(start - step, start + step), args=(relative,), options={"xatol": 1e-3}).x
    np.fill_diagonal(squares, 0)
    return 1 - error(best, squares) / y.var(), np.exp(best)
