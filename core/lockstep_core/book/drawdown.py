"""How far a book is below its high, whatever has been paid in or taken out."""

from lockstep_core.arrays import Floats
from lockstep_core.jit import kernel


@kernel
def highs_above(value: float, profits: Floats, growths: Floats) -> tuple[float, float]:
    """How far above today's `value` the book has stood: at today's size, and in the money that it has since lost.

    Each bar made a profit, and then the book's size was multiplied by a growth. Where that is 1 the two are equal.
    """
    level, size, lost, highest, most_lost = value, 1.0, 0.0, value, 0.0
    for t in range(len(profits) - 1, -1, -1):
        size *= growths[t]
        level -= size * profits[t]
        lost -= profits[t]
        highest, most_lost = max(highest, level), max(most_lost, lost)
    return highest - value, most_lost
