"""What every signal shares: firing, following up, resolving, and the making of an alert."""

import hashlib
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import msgspec

from lockstep.monitor.market import Market
from lockstep.monitor.measure import Measure
from lockstep.monitor.signals.thread import Thread
from lockstep.monitor.signals.watch import Episode, Watch
from lockstep.settings.signals import DetectorSettings, HoldingSignalSettings, LossSignalSettings, PegSignalSettings
from lockstep.snapshot.signals import (
    GRAVITY,
    MARKET,
    AlarmStatus,
    Alert,
    AlertState,
    Direction,
    Severity,
    Signal,
    SignalSection,
    link_to,
)
from lockstep.snapshot.step import Step
from lockstep.times import to_datetime
from lockstep.wording import moves_in_words
from lockstep_core.shifts.shift import Shift

LEAST_HOLD = 24
"""Bars. The default holds are durations meant for hourly bars, and on daily ones would be a single bar."""


def hold_of(
    settings: DetectorSettings | PegSignalSettings | HoldingSignalSettings | LossSignalSettings, bar: int
) -> int:
    return settings.hold if "hold" in settings.model_fields_set else max(settings.hold, LEAST_HOLD * bar)


class Explanation(NamedTuple):
    summary: str
    moves: dict[str, float]
    """The assets to name, foremost first."""
    reasons: dict[str, Any]
    over: str = ""
    """The time that the moves cover, unless it is that of the summary."""


@dataclass(frozen=True)
class Evidence:
    """One bar's evidence for one alarm."""

    shift: Shift
    measure: str
    """What the shift's levels are, in words."""
    explain: Callable[[], Explanation]
    """It is called only on firing."""
    severity: Severity = "warning"
    topic: tuple[str, ...] = ()


class AlarmKind(NamedTuple):
    settled: str
    """How its resolving is put."""
    column: str | None
    """What its score's and threshold's columns of history begin with."""
    direction: Direction = "up"
    subject: str = MARKET


class Alerter(Measure):
    signal: ClassVar[Signal]
    every = 1
    """It reads one bar in this many."""

    def __init__(self, market: Market, alarms: dict[str, AlarmKind], hold: int, thread: Thread | None = None) -> None:
        """Its notices join the `thread`, if there is one."""
        self.name = f"signals.{self.signal}"
        self.market, self.alarms, self._hold, self._thread = market, alarms, hold, thread
        self.watches = {key: Watch() for key in alarms}
        stems = [kind.column for kind in alarms.values() if kind.column]
        self.columns = [f"{stem}_{part}" for stem in stems for part in ("score", "threshold")]
        if thread:
            thread.join(self.signal, self._episodes)

    @abstractmethod
    def read(self, step: Step) -> Mapping[str, Evidence]:
        """Score the newest bar for each alarm that can be, or raise `NotEnoughData`."""

    @abstractmethod
    def threshold(self, key: str) -> float: ...

    def passes(self, key: str, evidence: Evidence) -> bool:
        return evidence.shift.score > self.threshold(key)

    def hold(self, key: str) -> int:
        return self._hold

    def learn(self, key: str, evidence: Evidence, began: bool) -> None:
        """Called once the bar has been judged, so that a threshold depends on the past alone."""

    def outdoes(self, key: str, episode: Episode, evidence: Evidence) -> bool:
        """Whether things are materially worse than at the firing alert, so that a new one takes its place."""
        return GRAVITY[evidence.severity] > max(GRAVITY[episode.severity], GRAVITY[episode.size or "info"])

    def severity(self, key: str, evidence: Evidence) -> Severity:
        return evidence.severity

    def context(self, key: str, evidence: Evidence) -> tuple[str, dict[str, Any]]:
        """Sentences to end the summary with, and more reasons."""
        return "", {}

    def budget_words(self, key: str) -> str | None:
        return None

    def in_words(self, level: float) -> str:
        return f"{level:.2f}"

    def outcome(self, key: str, episode: Episode, evidence: Evidence) -> str:
        """The summary of a resolving."""
        now = f"{self.alarms[key].settled}: {evidence.measure} is {self.in_words(evidence.shift.now)}"
        alike = episode.measure == evidence.measure
        return f"{now}, against {self.in_words(episode.before)} before the alert." if alike else f"{now}."

    def advance(self, step: Step) -> None:
        found: Mapping[str, Evidence] = {}
        due = self.market.count % self.every == 0
        try:
            if due:
                found = self.read(step)
        finally:
            # Even if nothing could be read, so that an alert cannot stay firing for ever.
            for key, kind in self.alarms.items():
                threshold = self.threshold(key)
                if due:
                    self._judge(step, key, found.get(key))
                if kind.column and (score := self.watches[key].score) is not None:
                    step.readings |= {f"{kind.column}_score": score, f"{kind.column}_threshold": threshold}

    def _episodes(self) -> Iterator[Episode]:
        return (watch.episode for watch in self.watches.values() if watch.episode)

    def _judge(self, step: Step, key: str, evidence: Evidence | None) -> None:
        watch = self.watches[key]
        watch.score = evidence.shift.score if evidence else None
        above = evidence is not None and self.passes(key, evidence)
        change, episode = watch.alarm.observe(self.market.end, above, self.hold(key)), watch.episode
        if episode and change == "resolved":
            watch.episode = None
            step.alerts.append(self._resolved(key, episode, evidence))
        if evidence is None:
            return
        if above and (episode is None or self.outdoes(key, episode, evidence)):
            step.alerts += self._fire(key, evidence)
        elif above and episode:
            episode.peak = max(episode.peak, evidence.shift.score)
        self.learn(key, evidence, change == "firing")

    def _fire(self, key: str, evidence: Evidence) -> list[Alert]:
        market, watch, shift = self.market, self.watches[key], evidence.shift
        told, (remarks, context) = evidence.explain(), self.context(key, evidence)
        earlier, severity = watch.episode, self.severity(key, evidence)
        follows = self._thread.latest() if self._thread and severity != "info" else None
        place = f"{market.name}/{self.name.removeprefix('signals.')}/{key}/{market.end}"
        episode = Episode(
            id=hashlib.sha256(place.encode()).hexdigest()[:16],
            time=market.end,
            severity=severity,
            before=earlier.before if earlier else shift.before,
            topics=[*(earlier.topics if earlier else ()), list(evidence.topic)],
            peak=max(earlier.peak, shift.score) if earlier else shift.score,
            reported=shift.score,
            measure=earlier.measure if earlier else evidence.measure,
            size=evidence.severity,
            thread=follows.thread if follows else None,
        )
        reasons: dict[str, Any] = {"measure": evidence.measure, "before": shift.before, "now": shift.now}
        reasons |= {"bars": shift.span, "score": shift.score, "threshold": self.threshold(key)}
        reasons |= {"assets": list(told.moves), "moves": told.moves} | context | told.reasons
        lead = f"Moves over {told.over}" if told.over else "Largest moves"
        named = f" {lead}: {moves_in_words(told.moves)}." if told.moves else ""
        alert = self._alert(key, episode, "firing", told.summary + named + remarks, reasons)
        watch.episode, watch.severity, watch.fired = episode, severity, watch.fired + 1
        ended = [self._replaced(key, earlier, episode)] if earlier else []
        return [*ended, msgspec.structs.replace(alert, follows=follows)]

    def _replaced(self, key: str, episode: Episode, successor: Episode) -> Alert:
        reasons = _course(episode) | {"replaced_by": successor.id}
        return self._alert(key, episode, "resolved", f"A later {self.signal} alert takes this one's place.", reasons)

    def _resolved(self, key: str, episode: Episode, evidence: Evidence | None) -> Alert:
        if evidence is None:
            summary = f"The {self.signal} signal can no longer be measured, for lack of sound data."
            return self._alert(key, episode, "resolved", summary, _course(episode))
        levels = {"measure": evidence.measure, "before": episode.before, "now": evidence.shift.now}
        return self._alert(key, episode, "resolved", self.outcome(key, episode, evidence), _course(episode) | levels)

    def _alert(self, key: str, episode: Episode, state: AlertState, summary: str, reasons: dict[str, Any]) -> Alert:
        return Alert(
            id=episode.id,
            time=to_datetime(self.market.end),
            monitor=self.market.name,
            severity=episode.severity,
            signal=self.signal,
            direction=self.alarms[key].direction,
            state=state,
            summary=summary,
            reasons=reasons,
            link=link_to(episode.id),
            subject=self.alarms[key].subject,
        )

    def report(self) -> SignalSection:
        alarms = {
            key: AlarmStatus(
                active=watch.alarm.active,
                fired=watch.fired,
                score=watch.score,
                threshold=self.threshold(key),
                budget=self.budget_words(key),
                alert_id=watch.episode.id if watch.episode else None,
                direction=self.alarms[key].direction,
                subject=self.alarms[key].subject,
                severity=watch.episode.severity if watch.episode else watch.severity,
            )
            for key, watch in self.watches.items()
        }
        return SignalSection(ready=any(alarm.score is not None for alarm in alarms.values()), alarms=alarms)

    def state(self) -> dict[str, Any]:
        return {"watches": msgspec.to_builtins(self.watches)}

    def restore(self, state: Any) -> None:
        saved = msgspec.convert(state["watches"], dict[str, Watch])
        self.watches = {key: saved.get(key, Watch()) for key in self.alarms}


def _course(episode: Episode) -> dict[str, Any]:
    return {"fired": to_datetime(episode.time).isoformat(), "peak_score": episode.peak}
