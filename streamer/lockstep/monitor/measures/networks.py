"""The causal networks of a monitor."""

from lockstep.monitor.measure import Follower, Measure, require_bars
from lockstep.monitor.members import Members
from lockstep.snapshot.networks import NetworkSection
from lockstep.snapshot.step import Readings
from lockstep_core import CausalNetwork
from lockstep_core.causal.network import Data, smallest_window
from lockstep_core.graph.cycles import count_cycles
from lockstep_core.graph.structure import density

# On fewer bars nearly every link is chance, so a longer window starts to report here.
_FIRST_REPORT = 720


class NetworkMeasure(Measure):
    def __init__(self, members: Members, data: Data) -> None:
        settings = members.market.settings.networks
        self.name = f"networks.rank_{data}"
        self._roster = members.roster(settings.window)
        self._follower = Follower(
            self._roster,
            lambda size: CausalNetwork(size, settings.window, "rank", data, alpha=settings.alpha),
        )

    def report(self) -> NetworkSection:
        roster = self._roster
        size = len(roster.assets)
        require_bars(roster, max(smallest_window(size), min(_FIRST_REPORT, roster.window)))
        network = self._follower.engine().result()
        cycles = count_cycles(network.links)
        return NetworkSection(
            assets=roster.assets,
            bars=network.bars,
            t_values=network.t_values,
            links=int(network.links.sum()),
            links_by_chance=network.alpha * size * (size - 1),
            density=density(network.links),
            cycles_2=cycles[2],
            cycles_3=cycles[3],
            cycles_4=cycles[4],
        )

    def readings(self) -> Readings:
        section, key = self.report(), self.name.partition(".")[2]
        columns = ("links", "links_by_chance", "density", "cycles_2", "cycles_3", "cycles_4")
        return {f"{key}_{column}": getattr(section, column) for column in columns}


def network_measures(members: Members) -> list[Measure]:
    return [NetworkMeasure(members, "returns"), NetworkMeasure(members, "volatility")]
