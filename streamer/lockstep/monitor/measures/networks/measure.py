"""One of a monitor's four networks, kept on its window."""

from collections.abc import Callable
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

from lockstep.monitor.measure import Measure, RosterEngine, require_bars
from lockstep.monitor.measures.networks.section import describe
from lockstep.monitor.measures.networks.survey import Subject, look_backs, survey
from lockstep.monitor.members import Members
from lockstep.monitor.slow import SlowTask
from lockstep.snapshot.networks import NetworkSection, Survey
from lockstep.snapshot.step import Readings
from lockstep_core import CausalNetwork, NotEnoughData
from lockstep_core.arrays import Floats
from lockstep_core.causal.network import Data, Method, Network, smallest_window

# On fewer bars nearly every link is chance, so a longer window starts to report here.
_FIRST_REPORT = 720

_KINDS: tuple[tuple[Method, Data], ...] = (
    ("rank", "returns"),
    ("rank", "volatility"),
    ("linear", "returns"),
    ("linear", "volatility"),
)

_COLUMNS = ("links", "links_by_chance", "density", "cycles_2", "cycles_3", "cycles_4", "clustering", "reciprocity")

# A bar's count and its members.
_Moment = tuple[int, tuple[str, ...]]


class NetworkMeasure(Measure):
    def __init__(
        self, members: Members, method: Method, data: Data, copies: WeakValueDictionary[_Moment, Floats]
    ) -> None:
        """The networks share `copies` of the returns, so that their surveys wait in the slow lane with only one."""
        self._market = members.market
        self._settings = settings = members.market.settings.networks
        self._method, self._data, self._copies = method, data, copies
        self._key = f"{method}_{data}"
        self.name = f"networks.{self._key}"
        self._roster = members.roster(settings.window)
        self._depth = settings.window + max(look_backs(settings.window))
        self._market.remember(self._depth)
        self._sliding = RosterEngine(
            self._roster,
            lambda size: CausalNetwork(size, settings.window, method, data, settings.lags, alpha=settings.alpha),
        )
        self._fitted: tuple[_Moment, Network] | None = None
        self._survey = SlowTask(f"{self.name}.survey", settings.survey_every, self._prepare_survey)
        self.slow_tasks = [self._survey]
        self._communities: dict[str, int] = {}
        self.columns = [f"{self._key}_{column}" for column in _COLUMNS + ("spillover",) * (data == "volatility")]

    def readings(self) -> Readings:
        network = self._network()
        structure = network.structure
        readings = {
            "links": structure.links,
            "links_by_chance": network.links_by_chance,
            "density": structure.density,
            **{f"cycles_{length}": count for length, count in structure.cycles.items()},
            "clustering": structure.clustering,
            "reciprocity": structure.reciprocity,
        }
        if self._data == "volatility":
            # Rounded, so that history does not show on which bar a linear network's running sums began.
            readings["spillover"] = round(network.spillover(self._settings.horizon).total, 6)
        return {f"{self._key}_{column}": value for column, value in readings.items()}

    def report(self) -> NetworkSection:
        network, members = self._network(), self._roster.assets
        left_out = {members[column]: reason for column, reason in network.left_out.items()}
        return describe(network.compact(), *self._kept(network), left_out, self._settings, self._survey.latest)

    def state(self) -> Any:
        return self._last_communities() or None

    def restore(self, state: Any) -> None:
        self._communities = state

    def _network(self) -> Network:
        roster = self._roster
        if self._fitted is None or self._fitted[0] != self._moment():
            needed = smallest_window(len(roster.assets), self._settings.lags)
            require_bars(roster, max(needed, min(_FIRST_REPORT, roster.window)))
            network = self._sliding.engine().result()
            if len(network.kept) < 2:
                reasons = "; ".join(f"{roster.assets[column]} is {why}" for column, why in network.left_out.items())
                raise NotEnoughData(f"needs 2 assets, and {reasons}")
            self._fitted = (self._moment(), network)
        return self._fitted[1]

    def _moment(self) -> _Moment:
        return self._market.count, self._roster.assets

    def _kept(self, network: Network) -> tuple[tuple[str, ...], Floats]:
        """The names and sizes of the assets in the fit."""
        columns = self._roster.columns[network.kept]
        return tuple(self._market.assets[column] for column in columns.tolist()), self._market.sizes()[0][columns]

    def _last_communities(self) -> dict[str, int]:
        if latest := self._survey.latest:
            self._communities = dict(zip(latest.assets, latest.community.tolist(), strict=True))
        return self._communities

    def _prepare_survey(self, time: int) -> Callable[[], Survey]:
        # Read first, as a survey that cannot start clears the last one.
        earlier = self._last_communities()
        network = self._network()
        rows = self._copies.get(self._moment())
        if rows is None:
            rows = self._copies[self._moment()] = self._roster.returns(self._depth)
        if network.left_out:
            rows = rows.take(network.kept, axis=1)
        subject = Subject(time, self._method, self._data, network.compact(), *self._kept(network), rows)
        return partial(survey, subject, self._settings, earlier)


def network_measures(members: Members) -> list[Measure]:
    copies: WeakValueDictionary[_Moment, Floats] = WeakValueDictionary()
    return [NetworkMeasure(members, method, data, copies) for method, data in _KINDS]
