"""The signals against what really happened."""

import math
from collections.abc import Sequence
from datetime import datetime

import numpy as np

from lockstep.scorecard import rivals
from lockstep.scorecard.card import (
    CrashLine,
    ForecastSkill,
    JumpLine,
    Notice,
    RealCrash,
    RealEvents,
    RealJump,
    RealLoop,
    Share,
)
from lockstep.scorecard.prices import Fired, ScoredPrices, rises
from lockstep.settings.signals import nearer_minutes
from lockstep.times import YEAR, to_datetime
from lockstep_core.arrays import Floats
from lockstep_core.coupling.forecast import DAY, HORIZON, WEEK
from lockstep_core.coupling.mean_correlation import fisher
from lockstep_core.shifts.hindsight import HOURS, MINUTES, WARM_UP, Fall, Hindsight, runs_of

ALL_SIGNALS = "all signals"
_FORECAST_COLUMNS = ("correlation_forecast", "correlation_forecast_low", "correlation_forecast_high")
_BEFORE_LOOP = 360


def judge(prices: ScoredPrices, signals: Sequence[str], loops: tuple[RealLoop, ...] | None = None) -> RealEvents:
    fired, forecasts = list[Fired](), np.full((len(prices) + 1, len(_FORECAST_COLUMNS)), np.nan)
    for bar, step in prices.steps(set(signals) - {"cycles"}, forecast="coupling" in signals):
        fired += [Fired(bar, alert) for alert in rises(step) if alert.severity != "info" and bar >= WARM_UP]
        forecasts[bar] = [step.readings.get(column, np.nan) for column in _FORECAST_COLUMNS]
    bench = _Bench(prices, fired)
    return RealEvents(
        warm_up=WARM_UP,
        years=int(prices.ends[-1] - prices.ends[WARM_UP - 1]) / YEAR,
        crash_fall=bench.truth.rule.fall,
        crash_bars=bench.truth.rule.bars,
        jump_lines=bench.jump_lines() if "coupling" in signals else (),
        crash_lines=bench.crash_lines("crash" in signals),
        # The forecast is of the columns as they are, whichever way round they are quoted.
        forecast=_skill(forecasts[:-1], Hindsight(prices.in_full) if prices.signs.min() < 0 else bench.truth),
        jumps=tuple(map(bench.jump, bench.truth.jumps)),
        crashes=tuple(map(bench.crash, bench.truth.crashes)),
        notices=tuple(map(bench.notice, fired)),
        loops=loops,
    )


class _Bench:
    def __init__(self, prices: ScoredPrices, fired: list[Fired]) -> None:
        self._prices, self._fired = prices, fired
        self._returns = prices.in_full * prices.signs
        self._minutes = nearer_minutes(prices.settings.bar)
        self.truth = Hindsight(self._returns, MINUTES if self._minutes else HOURS)
        self._gap = self.truth.rule.incident_gap

    def _bars(self, signal: str | None = None) -> list[int]:
        return [bar for bar, alert in self._fired if signal in (None, alert.signal)]

    def _time(self, bar: int) -> datetime:
        return to_datetime(self._prices.ends[bar])

    def jump_lines(self) -> tuple[JumpLine, ...]:
        alarms = {
            "coupling": self._bars("coupling"),
            "last day against the week": rivals.day_alarms(self._returns, self._gap),
            "z-score band": rivals.band_alarms(self._returns, self._gap),
        }
        return tuple(self._jump_line(name, _after_warm_up(bars)) for name, bars in alarms.items())

    def _jump_line(self, detector: str, bars: list[int]) -> JumpLine:
        truth, firsts = self.truth, [run[0] for run in runs_of(bars, DAY)]
        verdicts = [verdict for bar in firsts if (verdict := truth.borne_out(bar)) is not None]
        found = sum(bool(truth.finding(jump, bars)) for jump in truth.jumps)
        return JumpLine(detector, len(firsts), Share(sum(verdicts), len(verdicts)), Share(found, len(truth.jumps)))

    def crash_lines(self, with_crash: bool) -> tuple[CrashLine, ...]:
        fall, bars = (0.04, 30) if self._minutes else (0.1, 24)
        alarms = {ALL_SIGNALS: self._bars()} | ({"crash": self._bars("crash")} if with_crash else {})
        alarms[f"down {fall:.0%} in {bars} bars"] = rivals.drop_alarms(self.truth.index, fall, bars, self._gap)
        return tuple(self._crash_line(name, _after_warm_up(bars)) for name, bars in alarms.items())

    def _crash_line(self, detector: str, bars: list[int]) -> CrashLine:
        truth, incidents = self.truth, runs_of(bars, self._gap)
        stretched = [Fall(crash.high, crash.low + self._gap) for crash in truth.crashes]
        return CrashLine(
            detector,
            len(bars),
            len(incidents),
            sum(not any(truth.catching(crash, incident) for crash in stretched) for incident in incidents),
            Share(sum(bool(truth.catching(crash, bars)) for crash in truth.crashes), len(truth.crashes)),
            Share(sum(truth.ahead(crash, bars) for crash in truth.crashes), len(truth.crashes)),
        )

    def notice(self, fired: Fired) -> Notice:
        truth, (bar, alert) = self.truth, fired
        moves = np.expm1(truth.index[bar : bar + HORIZON + 1] - truth.index[bar])
        before, after = (None if math.isnan(z) else math.tanh(z) for z in (truth.before[bar], truth.next_days[bar]))
        return Notice(
            alert.time,
            alert.signal,
            alert.severity,
            alert.summary,
            before,
            after,
            borne_out=truth.borne_out(bar) if alert.signal == "coupling" else None,
            lowest=float(moves.min()),
            last=float(moves[-1]),
        )

    def jump(self, bar: int) -> RealJump:
        truth, coupling = self.truth, [each for each in self._fired if each.alert.signal == "coupling"]
        notices = tuple(self.notice(each) for each in coupling if truth.finding(bar, [each.bar]))
        return RealJump(self._time(bar), math.tanh(truth.last_week[bar]), math.tanh(truth.next_days[bar]), notices)

    def crash(self, crash: Fall) -> RealCrash:
        truth = self.truth
        notices = tuple(self.notice(each) for each in self._fired if truth.catching(crash, [each.bar]))
        fall = -math.expm1(truth.index[crash.low] - truth.index[crash.high])
        return RealCrash(self._time(crash.high), self._time(crash.low), fall, truth.ahead(crash, self._bars()), notices)


def _after_warm_up(bars: list[int]) -> list[int]:
    return [bar for bar in bars if bar >= WARM_UP]


def _skill(forecasts: Floats, truth: Hindsight) -> ForecastSkill | None:
    table = np.column_stack([fisher(forecasts), truth.next_days, truth.last_week])[WARM_UP:]
    forecast, low, high, outcome, last_week = table[~np.isnan(table).any(axis=1)].T
    if not (plain := float(((last_week - outcome) ** 2).sum())):
        return None
    within = (low <= outcome) & (outcome <= high)
    return ForecastSkill(float(((forecast - outcome) ** 2).sum()) / plain, float(within.mean()))


def follow_loops(prices: ScoredPrices, alarms: Sequence[Fired]) -> tuple[RealLoop, ...]:
    """The alerts that have a week of prices after them."""

    def changes(bar: int) -> Floats:
        stretches = prices.returns[bar + 1 : bar + 1 + WEEK], prices.returns[bar + 1 - _BEFORE_LOOP : bar + 1]
        after, before = (np.ma.masked_invalid(stretch).std(axis=0) for stretch in stretches)
        return np.asarray(np.ma.filled(after / before, np.nan))

    judged = range(WARM_UP, len(prices) - WEEK)
    if not (alarms := [each for each in alarms if each.bar in judged]):
        return ()
    usually = float(np.nanmedian([np.nanmedian(changes(bar)) for bar in judged[::DAY]]))
    loops = []
    for bar, alert in alarms:
        change, loop = changes(bar), tuple(alert.reasons["loop"])
        members = change[[prices.panel.assets.index(asset) for asset in loop]]
        loops.append(
            RealLoop(alert.time, loop, float(members.prod() ** (1 / len(loop))), float(np.nanmedian(change)), usually)
        )
    return tuple(loops)
