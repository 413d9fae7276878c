"""The generalized measure of correlation of Zheng, Shi and Zhang, as Allen and Hooper (2018) use it."""

from dataclasses import dataclass
from itertools import permutations

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr

from lockstep_core.arrays import Floats
from lockstep_core.nonlinear.kernel import fit_kernel
from lockstep_core.nonlinear.series import complete, standardised

MIN_POINTS = 20


@dataclass(frozen=True)
class GeneralizedCorrelation:
    value: float
    bandwidth: float
    """In the units of x."""
    points: int


def fit_generalized_correlation(y: ArrayLike, x: ArrayLike) -> GeneralizedCorrelation:
    response, regressor = complete(MIN_POINTS, {"y": y, "x": x})
    standard = standardised(regressor)
    fit = fit_kernel(standardised(response), standard)
    unit = float(np.ptp(regressor) / np.ptp(standard))
    return GeneralizedCorrelation(max(1 - fit.error, 0.0), fit.bandwidth * unit, len(response))


def generalized_correlation(y: ArrayLike, x: ArrayLike) -> float:
    """GMC(y | x) = 1 − E[(y − E(y | x))²] / Var y: the share of y's variance that any function of x explains.

    E(y | x) is a Gaussian kernel regression whose bandwidth minimises the leave-one-out error. Times at which either
    series is NaN are left out. The fit is in sample, so the value is a little above zero on pure noise.

    >>> x = np.linspace(-1, 1, 201)
    >>> round(generalized_correlation(x**2, x), 2), round(generalized_correlation(x, x**2), 2)
    (1.0, 0.0)
    """
    return fit_generalized_correlation(y, x).value


def generalized_correlation_matrix(columns: ArrayLike) -> Floats:
    """GMC(target | source) as `[source][target]`, for a table with a column for each series."""
    table = np.asarray(columns, np.float64)
    if table.ndim != 2:
        raise ValueError("pass a table with a row for each time and a column for each series")
    matrix = np.eye(table.shape[1])
    for source, target in permutations(range(len(matrix)), 2):
        matrix[source, target] = generalized_correlation(table[:, target], table[:, source])
    return matrix


def heuristic_test(one: float, other: float, points: int) -> tuple[float, float]:
    """The paper's t and two-sided p for the difference between the roots of two GMCs.

    It is Williams' test for dependent correlations, with the smaller standing in for the third correlation. It takes
    the points as independent and the fits as given, so it rejects far too often.

    >>> round(heuristic_test(0.5519368, 0.153411, 4504)[0], 1)  # the paper's Table 6 has 24.07
    24.1
    """
    third = min(one, other)
    determinant = 1 - one**2 - other**2 - third**2 + 2 * one * other * third
    spread = 2 * (points - 1) / (points - 3) * determinant + ((one + other) / 2) ** 2 * (1 - third) ** 3
    t = (one - other) * ((points - 1) * (1 + third) / max(spread, 1e-12)) ** 0.5
    return t, float(2 * stdtr(points - 3, -abs(t)))
