"""What a ledger inherits from further back than a restart reads: a halted price, or perpetuals' profit."""

from collections import deque
from typing import Any

import msgspec

from lockstep.monitor.ledger.mark import Mark

_EVERY = 64


class Checkpoint(msgspec.Struct):
    end: int
    marks: dict[str, Mark]
    perpetual_profit: float
    basis: tuple[dict[str, float], int]
    """The statement in force, and the time from which that profit counts. It holds only while they do."""


class Checkpoints:
    """Two are saved, from which the bars give back the rest. One is from before the whole history. The other is from
    before all that profit looks back on, as earlier holdings may have been forgotten.
    """

    def __init__(self, history: int, bars_of_profit: int) -> None:
        self._kept: deque[tuple[Checkpoint, int]] = deque(maxlen=history // _EVERY + 2)
        self._of_profit = bars_of_profit // _EVERY + 2
        self._expected: list[Checkpoint] = []
        self._until_next = 0
        self.taken = 0
        """Bars so far, outages included."""

    def inherited(self, end: int) -> Checkpoint | None:
        """The saved one that this close has reached, if any."""
        reached = None
        while self._expected and end >= self._expected[0].end:
            if len(self._expected) > 1:
                self._kept.clear()
            reached, self._until_next = self._expected.pop(0), 0
        return reached

    def due(self) -> bool:
        """Ask once for each close, and `keep` one if so."""
        self._until_next -= 1
        return self._until_next < 0

    def keep(self, checkpoint: Checkpoint) -> None:
        self._kept.append((checkpoint, self.taken))
        self._until_next = _EVERY - 1

    def state(self) -> dict[str, Any] | None:
        if not self._kept:
            return None
        (oldest, taken), (later, _) = self._kept[0], self._kept[-min(self._of_profit, len(self._kept))]
        return {"from": msgspec.to_builtins([oldest, later]), "bars": self.taken - taken + 1}

    def expect(self, state: Any) -> None:
        """Call it before the past bars are taken again."""
        self._expected = msgspec.convert(state["from"], list[Checkpoint])
