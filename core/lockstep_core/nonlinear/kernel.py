"""Gaussian Nadaraya-Watson regression on one variable, with the bandwidth that cross-validates best.

Points are shared between the two nearest nodes of a grid, an eighth of the bandwidth apart, and only occupied nodes are
kept, so far outliers cost nothing. Binning is too coarse for a point with hardly any neighbour, which is done exactly.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize_scalar

from lockstep_core.arrays import Floats
from lockstep_core.jit import kernel

_NODES_PER_BANDWIDTH = 8
_REACH = 6 * _NODES_PER_BANDWIDTH
_LONELY = 0.05

# Sharing a point between nodes, and reading it back, each add a sixth of a squared step to the kernel's variance.
_VARIANCE = _NODES_PER_BANDWIDTH**2 - 1 / 3
_WEIGHTS = np.exp(-0.5 * np.arange(_REACH + 1) ** 2 / _VARIANCE) * _NODES_PER_BANDWIDTH / _VARIANCE**0.5

# The error can have several minima, so a scan comes first, from far inside the bulk of x to well past its range.
_SCAN_STEP = 0.35
_NARROWEST, _WIDEST = 0.003, 10.0


@dataclass(frozen=True)
class KernelFit:
    bandwidth: float
    error: float
    """The mean squared residual."""
    left_out_error: float
    """The same, when each point is predicted from all the others."""


def fit_kernel(y: Floats, x: Floats) -> KernelFit:
    """Regress y on x, which are known everywhere. x must vary."""
    order = np.argsort(x, kind="stable")
    x, y = x[order] - x[order[0]], y[order]

    def left_out_error(log_bandwidth: float) -> float:
        return _errors(x, y, np.exp(log_bandwidth), _WEIGHTS)[1]

    bulk = max(float(np.ptp(np.quantile(np.unique(x), (0.25, 0.75)))), 1e-9 * x[-1])
    scan = np.arange(np.log(_NARROWEST * bulk), np.log(_WIDEST * x[-1]), _SCAN_STEP)
    start = min(scan, key=left_out_error)
    bounds = (start - _SCAN_STEP, start + _SCAN_STEP)
    bandwidth = np.exp(minimize_scalar(left_out_error, bounds=bounds, method="bounded", options={"xatol": 1e-3}).x)
    return KernelFit(float(bandwidth), *_errors(x, y, bandwidth, _WEIGHTS))


@kernel
def _errors(x: Floats, y: Floats, bandwidth: float, weights: Floats) -> tuple[float, float]:
    """The mean squared residual with and without each point itself. x rises from zero."""
    n = len(x)
    nodes, masses, sums = np.empty(2 * n, np.int64), np.zeros(2 * n), np.zeros(2 * n)
    below, shares = np.empty(n, np.int64), np.empty(n)
    used = 0
    for point in range(n):
        position = x[point] * (_NODES_PER_BANDWIDTH / bandwidth)
        node = int(position)
        for needed in range(node, node + 2):
            if used == 0 or nodes[used - 1] < needed:
                nodes[used] = needed
                used += 1
        below[point], shares[point] = used - 2, position - node
        masses[used - 2] += 1 - shares[point]
        masses[used - 1] += shares[point]
        sums[used - 2] += (1 - shares[point]) * y[point]
        sums[used - 1] += shares[point] * y[point]

    near_masses, near_sums = np.empty(used), np.empty(used)
    first = 0
    for place in range(used):
        while nodes[first] < nodes[place] - _REACH:
            first += 1
        mass, total, other = 0.0, 0.0, first
        while other < used and nodes[other] <= nodes[place] + _REACH:
            weight = weights[abs(nodes[other] - nodes[place])]
            mass += weight * masses[other]
            total += weight * sums[other]
            other += 1
        near_masses[place], near_sums[place] = mass, total

    error, left_out_error = 0.0, 0.0
    for point in range(n):
        place, share = below[point], shares[point]
        own = weights[0] - 2 * share * (1 - share) * (weights[0] - weights[1])
        mass = (1 - share) * near_masses[place] + share * near_masses[place + 1] - own
        others = ((1 - share) * near_sums[place] + share * near_sums[place + 1] - own * y[point]) / mass
        if mass < _LONELY:
            mass, others = _exactly(x, y, point, bandwidth)
        miss = y[point] - others
        left_out_error += miss**2
        error += (miss * mass / (mass + 1)) ** 2
    return error / n, left_out_error / n


@kernel
def _exactly(x: Floats, y: Floats, point: int, bandwidth: float) -> tuple[float, float]:
    """The other points' weight at this one, and their weighted mean."""
    nearest = min(
        x[point] - x[point - 1] if point > 0 else np.inf, x[point + 1] - x[point] if point + 1 < len(x) else np.inf
    )
    # Weights are taken relative to the nearest neighbour's, or they could all round to zero.
    floor = 0.5 * (nearest / bandwidth) ** 2
    mass, total = 0.0, 0.0
    for step in (-1, 1):
        other = point + step
        while 0 <= other < len(x):
            exponent = floor - 0.5 * ((x[other] - x[point]) / bandwidth) ** 2
            if exponent < -20:
                break
            mass += np.exp(exponent)
            total += np.exp(exponent) * y[other]
            other += step
    return mass * np.exp(-floor), total / mass
