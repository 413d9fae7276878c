"""The record of the value at risk: each midnight's forecast against what those units then lost."""

from contextlib import suppress
from typing import Any

import numpy as np

from lockstep.assets.holdings import ALWAYS
from lockstep.monitor.ledger.ledger import Ledger
from lockstep.monitor.measures.book.risk import RiskModel
from lockstep.snapshot.book import Breaches
from lockstep.times import DAY
from lockstep_core import NotEnoughData
from lockstep_core.book.breaches import christoffersen_p, kupiec_p

_MOST_DAYS = 1_000
_LEVELS = (0.99, 0.95)


class Backtest:
    def __init__(self, ledger: Ledger, model: RiskModel) -> None:
        self._ledger, self._model = ledger, model
        self._judged = ALWAYS
        """The close of the latest forecast that has had its day."""
        self._outcomes = ""
        """For each day, how many of the two figures were breached."""

    def catch_up(self) -> None:
        ledger, ahead = self._ledger, max(round(self._model.day), 1)
        if ledger.bars <= ahead or ledger.close_before(ahead) // DAY <= self._judged // DAY:
            return
        days = ledger.ends.last()[:-ahead, 0] // DAY
        for row in np.flatnonzero(np.diff(np.maximum(days, self._judged // DAY))) + 1:
            self._judge(ledger.bars - int(row), ahead)
        self._judged = ledger.close_before(ahead)

    def _judge(self, ago: int, ahead: int) -> None:
        exposures = self._ledger.exposures.last(ago + 1)[0]
        with suppress(NotEnoughData):
            if (risk := self._model.forecast(exposures, ago)).var > 0:
                loss = float(exposures @ (1 - np.prod(1 + self._ledger.returns.last(ago)[:ahead], axis=0)))
                self._outcomes = (self._outcomes + str((loss > risk.var_95) + (loss > risk.var)))[-_MOST_DAYS:]

    def record(self) -> tuple[Breaches, ...]:
        self.catch_up()
        outcomes, days = np.array(list(self._outcomes), int), len(self._outcomes)
        return tuple(
            Breaches(level, days, int(hit.sum()), days * (1 - level), kupiec_p(hit, 1 - level), christoffersen_p(hit))
            for level, hit in zip(_LEVELS, (outcomes >= 2, outcomes >= 1), strict=True)
            if days
        )

    def state(self) -> Any:
        return {"judged": self._judged, "outcomes": self._outcomes}

    def restore(self, state: Any) -> None:
        self._judged, self._outcomes = state["judged"], state["outcomes"]
