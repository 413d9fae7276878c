"""One asset's bars from an exchange's candles, trusting none of them."""

import numpy as np

from lockstep.bars.rule import BREAK_RATIO, CARRIED_FOR
from lockstep_core.arrays import Bools, Floats


def broken(before: Floats, after: Floats) -> Bools:
    """Where two prices with no trading between them cannot be of the same thing."""
    return (after > BREAK_RATIO * before) | (BREAK_RATIO * after < before)


class CandleGrid:
    """Places for the candles from `start` to `end`, and for the few before them that judging those takes."""

    def __init__(self, start: int, end: int, length: int) -> None:
        self._lead = max(CARRIED_FOR // length, 1)
        self.start, self.end, self.length = start - self._lead * length, end, length
        cells = np.full((5, (end - self.start) // length), np.nan)
        self._opens, self._highs, self._lows, self._closes, self._volumes = cells
        self.rejected = 0

    def add(self, rows: Floats, now: int) -> int | None:
        """Take rows of time, open, high, low, close and volume. Returns the newest time among them that can be true."""
        real = (rows[:, 0] >= self.start) & (rows[:, 0] <= now + self.length)
        real[real] = rows[real, 0] % self.length == 0
        wanted = rows[real & (rows[:, 0] < self.end)]
        times, opens, highs, lows, closes, volumes = wanted.T
        # A low of zero is a missing field if the open is sound, and must not cost the close.
        lows = np.where((lows == 0) & (opens > 0) & (opens <= highs), np.minimum(opens, closes), lows)
        # A little slack, as some exchanges round the close differently.
        sound = (lows > 0) & (highs >= lows) & (closes >= 0.99 * lows) & (closes <= 1.01 * highs) & np.isfinite(highs)
        places = (times[sound].astype(np.int64) - self.start) // self.length
        self._opens[places] = np.where(opens > 0, opens, np.nan)[sound]
        self._highs[places], self._lows[places], self._closes[places] = highs[sound], lows[sound], closes[sound]
        self._volumes[places] = np.where((volumes >= 0) & np.isfinite(volumes), volumes, np.nan)[sound]
        disputed = places[self._closes[places] != closes[sound]]
        self._closes[disputed] = np.nan
        self.rejected += int(np.count_nonzero(~real) + np.count_nonzero(~sound)) + len(disputed)
        return int(rows[real, 0].max()) if real.any() else None

    def bars(self, bar: int) -> tuple[Floats, Floats]:
        """Closes and traded values of bars that are a whole number of candles long."""
        lead, each = self._lead, bar // self.length
        # A halted asset may go on getting flat candles, which would pass for very low volatility.
        places = np.arange(len(self._closes))
        idle_for = places - np.maximum.accumulate(np.where(self._volumes == 0, -1, places))
        stale = idle_for[lead:].reshape(-1, each)[:, -1] >= max(lead, each)
        # A crash is traded through within a candle. A new unit or a reused ticker shows between two,
        # unless the second opens at a price that the first traded at.
        before, opens = slice(lead - 1, -1), self._opens[lead:]
        untraded = (opens > self._highs[before]) | (opens < self._lows[before])
        breaks = (broken(self._closes[before], opens) & untraded).reshape(-1, each).any(axis=1)
        closes = np.where(stale | breaks, np.nan, self._closes[lead:].reshape(-1, each)[:, -1])
        traded = np.nansum((self._closes * self._volumes)[lead:].reshape(-1, each), axis=1)
        return closes, np.where(np.isnan(closes), np.nan, traded)
