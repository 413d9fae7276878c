"""Today's book against the market's past: on its worst days, in its deepest falls, and after a supposed shock."""

import numpy as np

from lockstep.assets.lookup import Lookup
from lockstep.monitor.basket import Basket
from lockstep.monitor.ledger.ledger import Ledger
from lockstep.monitor.measure import require_assets
from lockstep.monitor.measures.book.risk import RiskModel
from lockstep.settings.book import shocks_in
from lockstep.snapshot.book import PastFall, WhatIf, WorstDays
from lockstep.snapshot.signals import MARKET
from lockstep.times import DAY, HOUR, to_datetime
from lockstep_core import NotEnoughData
from lockstep_core.arrays import Bools, Floats
from lockstep_core.book.bad_days import betas, correlation_effect, deepest_falls, worst_days
from lockstep_core.book.value_at_risk import in_steps, most_to_lose
from lockstep_core.cleaning import known_means, without_lone_moves

_FEWEST_DAYS, _FEWEST_TO_CLEAN = 20, 5
_ORDINARY_STEPS = 720
_FALLS, _FALL_DAYS, _FEWEST_FALL_BARS = 5, 2, 5


class Scenarios:
    """Made for one bar. Raises `NotEnoughData` if the history is too short to have worst days."""

    def __init__(self, basket: Basket, ledger: Ledger) -> None:
        require_assets(basket.roster, 1)
        self._basket = basket
        self._market = market = basket.market
        self._ledger, self._model = ledger, RiskModel(ledger, market.settings.bar)
        self._lookup = Lookup(market.assets, market.settings.home)
        self._bars, self._step = ledger.bars, self._model.step(ledger.bars)
        returns = basket.returns(self._bars)
        if len(basket.roster.assets) >= _FEWEST_TO_CLEAN:
            # One coin's collapse is no fall of the market, though it is in the book's returns.
            returns = without_lone_moves(returns)[0]
        self._index = known_means(np.expm1(market.in_full(returns)))
        self._returns = in_steps(self._model.returns(), self._step)
        opens = market.times.last(self._bars)[self._bars % self._step :: self._step, 0].astype(np.int64)
        self._unit, periods = "day", opens // DAY
        if len(np.unique(periods)) < _FEWEST_DAYS:
            self._unit, periods = "hour", opens // HOUR
        self._periods = len(np.unique(periods))
        if self._periods < _FEWEST_DAYS:
            raise NotEnoughData(f"needs {_FEWEST_DAYS} hours or longer bars, and has {self._periods}")
        self._worst, self._worst_count = worst_days(in_steps(np.nan_to_num(self._index), self._step), periods)
        recent = max(_ORDINARY_STEPS, market.settings.coupling.window // self._step)
        self._ordinary = ~self._worst & (np.arange(len(periods)) >= len(periods) - recent)

    def worst_days(self, var: float | None) -> WorstDays:
        """`var` is the value at risk now."""
        coupled, usual = (None if var is None else self._var(var, rows) for rows in (self._worst, self._ordinary))
        rows = np.concatenate([np.zeros(self._bars % self._step, bool), self._worst.repeat(self._step)])
        return WorstDays(self._worst_count, self._periods, self._unit, coupled, usual, self._guessed(rows))

    def _var(self, now: float, rows: Bools) -> float:
        exposure = self._ledger.exposure
        return min(now * correlation_effect(self._returns, exposure, rows), most_to_lose(exposure))

    def betas(self, name: str) -> list[Floats | None]:
        """Each holding's, on ordinary days and on the worst."""
        found = (self._betas([name], rows) if self._watches(name) else None for rows in (self._ordinary, self._worst))
        return [None if slopes is None else slopes[0] for slopes in found]

    def what_if(self, text: str) -> WhatIf:
        """After a fall the others follow as on the worst days, and after a rise as on ordinary ones."""
        shocks, ledger = shocks_in(text), self._ledger
        if absent := [name for name in shocks if not self._watches(name)]:
            return WhatIf(text, withheld=f"{absent[0]} is not watched")
        slopes = self._betas(list(shocks), self._worst if sum(shocks.values()) < 0 else self._ordinary)
        if slopes is None:
            return WhatIf(text, withheld="the history does not show how the others follow")
        moves = np.expm1(np.log1p(list(shocks.values())) @ slopes)
        for name, shock in shocks.items():
            if (asset := self._lookup.nearest(name, held=True)) in ledger.assets:
                moves[ledger.assets.index(asset)] = shock
        held = {ledger.assets[at]: float(moves[at]) for at in np.flatnonzero(ledger.exposure)}
        return WhatIf(text, float(ledger.exposure @ moves), held)

    def past_falls(self) -> tuple[PastFall, ...]:
        index, ends = np.nan_to_num(self._index), self._ledger.ends.last()[:, 0]
        longest = max(round(_FALL_DAYS * self._model.day), _FEWEST_FALL_BARS)
        falls = (
            PastFall(
                start=to_datetime(ends[bars.start]),
                end=to_datetime(ends[bars.stop]),
                market=float(np.expm1(self._basket.path(self._bars, bars).levels[-1])),
                profit=float(self._ledger.exposure @ (np.prod(1 + self._model.returns()[bars], axis=0) - 1)),
                guessed=self._guessed(bars),
            )
            for bars in deepest_falls(index, longest, _FALLS)
        )
        return tuple(sorted(falls, key=lambda fall: fall.market))

    def _watches(self, name: str) -> bool:
        return name.lower() == MARKET or self._lookup.nearest(name, held=True) is not None

    def _betas(self, names: list[str], rows: Bools) -> Floats | None:
        factors = in_steps(np.column_stack([self._factor(name) for name in names]), self._step)
        return betas(self._returns[rows], factors[rows])

    def _factor(self, name: str) -> Floats:
        if name.lower() == MARKET:
            return self._index
        column = self._market.assets.index(self._lookup.nearest(name, held=True))
        return np.expm1(self._market.in_full(self._market.returns.last(self._bars)[:, column : column + 1])[:, 0])

    def _guessed(self, rows: Bools | slice) -> tuple[str, ...]:
        ledger = self._ledger
        guessed = ledger.guessed(self._bars)[rows].mean(axis=0) > 0.5
        return tuple(ledger.assets[at] for at in np.flatnonzero(guessed & (ledger.exposure != 0)))
