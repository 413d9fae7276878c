"""Is the market, or the user's book, suddenly far more volatile?"""

import math
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from lockstep.monitor.book import holdings_of, yearly_factor
from lockstep.monitor.measure import require_assets, require_bars
from lockstep.monitor.members import Members
from lockstep.monitor.signals.context import foremost, span_in_words
from lockstep.monitor.signals.detector import WINDOW, Detector, Evidence
from lockstep.snapshot.signals import Direction
from lockstep.snapshot.step import Step
from lockstep.times import HOUR, MINUTE
from lockstep_core import NotEnoughData
from lockstep_core.arrays import Floats
from lockstep_core.coupling.book import held_returns
from lockstep_core.shifts.budget import Tail
from lockstep_core.shifts.cleaning import without_lone_moves
from lockstep_core.shifts.shift import Shift
from lockstep_core.shifts.volatility_jump import market_moves, volatility_jump

# The tail's level at these bar lengths: a burst is rarer in a thousand minutes than in a thousand hours.
_LEVELS = {MINUTE: 0.85, HOUR: 1.3}
_SLOPE = 0.35
# A book of stablecoins is judged as if it had this yearly volatility, or a few ticks would be a storm.
_CALMEST_BOOK = 0.03


class StressDetector(Detector):
    signal = "stress"
    settled = {"up": "Volatility has stopped rising"}

    def __init__(self, members: Members) -> None:
        settings = members.market.settings
        self._recent, self._reference = settings.signals.stress.recent, settings.signals.stress.reference
        level = np.interp(math.log(settings.bar), np.log(list(_LEVELS)), list(_LEVELS.values()))
        self._tail = Tail(float(level), _SLOPE)
        super().__init__(members, members.roster(WINDOW, settings.signals.assets), self._reference)

    def tail(self, direction: Direction) -> Tail:
        return self._tail

    def in_words(self, level: float) -> str:
        return f"{level:.0%}"

    def binned(self, level: float) -> float:
        return math.log(max(level, 1e-4)) / 2

    def read(self, step: Step) -> dict[Direction, Evidence]:
        require_bars(self.roster, min(self._reference, WINDOW))
        found = []
        if self.market.settings.holdings:
            with suppress(NotEnoughData):
                book = holdings_of(self.market, self._reference)
                gains = held_returns(book.returns) * book.weights
                found.append(self._evidence("book", gains.sum(axis=1), book.assets, gains))
        if len(self.roster.assets) >= 2 or not found:
            require_assets(self.roster)
            returns = self.roster.returns(self._reference)
            found.append(self._evidence("market", market_moves(returns), self.roster.assets, returns))
        return {"up": max(found, key=lambda evidence: evidence.shift.score)}

    def _evidence(self, of: str, moves: Floats, assets: tuple[str, ...], parts: Floats) -> Evidence:
        score, span, before, now = volatility_jump(moves, (self._recent, 4 * self._recent))
        yearly = yearly_factor(self.market, self._reference)
        if of == "book":
            score -= max(math.log(_CALMEST_BOOK / (before * yearly)), 0.0)
        shift = Shift(score, span, before * yearly, now * yearly)
        return Evidence(shift, f"the {of}'s yearly volatility", partial(self._explain, of, shift, moves, assets, parts))

    def _explain(
        self, of: str, shift: Shift, moves: Floats, assets: tuple[str, ...], parts: Floats
    ) -> tuple[str, dict[str, Any]]:
        recent = moves[-shift.span :]
        move = math.expm1(np.nansum(recent)) if of == "market" else float(np.prod(1 + recent)) - 1
        summary = (
            f"The {of} is {shift.now / shift.before:.1f} times as volatile as usual: {shift.now:.0%} a year over the "
            f"last {span_in_words(self.market, shift.span)}, against {shift.before:.0%} before. It moved {move:+.1%}."
        )
        counted = without_lone_moves(parts)[0] if of == "market" else parts
        shares = np.nansum(counted[-shift.span :] * recent[:, np.newaxis], axis=0)
        return summary, {"of": of, "move": move, "assets": foremost(assets, shares)}
