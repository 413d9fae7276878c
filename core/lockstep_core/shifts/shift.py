"""What every score comes with."""

from typing import NamedTuple


class Shift(NamedTuple):
    """The evidence that a level has moved, over the span of newest bars where it is strongest."""

    score: float
    span: int
    before: float
    now: float
