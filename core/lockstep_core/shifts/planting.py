"""Events of known size, planted in real returns. Each function gives the stretch's new returns."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from lockstep_core.arrays import Floats

REFERENCE = 720


def closed_ranks(returns: Floats, start: int, length: int) -> Floats:
    """Each asset's distance from the bar's mean is halved, at unchanged volatility.

    It is done on returns divided by their deviation over the 720 bars before, and takes a mean correlation of 0.6 to
    about 0.85.
    """
    deviations = np.array([_deviations(returns[max(bar - REFERENCE, 0) : bar]) for bar in range(start, start + length)])
    scaled = returns[start : start + length] / deviations
    means = np.ma.masked_invalid(scaled).mean(axis=1, keepdims=True).filled(np.nan)
    closer = (scaled + means) / 2
    planted: Floats = closer * (_deviations(scaled.ravel()) / _deviations(closer.ravel())) * deviations
    return planted


def feedback_loop(returns: Floats, start: int, length: int, ring: Sequence[int], strength: float = 1.0) -> Floats:
    """Each member's return times exp(strength · (2u − 1)), u being the percentile of its predecessor's last move."""
    planted = returns[start - 1 : start + length].copy()
    moves = {leader: np.sort(np.abs(returns[~np.isnan(returns[:, leader]), leader])) for leader in ring}
    for earlier, row in pairwise(planted):
        for leader, follower in pairwise([*ring, ring[0]]):
            if not np.isnan(earlier[leader]):
                percentile = np.searchsorted(moves[leader], abs(earlier[leader])) / len(moves[leader])
                row[follower] *= np.exp(strength * (2 * percentile - 1))
    return planted[1:]


def _deviations(returns: Floats) -> Floats:
    """NaN for a series that is unknown or constant."""
    deviations = np.ma.filled(np.ma.masked_invalid(returns).std(axis=0), np.nan)
    return np.where(deviations > 0, deviations, np.nan)
