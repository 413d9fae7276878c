"""Are assets suddenly moving together?"""

from functools import partial
from typing import Any

from lockstep.monitor.measure import require_assets, require_bars
from lockstep.monitor.members import Members
from lockstep.monitor.signals.context import foremost, span_in_words
from lockstep.monitor.signals.detector import WINDOW, Detector, Evidence
from lockstep.snapshot.signals import Direction
from lockstep.snapshot.step import Step
from lockstep.times import MINUTE
from lockstep_core.shifts.budget import Tail
from lockstep_core.shifts.coupling_jump import BEFORE, HOURS, MINUTES, CouplingJump, coupling_jump

_LEAST_BARS = 240
# The spread of five-minute bars already wanders as that of hours does.
_LONGEST_MINUTE_BAR = 2 * MINUTE
_TAILS = {
    HOURS: {"up": Tail(3.62, 0.38), "down": Tail(2.55, 0.3)},
    MINUTES: {"up": Tail(3.8, 0.38), "down": Tail(2.8, 0.3)},
}


class CouplingDetector(Detector):
    signal = "coupling"
    settled = {"up": "Coupling has stopped rising", "down": "Coupling has stopped falling"}

    def __init__(self, members: Members) -> None:
        super().__init__(members, members.roster(WINDOW, members.market.settings.signals.assets))
        self._pace = MINUTES if self.market.settings.bar <= _LONGEST_MINUTE_BAR else HOURS

    def tail(self, direction: Direction) -> Tail:
        return _TAILS[self._pace][direction]

    def read(self, step: Step) -> dict[Direction, Evidence]:
        require_assets(self.roster)
        require_bars(self.roster, _LEAST_BARS)
        jump = coupling_jump(self.roster.returns(), self._pace)
        return {
            "up": Evidence(jump.up, "mean correlation", partial(self._explain, jump, rising=True)),
            "down": Evidence(jump.down, "mean correlation", partial(self._explain, jump, rising=False)),
        }

    def _explain(self, jump: CouplingJump, rising: bool) -> tuple[str, dict[str, Any]]:
        shift = jump.up if rising else jump.down
        summary = (
            f"Assets are moving {'together' if rising else 'apart'}: mean correlation is {shift.now:.2f} over the last "
            f"{span_in_words(self.market, shift.span)}, against {shift.before:.2f} over the "
            f"{span_in_words(self.market, BEFORE)} before."
        )
        changes = jump.joiners(shift.span)
        return summary, {"assets": foremost(self.roster.assets, changes if rising else -changes)}
