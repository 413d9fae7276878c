"""A simulated market with fat tails, volatility clustering, lead-lag links and recurring sell-offs."""

from collections.abc import Sequence

import numpy as np
from scipy.signal import lfilter

from lockstep.times import HOUR
from lockstep_core.arrays import Floats

# Invented names, so that nobody mistakes the demo for news about a real coin.
ASSETS = (
    *("ALFA", "BRAVO", "CHARLIE", "DELTA", "ECHO", "FOXTROT", "GOLF", "HOTEL", "INDIA", "JULIETT"),
    *("KILO", "LIMA", "MIKE", "NOVEMBER", "OSCAR", "PAPA", "QUEBEC", "ROMEO", "SIERRA", "TANGO"),
)

CYCLE_BARS = 800
JUMP_BARS = 72
_CALM_CORRELATION, _JUMP_CORRELATION = 0.35, 0.9
# As in real jumps, volatility rises with the correlation and prices fall. They make it good by the next one.
_JUMP_VOLATILITY, _FALL, _FALL_BARS = 2.0, 0.28, 24
_SECTORS, _SECTOR_SHARE = 4, 0.2
_LEAD = 0.2


class SimulatedMarket:
    """Bar 0 opens at `start`. A jump begins at bar `first_jump` and every `CYCLE_BARS` before and after it.

    Assets are in order of size, and each of the first quarter leads one of the last quarter by a bar.
    """

    def __init__(
        self,
        start: int,
        first_jump: int | None,
        assets: Sequence[str] = ASSETS,
        bar: int = HOUR,
        seed: int = 0,
    ) -> None:
        self.start = start
        self.assets = tuple(assets)
        self.bar = bar
        self.leads = [(leader, len(assets) - 1 - leader) for leader in range(len(assets) // 4)]
        self._first_jump = first_jump
        self._random = np.random.default_rng(seed)
        self._closes = np.empty((0, len(assets)))
        self._last_shocks = np.zeros(len(assets))
        self._mood = np.zeros((1, len(assets) + 1))

    def closes(self, bars: int) -> Floats:
        """The closes of the first `bars` bars, `[bar][asset]`. They never change once made."""
        while len(self._closes) < bars:
            last = self._closes[-1] if len(self._closes) else 1000 / np.arange(1, len(self.assets) + 1) ** 2
            self._closes = np.vstack([self._closes, last * np.exp(np.cumsum(self._more_returns(2048), axis=0))])
        return self._closes[:bars]

    def traded_value(self, column: int) -> float:
        """Per bar, in the quote currency."""
        return 1e7 * self.bar / HOUR / (column + 1)

    def _more_returns(self, count: int) -> Floats:
        size = len(self.assets)
        storm, drift = self._weather(np.arange(count)[:, np.newaxis] + len(self._closes))
        correlation = _CALM_CORRELATION + storm * (_JUMP_CORRELATION - _CALM_CORRELATION)
        sectors = self._fat_tailed(count, _SECTORS)[:, np.arange(size) % _SECTORS]
        own = _SECTOR_SHARE**0.5 * sectors + (1 - _SECTOR_SHARE) ** 0.5 * self._fat_tailed(count, size)
        shocks = np.sqrt(correlation) * self._fat_tailed(count, 1) + np.sqrt(1 - correlation) * own
        # Log volatility wanders slowly, for the market as a whole and for each asset.
        noise = 0.035 * self._random.standard_normal((count, size + 1))
        mood, self._mood = lfilter([1.0], [1.0, -0.98], noise, axis=0, zi=self._mood)
        shocks *= 0.007 * (self.bar / HOUR) ** 0.5 * np.exp(mood[:, :1] + mood[:, 1:])
        shocks *= 1 + storm * (_JUMP_VOLATILITY - 1)
        earlier = np.vstack([self._last_shocks, shocks[:-1]])
        self._last_shocks = shocks[-1].copy()
        for leader, follower in self.leads:
            shocks[:, follower] += _LEAD * earlier[:, leader]
        # Or chance could turn a sell-off into a rally.
        for stage in np.split(np.arange(count), np.flatnonzero(np.diff((drift < 0) + 2 * (storm == 1), axis=0)) + 1):
            shocks[stage] -= shocks[stage].mean() * (storm[stage[0]] == 1)
        return np.asarray(shocks + drift * (self.bar / HOUR) ** 0.5)

    def _weather(self, bars: np.ndarray) -> tuple[Floats, Floats]:
        """How far into a jump each bar is, from 0 to 1, and its mean log return."""
        if self._first_jump is None:
            return np.zeros(bars.shape), np.zeros(bars.shape)
        since_jump = (bars - self._first_jump) % CYCLE_BARS
        drift = np.where(since_jump < _FALL_BARS, -_FALL / _FALL_BARS, _FALL / (CYCLE_BARS - _FALL_BARS))
        return np.interp(since_jump, [JUMP_BARS, 2 * JUMP_BARS], [1.0, 0.0]), drift

    def _fat_tailed(self, count: int, size: int) -> Floats:
        """Student's t with 5 degrees of freedom, at unit variance."""
        return np.asarray(self._random.standard_t(5, (count, size)) * 0.6**0.5)
