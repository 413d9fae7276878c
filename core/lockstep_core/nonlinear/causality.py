"""Which of two series explains the other better, and whether one's past helps to predict the other.

Both questions are put to held-out errors, and tested by resampling their blocks.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr

from lockstep_core.arrays import Floats
from lockstep_core.nonlinear.gmc import generalized_correlation, heuristic_test
from lockstep_core.nonlinear.held_out import Folds, grid_nodes
from lockstep_core.nonlinear.series import aligned, complete, lagged, standardised
from lockstep_core.resampling import bootstrap_weights

MIN_POINTS = 60
_RESAMPLES = 1_000


@dataclass(frozen=True)
class Direction:
    points: int
    y_given_x: float
    x_given_y: float
    paper_t: float
    """Positive where the paper's rule makes x the kernel cause."""
    paper_p_value: float
    held_out_y_given_x: float
    held_out_x_given_y: float
    p_value: float
    """Small only if one series explains the other on held-out blocks, and better than the reverse."""

    def cause(self, alpha: float = 0.05) -> Literal["x", "y"] | None:
        if self.p_value > alpha:
            return None
        return "x" if self.held_out_y_given_x > self.held_out_x_given_y else "y"


@dataclass(frozen=True)
class Granger:
    points: int
    value: float
    """The share of y's held-out error, given its own last value, that x's last value removes."""
    p_value: float


def kernel_direction(y: ArrayLike, x: ArrayLike, seed: int = 0) -> Direction:
    """x is the kernel cause of y if GMC(y | x) > GMC(x | y). That is a statement about fit, not about mechanism.

    >>> x, noise = np.random.default_rng(0).standard_normal((2, 500))
    >>> kernel_direction(x**2 + noise, x).cause()
    'x'
    """
    ys, xs = map(standardised, complete(MIN_POINTS, {"y": y, "x": x}))
    folds = Folds(ys, xs)
    weights = _weights(folds, seed)

    def explained(response: Floats, regressor: Floats) -> Floats:
        about_mean = folds.less_line(response)
        return _gain(folds, about_mean, folds.less_curve(about_mean, grid_nodes(regressor)), weights)

    forward, backward = explained(ys, xs), explained(xs, ys)
    better, worse = (forward, backward) if forward[0] > backward[0] else (backward, forward)
    # Two claims are made, and each must stand: the better fit is real, and the two fits differ.
    p_value = min(2 * max(_p_value(folds, better), _p_value(folds, better - worse)), 1.0)
    y_given_x, x_given_y = generalized_correlation(ys, xs), generalized_correlation(xs, ys)
    paper = heuristic_test(y_given_x**0.5, x_given_y**0.5, len(ys))
    return Direction(len(ys), y_given_x, x_given_y, *paper, float(forward[0]), float(backward[0]), p_value)


def granger_gmc(y: ArrayLike, x: ArrayLike, seed: int = 0) -> Granger:
    """1 − E[(yₜ − E(yₜ | yₜ₋₁, xₜ₋₁))²] / E[(yₜ − E(yₜ | yₜ₋₁))²], on held-out blocks; below zero if x only adds noise.

    >>> x, y = np.random.default_rng(0).standard_normal((2, 500))
    >>> y[1:] += np.abs(x[:-1])
    >>> granger_gmc(y, x).p_value < 0.01, granger_gmc(x, y).p_value < 0.01
    (True, False)
    """
    ys, xs = aligned({"y": y, "x": x})
    now, before, other = map(standardised, complete(MIN_POINTS, {"y": ys, "y's past": lagged(ys), "x": lagged(xs)}))
    folds, own_nodes = Folds(now, other), grid_nodes(before)
    # A line comes first: a kernel alone flattens a persistent series, and anything correlated with it would then help.
    alone = folds.less_curve(folds.less_line(now, before), own_nodes)
    helped = folds.less_curve(alone, own_nodes, grid_nodes(other))
    gain = _gain(folds, alone, helped, _weights(folds, seed))
    return Granger(len(now), float(gain[0]), _p_value(folds, gain))


def _weights(folds: Folds, seed: int) -> Floats:
    """Weights on the blocks: the sample itself, and then its resamples."""
    return np.vstack([np.ones(folds.blocks), bootstrap_weights(folds.blocks, _RESAMPLES, np.random.default_rng(seed))])


def _gain(folds: Folds, before: Floats, after: Floats, weights: Floats) -> Floats:
    # An error that is only rounding leaves nothing to explain.
    errors = [weights @ folds.block_errors(residuals) + 1e-12 for residuals in (before, after)]
    gain: Floats = 1 - errors[1] / errors[0]
    return gain


def _p_value(folds: Folds, values: Floats) -> float:
    """For the claim that the quantity is above zero, from its value and then its resampled values.

    There are few blocks, so their spread is itself uncertain. Student's t allows for that; percentiles would not.
    """
    freedom = folds.blocks - 1
    error = values[1:].std() * (folds.blocks / freedom) ** 0.5
    return float(stdtr(freedom, -values[0] / max(error, 1e-9)))
