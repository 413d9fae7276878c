"""Have assets begun to move together?

A bar gives one draw of the market's move m but N draws of how assets stray from it, so the spread s of a bar's
scaled returns shows a change of correlation within a few bars, where a correlation coefficient needs dozens. Two
series are made of them:

    dominance  u = log(|m|/s + 2)   free of the volatility level
    tightness  x = 1.8 u − log s    a spread that is small for the market's move

Each is averaged over three spans of newest bars, less its earlier values weighted by a power of their age, and
divided by the noise of that difference. Tightness finds assets closing ranks; dominance finds a market factor that
has grown. The constants were chosen on hourly crypto prices of 2020 and 2021, and sit on a broad plateau.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from lockstep_core.arrays import Floats
from lockstep_core.engine import NotEnoughData
from lockstep_core.jit import summing_kernel
from lockstep_core.shifts.cleaning import without_lone_moves
from lockstep_core.shifts.shift import Shift


class Pace(NamedTuple):
    spans: tuple[int, ...]
    wander: float
    """How far tightness wanders in ordinary times, beyond its bar-to-bar noise."""


HOURS, MINUTES = Pace((6, 12, 24), 0.12), Pace((12, 24, 48), 0.07)

LEAST_BARS = 120
BEFORE = 168
"""Bars before the span over which the earlier level is quoted."""

_SOFTENING = 2.0
_DOMINANCE_WEIGHT = 1.8
_DOMINANCE_WANDER = 0.06
# Dominance has the heavier tail, and would otherwise take most of the alarm budget.
_DOMINANCE_HANDICAP = 0.5
# A fall in log volatility beyond this is a market going quiet, which narrows the spread without any coupling.
_QUIETER = 0.35
# Each unit beyond costs this many times the most that it could have added to the score.
_PENALTY = 1.2
# So much more log volatility than usual, over this many spans, is a storm.
_STORM, _STORM_SPANS = 0.2, 4
# The least rise in Fisher's z of mean correlation that may be called one.
_LEAST_RISE = 0.1
_LEAST_SPREAD = 0.01
_SMALL_SAMPLE = 0.5
_LEAST_PRESENT = 0.4


@dataclass(frozen=True)
class CouplingJump:
    """Levels are mean pairwise correlations."""

    up: Shift
    down: Shift
    scaled: Floats
    """The bars that were used, each column at unit deviation."""

    def joiners(self, span: int) -> Floats:
        """How much each asset's correlation with the rest has risen."""
        return _with_the_rest(self.scaled[-span:]) - _with_the_rest(self.scaled[-span - BEFORE : -span])


def coupling_jump(returns: Floats, pace: Pace = HOURS) -> CouplingJump:
    """Judge the newest rows against all the others. Unknown returns, and zeros, which may be stale, are left out."""
    scaled, deviations = without_lone_moves(returns)
    scaled /= deviations
    ordered = scaled.copy()
    ordered[scaled == 0] = np.nan
    ordered.sort(axis=1)
    series = _read_bars(ordered, _spread_weights(returns.shape[1]))
    if (unusable := np.isnan(series[0])).any():
        scaled, series = scaled[~unusable], series[:, ~unusable]
    dominance, log_spread, log_size, noisiness = series
    if len(scaled) < LEAST_BARS:
        raise NotEnoughData(f"needs {LEAST_BARS} bars in which most assets moved, and has {len(scaled)}")
    with_lately = _contrasts(len(scaled), pace.spans, decay=1.5, delay=0.3)
    with_usual = _contrasts(len(scaled), pace.spans, decay=1.0, delay=2.0)
    tightness = _scores(_DOMINANCE_WEIGHT * dominance - log_spread, with_lately, noisiness, pace.wander)
    dominant = _scores(dominance, with_usual, noisiness, _DOMINANCE_WANDER)
    calming = _calming(log_size, with_lately, pace.spans[-1])
    ups, downs = [], []
    for span, tight, dominates in zip(pace.spans, tightness, dominant, strict=True):
        before, now = mean_correlation(scaled[-span - BEFORE : -span]), mean_correlation(scaled[-span:])
        rise = _fisher(now) - _fisher(before)
        evidence = max(tight - _PENALTY / pace.wander * calming, dominates - _DOMINANCE_HANDICAP)
        ups.append(Shift(_if_confirmed(evidence, rise), span, before, now))
        downs.append(Shift(_if_confirmed(-dominates, -rise), span, before, now))
    return CouplingJump(max(ups, key=lambda up: up.score), max(downs, key=lambda down: down.score), scaled)


class _Contrasts(NamedTuple):
    weights: Floats
    """`[span][bar]`: the span's mean less the past's."""
    squares: Floats


@lru_cache(maxsize=16)
def _contrasts(bars: int, spans: tuple[int, ...], decay: float, delay: float) -> _Contrasts:
    """A past bar weighs (age + delay · span) to the power of −decay."""
    weights = np.empty((len(spans), bars))
    for row, span in zip(weights, spans, strict=True):
        past = (np.arange(bars - span, 0, -1) - 0.5 + delay * span) ** -decay
        row[:-span], row[-span:] = -past / past.sum(), 1 / span
    return _Contrasts(weights, weights**2)


def _calming(log_size: Floats, contrasts: _Contrasts, span: int) -> float:
    """How much further volatility has fallen than noise explains. A storm's passing is allowed least."""
    # The worst of the spans, as one that straddles a collapse makes it look mild.
    fall = -float((contrasts.weights @ log_size).min())
    storm = (log_size[-_STORM_SPANS * span : -span].mean() - log_size.mean()) - _STORM
    return max(fall - _QUIETER + min(max(float(storm), 0.0), _QUIETER), 0.0)


def _if_confirmed(evidence: float, rise: float) -> float:
    """The evidence, unless correlation itself has not moved that way."""
    return min(evidence, max(evidence, 0.0) * min(max(rise / _LEAST_RISE, 0.0), 1.0))


def _fisher(correlation: float) -> float:
    return math.atanh(min(max(correlation, -0.999), 0.999))


def _scores(series: Floats, contrasts: _Contrasts, noisiness: Floats, wander: float) -> list[float]:
    steps = series[1:] - series[:-1]
    noise = contrasts.squares @ noisiness * (steps @ steps / (2 * noisiness.sum()))
    scores: list[float] = (contrasts.weights @ series / np.sqrt(noise + wander**2)).tolist()
    return scores


@lru_cache(maxsize=4)
def _spread_weights(size: int) -> Floats:
    """Row n weighs n sorted values into a deviation, unbiased for normal data, in which the extremes count little."""
    weights = np.zeros((size + 1, size))
    for count in range(2, size + 1):
        quantiles = (np.arange(count) + 0.5) / count
        wave = np.sin(2 * np.pi * (quantiles - 0.5))
        weights[count, :count] = wave / (wave @ ndtri(quantiles))
    return weights


@summing_kernel
def _read_bars(ordered: Floats, weights: Floats) -> Floats:
    """Each sorted row's dominance, log spread, log size and relative noise; NaN where too few assets are present."""
    bars, size = ordered.shape
    series = np.empty((4, bars))
    for t in range(bars):
        count = size
        while count and math.isnan(ordered[t, count - 1]):
            count -= 1
        if count < max(2.0, _LEAST_PRESENT * size):
            series[0, t] = math.nan
            continue
        total = spread = 0.0
        for i in range(count):
            total += ordered[t, i]
            spread += weights[count, i] * ordered[t, i]
        if count >= 5:
            total += ordered[t, 1] - ordered[t, 0] + ordered[t, count - 2] - ordered[t, count - 1]
        # Two or three assets often agree by chance, which must not read as a spread of nothing.
        move = abs(total) / count
        spread += _LEAST_SPREAD + move / count**2
        # The logarithm of a spread from few values runs low, so a hole would look like tightness.
        spread *= 1 + _SMALL_SAMPLE / count
        series[0, t] = math.log(move / spread + _SOFTENING)
        series[1, t] = math.log(spread)
        series[2, t] = math.log(move * move + spread * spread) / 2
        series[3, t] = 1 / count
    return series


@summing_kernel
def mean_correlation(returns: Floats) -> float:
    """Mean pairwise correlation about zero, over known cells."""
    bars, size = returns.shape
    per_unit, counts = np.zeros(size), np.zeros(size)
    for t in range(bars):
        for i in range(size):
            known = returns[t, i] == returns[t, i]
            per_unit[i] += returns[t, i] ** 2 if known else 0.0
            counts[i] += 1.0 if known else 0.0
    for i in range(size):
        per_unit[i] = math.sqrt(counts[i] / per_unit[i]) if per_unit[i] > 0 else math.nan
    products = pairs = 0.0
    for t in range(bars):
        total = squares = present = 0.0
        for i in range(size):
            value = returns[t, i] * per_unit[i]
            total += value if value == value else 0.0
            squares += value * value if value == value else 0.0
            present += 1.0 if value == value else 0.0
        products += total * total - squares
        pairs += present * (present - 1)
    return min(products / max(pairs, 1.0), 1.0)


def _with_the_rest(scaled: Floats) -> Floats:
    own = np.nan_to_num(scaled)
    rest = own.sum(axis=1, keepdims=True) - own
    scale = np.sqrt((own**2).sum(axis=0) * (rest**2).sum(axis=0))
    correlations: Floats = (own * rest).sum(axis=0) / np.where(scale > 0, scale, np.nan)
    return correlations
