"""Everything a monitor knows at one bar."""

from datetime import datetime
from typing import Literal

from lockstep.snapshot.book import Book
from lockstep.snapshot.coupling import CouplingSection
from lockstep.snapshot.networks import NetworkSection
from lockstep.snapshot.nonlinear import Dependence, VolatilitySection
from lockstep.snapshot.outlook import CorrelationForecast, MarketDay
from lockstep.snapshot.record import Record
from lockstep.snapshot.signals import SignalSection
from lockstep.snapshot.trees import TreeSection


class Unavailable(Record, frozen=True):
    """Why a part of the snapshot is missing."""

    state: Literal["waiting", "failed"]
    reason: str


class Snapshot(Record, frozen=True):
    monitor: str
    time: datetime
    """The open of the newest bar."""
    bar_seconds: float
    bars: int
    """Returns in the longest window."""
    assets: tuple[str, ...]
    """The assets fit for the longest window."""
    excluded: dict[str, str]
    zero_share: dict[str, float]
    """Each asset's share of returns that are exactly zero; from 20% it biases correlation."""
    size_basis: str
    outages: int
    unavailable: dict[str, Unavailable]
    book: Book | None = None
    networks: dict[str, NetworkSection] = {}
    coupling: CouplingSection | None = None
    correlation_forecast: CorrelationForecast | None = None
    day: MarketDay | None = None
    trees: dict[str, TreeSection] = {}
    nonlinear: dict[str, VolatilitySection] = {}
    """By the asset whose volatility is forecast."""
    pairs: dict[str, Dependence] = {}
    signals: dict[str, SignalSection] = {}
    """A user's rule is under `rule:NAME`."""
