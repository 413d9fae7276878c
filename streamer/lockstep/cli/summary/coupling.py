"""The coupling indices and the named groups."""

from collections.abc import Iterator

from rich.console import RenderableType

from lockstep.cli.summary.layout import heading, note, table
from lockstep.snapshot.coupling import Band, CouplingSection, Group
from lockstep.snapshot.snapshot import Snapshot
from lockstep.wording import some_of


def describe(snapshot: Snapshot) -> Iterator[RenderableType]:
    if not (coupling := snapshot.coupling):
        return
    yield from _indices(coupling)
    if outlook := snapshot.correlation_forecast:
        yield (
            f"Expect the {len(outlook.assets)} largest assets' mean correlation to be {outlook.forecast:.2f} "
            f"({outlook.low:.2f} to {outlook.high:.2f}) over the next {outlook.bars} bars. "
            f"Over the last 168 it was {outlook.last_168_bars:.2f}."
        )
    if coupling.groups:
        yield from _groups(coupling.groups)


def _shown(index: float | None) -> str:
    return "-" if index is None else f"{index:.3f}"


def _indices(coupling: CouplingSection) -> Iterator[RenderableType]:
    bands, everyone, largest = coupling.bands, len(coupling.assets), len(coupling.ica_assets)
    rows: list[tuple[str, float | None, Band | None, int]] = [
        ("market", coupling.market_index, bands.market_index if bands else None, everyone),
        (f"market, last {coupling.short_bars:,} bars", coupling.market_index_short, None, everyone),
        (f"market, {coupling.coarse_bars}-bar returns", coupling.market_index_coarse, None, everyone),
        ("absorption", coupling.absorption, None, everyone),
        ("mean correlation", coupling.mean_correlation, None, everyone),
        ("ICA", coupling.ica_index, bands.ica_index if bands else None, largest),
        ("ICA, anchored", coupling.ica_index_anchored, None, largest),
    ]
    yield heading("Coupling")
    yield table(
        ("index", "value", "95% band", "assets"),
        [(name, _shown(index), " to ".join(map(_shown, band or ())), str(size)) for name, index, band, size in rows],
    )
    yield note("0 is independent and 1 is moving as one. Beyond a few assets the ICA index does not track that.")
    if coupling.ica_withheld:
        yield note(f"The ICA index is withheld: {coupling.ica_withheld}.")
    if coupling.ica_identified is False:
        yield note("The ICA's sources share their volatility, so its index means little here.")
    if coupling.ica_converged is False:
        yield note("The ICA's fit did not converge.")


def _groups(groups: dict[str, Group]) -> Iterator[RenderableType]:
    yield heading("Groups")
    yield table(
        ("group", "market", "mean correlation", "ICA", "assets"),
        [
            (name, *map(_shown, (group.market_index, group.mean_correlation, group.ica_index)), str(len(group.assets)))
            for name, group in groups.items()
        ],
    )
    for name, group in groups.items():
        yield from _left_out(name, group.missing)


def _left_out(of: str, missing: dict[str, str]) -> Iterator[RenderableType]:
    if missing:
        yield note(f"Left out of {of}: {some_of([f'{asset} ({reason})' for asset, reason in missing.items()])}.")
