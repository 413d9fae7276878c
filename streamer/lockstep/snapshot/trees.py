"""Correlation matrices and their spanning trees, as published."""

from datetime import datetime

from lockstep.snapshot.record import Record
from lockstep_core.arrays import Floats


class TreeEdge(Record, frozen=True):
    """It has no direction: `source` is the earlier of the two in `assets`."""

    source: str
    target: str
    weight: float
    reliability: float | None
    """The share of resampled trees that hold it. None until a bootstrap has covered both assets."""


class TreeNoise(Record, frozen=True):
    """What the latest bootstrap found."""

    time: datetime
    """The open of the newest bar that it covered."""
    assets: tuple[str, ...]
    probabilities: Floats
    """For each pair of `assets`, the share of resampled trees that hold it."""
    false_discovery_rate: float
    turnover: float
    """The share of edges that differ between the trees of the window's older and newer half."""
    turnover_by_chance: float
    turnover_p_value: float


class TreeSection(Record, frozen=True):
    assets: tuple[str, ...]
    bars: int
    matrix: Floats
    mean_correlation: float
    edges: tuple[TreeEdge, ...]
    """Strongest first."""
    length: float
    """The mean of √(2(1 − weight)) over the edges."""
    hubs: dict[str, int]
    """The best-connected assets and their numbers of edges, most first."""
    noise: TreeNoise | None
