"""What an alert says beside its own evidence: the state of the data, and the time that it covers."""

from typing import Any

import numpy as np

from lockstep.monitor.market import Market
from lockstep.monitor.members import Roster
from lockstep.times import DAY, HOUR, MINUTE, SECOND


def data_state(roster: Roster, span: int) -> dict[str, Any]:
    """How sound the last `span` bars were."""
    market = roster.fitness.market
    times = market.times.last(span + 1)[:, 0]
    recent = roster.returns(span)
    return {
        "assets_measured": len(roster.assets),
        "assets_excluded": len(roster.excluded.keys() - set(roster.assets)),
        "unknown_share": int(np.isnan(recent).sum()) / max(recent.size, 1),
        "zero_share": int((recent == 0).sum()) / max(recent.size, 1),
        "bars_skipped": max(round((times[-1] - times[0]) / market.settings.bar) - len(times) + 1, 0),
    }


def span_in_words(market: Market, bars: int, skipped: int = 0) -> str:
    """Such as "6 hours", for the `bars` before the `skipped` newest. Where the market was shut for some, "6 bars"."""
    bar, opens = market.settings.bar, market.times.last(bars + skipped)[:bars, 0]
    if len(opens) == bars and opens[-1] - opens[0] + bar > 1.1 * bars * bar:
        return f"{bars} {'trading days' if bar == DAY else 'bars'}"
    return duration_in_words(bars * bar) or f"{bars} bars"


def duration_in_words(duration: int) -> str | None:
    for unit, length in (("days", DAY), ("hours", HOUR), ("minutes", MINUTE), ("seconds", SECOND)):
        if duration >= 2 * length and duration % length == 0:
            return f"{duration // length} {unit}"
    return None
