"""Kernel regression judged on stretches of time that it has not seen.

Leaving out one point is not enough for a series with memory, whose neighbours in time give the point away. Here whole
blocks are held out. Regressors are replaced by their normal scores, which changes no conditional mean and lets one
small grid serve any distribution, in one dimension or two.
"""

from functools import cache

import numpy as np
from scipy.special import ndtri

from lockstep_core.arrays import Floats, Ints
from lockstep_core.resampling import block_cuts

_FOLDS = 8
_MOST_BLOCKS = 64
_NODES = 64
_BANDWIDTHS = (1.0, 1.6, 2.5, 4.0, 6.5, 10.0, 16.0, 26.0)

# Where there is hardly any data the fit falls back to zero, as if this much weight lay there.
_PRIOR = 0.1


def grid_nodes(values: Floats) -> Ints:
    _, level, ties = np.unique(values, return_inverse=True, return_counts=True)
    scores = ndtri((np.cumsum(ties) - ties / 2) / len(values))[level]
    nodes: Ints = np.rint((scores - scores.min()) / np.ptp(scores) * (_NODES - 1)).astype(np.int64)
    return nodes


@cache
def _smoother(bandwidth: float) -> Floats:
    weights: Floats = np.exp(-0.5 * (np.subtract.outer(np.arange(_NODES), np.arange(_NODES)) / bandwidth) ** 2)
    return weights


class Folds:
    """Blocks of time, dealt in turn to folds. A table of residuals has a row for each fold's model."""

    def __init__(self, one: Floats, other: Floats) -> None:
        """For two standardised series. Where both are persistent, blocks are long enough to outlast their memory."""
        memory = abs((one[1:] @ one[:-1]) * (other[1:] @ other[:-1])) / len(one) ** 2
        independent_points = len(one) * (1 - memory) / (1 + memory)
        self.cuts = block_cuts(len(one), most=int(np.clip(independent_points / 2, _FOLDS, _MOST_BLOCKS)))
        self.blocks = len(self.cuts) - 1
        self.fold = np.repeat(np.arange(self.blocks) % _FOLDS, np.diff(self.cuts))
        self._training = (self.fold != np.unique(self.fold)[:, np.newaxis]).astype(np.float64)

    def block_errors(self, residuals: Floats) -> Floats:
        """Each block's sum of squares, under the model that did not see it."""
        errors: Floats = np.add.reduceat(residuals[self.fold, np.arange(len(self.fold))] ** 2, self.cuts[:-1])
        return errors

    def less_line(self, y: Floats, *regressors: Floats) -> Floats:
        """The residuals from least squares with a constant."""
        design = np.column_stack([np.ones(len(y)), *regressors])
        weighted = self._training[:, np.newaxis] * design.T
        fits = np.linalg.pinv(weighted @ design, hermitian=True) @ (weighted @ y)[..., np.newaxis]
        residuals: Floats = y - fits[..., 0] @ design.T
        return residuals

    def less_curve(self, residuals: Floats, nodes: Ints, beside: Ints | None = None) -> Floats:
        """What is left after a kernel regression on one regressor or two, at the bandwidths that hold out best."""
        folds, width = len(residuals), 1 if beside is None else _NODES
        cells = nodes * width + (0 if beside is None else beside) + _NODES * width * np.arange(folds)[:, np.newaxis]
        totals = np.array(
            [
                np.bincount(cells.ravel(), weights.ravel(), folds * _NODES * width).reshape(folds, _NODES, width)
                for weights in (self._training, self._training * residuals)
            ]
        )
        own = (self.fold, np.arange(len(self.fold)))
        own_cells, own_residuals = cells[own], residuals[own]

        def fitted(bandwidths: tuple[float, float], where: Ints) -> Floats:
            near = _smoother(bandwidths[0]) @ totals
            mass, total = (near if beside is None else near @ _smoother(bandwidths[1])).reshape(2, -1)
            values: Floats = total[where] / (mass[where] + _PRIOR)
            return values

        # Two regressors need wider kernels, and half the choices for each are enough.
        choices = [(each, each) for each in _BANDWIDTHS]
        if beside is not None:
            choices = [(first, second) for first in _BANDWIDTHS[3::2] for second in _BANDWIDTHS[2::2]]
        best = min(choices, key=lambda pair: np.square(own_residuals - fitted(pair, own_cells)).sum())
        return residuals - fitted(best, cells)
