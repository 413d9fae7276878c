"""The causal networks."""

from collections.abc import Iterator

from rich.console import RenderableType

from lockstep.cli.summary.layout import heading, note, table
from lockstep.snapshot.snapshot import Snapshot


def describe(snapshot: Snapshot) -> Iterator[RenderableType]:
    if not snapshot.networks:
        return
    yield heading("Who leads whom")
    yield table(
        ("network", "links", "by chance", "density", "2-cycles", "3-cycles", "4-cycles"),
        [
            (
                name.replace("_", " "),
                f"{network.links:,}",
                f"{network.links_by_chance:,.0f}",
                f"{network.density:.2%}",
                *(f"{count:,}" for count in (network.cycles_2, network.cycles_3, network.cycles_4)),
            )
            for name, network in snapshot.networks.items()
        ],
    )
    yield note("A link means that one asset's last bar helps to predict another's next.")
