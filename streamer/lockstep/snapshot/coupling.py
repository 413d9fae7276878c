"""The coupling indices and the book, as published."""

from datetime import datetime

from lockstep.snapshot.book import Book
from lockstep.snapshot.record import Record

Band = tuple[float, float]


class Bands(Record, frozen=True):
    """95% bands, as they were on the bar that opened at `time`."""

    time: datetime
    market_index: Band
    ica_index: Band | None
    ica_rotation: Band | None
    """The paper's band: rotation uncertainty only, and far too narrow as an error bar."""


class Group(Record, frozen=True):
    """The indices are None with under two fit assets."""

    assets: tuple[str, ...]
    missing: dict[str, str]
    market_index: float | None = None
    mean_correlation: float | None = None
    ica_index: float | None = None


class CouplingSection(Record, frozen=True):
    assets: tuple[str, ...]
    bars: int
    market_index: float
    market_index_short: float | None
    short_bars: int
    market_index_coarse: float | None
    coarse_bars: int
    absorption: float
    mean_correlation: float
    ica_assets: tuple[str, ...]
    ica_index: float | None = None
    ica_index_anchored: float | None = None
    ica_withheld: str | None = None
    """Why there is no ICA index."""
    ica_converged: bool | None = None
    ica_identified: bool | None = None
    """False where the sources share their volatility, so that the rotation and the index mean little."""
    ica_shared_volatility: float | None = None
    jarque_bera: float | None = None
    jarque_bera_p: float | None = None
    bands: Bands | None = None
    groups: dict[str, Group] = {}
    book: Book | None = None
    """The snapshot's own."""
    book_withheld: str | None = None
    """Why there is no book, though there are holdings."""
