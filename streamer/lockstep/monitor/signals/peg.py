"""Has the quote currency left its peg?"""

from functools import partial

import numpy as np

from lockstep.assets.kinds import Kind
from lockstep.assets.tickers import CURRENCIES, REFERENCE_COINS
from lockstep.monitor.market import Market
from lockstep.monitor.signals.alerter import AlarmKind, Alerter, Evidence, Explanation, hold_of
from lockstep.monitor.signals.references import References, shared_gap
from lockstep.monitor.signals.thread import Thread
from lockstep.monitor.signals.watch import Episode
from lockstep.snapshot.signals import Severity
from lockstep.snapshot.step import Step
from lockstep_core import NotEnoughData
from lockstep_core.shifts.shift import Shift

_CRITICAL = 0.03
# A follow-up needs a gap this many times that of the last notice, and of a critical one.
_WIDER = 2.0


def has_a_peg(market: Market) -> bool:
    """Whether the quote is a dollar stablecoin, and another is watched against it."""
    home, quote = market.settings.home, market.settings.quote
    others = {home.asset(name).base for name in References(market).candidates}
    is_token = quote not in CURRENCIES and market.settings.members.kinds.of(quote) is Kind.PEGGED
    return is_token and _is_dollar(quote) and any(map(_is_dollar, others))


def _is_dollar(coin: str) -> bool:
    return "USD" in coin or coin in REFERENCE_COINS


class PegAlerter(Alerter):
    signal = "peg"

    def __init__(self, market: Market, thread: Thread) -> None:
        self._quote, self._settings = market.settings.quote, market.settings.signals.peg
        alarms = {"up": AlarmKind(f"{self._quote} is back at its peg", "peg", subject=self._quote)}
        super().__init__(market, alarms, hold_of(self._settings, market.settings.bar), thread)
        self._references = References(market)

    def threshold(self, key: str) -> float:
        return self._settings.limit

    def read(self, step: Step) -> dict[str, Evidence]:
        # A peg that stays lost would in time disqualify its witnesses.
        episode = self.watches["up"].episode
        earlier, latest = self._references.prices(2, episode.topics[0] if episode else ())[[0, -1]]
        if not (known := np.count_nonzero(latest > 0)):
            raise NotEnoughData("needs a price of a dollar stablecoin that has kept to its peg")
        gap = shared_gap(latest)
        # A single witness may have a bad tick, so it must say so twice. If it is cheap, the trouble is likely its own.
        confirmed = known > 1 or min(gap, shared_gap(earlier)) > self._settings.limit
        score = abs(gap) if confirmed else max(min(gap, shared_gap(earlier)), 0.0)
        shift, severity = Shift(score, 1, 0.0, abs(gap)), _severity(score)
        prices = self._references.named(latest)
        explain = partial(self._explain, gap, prices)
        return {"up": Evidence(shift, "the stablecoins' distance from par", explain, severity, tuple(prices))}

    def outdoes(self, key: str, episode: Episode, evidence: Evidence) -> bool:
        wider = evidence.shift.score > _WIDER * max(episode.reported, _CRITICAL)
        return wider or super().outdoes(key, episode, evidence)

    def _explain(self, gap: float, prices: dict[str, float]) -> Explanation:
        ordered = sorted(prices, key=lambda asset: (1 - prices[asset]) * gap)
        off = {asset: prices[asset] for asset in ordered if (prices[asset] - 1) / gap >= 1}
        quoted = ", ".join(f"{asset} costs {price:.3f}" for asset, price in off.items())
        cause = "has fallen below its peg" if gap > 0 else "stands above its peg, or the others have lost theirs"
        summary = (
            f"{self._quote} {cause}: {quoted}. If they are worth a dollar, {self._quote} is worth {1 / (1 + gap):.3f}, "
            f"and every price in it is {abs(gap):.1%} too {'high' if gap > 0 else 'low'}."
        )
        moves = {asset: price - 1 for asset, price in off.items()}
        return Explanation(summary, {}, {"assets": list(off), "moves": moves, "off_peg": prices})

    def outcome(self, key: str, episode: Episode, evidence: Evidence) -> str:
        return (
            f"{self.alarms[key].settled}: the other stablecoins are {evidence.shift.now:.2%} from par, "
            f"and were {episode.peak:.1%} from it at the worst."
        )


def _severity(gap: float) -> Severity:
    return "critical" if gap >= _CRITICAL else "warning"
