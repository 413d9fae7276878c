"""The causal networks. Each has at most 600 series, however many assets it has."""

from collections.abc import Iterator

import numpy as np

from lockstep.snapshot.networks import Link, NetworkSection, Survey
from lockstep.snapshot.snapshot import Snapshot
from lockstep.web.metrics.metric import Metric, Sample

_MOST_ASSETS, _MOST_LINKS, _MOST_CYCLES = 50, 40, 3
_DEGREE_QUANTILES = {"median": 0.5, "p90": 0.9, "largest": 1.0}
_RESOLUTIONS = (0.5, 0.75, 1.0)

_NETWORK = ("network",)
_ASSET = ("network", "asset")
_LINK = ("network", "source", "target")
_NULL = ("network", "null", "measure")

BARS = Metric("network_window_bars", "Bars in the network's window so far.", _NETWORK)
LEFT_OUT = Metric("network_assets_left_out", "Members left out of the fit as constant or collinear.", _NETWORK)
LINKS = Metric("network_links", "Links between different assets.", _NETWORK)
CHANCE = Metric("network_links_by_chance", "Links expected if no asset led any other and the test held.", _NETWORK)
SCRAMBLED = Metric("network_links_when_scrambled", "Links found with every lead and lag destroyed.", _NETWORK)
PRECISION = Metric("network_precision", "The share of links beyond those expected by chance.", _NETWORK)
MEASURED = Metric("network_measured_precision", "The share of links beyond those found when scrambled.", _NETWORK)
SURVIVORS = Metric("network_survivors", "Links that Benjamini-Hochberg keeps.", _NETWORK)
DENSITY = Metric("network_density", "Links as a share of all ordered pairs.", _NETWORK)
CYCLES = Metric("network_cycles", "Simple directed cycles.", ("network", "length"))
CYCLE = Metric("network_cycle_strength", "The weakest |t| in each of the three strongest cycles.", ("network", "cycle"))
CLUSTERING = Metric("network_clustering", "The mean of the assets' clustering coefficients.", _NETWORK)
RECIPROCITY = Metric("network_reciprocity", "The share of links that are returned.", _NETWORK)
SELF_LINKS = Metric("network_self_link_share", "The share of assets with a self-link.", ("network", "sign"))
DEGREE = Metric("network_degree", "The median, p90 and largest degree.", ("network", "direction", "statistic"))
IN_OUT = Metric("network_in_out_correlation", "Spearman's correlation of in- and out-degree.", _NETWORK)
WITH_SIZE = Metric("network_size_correlation", "Spearman's correlation with size, over assets.", ("network", "measure"))
ASSORTATIVITY = Metric("network_assortativity", "Spearman's correlation of source and target size.", _NETWORK)
DOWNSTREAM = Metric("network_downstream_share", "The share of links that point to a smaller asset.", _NETWORK)
SPILLOVER = Metric("network_spillover", "Diebold-Yilmaz total spillover, from 0 to 1.", _NETWORK)
SAME_BAR = Metric("network_spillover_same_bar", "The total spillover that correlation alone gives.", _NETWORK)

SURVEYED = Metric("network_survey_timestamp_seconds", "The bar that the slow measures describe.", _NETWORK)
COMMUNITIES = Metric("network_communities", "Communities by greedy modularity.", ("network", "resolution"))
MODULARITY = Metric("network_modularity", "The modularity of those communities.", ("network", "resolution"))
RATIO = Metric("network_null_ratio", "A measure over its mean in random graphs.", _NULL)
P_VALUE = Metric("network_null_p_value", "The two-sided p-value of a measure among random graphs.", _NULL)
SHOCK = Metric(
    "network_shock_response",
    "The five largest total moves, in standard deviations, after a surprise of one in the largest asset.",
    _LINK,
)

LINK_T = Metric("network_link_t", f"The t-value of each of the strongest links, up to {_MOST_LINKS}.", _LINK)
LINK_SURVIVES = Metric("network_link_survives", "1 if Benjamini-Hochberg keeps the link, else 0.", _LINK)
LINK_AGE = Metric("network_link_age_seconds", "How long the link had lasted, at least, at the last survey.", _LINK)

OUT_DEGREE = Metric(
    "network_asset_out_degree",
    f"Assets that this one leads. Up to {_MOST_ASSETS} assets are served: the ends of the links, then the largest.",
    _ASSET,
)
IN_DEGREE = Metric("network_asset_in_degree", "Assets that lead this one.", _ASSET)
NET_DEGREE = Metric("network_asset_net_degree", "Out-degree less in-degree.", _ASSET)
ASSET_CLUSTERING = Metric("network_asset_clustering", "Triangles through the asset, over those possible.", _ASSET)
ASSET_RECIPROCITY = Metric("network_asset_reciprocity", "The share of the asset's links that are returned.", _ASSET)
SELF_LINK = Metric("network_asset_self_link", "1 if it predicts more of the same, -1 if a reversal, else 0.", _ASSET)
NET_SPILLOVER = Metric("network_asset_net_spillover", "Spillover given less spillover received.", _ASSET)
COMMUNITY = Metric("network_asset_community", "The asset's community, stable over time; 0 for none.", _ASSET)


def samples(snapshot: Snapshot) -> Iterator[Sample]:
    for name, network in snapshot.networks.items():
        yield from _whole_network(name, network)
        if network.survey:
            yield from _survey(name, network, network.survey)
        links, assets = _shown(network)
        for link in links:
            ends = (name, link.source, link.target)
            yield LINK_T(link.t, *ends)
            yield LINK_SURVIVES(link.survives, *ends)
            yield LINK_AGE(None if link.age_bars is None else link.age_bars * snapshot.bar_seconds, *ends)
        yield from _each_asset(name, network, assets)


def _shown(network: NetworkSection) -> tuple[list[Link], set[str]]:
    """The strongest links for as long as their ends fit, so that a graph drawn from them has all its nodes."""
    links: list[Link] = []
    assets: set[str] = set()
    for link in network.strongest_links[:_MOST_LINKS]:
        if len(widened := assets | {link.source, link.target}) > _MOST_ASSETS:
            break
        links.append(link)
        assets = widened
    rest = [asset for asset in network.largest_first() if asset not in assets]
    return links, assets.union(rest[: _MOST_ASSETS - len(assets)])


def _whole_network(name: str, network: NetworkSection) -> Iterator[Sample]:
    yield BARS(network.bars, name)
    yield LEFT_OUT(len(network.left_out), name)
    yield LINKS(network.links, name)
    yield CHANCE(network.links_by_chance, name)
    yield PRECISION(network.precision, name)
    yield SURVIVORS(network.survivors, name)
    yield DENSITY(network.density, name)
    yield CYCLES(network.cycles_2, name, 2)
    yield CYCLES(network.cycles_3, name, 3)
    yield CYCLES(network.cycles_4, name, 4)
    for loop in network.strongest_cycles[:_MOST_CYCLES]:
        yield CYCLE(loop.strength, name, loop.path())
    yield CLUSTERING(network.clustering, name)
    yield RECIPROCITY(network.reciprocity, name)
    yield SELF_LINKS(float(np.mean(network.nodes.self_link > 0)), name, "positive")
    yield SELF_LINKS(float(np.mean(network.nodes.self_link < 0)), name, "negative")
    for direction, degrees in (("out", network.nodes.out_degree), ("in", network.nodes.in_degree)):
        for statistic, quantile in _DEGREE_QUANTILES.items():
            yield DEGREE(float(np.quantile(degrees, quantile)), name, direction, statistic)
    if network.in_out_correlation:
        yield IN_OUT(network.in_out_correlation.value, name)
    if size := network.against_size:
        for measure, correlation in size.correlations.items():
            yield WITH_SIZE(correlation.value, name, measure)
        yield ASSORTATIVITY(size.assortativity, name)
        yield DOWNSTREAM(size.downstream, name)
    yield SPILLOVER(network.spillover, name)
    yield SAME_BAR(network.spillover_same_bar, name)


def _survey(name: str, network: NetworkSection, survey: Survey) -> Iterator[Sample]:
    yield SURVEYED(survey.time.timestamp(), name)
    yield SCRAMBLED(survey.links_when_scrambled, name)
    yield MEASURED(survey.precision, name)
    usual = [partition for partition in survey.resolutions if partition.resolution in _RESOLUTIONS]
    for resolution, partition in {p.resolution: p for p in (*usual, survey.partition)}.items():
        yield COMMUNITIES(partition.communities, name, f"{resolution:g}")
        yield MODULARITY(partition.modularity, name, f"{resolution:g}")
    for null, measures in survey.nulls.items():
        for measure, comparison in measures.items():
            # Assortativity is near 0 by chance, so these have no useful ratio.
            if null != "shuffled_sizes":
                yield RATIO(comparison.ratio, name, null, measure)
            yield P_VALUE(comparison.p_value, name, null, measure)
    largest = network.largest_first()[0]
    for response in survey.shocks.get(largest, ()):
        yield SHOCK(response.same_bar + response.later, name, largest, response.target)


def _each_asset(name: str, network: NetworkSection, shown: set[str]) -> Iterator[Sample]:
    nodes = network.nodes
    for metric, values in (
        (OUT_DEGREE, nodes.out_degree),
        (IN_DEGREE, nodes.in_degree),
        (NET_DEGREE, nodes.net_degree),
        (ASSET_CLUSTERING, nodes.clustering),
        (ASSET_RECIPROCITY, nodes.reciprocity),
        (SELF_LINK, nodes.self_link),
        (NET_SPILLOVER, nodes.spillover_net),
        (COMMUNITY, nodes.community),
    ):
        if values is not None:
            pairs = zip(network.assets, values.tolist(), strict=True)
            yield from (metric(value, name, asset) for asset, value in pairs if asset in shown)
