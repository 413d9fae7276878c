"""The paper's tables 2 and 3, on the prices given."""

from collections.abc import Callable
from functools import partial

import numpy as np

from lockstep.reproduce.networks.paper import FIGURES
from lockstep.reproduce.study import Study
from lockstep.snapshot.networks import NetworkSection, Spearman, Survey
from lockstep_core.graph.nulls import MEASURES

_NODE_MEASURES = ("out_degree", "in_degree", "net_degree", "clustering")
_NULLS = {"erdos_renyi": "Erdős-Rényi", "rewired": "same degrees"}
_UNKNOWN = "-"

Cells = dict[str, Callable[[NetworkSection], str]]


def empirical_tables(study: Study, networks: dict[str, NetworkSection]) -> None:
    def show(title: str, cells: Cells) -> None:
        rows = []
        for row, cell in cells.items():
            theirs = FIGURES.get(row, ("",) * len(networks))
            pairs = zip(map(cell, networks.values()), theirs, strict=True)
            rows.append([row, *(f"{ours} ({paper})" if paper else ours for ours, paper in pairs)])
        study.table(title, ("", *networks), rows)

    show(
        "Links",
        {
            "density": lambda n: f"{n.density:.2%}",
            "links": lambda n: f"{n.links:,}",
            "expected by chance": lambda n: f"{n.links_by_chance:,.0f}",
            "implied precision": lambda n: f"{n.precision:.1%}",
            "Benjamini-Hochberg survivors": lambda n: f"{n.survivors:,}",
            "self-links": lambda n: f"{np.mean(n.nodes.self_link != 0):.1%}",
            "of those, negative": _negative_self_links,
        },
    )
    show("Assets: mean / median / standard deviation", {_title(m): partial(_spread, m) for m in _NODE_MEASURES})
    show(
        "Hierarchy: Spearman's correlations, and the direction of links",
        {f"{_title(measure)} with size": partial(_with_size, measure) for measure in _NODE_MEASURES}
        | {
            "in- with out-degree": lambda n: _correlation(n.in_out_correlation),
            "assortativity": partial(_size_order, "assortativity", "+.2f"),
            "links to a smaller asset": partial(_size_order, "downstream", ".0%"),
        },
    )
    show(
        "Structure, as a multiple of that of random graphs",
        {
            f"{_title(measure)}, {title}": partial(_ratio, null, measure)
            for null, title in _NULLS.items()
            for measure in MEASURES
        },
    )


def survey_of(network: NetworkSection) -> Survey:
    assert network.survey, "analyze runs the slow lane"
    return network.survey


def _title(measure: str) -> str:
    return measure.replace("_", " ")


def _stars(p_value: float) -> str:
    return "\\*" * sum(p_value <= level for level in (0.05, 0.01, 0.001))


def _negative_self_links(network: NetworkSection) -> str:
    signs = network.nodes.self_link[network.nodes.self_link != 0]
    return f"{np.mean(signs < 0):.1%}" if len(signs) else _UNKNOWN


def _spread(measure: str, network: NetworkSection) -> str:
    values = getattr(network.nodes, measure)
    return " / ".join(f"{statistic(values):.3g}" for statistic in (np.mean, np.median, np.std))


def _correlation(correlation: Spearman | None) -> str:
    return f"{correlation.value:+.2f}{_stars(correlation.p_value)}" if correlation else _UNKNOWN


def _with_size(measure: str, network: NetworkSection) -> str:
    return _correlation(network.against_size.correlations.get(measure) if network.against_size else None)


def _size_order(measure: str, style: str, network: NetworkSection) -> str:
    found = survey_of(network).nulls["shuffled_sizes"].get(measure)
    return f"{found.observed:{style}}{_stars(found.p_value)}" if found else _UNKNOWN


def _ratio(null: str, measure: str, network: NetworkSection) -> str:
    found = survey_of(network).nulls[null][measure]
    return _UNKNOWN if found.ratio is None else f"{found.ratio:.2f}{_stars(found.p_value)}"
