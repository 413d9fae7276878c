"""What can be wrong with one holding, and how each is put."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lockstep.monitor.ledger.ledger import Ledger
from lockstep.monitor.ledger.mark import Mark
from lockstep.monitor.signals.alerter import Explanation
from lockstep.monitor.signals.book_words import profit_in_words, share_in_words
from lockstep.times import format_minute, to_datetime
from lockstep.wording import counted, figure, money, signed_percent

COLLAPSE, SQUEEZE, PEG = "collapse", "squeeze", "peg"
SILENT, FROZEN, NEW_LEVEL, UNPRICED = "silent", "frozen", "new_level", "unpriced"
OF_PRICE = (SILENT, FROZEN, NEW_LEVEL, UNPRICED)


@dataclass(frozen=True)
class Held:
    """One of the ledger's holdings, as it stands."""

    ledger: Ledger
    at: int
    same_coin: list[int]
    """It and the other positions in its coin."""

    @property
    def asset(self) -> str:
        return self.ledger.assets[self.at]

    @property
    def mark(self) -> Mark:
        return self.ledger.marks[self.at]

    @property
    def side(self) -> str:
        return "short" if self.ledger.units[self.at] < 0 else "holding"

    def standing(self) -> str:
        size = money(abs(self.ledger.exposure[self.at]), self.ledger.currency)
        return f"{figure(self.mark.price)}, where your {self.side} comes to {size}"

    def move(self, bars: int) -> float:
        return float(self.ledger.price_ratios(bars)[self.at] - 1)

    def profits(self, bars: int) -> tuple[float, float]:
        """Its own, and with the other positions in its coin."""
        gains = self.ledger.gains(bars)
        return float(gains[:, self.at].sum()), float(gains[:, self.same_coin].sum())

    def since(self, bars: int) -> int:
        """When the price stood from which the last `bars` moved, which after a hole is further back."""
        ledger = self.ledger
        missed = ledger.guessed(len(ledger.ends))[:, self.at]
        return ledger.close_before(bars + int(np.argmin(missed[::-1][bars:])))

    def explain_move(self, kind: str, bars: int, median: float) -> Explanation:
        ledger, price, move, since = self.ledger, figure(self.mark.price), self.move(bars), self.since(bars)
        when, (own, net), currency = format_minute(to_datetime(since)), self.profits(bars), ledger.currency
        gone = f"{'fallen' if move < 0 else 'risen'} {signed_percent(move)[1:]} since {when}"
        if kind == PEG:
            summary = f"{self.asset} has lost its peg: it stands at {price}, and has {gone}."
        elif median and since == ledger.close_before(bars):
            summary = f"{self.asset} has {gone}, to {price}, while the median coin moved {signed_percent(median)}."
        else:
            summary = f"{self.asset} has {gone}, to {price}."
        share = share_in_words(ledger, bars, [self.at])
        summary += (
            f" Your {self.side} has {profit_in_words(own, currency)} ({share}), "
            f"and now comes to {money(abs(ledger.exposure[self.at]), currency)}."
        )
        if net != own:
            summary += f" With your other positions in it, you have {profit_in_words(net, currency)}."
        if since < ledger.close_before(bars) or (bars > 1 and self._had_a_hole(bars)):
            summary += " It had no price for part of that time. If its unit has changed, update your units."
        return Explanation(summary, {}, self._reasons(kind, move, own) | {"since": to_datetime(since).isoformat()})

    def _had_a_hole(self, bars: int) -> bool:
        return bool((self.ledger.moves.last(bars)[:, self.at] != self.ledger.returns.last(bars)[:, self.at]).any())

    def explain_price(self, kind: str) -> Explanation:
        ledger, mark, currency = self.ledger, self.mark, self.ledger.currency
        when, units = format_minute(to_datetime(mark.time)), float(ledger.units[self.at])
        kept = f"The book keeps it at {self.standing()}."
        # Over the last day that it had a price.
        bars = ledger.bars_since(mark.time) + ledger.last_day()
        move, profit = self.move(bars), self.profits(bars)[0]
        reasons = self._reasons(kind, move, profit) | {"since": to_datetime(mark.time).isoformat()}
        if kind == NEW_LEVEL:
            ratio = mark.refused / mark.price
            times = f"{figure(ratio)} times" if ratio > 1 else f"1/{figure(1 / ratio)} of"
            summary = (
                f"{self.asset} now trades at {figure(mark.refused)}, {times} its price of {when}, and no trading was "
                f"seen to take it there. {kept} If it has been redenominated or replaced, update your units. If the "
                f"move is real you have {profit_in_words(units * (mark.refused - mark.price), currency)}: "
                "add it to `book.repriced`."
            )
            return Explanation(summary, {}, reasons | {"new_price": mark.refused})
        if kind == FROZEN:
            return Explanation(f"{self.asset} has not moved for {counted(mark.still, 'bar')}. {kept}", {}, reasons)
        summary = f"{self.asset} has had no price since {when}, while others trade. {kept}"
        if bars <= ledger.bars:
            summary += f" In its last day it moved {signed_percent(move)}, and you {profit_in_words(profit, currency)}."
        return Explanation(summary, {}, reasons)

    def _reasons(self, kind: str, move: float, profit: float) -> dict[str, Any]:
        return {
            "kind": kind,
            "assets": [self.asset],
            "moves": {self.asset: move},
            "move": move,
            "loss": 0.0 - profit,
            "currency": self.ledger.currency,
            "price": self.mark.price,
        }


def explain_unpriced(asset: str, why: str) -> Explanation:
    summary = f"{asset} cannot be valued ({why}), so the book's figures leave it out."
    return Explanation(summary, {}, {"kind": UNPRICED, "assets": [asset]})
