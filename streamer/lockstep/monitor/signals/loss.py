"""Has the book lost more in a day than it should have?"""

from contextlib import suppress
from functools import partial

import numpy as np

from lockstep.monitor.ledger.ledger import Ledger
from lockstep.monitor.market import Market
from lockstep.monitor.measures.book.risk import RiskModel
from lockstep.monitor.measures.book.worth import require_a_book
from lockstep.monitor.signals.alerter import AlarmKind, Alerter, Evidence, Explanation, hold_of
from lockstep.monitor.signals.book_words import largest_gains, of_net_value, profit_in_words
from lockstep.monitor.signals.thread import Thread
from lockstep.monitor.signals.watch import Episode
from lockstep.snapshot.signals import BOOK, Severity
from lockstep.snapshot.step import Step
from lockstep.times import format_minute, to_datetime
from lockstep.wording import money
from lockstep_core import NotEnoughData
from lockstep_core.arrays import Floats
from lockstep_core.shifts.shift import Shift

_CRITICAL = 0.2


class LossAlerter(Alerter):
    """The score is the loss from the last day's high, as a share of the book."""

    signal = "loss"

    def __init__(self, market: Market, ledger: Ledger, thread: Thread) -> None:
        self._ledger, self._settings = ledger, market.settings.signals.loss
        self._model = RiskModel(ledger, market.settings.bar)
        alarms = {BOOK: AlarmKind("The book has stopped losing", "book_loss", subject=BOOK)}
        super().__init__(market, alarms, hold_of(self._settings, market.settings.bar), thread)
        self._threshold = self._settings.limit

    def threshold(self, key: str) -> float:
        return self._threshold

    def read(self, step: Step) -> dict[str, Evidence]:
        ledger, settings = self._ledger, self._settings
        require_a_book(ledger)
        day = ledger.last_day()
        losses = self._losses(day)
        span = int(losses.argmax()) + 1
        lost = max(float(losses[span - 1]), 0.0)
        size = ledger.size(lost) or 1.0
        var, self._threshold = None, settings.limit
        with suppress(NotEnoughData):
            # With the larger of the books held, so that to raise one's exposure is not to breach.
            held = ledger.exposures.last(day + 1)
            then = {0, len(held) - 2} if ledger.changed_at > ledger.close_before(day) else {0}
            var = max(self._model.forecast(held[row], day).var for row in then)
            self._threshold = min(max(var / size, settings.least), settings.limit)
        severity: Severity = "critical" if lost / size >= _CRITICAL else "warning"
        shift, explain = Shift(lost / size, span, 0.0, lost / size), partial(self._explain, span, var)
        return {BOOK: Evidence(shift, "the book's loss within a day", explain, severity)}

    def _losses(self, bars: int) -> Floats:
        """Over the last 1, 2, ... bars. One that rests on a hedge's price being late is not counted."""
        marked, likely = (
            ring.last(bars)[::-1, 0].cumsum() for ring in (self._ledger.profits, self._ledger.likely_profits)
        )
        losses: Floats = -np.maximum(marked, likely)
        return losses

    def outdoes(self, key: str, episode: Episode, evidence: Evidence) -> bool:
        bars = self._ledger.bars_since(episode.time)
        further = float(self._losses(bars)[-1]) if bars else 0.0
        again = further > max(self._threshold, episode.reported) * self._ledger.size(further)
        return again or super().outdoes(key, episode, evidence)

    def _explain(self, span: int, var: float | None) -> Explanation:
        ledger, since = self._ledger, to_datetime(self._ledger.close_before(span))
        lost, currency = -float(ledger.profits.last(span).sum()), ledger.currency
        summary = (
            f"The book has lost {money(lost, currency)}{of_net_value(ledger, span)} since {format_minute(since)}, "
            f"and is worth {money(ledger.value, currency)}."
        )
        if var is not None:
            summary += f" A day ago its value at risk was {money(var, currency)}."
        losers, moves = largest_gains(ledger, span, -1)
        named = ", ".join(f"{asset} {money(gain, currency)}" for asset, gain in losers.items())
        reasons = {"loss": lost, "currency": currency, "value": ledger.value, "var": var, "since": since.isoformat()}
        reasons |= {"assets": list(losers), "moves": moves, "profits": losers}
        return Explanation(f"{summary} Largest losses: {named}.", {}, reasons)

    def outcome(self, key: str, episode: Episode, evidence: Evidence) -> str:
        ledger = self._ledger
        since = float(ledger.profits.last(ledger.bars_since(episode.time)).sum())
        return (
            f"{self.alarms[key].settled}. It is worth {money(ledger.value, ledger.currency)}, and has "
            f"{profit_in_words(since, ledger.currency)} since {format_minute(to_datetime(episode.time))}."
        )
