"""A causal network, as published."""

from lockstep.snapshot.record import Record
from lockstep_core.arrays import Floats


class NetworkSection(Record, frozen=True):
    assets: tuple[str, ...]
    bars: int
    t_values: Floats
    links: int
    links_by_chance: float
    density: float
    cycles_2: int
    cycles_3: int
    cycles_4: int
