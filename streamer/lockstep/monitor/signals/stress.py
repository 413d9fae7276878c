"""Is the market, or the user's book, suddenly far more volatile?"""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np

from lockstep.monitor.basket import WINDOW, Basket
from lockstep.monitor.ledger.ledger import Ledger
from lockstep.monitor.measure import require_assets, require_bars
from lockstep.monitor.movers import largest_moves, moves_of
from lockstep.monitor.signals.alerter import AlarmKind, Evidence, Explanation
from lockstep.monitor.signals.book_words import largest_gains, profit_in_words, share_in_words, share_of_book
from lockstep.monitor.signals.context import span_in_words
from lockstep.monitor.signals.detector import Detector
from lockstep.monitor.signals.thread import Thread
from lockstep.monitor.signals.watch import Episode
from lockstep.snapshot.signals import BOOK, GRAVITY, MARKET, Severity
from lockstep.snapshot.step import Step
from lockstep.times import HOUR, MINUTE
from lockstep.wording import sentence, signed_percent
from lockstep_core import NotEnoughData
from lockstep_core.arrays import Floats
from lockstep_core.shifts.budget import Tail
from lockstep_core.shifts.shift import Shift
from lockstep_core.shifts.volatility_jump import volatility_jump

# The tail's level at these bar lengths: a burst is rarer in a thousand minutes than in a thousand hours.
_LEVELS = {MINUTE: 0.85, HOUR: 1.3}
_SLOPE = 0.35
# A book of stablecoins is judged as if it had this yearly volatility, or a few ticks would be a storm.
_CALMEST_BOOK = 0.03
# Eight times the usual volatility over 6 bars, or as rare a rise over more, in moves that come to half a crash.
_CRITICAL, _CRITICAL_MOVES = math.log(8), 0.5


class StressDetector(Detector):
    signal = "stress"

    def __init__(self, basket: Basket, thread: Thread) -> None:
        settings = basket.market.settings
        self._recent, self._reference = settings.signals.stress.recent, settings.signals.stress.reference
        level = np.interp(math.log(settings.bar), np.log(list(_LEVELS)), list(_LEVELS.values()))
        self._tail, self._basket, self._event = Tail(float(level), _SLOPE), basket, thread
        alarms = {"up": AlarmKind("Volatility has stopped rising", "stress")}
        if settings.holdings:
            alarms[BOOK] = AlarmKind("The book's volatility has stopped rising", "book_stress", subject=BOOK)
        super().__init__(basket, alarms, thread, self._reference)

    def tail(self, key: str) -> Tail:
        return self._tail

    def in_words(self, level: float) -> str:
        return f"{level:.0%}"

    def binned(self, level: float) -> float:
        return math.log(max(level, 1e-4)) / 2

    def severity(self, key: str, evidence: Evidence) -> Severity:
        """That a market in a crash, or a book in a loss, is volatile is no news, unless it is the graver of the two."""
        cause = "loss" if key == BOOK else "crash"
        told = max((GRAVITY[notice.severity] for notice in self._event.firing() if notice.signal == cause), default=0)
        return "info" if told >= GRAVITY[evidence.severity] else evidence.severity

    def outdoes(self, key: str, episode: Episode, evidence: Evidence) -> bool:
        doubled = episode.reported > 0 and evidence.shift.score >= episode.reported + math.log(2)
        return (doubled or super().outdoes(key, episode, evidence)) and self.severity(key, evidence) != "info"

    def read(self, step: Step) -> dict[str, Evidence]:
        require_bars(self.roster, min(self._reference, WINDOW))
        found = {}
        if (ledger := self.market.ledger) and ledger.begun:
            with suppress(NotEnoughData):
                shift = self._book_shift(ledger) if ledger.exposure.any() else Shift(0.0, self._recent, 0.0, 0.0)
                found[BOOK] = self._evidence(BOOK, shift, partial(self._explain_book, shift, ledger))
        if len(self.roster.assets) >= 2 or not found:
            require_assets(self.roster)
            shift = self._shift(self._basket.moves(self._reference))
            found["up"] = self._evidence(MARKET, shift, partial(self._explain_market, shift))
        return found

    def _book_shift(self, ledger: Ledger) -> Shift:
        bars = min(self._reference, ledger.bars)
        # A move across a holding's own hole is many bars' worth, and is for `holding` and `loss` to tell of.
        unknown = np.isnan(self.market.returns.last(bars).take(ledger.sources.columns, axis=1))
        returns = self.market.per_bar(np.where(unknown & (ledger.moves.last(bars) != 0), 0, ledger.returns.last(bars)))
        # At their prices before the bars that are judged, or a holding would count for less as it collapsed.
        exposures = ledger.exposure / ledger.price_ratios(4 * self._recent)
        moves, whole = returns @ exposures, np.abs(exposures).sum() + abs(ledger.cash)
        # A shift must also show in what really happened: not in a guess, nor in a holding before it was bought.
        recent = min(4 * self._recent, bars)
        held = ledger.exposures.last(recent + 1)[:-1]
        if ledger.changed_at > ledger.close_before(recent) or unknown[-recent:].any():
            gross = np.abs(held).sum(axis=1)
            actual = (held * np.where(unknown, 0, returns)[-recent:]).sum(axis=1) / (gross + (gross == 0))
            most = np.abs(actual) * np.abs(exposures).sum()
            moves[-recent:] = np.clip(moves[-recent:], -most, most)
        shift = self._shift(moves / whole)
        return shift._replace(score=shift.score - max(math.log(_CALMEST_BOOK / shift.before), 0.0))

    def _shift(self, moves: Floats) -> Shift:
        score, span, before, now = volatility_jump(moves, (self._recent, 4 * self._recent))
        yearly = self.market.yearly_factor(self._reference)
        return Shift(score, span, before * yearly, now * yearly)

    def _evidence(self, of: str, shift: Shift, explain: Callable[[], Explanation]) -> Evidence:
        critical = shift.score >= _CRITICAL and (
            shift.now / self.market.yearly_factor(self._reference) * math.sqrt(shift.span)
            >= _CRITICAL_MOVES * self._basket.grave_size()
        )
        return Evidence(shift, f"the {of}'s yearly volatility", explain, "critical" if critical else "warning")

    def _opening(self, name: str, shift: Shift, whole: str = "") -> str:
        return (
            f"{sentence(name)} is {shift.now / shift.before:.1f} times as volatile as usual: {shift.now:.0%} a year"
            f"{whole} over the last {span_in_words(self.market, shift.span)}, against {shift.before:.0%} before."
        )

    def _explain_market(self, shift: Shift) -> Explanation:
        path = self._basket.path(shift.span)
        move = math.expm1(path.levels[-1])
        summary = f"{self._opening(self._basket.name, shift)} It moved {signed_percent(move)}."
        summary += self._basket.strays_in_words(path)
        return Explanation(summary, largest_moves(moves_of(self.market, shift.span)), {"of": MARKET, "move": move})

    def _explain_book(self, shift: Shift, ledger: Ledger) -> Explanation:
        whole = " of its gross value" if min(ledger.exposure.min(), ledger.cash) < 0 else ""
        profit, (_, moves) = float(ledger.profits.last(shift.span).sum()), largest_gains(ledger, shift.span)
        move = share_of_book(ledger, shift.span)
        summary = (
            f"{self._opening('the book', shift, whole)} "
            f"It {profit_in_words(profit, ledger.currency)} ({share_in_words(ledger, shift.span)})."
        )
        reasons = {"move": move, "profit": profit, "currency": ledger.currency}
        return Explanation(summary, moves, {"of": BOOK} | reasons)
