"""What ends a bar that is made from trades."""

from dataclasses import dataclass
from typing import Literal

from lockstep.times import MINUTE, format_duration

Sampling = Literal["clock", "trades", "refresh"]

# The last price stands for an idle asset this long, or for the bar that it traded in. Then it is unknown.
CARRIED_FOR = 5 * MINUTE

# Trading does not move a price this many times over from one trade to the next. A new unit or a reused ticker does.
BREAK_RATIO = 3.0


@dataclass(frozen=True)
class BarRule:
    """`clock`: every `size` milliseconds. `trades`: every `size` trades of all assets together.
    `refresh`: once every asset has traded again.
    """

    sampling: Sampling
    size: int = 1

    def __str__(self) -> str:
        if self.sampling == "clock":
            return format_duration(self.size)
        return f"{self.size} trades" if self.sampling == "trades" else "refresh time"
