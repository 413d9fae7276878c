"""What the four signals share: warm-up, calibration, firing, resolving, and the making of an alert."""

import hashlib
from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import msgspec

from lockstep.monitor.measure import Measure
from lockstep.monitor.members import Members, Roster
from lockstep.monitor.signals.context import data_state, off_peg
from lockstep.monitor.signals.watch import Episode, Rule, Watch
from lockstep.settings.signals import DetectorSettings, budget_interval
from lockstep.snapshot.signals import AlarmStatus, Alert, Direction, Severity, Signal, SignalSection, link_to
from lockstep.snapshot.step import Step
from lockstep.times import to_datetime
from lockstep_core.shifts.budget import Tail
from lockstep_core.shifts.percentile import Histogram
from lockstep_core.shifts.shift import Shift

WINDOW = 720
"""Bars over which a detector's assets must be fit, and on which the shipped tails were measured."""

_CALIBRATION_BARS = 2_160
_PEG_BARS = 24
# The default hold and budgets are durations meant for hourly bars, and on daily ones would be a few bars.
_LEAST_HOLD, _LEAST_BARS_PER_ALARM = 24, 500


@dataclass(frozen=True)
class Evidence:
    """One bar's evidence for one direction."""

    shift: Shift
    measure: str
    """What the shift's levels are, in words."""
    explain: Callable[[], tuple[str, dict[str, Any]]]
    """The summary and the signal's own reasons. It is called only on firing."""
    subject: tuple[str, ...] = ()


class Budget(NamedTuple):
    per_bar: float
    words: str


class Detector(Measure):
    signal: ClassVar[Signal]
    engine: ClassVar[str] = "coupling"
    pages: ClassVar[bool] = True
    """Whether a rise is worth a notice. A fall never is."""
    every: ClassVar[int] = 1
    """It reads one bar in this many."""
    settled: ClassVar[dict[Direction, str]]
    """Its directions, and how each one's resolving is put."""

    partner: "Detector | None" = None
    """An alert is critical if the partner's is firing too."""

    def __init__(self, members: Members, roster: Roster, reference: int = WINDOW) -> None:
        self.name = f"signals.{self.signal}"
        self.warm_up = reference + _CALIBRATION_BARS
        self.market, self.roster = members.market, roster
        self.market.remember(reference)
        self._settings: DetectorSettings = getattr(self.market.settings.signals, self.signal)
        bar = self.market.settings.bar
        chosen = "hold" in self._settings.model_fields_set
        self._hold = self._settings.hold if chosen else max(self._settings.hold, _LEAST_HOLD * bar)
        self.budgets = {direction: self._budget(direction) for direction in self.settled}
        self._watches = {direction: Watch() for direction in self.settled}
        self._levels: dict[str, Histogram] = {}

    @abstractmethod
    def read(self, step: Step) -> Mapping[Direction, Evidence]:
        """Score the newest bar, or raise `NotEnoughData`."""

    @abstractmethod
    def tail(self, direction: Direction) -> Tail:
        """How often the score passes each level in an ordinary market."""

    def _budget(self, direction: Direction) -> Budget:
        key = "down_budget" if direction == "down" and hasattr(self._settings, "down_budget") else "budget"
        words = getattr(self._settings, key)
        per_bar = self.market.settings.bar / budget_interval(words)
        if key not in self._settings.model_fields_set and per_bar > 1 / _LEAST_BARS_PER_ALARM:
            return Budget(1 / _LEAST_BARS_PER_ALARM, f"1 in {_LEAST_BARS_PER_ALARM} bars")
        return Budget(per_bar, words)

    def in_words(self, level: float) -> str:
        return f"{level:.2f}"

    def binned(self, level: float) -> float:
        """The level on a scale of about unit range."""
        return level

    @property
    def paging(self) -> bool:
        return self._watches["up"].alarm.active

    def advance(self, step: Step) -> None:
        found: Mapping[Direction, Evidence] = {}
        try:
            if self.market.count % self.every == 0:
                found = self.read(step)
        finally:
            # Even if nothing could be read, so that an alert cannot stay firing for ever.
            for direction in self._watches:
                self._watch(step, direction, found.get(direction))
        if evidence := found.get("up"):
            self._levels.setdefault(evidence.measure, Histogram()).add(self.binned(evidence.shift.now))

    def _rule(self, direction: Direction) -> Rule:
        return Rule(self.tail(direction), self.budgets[direction].per_bar, self._hold, self.every)

    def _watch(self, step: Step, direction: Direction, evidence: Evidence | None) -> None:
        watch, rule = self._watches[direction], self._rule(direction)
        threshold = watch.threshold(rule)
        if self.market.count % self.every == 0:
            score, subject = (evidence.shift.score, list(evidence.subject)) if evidence else (None, [])
            if change := watch.observe(self.market.end, score, subject, rule):
                ended, watch.episode = watch.episode, None
                if ended:
                    step.alerts.append(self._resolved(direction, ended, evidence, replaced=change == "firing"))
                if evidence and change == "firing":
                    watch.episode = self._begin(direction, evidence, ended)
                    step.alerts.append(self._firing(direction, watch.episode, evidence, threshold))
        if watch.score is not None:
            column = self.signal if direction == "up" else f"{self.signal}_down"
            step.readings |= {f"{column}_score": watch.score, f"{column}_threshold": threshold}

    def _begin(self, direction: Direction, evidence: Evidence, replaced: Episode | None) -> Episode:
        market, severity = self.market, self._severity(direction)
        alert_id = hashlib.sha256(f"{market.name}/{self.signal}/{direction}/{market.end}".encode()).hexdigest()[:16]
        subjects = [*(replaced.subjects if replaced else ()), list(evidence.subject)]
        return Episode(alert_id, market.end, severity, evidence.shift.before, subjects, evidence.shift.score)

    def _severity(self, direction: Direction) -> Severity:
        if direction == "down" or not self.pages:
            return "info"
        return "critical" if self.partner and self.partner.paging else "warning"

    def _firing(self, direction: Direction, episode: Episode, evidence: Evidence, threshold: float) -> Alert:
        shift, (summary, own) = evidence.shift, evidence.explain()
        reasons = {
            "measure": evidence.measure,
            "before": shift.before,
            "now": shift.now,
            "percentile": self._levels.get(evidence.measure, Histogram()).percentile(self.binned(shift.now)),
            "bars": shift.span,
            "score": shift.score,
            "threshold": threshold,
            "budget": self.budgets[direction].words,
            "data": data_state(self.roster, shift.span),
        }
        if self.partner and episode.severity == "critical":
            summary += f" The {self.partner.signal} alert is firing too."
        if peg := off_peg(self.market, min(shift.span, _PEG_BARS)):
            reasons["off_peg"] = peg
            prices = " and ".join(f"{asset} traded at {price:.3f}" for asset, price in peg.items())
            summary += f" The quote currency looks off its peg, which moves every pair at once: {prices}."
        return self._alert(direction, episode, reasons | own, summary, firing=True)

    def _resolved(self, direction: Direction, episode: Episode, evidence: Evidence | None, replaced: bool) -> Alert:
        reasons: dict[str, Any] = {"fired": to_datetime(episode.time).isoformat(), "peak_score": episode.peak}
        if evidence is None:
            summary = f"The {self.signal} signal can no longer be measured, for lack of sound data."
        elif replaced:
            summary = f"A stronger {self.signal} alert takes this one's place."
        else:
            reasons |= {"measure": evidence.measure, "before": episode.before, "now": evidence.shift.now}
            summary = (
                f"{self.settled[direction]}: {evidence.measure} is {self.in_words(evidence.shift.now)}, "
                f"against {self.in_words(episode.before)} before the alert."
            )
        return self._alert(direction, episode, reasons, summary, firing=False)

    def _alert(
        self, direction: Direction, episode: Episode, reasons: dict[str, Any], summary: str, firing: bool
    ) -> Alert:
        return Alert(
            id=episode.id,
            time=to_datetime(self.market.end),
            monitor=self.market.name,
            severity=episode.severity,
            signal=self.signal,
            direction=direction,
            state="firing" if firing else "resolved",
            summary=summary,
            reasons=reasons,
            link=link_to(episode.id),
        )

    def report(self) -> SignalSection:
        alarms = {
            direction: AlarmStatus(
                active=watch.alarm.active,
                fired=watch.fired,
                score=watch.score,
                threshold=watch.threshold(self._rule(direction)),
                budget=self.budgets[direction].words,
                alert_id=watch.episode.id if watch.episode else None,
            )
            for direction, watch in self._watches.items()
        }
        return SignalSection(ready=alarms["up"].score is not None, alarms=alarms)

    def state(self) -> dict[str, Any]:
        state: dict[str, Any] = msgspec.to_builtins({"watches": self._watches, "levels": self._levels}, str_keys=True)
        return state

    def restore(self, state: Any) -> None:
        self._watches = msgspec.convert(state["watches"], dict[Direction, Watch])
        self._levels = msgspec.convert(state["levels"], dict[str, Histogram], str_keys=True)
