"""The spanning trees."""

from collections.abc import Iterator

from rich.console import RenderableType

from lockstep.cli.summary.layout import heading, note, table
from lockstep.snapshot.snapshot import Snapshot
from lockstep.snapshot.trees import TreeSection

_EDGES = 5


def _row(name: str, tree: TreeSection) -> tuple[str, ...]:
    hub = next((f"{asset} ({degree})" for asset, degree in tree.hubs.items()), "")
    noise = tree.noise
    shares = (noise.false_discovery_rate, noise.turnover, noise.turnover_by_chance) if noise else ()
    judged = [f"{share:.0%}" for share in shares] or [""] * 3
    return (name.capitalize(), f"{tree.mean_correlation:.3f}", f"{tree.length:.3f}", *judged, hub)


def describe(snapshot: Snapshot) -> Iterator[RenderableType]:
    if not snapshot.trees:
        return
    yield heading("Spanning trees")
    yield table(
        ("tree", "mean", "length", "false edges", "turnover", "by chance", "hub"),
        [_row(name, tree) for name, tree in snapshot.trees.items()],
    )
    yield note("Turnover is the share of edges that differ between the window's two halves.\n")
    name, tree = next(iter(snapshot.trees.items()))
    yield table(
        ("strongest edges", name.capitalize(), "reliability"),
        [
            (
                f"{edge.source} – {edge.target}",
                f"{edge.weight:.3f}",
                "" if edge.reliability is None else f"{edge.reliability:.0%}",
            )
            for edge in tree.edges[:_EDGES]
        ],
    )
