"""The coupling indices, as published."""

from lockstep.snapshot.record import Record


class CouplingSection(Record, frozen=True):
    assets: tuple[str, ...]
    bars: int
    market_index: float
    ica_assets: tuple[str, ...]
    ica_index: float | None
    ica_converged: bool
