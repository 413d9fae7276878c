"""Has the book lost more in a day than it should have?"""

from functools import partial

import numpy as np

from lockstep.monitor.ledger.ledger import Ledger
from lockstep.monitor.market import Market
from lockstep.monitor.measures.book.risk import RiskModel
from lockstep.monitor.measures.book.worth import require_a_book
from lockstep.monitor.signals.alerter import AlarmKind, Alerter, Evidence, Explanation, hold_of
from lockstep.monitor.signals.book_words import largest_gains, profit_in_words, share_in_words
from lockstep.monitor.signals.thread import Thread
from lockstep.monitor.signals.watch import Episode
from lockstep.snapshot.signals import BOOK, Severity
from lockstep.snapshot.step import Step
from lockstep.times import format_minute, to_datetime
from lockstep.wording import money
from lockstep_core import NotEnoughData
from lockstep_core.arrays import Floats
from lockstep_core.shifts.shift import Shift

_CRITICAL, _NEARLY_CRITICAL = 0.2, 0.18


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
        # What a holding lost in a long hole is news only when the hole ends.
        if (reach := int((ledger.holes.last(day)[::-1, 0] + np.arange(1, day + 1)).max())) > day:
            across = self._losses(min(reach, ledger.bars))
            if across[-1] > max(lost, settings.limit):
                span, lost = len(across), float(across[-1])
        var, share = self._value_at_risk(day)
        self._threshold = settings.limit if var is None else min(max(share, settings.least), settings.limit)
        severity: Severity = "critical" if lost >= _CRITICAL else "warning"
        explain = partial(self._explain, span, var, share)
        return {BOOK: Evidence(Shift(lost, span, 0.0, lost), "the book's loss within a day", explain, severity)}

    def _value_at_risk(self, ago: int) -> tuple[float | None, float]:
        """In money, and as a share. It is that of the riskiest book held since, so that to add risk is no breach."""
        ledger = self._ledger
        held, sizes = ledger.exposures.last(ago + 1)[:-1], ledger.sizes.last(ago + 1)[:-1, 0]
        rows = {0, len(held) - 1} if ledger.changed_at > ledger.close_before(ago) else {0}
        try:
            found = [(self._model.forecast(held[row], ago).var, sizes[row]) for row in rows if sizes[row]]
        except NotEnoughData:
            found = []
        return max(((var, float(var / size)) for var, size in found), key=lambda pair: pair[1], default=(None, 0.0))

    def _losses(self, bars: int) -> Floats:
        """As shares, over the last 1, 2, ... bars. One that rests on a hedge's price being late is not counted."""
        ledger = self._ledger
        marked, likely = (ledger.shares(ring.last(bars)[:, 0]) for ring in (ledger.profits, ledger.likely_profits))
        losses: Floats = -np.maximum(marked, likely)
        return losses

    def severity(self, key: str, evidence: Evidence) -> Severity:
        """A follow-up that is nearly critical is so, or another would come a bar later."""
        return "critical" if self.watches[key].episode and evidence.shift.now >= _NEARLY_CRITICAL else evidence.severity

    def outdoes(self, key: str, episode: Episode, evidence: Evidence) -> bool:
        bars = self._ledger.bars_since(episode.time)
        again = bars > 0 and self._losses(bars)[-1] > max(self._threshold, episode.reported)
        return bool(again) or super().outdoes(key, episode, evidence)

    def _explain(self, span: int, var: float | None, var_share: float) -> Explanation:
        ledger, since = self._ledger, to_datetime(self._ledger.close_before(span))
        lost, currency = -float(ledger.profits.last(span).sum()), ledger.currency
        summary = (
            f"The book has lost {money(lost, currency)} ({share_in_words(ledger, span)}) "
            f"since {format_minute(since)}, and is worth {money(ledger.value, currency)}."
        )
        if var is None or var_share > self._settings.limit:
            summary += f" That is past the limit of {self._settings.limit * 100:g}%."
        else:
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
