"""A signal whose threshold comes from a budget."""

from abc import abstractmethod
from typing import Any, NamedTuple

import msgspec

from lockstep.monitor.basket import WINDOW, Basket
from lockstep.monitor.members import Roster
from lockstep.monitor.signals.alerter import AlarmKind, Alerter, Evidence, hold_of
from lockstep.monitor.signals.context import data_state
from lockstep.monitor.signals.references import References
from lockstep.monitor.signals.thread import Thread
from lockstep.settings.signals import DetectorSettings, budget_interval
from lockstep_core.shifts.budget import Tail
from lockstep_core.shifts.percentile import Histogram

_CALIBRATION_BARS = 2_160
_PEG_BARS = 24
# The default budgets are meant for hourly bars, and on daily ones would be an alarm in every few.
_LEAST_BARS_PER_ALARM = 500


class Budget(NamedTuple):
    per_bar: float
    words: str


def budget_of(settings: DetectorSettings, bar: int, key: str = "up") -> Budget:
    name = "down_budget" if key == "down" and hasattr(settings, "down_budget") else "budget"
    words = getattr(settings, name)
    per_bar = bar / budget_interval(words)
    if name not in settings.model_fields_set and per_bar > 1 / _LEAST_BARS_PER_ALARM:
        return Budget(1 / _LEAST_BARS_PER_ALARM, f"1 in {_LEAST_BARS_PER_ALARM} bars")
    return Budget(per_bar, words)


class Detector(Alerter):
    def __init__(
        self,
        of: Roster | Basket,
        alarms: dict[str, AlarmKind],
        thread: Thread | None = None,
        reference: int = WINDOW,
    ) -> None:
        self._members = of
        market = self.roster.fitness.market
        settings: DetectorSettings = getattr(market.settings.signals, self.signal)
        super().__init__(market, alarms, hold_of(settings, market.settings.bar), thread)
        market.remember(reference)
        self.warm_up = reference + _CALIBRATION_BARS
        self.budgets = {key: budget_of(settings, market.settings.bar, key) for key in alarms}
        self._references = References(market)
        self._levels: dict[str, Histogram] = {}

    @property
    def roster(self) -> Roster:
        return self._members.roster if isinstance(self._members, Basket) else self._members

    @abstractmethod
    def tail(self, key: str) -> Tail:
        """How often the score passes each level in an ordinary market."""

    def binned(self, level: float) -> float:
        """The level on a scale of about unit range."""
        return level

    def threshold(self, key: str) -> float:
        return self.watches[key].calibration.threshold(self.tail(key), self.budgets[key].per_bar)

    def budget_words(self, key: str) -> str:
        return self.budgets[key].words

    def learn(self, key: str, evidence: Evidence, began: bool) -> None:
        self.watches[key].calibration.record(self.tail(key), self.budgets[key].per_bar, began, self.every)
        if key != "down":
            self._levels.setdefault(evidence.measure, Histogram()).add(self.binned(evidence.shift.now))

    def context(self, key: str, evidence: Evidence) -> tuple[str, dict[str, Any]]:
        shift = evidence.shift
        reasons: dict[str, Any] = {
            "percentile": self._levels.get(evidence.measure, Histogram()).percentile(self.binned(shift.now)),
            "budget": self.budgets[key].words,
            "data": data_state(self.roster, shift.span),
        }
        if not (peg := self._references.off_par(min(shift.span, _PEG_BARS))):
            return "", reasons
        prices = " and ".join(f"{asset} traded at {price:.3f}" for asset, price in peg.items())
        remark = f" The quote currency looks off its peg, which moves every pair at once: {prices}."
        return remark, reasons | {"off_peg": peg}

    def state(self) -> dict[str, Any]:
        return super().state() | {"levels": msgspec.to_builtins(self._levels, str_keys=True)}

    def restore(self, state: Any) -> None:
        super().restore(state)
        self._levels = msgspec.convert(state["levels"], dict[str, Histogram], str_keys=True)
