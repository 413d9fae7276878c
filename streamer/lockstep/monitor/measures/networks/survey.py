"""A network's slow work: communities, random graphs, link ages and shocks."""

from dataclasses import dataclass

import numpy as np

from lockstep.settings.networks import NetworkSettings
from lockstep.snapshot.networks import AgainstChance, Partition, Response, Survey
from lockstep.times import to_datetime
from lockstep_core.arrays import Floats
from lockstep_core.causal.network import Data, Method, Network
from lockstep_core.causal.refits import link_ages, scrambled_out_degrees
from lockstep_core.causal.significance import precision
from lockstep_core.graph.communities import Communities, find_communities
from lockstep_core.graph.nulls import against_random_graphs, against_rewirings, against_shuffled_sizes
from lockstep_core.graph.tracking import share_kept, track_communities

_RESOLUTIONS = tuple(step / 20 for step in range(10, 21))
# In hourly bars: a quarter of a day, a day, three days, a week, a month, a quarter, a year.
_LOOK_BACKS = (1, 6, 24, 72, 168, 720, 2_160, 8_760)
_MOVERS_SHOWN = 5
# A random graph costs N² or more, so larger networks get fewer, down to enough for a p-value of 1%.
_ASSETS_FOR_ALL_GRAPHS, _FEWEST_GRAPHS = 400, 100
# Scrambled copies are refitted until they add up to about this many cells, within bounds. One copy's count of
# links is off by about a fifth even in a large network, as chance links come in bunches from one source.
_SCRAMBLED_CELLS, _FEWEST_COPIES, _MOST_COPIES = 8_000_000, 6, 20


@dataclass(frozen=True)
class Subject:
    """A compact network, with the rows of its window and of the look-backs before it."""

    time: int
    method: Method
    data: Data
    network: Network
    assets: tuple[str, ...]
    sizes: Floats
    rows: Floats


def look_backs(window: int) -> list[int]:
    """How many bars ago the windows ended that a link's age is read from: five, up to a quarter of the window."""
    return [bars for bars in _LOOK_BACKS if 4 * bars <= window][-5:]


def survey(subject: Subject, settings: NetworkSettings, earlier_communities: dict[str, int]) -> Survey:
    network, links, assets = subject.network, subject.network.links, subject.assets
    # Bars before 1970 have negative times.
    seed = abs(subject.time)

    earlier = np.array([earlier_communities.get(asset, 0) for asset in assets])
    communities = track_communities(links, earlier, settings.resolution)

    affordable = int(settings.random_graphs * (_ASSETS_FOR_ALL_GRAPHS / len(assets)) ** 2)
    graphs = min(settings.random_graphs, max(affordable, _FEWEST_GRAPHS))
    nulls = {
        "erdos_renyi": against_random_graphs(links, graphs, settings.resolution),
        "rewired": against_rewirings(links, graphs, settings.resolution, seed),
        "shuffled_sizes": against_shuffled_sizes(links, subject.sizes, graphs, seed),
    }

    window = subject.rows[-settings.window :]
    copies = min(max(round(_SCRAMBLED_CELLS / window.size), _FEWEST_COPIES), _MOST_COPIES)
    false_degrees = scrambled_out_degrees(
        window, subject.method, subject.data, settings.lags, alpha=settings.alpha, copies=copies, seed=seed
    )
    false_links = false_degrees.sum(axis=1)
    ages, looked_back = link_ages(
        network, subject.rows, settings.window, look_backs(settings.window), subject.method, subject.data
    )
    return Survey(
        time=to_datetime(subject.time),
        assets=assets,
        community=communities.labels,
        community_kept=share_kept(communities.labels, earlier),
        partition=_partition(settings.resolution, communities),
        resolutions=tuple(_partition(gamma, find_communities(links, gamma)) for gamma in _RESOLUTIONS),
        graphs=graphs,
        nulls={
            null: {name: AgainstChance(c.observed, c.expected, c.ratio, c.p_value) for name, c in found.items()}
            for null, found in nulls.items()
        },
        links_when_scrambled=float(false_links.mean()),
        scrambled_deviation=float(false_links.std(ddof=1)),
        out_degree_when_scrambled=float(false_degrees.max(axis=1).mean()),
        precision=precision(network.structure.links, float(false_links.mean())),
        link_ages=ages,
        looked_back=looked_back,
        shocks=_shocks(network, assets, settings.horizon),
    )


def _partition(resolution: float, communities: Communities) -> Partition:
    return Partition(resolution, communities.count, communities.modularity, communities.largest_share)


def _shocks(network: Network, assets: tuple[str, ...], horizon: int) -> dict[str, tuple[Response, ...]]:
    same_bar, later = network.shock(horizon)
    moves = np.abs(same_bar + later)
    np.fill_diagonal(moves, -1)
    movers = np.argsort(-moves, axis=1, kind="stable")[:, : min(_MOVERS_SHOWN, len(assets) - 1)]
    return {
        assets[source]: tuple(
            Response(assets[target], float(same_bar[source, target]), float(later[source, target])) for target in row
        )
        for source, row in enumerate(movers.tolist())
    }
