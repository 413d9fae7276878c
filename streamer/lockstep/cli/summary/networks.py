"""The causal networks."""

from collections.abc import Callable, Iterator

import numpy as np
from rich.console import RenderableType

from lockstep.cli.summary.layout import heading, note, table
from lockstep.snapshot.networks import Link, NetworkSection, Spearman
from lockstep.snapshot.snapshot import Snapshot
from lockstep.times import SECOND, format_duration
from lockstep.wording import some_of
from lockstep_core.arrays import Floats, Ints

_SHOWN = 5
_SIGNIFICANT = 0.01
_BLANK = "-"
_COMPARED = {
    "clustering": "clustering",
    "reciprocity": "reciprocity",
    "cycles_3": "3-cycles",
    "cycles_4": "4-cycles",
    "modularity": "modularity",
}

Cell = Callable[[NetworkSection], str | None]


def describe(snapshot: Snapshot) -> Iterator[RenderableType]:
    networks = {name.replace("_", " "): network for name, network in snapshot.networks.items()}
    if not networks:
        return
    yield heading("Who leads whom")
    yield _side_by_side(networks, _rows(snapshot.size_basis))
    yield note(
        "A link means that one asset's past helps to predict another's next bar. Scrambling destroys every lead and "
        "lag, so the links it leaves are all false. Survivors pass Benjamini-Hochberg, which like the implied "
        f"precision holds only if scrambling leaves about the expected count. * marks p ≤ {_SIGNIFICANT}."
    )
    if any(network.survey for network in networks.values()):
        yield heading("As a multiple of random graphs: Erdős-Rényi / with the same degrees")
        yield _side_by_side(networks, [(title, _ratios(measure)) for measure, title in _COMPARED.items()])
    for name, network in networks.items():
        for asset, reason in network.left_out.items():
            yield f"{asset} is left out of the {name} network, being {reason}."
    # The linear networks' links are too often false to be worth naming here; --json has them.
    for name, network in networks.items():
        if name.startswith("rank"):
            yield heading(f"In {name}")
            yield from _names(network, snapshot.bar_seconds)


def _side_by_side(networks: dict[str, NetworkSection], cells: list[tuple[str, Cell]]) -> RenderableType:
    """A column for each network, without the rows that none can fill."""
    rows = [(title, [*map(cell, networks.values())]) for title, cell in cells]
    header = ("", *(name.replace(" ", "\n") for name in networks))
    return table(header, [[title, *(cell or _BLANK for cell in row)] for title, row in rows if any(row)])


def _rows(size: str) -> list[tuple[str, Cell]]:
    return [
        ("links", lambda n: f"{n.links:,}"),
        ("  expected by chance", lambda n: _mean_count(n.links_by_chance)),
        ("  found when scrambled", _scrambled),
        ("  implied precision", lambda n: f"{n.precision:.0%}"),
        ("  measured precision", lambda n: f"{n.survey.precision:.0%}" if n.survey else None),
        ("  survivors", lambda n: f"{n.survivors:,}"),
        ("density", lambda n: f"{n.density:.2%}"),
        ("largest out-degree", lambda n: f"{n.nodes.out_degree.max():,}"),
        ("  when scrambled", lambda n: _mean_count(n.survey.out_degree_when_scrambled) if n.survey else None),
        ("self-links + / −", lambda n: f"{np.mean(n.nodes.self_link > 0):.0%} / {np.mean(n.nodes.self_link < 0):.0%}"),
        ("2-cycles", lambda n: f"{n.cycles_2:,}"),
        ("3-cycles", lambda n: f"{n.cycles_3:,}"),
        ("4-cycles", lambda n: f"{n.cycles_4:,}"),
        ("clustering", lambda n: f"{n.clustering:.3f}"),
        ("reciprocity", lambda n: f"{n.reciprocity:.3f}"),
        ("communities", lambda n: f"{n.survey.partition.communities:,}" if n.survey else None),
        ("  modularity", lambda n: f"{n.survey.partition.modularity:.3f}" if n.survey else None),
        ("in- with out-degree", lambda n: _correlation(n.in_out_correlation)),
        (f"out-degree with {size}", _with_size("out_degree")),
        (f"in-degree with {size}", _with_size("in_degree")),
        (f"net degree with {size}", _with_size("net_degree")),
        ("assortativity by size", _size_order("assortativity", "+.2f")),
        ("links to a smaller asset", _size_order("downstream", ".0%")),
        ("total spillover", lambda n: f"{n.spillover:.1%}"),
        ("  from correlation alone", lambda n: f"{n.spillover_same_bar:.1%}"),
    ]


def _mean_count(count: float) -> str:
    return f"{count:,.0f}" if count >= 10 else f"{count:.1f}"


def _scrambled(network: NetworkSection) -> str | None:
    survey = network.survey
    return f"{_mean_count(survey.links_when_scrambled)} ± {_mean_count(survey.scrambled_deviation)}" if survey else None


def _mark(p_value: float) -> str:
    return "*" if p_value <= _SIGNIFICANT else ""


def _correlation(correlation: Spearman | None) -> str | None:
    return f"{correlation.value:+.2f}{_mark(correlation.p_value)}" if correlation else None


def _with_size(measure: str) -> Cell:
    return lambda n: _correlation(n.against_size.correlations.get(measure)) if n.against_size else None


def _ratios(measure: str) -> Cell:
    def cell(network: NetworkSection) -> str | None:
        if not network.survey:
            return None
        found = [network.survey.nulls[null][measure] for null in ("erdos_renyi", "rewired")]
        return " / ".join(_BLANK if c.ratio is None else f"{c.ratio:.2f}{_mark(c.p_value)}" for c in found)

    return cell


def _size_order(measure: str, style: str) -> Cell:
    def cell(network: NetworkSection) -> str | None:
        if not network.against_size or (value := getattr(network.against_size, measure)) is None:
            return None
        shuffled = network.survey and network.survey.nulls["shuffled_sizes"].get(measure)
        return f"{value:{style}}{_mark(shuffled.p_value) if shuffled else ''}"

    return cell


def _names(network: NetworkSection, bar_seconds: float) -> Iterator[RenderableType]:
    if network.strongest_links:
        rows = [
            (
                f"{link.source} → {link.target}",
                f"{link.t:+.1f}",
                "yes" if link.survives else "no",
                _age(link, bar_seconds),
            )
            for link in network.strongest_links[:_SHOWN]
        ]
        yield table(("strongest links", "t", "survives", "has lasted"), rows)
    if not network.survivors:
        yield "No link stands out from chance."
    nodes = network.nodes
    if leaders := _most(network, nodes.net_degree):
        yield f"Leaders, by net degree: {leaders}. Followers: {_most(network, -nodes.net_degree)}."
    if network.strongest_cycles:
        loops = (f"{loop.path()} (|t| ≥ {loop.strength:.1f})" for loop in network.strongest_cycles[:3])
        yield f"Strongest cycles: {'; '.join(loops)}."
    if givers := _most(network, nodes.spillover_net):
        yield f"Net givers of spillover: {givers}. Net receivers: {_most(network, -nodes.spillover_net)}."
    source = network.largest_first()[0]
    if network.survey and (responses := network.survey.shocks.get(source)):
        moves = [f"{move.target} {move.same_bar:+.2f} then {move.later:+.2f}" for move in responses]
        yield f"A shock of +1 to {source}, in standard deviations, in that bar and after: {some_of(moves)}."


def _age(link: Link, bar_seconds: float) -> str:
    if link.age_bars is None:
        return _BLANK
    return f"≥ {format_duration(round(link.age_bars * bar_seconds * SECOND))}" if link.age_bars else "new"


def _most(network: NetworkSection, values: Floats | Ints) -> str:
    places = np.argsort(-values, kind="stable")[:_SHOWN]
    return ", ".join(network.assets[place] for place in places if values[place] > 0)
