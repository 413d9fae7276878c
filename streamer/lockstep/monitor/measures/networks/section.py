"""A fitted network as it is published on every bar."""

import math

import numpy as np

from lockstep.settings.networks import NetworkSettings
from lockstep.snapshot.networks import AgainstSize, Link, Loop, NetworkSection, Nodes, Spearman, Survey
from lockstep_core.arrays import Floats, Ints
from lockstep_core.causal.network import Network
from lockstep_core.causal.significance import critical_t
from lockstep_core.graph.hierarchy import size_order, spearman

_LINKS_SHOWN = 200


def describe(
    network: Network,
    assets: tuple[str, ...],
    sizes: Floats,
    left_out: dict[str, str],
    settings: NetworkSettings,
    survey: Survey | None,
) -> NetworkSection:
    """`network` is compact, and `assets` and `sizes` follow it."""
    structure, spillover = network.structure, network.spillover(settings.horizon)
    survivors = int(network.survivors(settings.false_discovery_rate).sum())
    surveyed = {asset: place for place, asset in enumerate(survey.assets)} if survey else {}
    places = np.array([surveyed.get(asset, -1) for asset in assets])
    return NetworkSection(
        assets=assets,
        left_out=left_out,
        bars=network.bars,
        lags=settings.lags,
        critical_t=critical_t(network.alpha),
        t_values=network.t_values,
        links=structure.links,
        links_by_chance=network.links_by_chance,
        precision=network.precision,
        survivors=survivors,
        density=structure.density,
        cycles_2=structure.cycles[2],
        cycles_3=structure.cycles[3],
        cycles_4=structure.cycles[4],
        clustering=structure.clustering,
        reciprocity=structure.reciprocity,
        out_degree_counts=np.bincount(structure.out_degree),
        in_degree_counts=np.bincount(structure.in_degree),
        in_out_correlation=_correlation(structure.in_degree, structure.out_degree),
        against_size=_against_size(network, sizes),
        horizon=settings.horizon,
        spillover=spillover.total,
        spillover_same_bar=spillover.same_bar,
        nodes=Nodes(
            out_degree=structure.out_degree,
            in_degree=structure.in_degree,
            net_degree=structure.net_degree,
            clustering=structure.node_clustering,
            reciprocity=structure.node_reciprocity,
            self_link=network.self_links,
            size=sizes,
            spillover_given=spillover.given,
            spillover_received=spillover.received,
            spillover_net=spillover.net,
            community=np.where(places >= 0, survey.community[places], 0) if survey else None,
        ),
        strongest_links=_strongest_links(network, assets, survivors, survey, places),
        strongest_cycles=tuple(
            Loop(
                tuple(assets[node] for node in nodes),
                strength,
                amplifies=bool(network.t_values[nodes, (*nodes[1:], nodes[0])].prod() > 0),
            )
            for nodes, strength in network.strongest_cycles()
        ),
        survey=survey,
    )


def _strongest_links(
    network: Network, assets: tuple[str, ...], survivors: int, survey: Survey | None, places: Ints
) -> tuple[Link, ...]:
    """`places` gives each asset's place in the survey, or −1."""
    cells = np.flatnonzero(network.links)
    strongest = cells[np.argsort(-np.abs(network.t_values.ravel()[cells]), kind="stable")[:_LINKS_SHOWN]]
    sources, targets = np.divmod(strongest, len(assets))
    ages = [None] * len(strongest)
    if survey:
        surveyed = (places[sources] >= 0) & (places[targets] >= 0)
        ages = np.where(surveyed, survey.link_ages[places[sources], places[targets]], 0).tolist()
    rows = zip(sources.tolist(), targets.tolist(), network.t_values[sources, targets].tolist(), ages, strict=True)
    return tuple(
        Link(assets[source], assets[target], t, rank < survivors, age)
        for rank, (source, target, t, age) in enumerate(rows)
    )


def _correlation(one: Floats | Ints, other: Floats | Ints) -> Spearman | None:
    found = spearman(one, other)
    return Spearman(*found) if found else None


def _against_size(network: Network, sizes: Floats) -> AgainstSize | None:
    if np.isnan(sizes).all():
        return None
    structure = network.structure
    measures: dict[str, Floats | Ints] = {
        "out_degree": structure.out_degree,
        "in_degree": structure.in_degree,
        "net_degree": structure.net_degree,
        "clustering": structure.node_clustering,
    }
    correlations = {name: found for name, values in measures.items() if (found := _correlation(values, sizes))}
    return AgainstSize(
        correlations, *(None if math.isnan(value) else value for value in size_order(network.links, sizes))
    )
