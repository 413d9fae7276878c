"""Has the paper's ICA index shifted? It does not track market-wide coupling, so it informs and never pages."""

from dataclasses import asdict
from functools import partial
from typing import Any

from lockstep.monitor.measures.coupling.ica import ica_roster
from lockstep.monitor.members import Members
from lockstep.monitor.signals.alerter import AlarmKind, Evidence, Explanation
from lockstep.monitor.signals.detector import Detector
from lockstep.snapshot.step import Step
from lockstep_core import NotEnoughData
from lockstep_core.shifts.budget import Tail
from lockstep_core.shifts.drift import Drift
from lockstep_core.shifts.shift import Shift

_TAIL = Tail(2.7, 1.7)
_ALARMS = {
    "up": AlarmKind("The ICA index has stopped rising", "ica_coupling"),
    "down": AlarmKind("The ICA index has stopped falling", "ica_coupling_down", "down"),
}


class IcaDetector(Detector):
    signal = "ica_coupling"

    def __init__(self, members: Members) -> None:
        super().__init__(ica_roster(members), _ALARMS)
        self._drift = Drift()
        self._assets: tuple[str, ...] = ()

    def tail(self, key: str) -> Tail:
        return _TAIL

    def in_words(self, level: float) -> str:
        return f"{level:.3f}"

    def binned(self, level: float) -> float:
        return 5 * level

    def read(self, step: Step) -> dict[str, Evidence]:
        if "ica_index" not in step.readings:
            raise NotEnoughData("needs the ICA index")
        comparable, self._assets = self.roster.assets == self._assets, self.roster.assets
        rise = self._drift.observe(step.readings["ica_index"], comparable)
        explain = partial(self._explain, rise)
        return {
            "up": Evidence(rise, "the ICA index", explain, "info"),
            "down": Evidence(rise._replace(score=-rise.score), "the ICA index", explain, "info"),
        }

    def _explain(self, rise: Shift) -> Explanation:
        verb = "risen" if rise.score > 0 else "fallen"
        summary = f"The ICA index has {verb} from {rise.before:.3f} to {rise.now:.3f}."
        return Explanation(summary, {}, {"assets": list(self._assets)})

    def state(self) -> dict[str, Any]:
        return super().state() | {"drift": asdict(self._drift), "assets": self._assets}

    def restore(self, state: Any) -> None:
        super().restore(state)
        self._drift, self._assets = Drift(**state["drift"]), tuple(state["assets"])
