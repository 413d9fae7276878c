"""The measures behind each engine name."""

from collections.abc import Callable, Sequence

from lockstep.monitor.measure import Measure
from lockstep.monitor.measures.book import book_measures
from lockstep.monitor.measures.coupling import coupling_measures
from lockstep.monitor.measures.networks import network_measures
from lockstep.monitor.measures.pairs import pair_measures
from lockstep.monitor.measures.trees import tree_measures
from lockstep.monitor.measures.volatility import volatility_measures
from lockstep.monitor.members import Members
from lockstep.settings.monitor import EngineName

_ENGINES: dict[EngineName, Callable[[Members], Sequence[Measure]]] = {
    "networks": network_measures,
    "coupling": coupling_measures,
    "trees": tree_measures,
    "nonlinear": lambda members: [*volatility_measures(members), *pair_measures(members)],
}


def build_measures(members: Members) -> list[Measure]:
    chosen = [build for name, build in _ENGINES.items() if name in members.market.settings.engines]
    return book_measures(members) + [measure for build in chosen for measure in build(members)]
