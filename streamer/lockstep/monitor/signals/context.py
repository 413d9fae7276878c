"""What an alert says beside its own evidence: the state of the data, and of the quote currency."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lockstep.assets.kinds import Kind
from lockstep.monitor.market import Market
from lockstep.monitor.members import Roster
from lockstep.times import DAY, HOUR, MINUTE, SECOND
from lockstep_core.arrays import Floats

_OFF_PEG = 0.005
# A pegged token is a reference for the quote if its price has usually been this near 1.
_AT_PAR = 0.003
_PAR_BARS = 720
_MOST_NAMED = 5


def data_state(roster: Roster, span: int) -> dict[str, Any]:
    """How sound the last `span` bars were."""
    market = roster.fitness.market
    times = market.times.last(span + 1)[:, 0]
    recent = roster.returns(span)
    return {
        "assets_measured": len(roster.assets),
        "assets_excluded": len(roster.excluded),
        "unknown_share": int(np.isnan(recent).sum()) / max(recent.size, 1),
        "zero_share": int((recent == 0).sum()) / max(recent.size, 1),
        "bars_skipped": max(round((times[-1] - times[0]) / market.settings.bar) - len(times) + 1, 0),
    }


def off_peg(market: Market, span: int) -> dict[str, float]:
    """The reference stablecoins' prices on the worst of the last `span` bars, if all left par the same way.

    One that strays alone, while another holds, has lost its own peg.
    """
    pegged = {asset for asset in market.at_home if market.kinds[asset] is Kind.PEGGED}
    columns = [at for at, asset in enumerate(market.assets) if asset in pegged]
    references = {}
    for column, closes in zip(columns, market.closes.last(_PAR_BARS).take(columns, axis=1).T, strict=True):
        known = closes[closes > 0]
        if (closes[-span:] > 0).any() and np.median(np.abs(known - 1)) < _AT_PAR:
            references[market.assets[column]] = np.where(closes[-span:] > 0, closes[-span:], np.nan)
    if not references:
        return {}
    gaps = np.array(list(references.values())) - 1
    shared = np.nan_to_num(np.fmax(np.fmin.reduce(gaps), -np.fmax.reduce(gaps)))
    worst = shared.argmax()
    if shared[worst] < _OFF_PEG:
        return {}
    return {asset: float(closes[worst]) for asset, closes in references.items() if closes[worst] > 0}


def foremost(assets: Sequence[str], sizes: Floats) -> list[str]:
    """The few assets with the largest positive sizes, largest first."""
    return [assets[at] for at in np.argsort(-sizes, kind="stable")[:_MOST_NAMED] if sizes[at] > 0]


def span_in_words(market: Market, bars: int) -> str:
    """Such as "6 hours"."""
    duration = bars * market.settings.bar
    for unit, length in (("days", DAY), ("hours", HOUR), ("minutes", MINUTE), ("seconds", SECOND)):
        if duration >= 2 * length and duration % length == 0:
            return f"{duration // length} {unit}"
    return f"{bars} bars"
