"""The coupling indices."""

from collections.abc import Iterator

from rich.console import RenderableType

from lockstep.cli.summary.layout import heading, note, table
from lockstep.snapshot.snapshot import Snapshot


def describe(snapshot: Snapshot) -> Iterator[RenderableType]:
    if not (coupling := snapshot.coupling):
        return
    ica = "withheld" if coupling.ica_index is None else f"{coupling.ica_index:.3f}"
    yield heading("Coupling")
    yield table(
        ("index", "value", "assets"),
        [
            ("market", f"{coupling.market_index:.3f}", str(len(coupling.assets))),
            ("ICA", ica, str(len(coupling.ica_assets))),
        ],
    )
    yield note("0 is independent and 1 is moving as one. Beyond a few assets only the market index tracks that.")
