"""Are assets suddenly moving together?"""

from functools import partial
from typing import Any

from lockstep.monitor.basket import Basket
from lockstep.monitor.measure import require_assets, require_bars
from lockstep.monitor.movers import foremost, largest_moves, moves_of
from lockstep.monitor.signals.alerter import AlarmKind, Evidence, Explanation
from lockstep.monitor.signals.book_words import cost_of_coupling
from lockstep.monitor.signals.context import span_in_words
from lockstep.monitor.signals.detector import Detector
from lockstep.monitor.signals.thread import Thread
from lockstep.snapshot.step import Step
from lockstep.times import MINUTE
from lockstep_core.coupling.forecast import HORIZON, CorrelationForecaster
from lockstep_core.shifts.budget import Calibration, Tail
from lockstep_core.shifts.coupling_jump import CouplingJump, coupling_jump

_LEAST_BARS = 240
# Minute bars' correlation is noisier, so twice as many stand for a day. That of five-minute bars is as that of hours.
_LONGEST_MINUTE_BAR = 2 * MINUTE
# By the bars in such a day, for 20 assets. Rises come evenly, as each lifts its own reference, so more is spent.
TAILS = {
    24: {"up": Tail(0.56, 0.16, aim=0.9, excess=(0.8, 4.0)), "down": Tail(0.44, 0.08)},
    48: {"up": Tail(0.3, 0.14, aim=0.9, excess=(0.8, 4.0)), "down": Tail(0.29, 0.09)},
}
# The tail is longer by this much for each unit of 1 / assets.
_FEW_ASSETS = 1.2
_SCORE_VERSION = 2

_ALARMS = {
    "up": AlarmKind("Coupling has stopped rising", "coupling"),
    "down": AlarmKind("Coupling has stopped falling", "coupling_down", "down"),
}


def _stretch(size: int) -> float:
    return 1 + _FEW_ASSETS * (1 / min(max(size, 2), 20) - 1 / 20)


class CouplingDetector(Detector):
    signal = "coupling"

    def __init__(self, basket: Basket, thread: Thread) -> None:
        super().__init__(basket, _ALARMS, thread)
        self._basket = basket
        self._day = 48 if self.market.settings.bar <= _LONGEST_MINUTE_BAR else 24

    def tail(self, key: str) -> Tail:
        tail, stretch = TAILS[self._day][key], _stretch(len(self.roster.assets))
        return Tail(stretch * tail.level, stretch * tail.slope, tail.aim, tail.excess)

    def read(self, step: Step) -> dict[str, Evidence]:
        require_assets(self.roster)
        require_bars(self.roster, _LEAST_BARS)
        jump = coupling_jump(self._basket.returns(), self._day)
        # The threshold is for all the members, and holes may have left fewer.
        share = _stretch(len(self.roster.assets)) / _stretch(jump.size)
        up, down = (shift._replace(score=share * shift.score) for shift in (jump.up, jump.down))
        return {
            "up": Evidence(up, "mean correlation", partial(self._explain, jump, rising=True)),
            "down": Evidence(down, "mean correlation", partial(self._explain, jump, rising=False), "info"),
        }

    def _explain(self, jump: CouplingJump, rising: bool) -> Explanation:
        market, shift, currency = self.market, jump.up, self._basket.orientation.currency
        forecaster = CorrelationForecaster(len(self.roster.assets), self.roster.window)
        forecaster.extend(self._basket.returns())
        outlook, changes = forecaster.result(), jump.joiners()
        summary = (
            f"{f'Currencies, all priced in {currency},' if currency else 'Assets'} are moving "
            f"{'together' if rising else 'apart'}: mean correlation is {shift.now:.2f} over the last "
            f"{span_in_words(market, shift.span)}, against {shift.before:.2f} over the "
            f"{span_in_words(market, 7 * shift.span, shift.span)} before. "
            f"Expect {outlook.forecast:.2f} ({outlook.low:.2f} to {outlook.high:.2f}) over the next "
            f"{span_in_words(market, HORIZON)}."
        )
        reasons = {
            "forecast": {"bars": HORIZON, "expected": outlook.forecast, "low": outlook.low, "high": outlook.high},
            "joined" if rising else "parted": foremost(self.roster.assets, changes if rising else -changes),
        }
        moves = largest_moves(moves_of(market, shift.span))
        cost, in_money = cost_of_coupling(self._basket) if rising else ("", {})
        return Explanation(summary + cost, moves, reasons | in_money, span_in_words(market, shift.span))

    def state(self) -> dict[str, Any]:
        return super().state() | {"score_version": _SCORE_VERSION}

    def restore(self, state: Any) -> None:
        super().restore(state)
        if state.get("score_version") != _SCORE_VERSION:
            # Format 1 saved another score, whose tail says nothing of this one's. Its alerts go on.
            for watch in self.watches.values():
                watch.calibration, watch.score = Calibration(), None
