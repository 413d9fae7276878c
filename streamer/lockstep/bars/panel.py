"""Bars of several assets on one time axis."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple, Self

import numpy as np

from lockstep_core.arrays import Floats, Ints

Watchlists = Mapping[int, tuple[str, ...]]
"""The assets that a monitor watched, by the open of the first bar that it took with them, in time order."""


class Bar(NamedTuple):
    time: int
    end: int
    closes: Floats
    traded: Floats


@dataclass(frozen=True)
class Panel:
    """Rows in time order. `closes` and `traded` (value, in the quote currency) are `[row][asset]`, NaN if unknown."""

    assets: tuple[str, ...]
    times: Ints
    ends: Ints
    closes: Floats
    traded: Floats
    watchlists: Watchlists = field(default_factory=dict)
    """Known only for a live run's bars."""

    @classmethod
    def blank(cls, assets: Sequence[str], times: Ints, ends: Ints) -> Self:
        shape = (len(times), len(assets))
        return cls(tuple(assets), times, ends, np.full(shape, np.nan), np.full(shape, np.nan))

    @classmethod
    def joined(cls, parts: Sequence["Panel"]) -> Self:
        """Panels of the same assets, one after another."""
        fields = ((part.times, part.ends, part.closes, part.traded) for part in parts)
        times, ends, closes, traded = map(np.concatenate, zip(*fields, strict=True))
        return cls(parts[0].assets, times, ends, closes, traded)

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, rows: slice) -> "Panel":
        cells = self.times[rows], self.ends[rows], self.closes[rows], self.traded[rows]
        return Panel(self.assets, *cells, self.watchlists)

    def __iter__(self) -> Iterator[Bar]:
        return map(Bar, self.times.tolist(), self.ends.tolist(), self.closes, self.traded)

    def select(self, assets: Sequence[str]) -> "Panel":
        """A copy with these columns, in this order. An asset that it lacks is unknown throughout."""
        column_of = {asset: column for column, asset in enumerate(self.assets)}
        places = [place for place, asset in enumerate(assets) if asset in column_of]
        columns = [column_of[assets[place]] for place in places]
        chosen = Panel.blank(assets, self.times, self.ends)
        chosen.closes[:, places], chosen.traded[:, places] = self.closes[:, columns], self.traded[:, columns]
        return replace(chosen, watchlists=self.watchlists)

    def watched_from(self) -> dict[int, tuple[str, ...]]:
        """The first row and each at which the watchlist changes, with its list. The oldest covers earlier rows."""
        rows = np.searchsorted(self.times, list(self.watchlists)).tolist()
        by_row = {0: next(iter(self.watchlists.values()), self.assets)}
        by_row |= {row: assets for row, assets in zip(rows, self.watchlists.values(), strict=True) if row < len(self)}
        return dict(next(run) for _, run in groupby(by_row.items(), key=lambda change: set(change[1])))

    def between(self, start: int | None, end: int | None) -> "Panel":
        """The bars that open from `start` and before `end`."""
        first, stop = (None if time is None else int(np.searchsorted(self.times, time)) for time in (start, end))
        return self[first:stop]

    def from_first_price(self) -> "Panel":
        """Without the leading rows in which no asset has a price."""
        priced = np.flatnonzero(~np.isnan(self.closes).all(axis=1))
        return self[priced[0] if len(priced) else len(self) :]

    def chunks(self, size: int) -> Iterator["Panel"]:
        return (self[start : start + size] for start in range(0, len(self), size))
