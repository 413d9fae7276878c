"""A user's own alert, on a column of the history."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from lockstep.monitor.market import Market
from lockstep.monitor.measure import Measure
from lockstep.monitor.measures.checkpoints import CHECKPOINT_EVERY
from lockstep.monitor.movers import RECENT_BARS, largest_moves, moves_of
from lockstep.monitor.signals.alerter import LEAST_HOLD, AlarmKind, Alerter, Evidence, Explanation
from lockstep.monitor.signals.context import duration_in_words, span_in_words
from lockstep.monitor.signals.watch import Episode
from lockstep.settings.rules import RuleSettings
from lockstep.snapshot.step import Step
from lockstep.times import format_duration
from lockstep_core import NotEnoughData
from lockstep_core.shifts.shift import Shift


def columns_of(measures: Sequence[Measure]) -> dict[str, Measure]:
    return {column: measure for measure in measures for column in (*measure.columns, *measure.checkpoint_columns)}


class RuleAlerter(Alerter):
    """The score is the column's value, and the threshold the rule's limit."""

    signal = "rule"

    def __init__(self, market: Market, name: str, rule: RuleSettings, measures: Sequence[Measure]) -> None:
        self._rule, self._title = rule, name
        self._side, self._limit = ("below", rule.below or 0.0) if rule.above is None else ("above", rule.above)
        kind = AlarmKind(f"Rule {name} is no longer met", None, "down" if rule.above is None else "up", name)
        super().__init__(market, {kind.direction: kind}, rule.hold or LEAST_HOLD * market.settings.bar)
        self.name = f"signals.rule:{name}"
        self._source = columns_of(measures).get(rule.column)
        if self._source and rule.column in self._source.checkpoint_columns:
            self.every = CHECKPOINT_EVERY
        self._met_for = 0
        """The time covered by the present run of readings that meet the rule. An outage adds nothing."""

    def threshold(self, key: str) -> float:
        return self._limit

    def read(self, step: Step) -> dict[str, Evidence]:
        column, met_for, self._met_for = self._rule.column, self._met_for, 0
        if self._source is None:
            raise NotEnoughData(f"no engine that is running gives the column {column}")
        # A column that depends on the window alone is otherwise not read while catching up.
        value = step.readings[column] if column in step.readings else self._source.readings().get(column)
        if value is None or value != value:
            raise NotEnoughData(f"the column {column} has no value now")
        step.readings[column] = value
        if value > self._limit if self._side == "above" else value < self._limit:
            self._met_for = met_for + self.every * max(self.market.end - self.market.time, 1)
        evidence = Evidence(
            Shift(value, 1, self._limit, value), column, partial(self._explain, value), self._rule.severity
        )
        return dict.fromkeys(self.alarms, evidence)

    def passes(self, key: str, evidence: Evidence) -> bool:
        return self._met_for > 0 and (self.watches[key].alarm.active or self._met_for >= (self._rule.lasting or 0))

    def _explain(self, value: float) -> Explanation:
        market, rule = self.market, self._rule
        summary = f"Rule {self._title}: {rule.column} is {value:,.6g}, {self._side} {self._limit:,.10g}"
        if rule.lasting:
            summary += f", as it has been for {duration_in_words(rule.lasting) or format_duration(rule.lasting)}"
        among = list(market.ledger.stated) if market.ledger and rule.column.startswith("book_") else None
        moves = largest_moves(moves_of(market, RECENT_BARS, among))
        return Explanation(f"{summary}.", moves, {}, span_in_words(market, RECENT_BARS))

    def outcome(self, key: str, episode: Episode, evidence: Evidence) -> str:
        return f"{self.alarms[key].settled}: {self._rule.column} is {evidence.shift.now:,.6g}."

    def _terms(self) -> list[Any]:
        return [self._rule.column, self._side, self._limit]

    def state(self) -> dict[str, Any]:
        return super().state() | {"terms": self._terms(), "met_for": self._met_for}

    def restore(self, state: Any) -> None:
        # An edited rule is a new one.
        if state["terms"] == self._terms():
            super().restore(state)
            self._met_for = state["met_for"]
