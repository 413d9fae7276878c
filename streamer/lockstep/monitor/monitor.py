"""One market watched: members, measures and detectors over a stream of bars."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from msgspec.structs import replace

from lockstep.bars.panel import Bar, Panel
from lockstep.bars.returns import LISTED_FOR
from lockstep.monitor.market import Market
from lockstep.monitor.measure import Measure
from lockstep.monitor.measures import build_measures
from lockstep.monitor.measures.book.worth import worth_readings
from lockstep.monitor.members import Members
from lockstep.monitor.signals import build_signals
from lockstep.monitor.slow import SlowJob
from lockstep.settings.monitor import MonitorSettings
from lockstep.snapshot.snapshot import Snapshot, Unavailable
from lockstep.snapshot.step import Readings, Step
from lockstep.times import SECOND, to_datetime
from lockstep_core import NotEnoughData

Result = TypeVar("Result")
State = dict[str, Any]


def everything(members: Members) -> list[Measure]:
    measures = build_measures(members)
    return measures + build_signals(members, measures)


class Monitor:
    """The same bars always give the same snapshots and alerts, whether live, resumed or replayed."""

    def __init__(
        self,
        name: str,
        settings: MonitorSettings,
        assets: Sequence[str],
        measures: Callable[[Members], Sequence[Measure]] = everything,
    ) -> None:
        self.market = Market(name, settings, assets)
        self._members = Members(self.market)
        self._measures = measures(self._members)
        self._longest = self._members.roster(self._members.longest_window)
        self._slow_tasks = {task.name: task for measure in self._measures for task in measure.slow_tasks}
        self._troubles: dict[tuple[str, str], Unavailable] = {}
        self.position: int | None = None
        """The open of the last bar taken, outage or not."""

    @property
    def bars_to_backfill(self) -> int:
        """Enough history to fill every window and warm every detector."""
        return max(self.market.depth + 1, *(measure.warm_up for measure in self._measures)) + LISTED_FOR

    def bars_to_resume(self, state: State) -> int:
        """How many bars, up to the state's position, `resume` needs."""
        for_ledger = int(state["ledger"]["bars"]) if self.market.ledger and state.get("ledger") else 0
        return max(self.market.depth + 1 + int(state["outages_held"]), for_ledger) + LISTED_FOR

    def step(self, bar: Bar) -> Step:
        """Take the next bar through members, the path-dependent measures and the detectors."""
        outages = self.market.return_maker.outages
        if not self.skip(bar):
            opening = self.market.ledger if self.market.return_maker.priced else None
            readings = worth_readings(opening, self.market.settings.coupling.window) if opening else {}
            return Step(bar.time, self.market.return_maker.outages > outages, readings)
        step = Step(bar.time)
        for measure in self._measures:
            self._attempt(measure.name, "advance", partial(measure.advance, step))
        if any(alert.state == "firing" for alert in step.alerts):
            step.moment = self.snapshot()
        return step

    def skip(self, bar: Bar) -> bool:
        """Take the next bar through members alone, which is all that `readings` needs. False if it gave no return."""
        self.position = bar.time
        if not self.market.push(bar):
            return False
        self._members.advance()
        return True

    def readings(self) -> Readings:
        """The columns of history that depend on the window alone."""
        readings: Readings = {}
        for measure in self._measures:
            readings |= self._attempt(measure.name, "report", measure.readings) or {}
        return readings

    def snapshot(self) -> Snapshot:
        sections: dict[str, Any] = {}
        for measure in self._measures:
            if report := self._attempt(measure.name, "report", measure.report):
                section, _, key = measure.name.partition(".")
                sections[section] = sections.get(section, {}) | {key: report} if key else report
        market, roster, unavailable = self.market, self._longest, self._unavailable()
        if coupling := sections.get("coupling"):
            withheld = unavailable["book"].reason if "book" in unavailable else None
            sections["coupling"] = replace(coupling, book=sections.get("book"), book_withheld=withheld)
        return Snapshot(
            monitor=market.name,
            time=to_datetime(market.time),
            bar_seconds=market.settings.bar / SECOND,
            bars=roster.bars,
            assets=roster.assets,
            excluded=roster.excluded,
            zero_share=dict(zip(roster.assets, roster.fitness.zero_share()[roster.columns].tolist(), strict=True)),
            size_basis=market.sizes()[1],
            outages=market.return_maker.outages,
            unavailable=unavailable,
            **sections,
        )

    def failures(self) -> dict[str, str]:
        """Why each measure that has failed did so."""
        return {name: trouble.reason for (name, _), trouble in self._troubles.items() if trouble.state == "failed"}

    def _unavailable(self) -> dict[str, Unavailable]:
        # A failure outranks waiting, and a slow task that only shares its measure's trouble is not news.
        by_gravity = sorted(self._troubles.items(), key=lambda item: (item[1].state == "failed", item[0]))
        troubles = {name: trouble for (name, _), trouble in by_gravity}
        return {name: trouble for name, trouble in troubles.items() if troubles.get(name.rpartition(".")[0]) != trouble}

    def slow_jobs(self) -> list[SlowJob]:
        """The slow work that has fallen due. Hand each outcome to `accept`."""
        jobs = []
        for name, task in self._slow_tasks.items():
            if task.due(self.market.time):
                if run := self._attempt(name, "prepare", partial(task.prepare, self.market.time)):
                    task.started_for = self.market.time
                    jobs.append(SlowJob(name, run))
                else:
                    task.latest = None
        return jobs

    def accept(self, job: SlowJob, outcome: Callable[[], object]) -> None:
        """Take a slow job's result from `outcome`, which returns it or raises what the job raised."""
        self._slow_tasks[job.name].latest = self._attempt(job.name, "run", outcome)

    def run_slow_jobs(self) -> None:
        for job in self.slow_jobs():
            self.accept(job, job.run)

    def state(self) -> State:
        """What the bars alone cannot give back, as plain JSON values."""
        return {
            "position": self.position,
            "count": self.market.count,
            "outages": self.market.return_maker.outages,
            "outages_held": self.market.outages_held,
            "members": self._members.state(),
            "ledger": self.market.ledger and self.market.ledger.checkpoints.state(),
            "measures": {measure.name: measure.state() for measure in self._measures},
        }

    def resume(self, past: Panel, state: State | None = None) -> None:
        """Fill a new monitor's windows from `past`, raising no alert, and carry on from `state` if there is one.

        The assets and settings may differ from those that the state was saved under.
        """
        if self.market.ledger and state and state.get("ledger"):
            self.market.ledger.checkpoints.expect(state["ledger"])
        self.market.load(past)
        self.position = int(past.times[-1]) if len(past) else None
        if state:
            self.market.count, self.market.return_maker.outages = state["count"], state["outages"]
        self._members.restore(state and state["members"])
        for measure in self._measures:
            if state and (saved := state["measures"].get(measure.name)) is not None:
                self._attempt(measure.name, "advance", partial(measure.restore, saved))

    def _attempt(self, name: str, stage: str, work: Callable[[], Result]) -> Result | None:
        """Run one measure's work so that its failure stops no other."""
        try:
            result = work()
        except NotEnoughData as shortfall:
            self._troubles[name, stage] = Unavailable("waiting", str(shortfall))
        except Exception as error:
            self._troubles[name, stage] = Unavailable("failed", f"{type(error).__name__}: {error}")
        else:
            self._troubles.pop((name, stage), None)
            return result
        return None
