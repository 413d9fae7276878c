"""Has the market fallen far from its recent high?"""

import math
from functools import partial
from typing import Any

import numpy as np

from lockstep.monitor.basket import Basket, orientation_of
from lockstep.monitor.measure import require_assets
from lockstep.monitor.movers import largest_moves, moves_of
from lockstep.monitor.signals.alerter import AlarmKind, Evidence, Explanation
from lockstep.monitor.signals.detector import Detector, budget_of
from lockstep.monitor.signals.thread import Thread
from lockstep.monitor.signals.watch import Episode
from lockstep.settings.monitor import MonitorSettings
from lockstep.settings.signals import nearer_minutes
from lockstep.snapshot.signals import Severity
from lockstep.snapshot.step import Step
from lockstep.times import format_duration, format_minute, to_datetime
from lockstep.wording import sentence, signed_percent
from lockstep_core import NotEnoughData
from lockstep_core.shifts.budget import Tail
from lockstep_core.shifts.fall import Decline, MarketPath
from lockstep_core.shifts.hindsight import HOURS, MINUTES
from lockstep_core.shifts.shift import Shift

# In crash sizes: the tail's slope, and the further fall that is worth a follow-up; less, if by way of a whole new one.
_SLOPE, _FURTHER, _FURTHER_ANEW = 0.4, 0.8, 0.25
# The fall that is critical if it is quick, and however long it has taken.
_CRITICAL_QUICK, _CRITICAL = 1.6, 1.95
_NEARLY = 0.9
_LONG_AGO = -(2**62)
# A run of crashes must not dull the signal, nor a calm year make a dip a crash.
AIM, _EXCESS = 0.9, (0.8, 1.15)


class CrashDetector(Detector):
    """The score is the fall itself, as a share of the high. A slow one, of up to twice the bars, must be larger."""

    signal = "crash"

    def __init__(self, basket: Basket, thread: Thread) -> None:
        super().__init__(basket, {"up": AlarmKind("has stopped falling", "crash")}, thread)
        bar = self.market.settings.bar
        self._basket = basket
        self._quick = (MINUTES if nearer_minutes(bar) else HOURS).bars
        self._usual_budget = budget_of(MonitorSettings.model_validate({"bar": format_duration(bar)}).signals.crash, bar)
        self._path: MarketPath
        self._slowness, self._gravity, self._due = 1.0, 0.0, False
        self._origin: tuple[int, float] | None = None
        """While the alarm is on: when the fall began, and the log of the index against its level then."""
        self._told = 0.0
        """That log at the firing alert."""
        self._earliest = _LONG_AGO
        """Highs before this belong to a crash that another has followed."""

    def tail(self, key: str) -> Tail:
        # The default budget puts the threshold at one crash size.
        size, rate = self._basket.crash_size(), AIM * self._usual_budget.per_bar
        return Tail(size * (1 + _SLOPE * math.log(1_000 * rate)), size * _SLOPE, AIM, _EXCESS)

    def binned(self, level: float) -> float:
        return math.sqrt(level / self._basket.crash_size())

    def threshold(self, key: str) -> float:
        return super().threshold(key) * self._slowness

    def read(self, step: Step) -> dict[str, Evidence]:
        require_assets(self.roster)
        if np.isnan(self.roster.returns(1)).all():
            raise NotEnoughData("needs a known return of the largest assets")
        self._path = self._basket.path(2 * self._quick)
        episode, threshold, self._due = self.watches["up"].episode, super().threshold("up"), False
        decline = self._decline(reach := self._bars_since(self._earliest))
        if decline.fall <= threshold * decline.slowness:
            # Or a slight, slow fall would show a higher threshold than a quick one has to pass.
            decline = self._decline(min(reach, self._quick))
        if episode and self._origin:
            self._origin = self._origin[0], self._origin[1] + float(self._path.levels[-1] - self._path.levels[-2])
            since = self._bars_since(episode.time)
            further = -math.expm1(self._origin[1] - self._told) / self._basket.crash_size()
            anew = self._decline(min(since, self._quick)).fall > threshold
            self._due = further >= (_FURTHER_ANEW if anew else _FURTHER)
            # From a high well after the alert it is a crash of its own, and owes nothing to the last one's size.
            own = self._decline(min(max(since - self._quick // 2, 0), self._quick))
            if own.fall > threshold and not self._due:
                decline, self._due, self._origin, self._earliest = own, True, None, self.market.close_before(own.bars)
        fall, span, self._slowness = decline
        if not (episode and self._origin):
            self._origin = self.market.close_before(span), math.log1p(-fall)
        whole = max(fall, -math.expm1(self._origin[1]))
        self._gravity = max(fall / self._slowness / _CRITICAL_QUICK, whole / _CRITICAL) / self._basket.grave_size()
        explain = partial(self._explain, fall, span)
        shift = Shift(fall, span, 0.0, fall)
        severity: Severity = "critical" if self._gravity >= 1 else "warning"
        return {"up": Evidence(shift, "the fall from the high", explain, severity)}

    def _bars_since(self, time: int) -> int:
        return int(np.count_nonzero(self.market.times.last(2 * self._quick) >= time))

    def _decline(self, bars: int) -> Decline:
        return self._path.decline(bars, self._quick)

    def severity(self, key: str, evidence: Evidence) -> Severity:
        """A follow-up that is nearly critical is so, or another would come a bar later."""
        return "critical" if self.watches[key].episode and self._gravity >= _NEARLY else evidence.severity

    def outdoes(self, key: str, episode: Episode, evidence: Evidence) -> bool:
        return self._due or super().outdoes(key, episode, evidence)

    def learn(self, key: str, evidence: Evidence, began: bool) -> None:
        super().learn(key, evidence, began)
        if self._origin and (episode := self.watches[key].episode) and episode.time == self.market.end:
            self._told = self._origin[1]

    def _explain(self, fall: float, span: int) -> Explanation:
        market, high = self.market, self.market.close_before(span)
        summary = f"{sentence(self._basket.name)} has fallen {fall:.1%} since {format_minute(to_datetime(high))}"
        if self._origin and self._origin[0] < high and (whole := -math.expm1(self._origin[1])) > 1.1 * fall:
            summary += f", and {whole:.1%} since {format_minute(to_datetime(self._origin[0]))}"
        signs = dict(zip(market.assets, -orientation_of(market.assets).signs, strict=True))
        fallers = largest_moves(moves_of(market, span), signs)
        reasons = {
            "move": -fall,
            "since": to_datetime(high).isoformat(),
            "left_out": [self.roster.assets[at] for at in self._path.strays],
        }
        return Explanation(f"{summary}.{self._basket.strays_in_words(self._path)}", fallers, reasons)

    def outcome(self, key: str, episode: Episode, evidence: Evidence) -> str:
        stopped = f"{sentence(self._basket.name)} {self.alarms[key].settled}."
        if self._origin is None:
            return stopped
        began, level = self._origin
        return f"{stopped} It stands at {signed_percent(math.expm1(level))} from {format_minute(to_datetime(began))}."

    def state(self) -> dict[str, Any]:
        return super().state() | {"fall": [self._origin, self._told, self._earliest, self._slowness]}

    def restore(self, state: Any) -> None:
        super().restore(state)
        origin, self._told, self._earliest, self._slowness = state["fall"]
        self._origin = origin and tuple(origin)
