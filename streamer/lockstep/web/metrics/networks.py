"""The causal networks."""

from collections.abc import Iterator

from lockstep.snapshot.snapshot import Snapshot
from lockstep.web.metrics.metric import Metric, Sample

_NETWORK = ("network",)

BARS = Metric("network_window_bars", "Bars in the network's window so far.", _NETWORK)
LINKS = Metric("network_links", "Links between different assets.", _NETWORK)
CHANCE = Metric("network_links_by_chance", "Links expected if no asset led any other.", _NETWORK)
DENSITY = Metric("network_density", "Links as a share of all ordered pairs.", _NETWORK)
CYCLES = Metric("network_cycles", "Simple directed cycles.", ("network", "length"))


def samples(snapshot: Snapshot) -> Iterator[Sample]:
    for name, network in snapshot.networks.items():
        yield BARS(network.bars, name)
        yield LINKS(network.links, name)
        yield CHANCE(network.links_by_chance, name)
        yield DENSITY(network.density, name)
        yield CYCLES(network.cycles_2, name, 2)
        yield CYCLES(network.cycles_3, name, 3)
        yield CYCLES(network.cycles_4, name, 4)
