"""Real events, labelled in hindsight by fixed rules. Bars are rows of returns, and a notice comes at a bar's close."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d

from lockstep_core.arrays import Floats
from lockstep_core.coupling.forecast import DAY, HORIZON, WEEK
from lockstep_core.coupling.mean_correlation import fisher, rolling_correlation
from lockstep_core.shifts.fall import equal_weighted

WARM_UP = 720
BORNE_OUT, JUMP = 0.15, 0.35
"""Rises in Fisher's z."""


class CrashRule(NamedTuple):
    fall: float
    bars: int
    blank: int
    """No other crash is counted within this many bars of one."""
    incident_gap: int
    """Notices at most this many bars apart are one incident."""


HOURS, MINUTES = CrashRule(0.15, 48, 96, 24), CrashRule(0.06, 60, 360, 180)


class Fall(NamedTuple):
    high: int
    low: int


class Hindsight:
    """Series have a value for each bar, and NaN where the prices do not reach."""

    def __init__(self, returns: Floats, rule: CrashRule = HOURS) -> None:
        self.rule = rule
        self.index = equal_weighted(returns)[1:]
        self.last_week = _trailing(returns, WEEK)
        self.next_days = _moved(_trailing(returns, HORIZON), -HORIZON)
        """z of mean correlation over the 168 bars up to each bar, and over the 72 after it."""
        self.before = _moved(self.last_week, DAY)
        self.jumps = _peaks(self.next_days - self.last_week, JUMP, WEEK)
        span = rule.bars + 1
        highest = maximum_filter1d(self.index, span, mode="nearest", origin=rule.bars // 2)
        lows = _peaks(highest - self.index, -math.log1p(-rule.fall), rule.blank)
        self.crashes = [Fall(low - rule.bars + int(self.index[low - rule.bars :][:span].argmax()), low) for low in lows]

    def borne_out(self, notice: int) -> bool | None:
        """Whether correlation after it stood well above that of the week before its last day. None if unknown."""
        rise = float(self.next_days[notice] - self.before[notice])
        return None if math.isnan(rise) else rise >= BORNE_OUT

    @staticmethod
    def finding(jump: int, notices: Sequence[int]) -> list[int]:
        return [notice for notice in notices if jump - DAY <= notice <= jump + HORIZON]

    @staticmethod
    def catching(crash: Fall, notices: Sequence[int]) -> list[int]:
        return [notice for notice in notices if crash.high < notice <= crash.low]

    def ahead(self, crash: Fall, notices: Sequence[int]) -> float:
        """The share of the fall, in logs, still to come at the first notice of it. A miss is 0."""
        first = min(self.catching(crash, notices), default=crash.low)
        return float((self.index[first] - self.index[crash.low]) / (self.index[crash.high] - self.index[crash.low]))


def runs_of(notices: Sequence[int], gap: int) -> list[list[int]]:
    """
    >>> runs_of([1, 3, 9], 2)
    [[1, 3], [9]]
    """
    runs: list[list[int]] = []
    for notice in sorted(notices):
        if not runs or notice - runs[-1][-1] > gap:
            runs.append([])
        runs[-1].append(notice)
    return runs


def _trailing(returns: Floats, span: int) -> Floats:
    return np.concatenate([np.full(span - 1, np.nan), fisher(rolling_correlation(returns, span))])[: len(returns)]


def _moved(series: Floats, bars: int) -> Floats:
    moved = np.roll(series, bars)
    moved[slice(bars) if bars > 0 else slice(bars, None)] = np.nan
    return moved


def _peaks(series: Floats, least: float, blank: int) -> list[int]:
    left, peaks = np.nan_to_num(series), []
    left[:WARM_UP] = 0
    while left.max() >= least:
        peaks.append(peak := int(left.argmax()))
        left[max(peak - blank, 0) : peak + blank + 1] = 0
    return sorted(peaks)
