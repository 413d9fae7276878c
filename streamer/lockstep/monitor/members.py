"""The assets that each engine works on."""

from typing import Any

import numpy as np

from lockstep.monitor.fitness import Fitness
from lockstep.monitor.market import Market
from lockstep.monitor.stocks import Stocks
from lockstep_core.arrays import Floats

REVIEW_EVERY = 24


class Roster:
    """The assets fit for a window, or at most the `most` largest of them, in the market's order."""

    def __init__(self, fitness: Fitness, most: int | None) -> None:
        self.fitness = fitness
        self.most = most
        self.seat([])

    @property
    def window(self) -> int:
        return self.fitness.window

    @property
    def bars(self) -> int:
        return self.fitness.bars

    @property
    def excluded(self) -> dict[str, str]:
        assets = self.fitness.market.assets
        return {assets[column]: reason for column, reason in sorted(self.fitness.reasons.items())}

    def returns(self, count: int | None = None) -> Floats:
        """A copy of the members' last `count` returns, or of their window."""
        return self.fitness.market.returns.last(self.window if count is None else count).take(self.columns, axis=1)

    def seat(self, columns: list[int]) -> None:
        self.columns = np.array(sorted(columns), np.intp)
        self.assets = tuple(self.fitness.market.assets[column] for column in self.columns)

    def drop_unfit(self) -> None:
        self.seat([column for column in self.columns.tolist() if column not in self.fitness.reasons])

    def review(self, largest_first: list[int]) -> None:
        fit = [column for column in largest_first if column not in self.fitness.reasons]
        if self.most is not None:
            # A member keeps its seat until it is well down the list, as every change rebuilds an engine.
            seated = set(self.columns.tolist())
            fit = sorted(fit[: 2 * self.most], key=lambda column: column not in seated)[: self.most]
        self.seat(fit)


class Members:
    """Every roster of one monitor."""

    def __init__(self, market: Market) -> None:
        self.market = market
        self._stocks = Stocks(market)
        self._fitness: dict[int, Fitness] = {}
        self._rosters: dict[str, Roster] = {}

    def roster(self, window: int, most: int | None = None) -> Roster:
        """The roster for a window. Ask before the first bar."""
        if window not in self._fitness:
            self._fitness[window] = Fitness(self.market, window)
        return self._rosters.setdefault(f"{window}/{most}", Roster(self._fitness[window], most))

    @property
    def longest_window(self) -> int:
        return max(self._fitness)

    def advance(self) -> None:
        left = [fitness.advance() for fitness in self._fitness.values()]
        if self.market.count % REVIEW_EVERY == 0:
            self._review()
        elif any(left):
            for roster in self._rosters.values():
                roster.drop_unfit()

    def _review(self) -> None:
        largest_first = self.market.largest_first()
        # One verdict serves every window, so the longest window's reasons hold the last.
        stocks = self._stocks.left_out(self._fitness[self.longest_window].reasons)
        for fitness in self._fitness.values():
            fitness.review(largest_first, stocks)
        for roster in self._rosters.values():
            roster.review(largest_first)

    def state(self) -> dict[str, Any]:
        return {
            "assets": self.market.assets,
            "rosters": {key: {"members": r.assets, "excluded": r.excluded} for key, r in self._rosters.items()},
        }

    def restore(self, state: dict[str, Any] | None) -> None:
        """Catch up with a market that was loaded in bulk, from `state` as far as it still applies."""
        for fitness in self._fitness.values():
            fitness.recount()
        saved = state["rosters"] if state else {}
        column_of = {asset: column for column, asset in enumerate(self.market.assets)}
        for key in saved.keys() & self._rosters.keys():
            roster, excluded = self._rosters[key], saved[key]["excluded"]
            roster.seat([column_of[asset] for asset in saved[key]["members"] if asset in column_of])
            roster.fitness.reasons = {column_of[a]: reason for a, reason in excluded.items() if a in column_of}
        unchanged = state and tuple(state["assets"]) == self.market.assets and saved.keys() >= self._rosters.keys()
        if not unchanged and len(self.market.returns):
            self._review()
