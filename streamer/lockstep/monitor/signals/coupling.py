"""Are assets suddenly moving together?"""

import hashlib
from typing import Any

from lockstep.monitor.measure import Measure, require_assets, require_bars
from lockstep.monitor.members import Members
from lockstep.snapshot.signals import AlarmStatus, Alert, SignalSection
from lockstep.snapshot.step import Step
from lockstep.times import to_datetime
from lockstep_core.shifts.alarm import Alarm, Change
from lockstep_core.shifts.correlation_jump import CorrelationJump, correlation_jump


class CouplingDetector(Measure):
    name = "signals.coupling"

    def __init__(self, members: Members) -> None:
        self._market = members.market
        self._settings = members.market.settings.signals.coupling
        self._roster = members.roster(self._settings.reference, most=20)
        self._market.remember(self._settings.reference + self._settings.recent)
        self._alarm = Alarm()
        self._fired = 0
        self._id = ""
        self._score: float | None = None

    def advance(self, step: Step) -> None:
        settings, self._score = self._settings, None
        require_assets(self._roster)
        require_bars(self._roster, settings.reference)
        jump = correlation_jump(self._roster.returns(settings.reference + settings.recent), settings.recent)
        self._score = step.readings["coupling_score"] = jump.score
        if change := self._alarm.observe(self._market.end, jump.score > settings.threshold, settings.hold):
            step.alerts.append(self._alert(change, jump))

    def _alert(self, change: Change, jump: CorrelationJump) -> Alert:
        market = self._market
        if change == "firing":
            self._fired += 1
            self._id = hashlib.sha256(f"{market.name}/coupling/up/{market.end}".encode()).hexdigest()[:16]
        lead = "Assets are moving together" if change == "firing" else "Coupling has stopped rising"
        return Alert(
            id=self._id,
            time=to_datetime(market.end),
            monitor=market.name,
            severity="warning",
            signal="coupling",
            direction="up",
            state=change,
            summary=f"{lead}: mean correlation is {jump.now:.2f}, against {jump.before:.2f} before.",
            reasons={"before": jump.before, "now": jump.now, "assets": self._roster.assets},
        )

    def report(self) -> SignalSection:
        status = AlarmStatus(self._alarm.active, self._fired, self._score, self._settings.threshold)
        return SignalSection(ready=self._score is not None, alarms={"up": status})

    def state(self) -> Any:
        return {
            "last_above": self._alarm.last_above,
            "fired": self._fired,
            "id": self._id,
            "score": self._score,
        }

    def restore(self, state: Any) -> None:
        self._alarm = Alarm(state["last_above"])
        self._fired, self._id, self._score = state["fired"], state["id"], state["score"]
