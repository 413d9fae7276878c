"""An alarm for each holding."""

from functools import partial
from typing import Any

import numpy as np

from lockstep.monitor.ledger.ledger import Ledger
from lockstep.monitor.market import Market
from lockstep.monitor.measures.book.worth import unpriced
from lockstep.monitor.signals.alerter import LEAST_HOLD, AlarmKind, Alerter, Evidence, Explanation, hold_of
from lockstep.monitor.signals.book_words import profit_in_words, share_of_book
from lockstep.monitor.signals.holding import troubles
from lockstep.monitor.signals.holding.moves import DayOfHoldings
from lockstep.monitor.signals.holding.troubles import Held
from lockstep.monitor.signals.references import PAR_BARS, kept_to_par
from lockstep.monitor.signals.watch import Episode
from lockstep.snapshot.signals import Severity
from lockstep.snapshot.step import Step
from lockstep.times import DAY, format_minute, to_datetime
from lockstep.wording import signed_percent
from lockstep_core.shifts.shift import Shift

# As shares of the book: the loss that is critical, and the further loss that a follow-up needs.
_CRITICAL, _FURTHER_LOSS = 0.05, 0.005
_FURTHER_MOVE, _FURTHER_FROM_PEG = 0.5, 3.0
_MEASURE = "the holding's trouble, which is 1 at its limit"
_WELL = Evidence(Shift(0.0, 1, 0.0, 0.0), _MEASURE, lambda: Explanation("", {}, {}))


class HoldingAlerter(Alerter):
    signal = "holding"

    def __init__(self, market: Market, ledger: Ledger) -> None:
        self._ledger, self._settings, bar = ledger, market.settings.signals.holding, market.settings.bar
        names = (*ledger.assets, *ledger.sources.lacking)
        alarms = {asset: AlarmKind("has steadied", None, subject=asset) for asset in names}
        super().__init__(market, alarms, hold_of(self._settings, bar))
        self._day = DayOfHoldings(market, ledger, self._settings)
        coins = self._day.coins
        self._held = {
            asset: Held(ledger, at, [other for other, coin in enumerate(coins) if coin == coins[at]])
            for at, asset in enumerate(ledger.assets)
        }
        self._silence, self._frozen = max(self._settings.silence // bar, 2), max(DAY // bar, LEAST_HOLD)
        self._told: dict[str, float] = {}
        """The price at each firing alert."""

    def threshold(self, key: str) -> float:
        return 1.0

    def read(self, step: Step) -> dict[str, Evidence]:
        ledger, found = self._ledger, dict.fromkeys(self.alarms, _WELL)
        moves, day = self._day.read(), ledger.last_day()
        # Only these can have left a peg, and the rest need not be looked into.
        closes = self.market.closes.last(day + 1).take(ledger.sources.columns, axis=1)
        were_near_par = (np.abs(closes - 1) < 0.1).sum(axis=0)
        rows = zip(self._held.items(), ledger.exposure.tolist(), were_near_par.tolist(), *moves, strict=True)
        for (asset, held), exposure, near_par, score, span, median in rows:
            if not exposure:
                continue
            evidence = self._of_price(held)
            if not evidence and (near_par or self._kind(asset) == troubles.PEG):
                evidence = self._of_peg(held, day)
            kind = troubles.COLLAPSE if exposure > 0 else troubles.SQUEEZE
            found[asset] = evidence or self._evidence(held, kind, score, span, median)
        if ledger.bars >= self._silence:
            for asset, why in unpriced(ledger).items():
                explain = partial(troubles.explain_unpriced, asset, why)
                found[asset] = Evidence(Shift(2.0, 1, 0.0, 2.0), _MEASURE, explain, topic=(troubles.UNPRICED,))
        return found

    def _of_price(self, held: Held) -> Evidence | None:
        mark = held.mark
        # One close at a new level may be a bad tick.
        if mark.refused and mark.missed >= 2:
            kind = troubles.NEW_LEVEL
        elif mark.missed >= self._silence:
            kind = troubles.SILENT
        elif mark.still >= self._frozen and self._ledger.floating[held.at] and abs(mark.price - 1) > self._settings.peg:
            kind = troubles.FROZEN
        else:
            return _WELL if mark.missed else None
        shift = Shift(2.0, max(mark.missed, mark.still), 0.0, 2.0)
        return Evidence(shift, _MEASURE, partial(held.explain_price, kind), topic=(kind,))

    def _of_peg(self, held: Held, bars: int) -> Evidence | None:
        """Any holding that has kept to a price of 1 has a peg, whether or not it is on a list."""
        ledger, price = self._ledger, held.mark.price
        score = (1 - price if ledger.exposure[held.at] > 0 else price - 1) / self._settings.peg
        if score <= 0.5 or not self._has_kept_to_par(held):
            return None
        # To buy a coin that is off its peg already is no event.
        if self._kind(held.asset) != troubles.PEG and held.profits(bars)[0] >= 0:
            return None
        return self._evidence(held, troubles.PEG, score, bars, 0.0)

    def _has_kept_to_par(self, held: Held) -> bool:
        closes = self.market.closes.last(PAR_BARS)[:, self._ledger.sources.columns[held.at]]
        # A coin that happens to cost 1 may pass through par, but does not stay a day.
        enough = len(closes) >= self._frozen or not self._ledger.floating[held.at]
        return enough and bool(kept_to_par(closes))

    def _evidence(self, held: Held, kind: str, score: float, bars: int, median: float) -> Evidence:
        shift = Shift(score, bars, 0.0, score)
        if score <= 1:
            return Evidence(shift, _MEASURE, _WELL.explain)
        ledger, lost = self._ledger, -held.profits(bars)[1]
        net_position = float(np.abs(ledger.exposures.last(bars + 1)[:, held.same_coin].sum(axis=1)).max())
        slight = max(net_position, lost) <= self._settings.dust * ledger.gross
        grave = -share_of_book(ledger, bars, held.same_coin) >= _CRITICAL
        severity: Severity = "info" if slight else "critical" if grave else "warning"
        return Evidence(shift, _MEASURE, partial(held.explain_move, kind, bars, median), severity, (kind,))

    def _kind(self, key: str) -> str | None:
        episode = self.watches[key].episode
        return episode.topics[-1][0] if episode else None

    def hold(self, key: str) -> int:
        """There is nothing to wait for once the user has acted."""
        settled = self._kind(key) in (troubles.NEW_LEVEL, troubles.UNPRICED) or not self._ledger.stated.get(key)
        return 0 if settled else super().hold(key)

    def outdoes(self, key: str, episode: Episode, evidence: Evidence) -> bool:
        if evidence.topic != (self._kind(key),):
            return True
        if evidence.topic[0] in troubles.OF_PRICE:
            return False
        held = self._held[key]
        lost = -share_of_book(self._ledger, self._ledger.bars_since(episode.time), held.same_coin)
        far = abs(held.mark.price / self._told[key] - 1) >= _FURTHER_MOVE
        far |= evidence.topic[0] == troubles.PEG and evidence.shift.score >= _FURTHER_FROM_PEG * episode.reported
        return (far and lost >= _FURTHER_LOSS) or super().outdoes(key, episode, evidence)

    def learn(self, key: str, evidence: Evidence, began: bool) -> None:
        episode = self.watches[key].episode
        if episode is None:
            self._told.pop(key, None)
        elif episode.time == self.market.end and key in self._held:
            self._told[key] = self._held[key].mark.price

    def outcome(self, key: str, episode: Episode, evidence: Evidence) -> str:
        ledger = self._ledger
        if not ledger.stated.get(key):
            return f"{key} is no longer held."
        held, bars = self._held[key], ledger.bars_since(episode.time)
        opening = "has a usable price" if episode.topics[-1][0] in troubles.OF_PRICE else self.alarms[key].settled
        summary = f"{key} {opening}. It stands at {held.standing()}."
        if move := held.move(bars):
            profit, when = held.profits(bars)[0], format_minute(to_datetime(episode.time))
            summary += f" Since {when} it has moved {signed_percent(move)}, and you have "
            summary += f"{profit_in_words(profit, ledger.currency)}."
        return summary

    def state(self) -> dict[str, Any]:
        return super().state() | {"told": dict(self._told)}

    def restore(self, state: Any) -> None:
        super().restore(state)
        self._told = {key: price for key, price in state["told"].items() if key in self._held}
