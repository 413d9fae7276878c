"""Which assets have moved most."""

from collections.abc import Sequence

import numpy as np

from lockstep.bars.rule import BREAK_RATIO
from lockstep.monitor.basket import WINDOW
from lockstep.monitor.market import Market
from lockstep_core.arrays import Floats

RECENT_BARS = 24
"""The bars of the moves that an alert names, where it has no span of its own."""
_MOST_NAMED = 5
_YOUNG_FOR = 168


def moves_of(market: Market, bars: int, assets: Sequence[str] | None = None) -> dict[str, float]:
    """Each price's change over the last `bars`, up to its latest close, whether or not it is fit for the indices.

    An asset is absent if it had no price at the start, or its unit has changed since.
    """
    closes = market.closes.last(bars + 1)
    latest = np.maximum.accumulate(np.where(closes > 0, np.arange(len(closes))[:, np.newaxis], 0))
    logs = np.log(np.take_along_axis(np.where(closes > 0, closes, np.nan), latest, axis=0))
    breaks = np.isnan(market.returns.last(len(closes) - 1)) & (np.abs(np.diff(logs, axis=0)) > np.log(BREAK_RATIO))
    changes = np.where(breaks.any(axis=0), np.nan, np.expm1(logs[-1] - logs[0])).tolist()
    moves = {asset: move for asset, move in zip(market.assets, changes, strict=True) if move == move}
    return {asset: moves[asset] for asset in (_established(market) if assets is None else assets) if asset in moves}


def _established(market: Market) -> list[str]:
    """The prices, less those in their first days, which swing wildly for no reason of the market's."""
    closes = market.closes.last(WINDOW)
    listed = np.count_nonzero(closes[: -_YOUNG_FOR if len(closes) > _YOUNG_FOR else None] > 0, axis=0)
    levels = market.settings.members.levels
    return [asset for asset, old in zip(market.assets, listed, strict=True) if old and asset not in levels]


def largest_moves(moves: dict[str, float], signs: dict[str, float] | None = None) -> dict[str, float]:
    """The few largest, in logs: either way, or else in the direction of each asset's sign."""
    logs = np.log1p(list(moves.values()))
    sizes = np.abs(logs) if signs is None else logs * [signs[asset] for asset in moves]
    return {asset: moves[asset] for asset in foremost(list(moves), sizes)}


def foremost(assets: Sequence[str], sizes: Floats) -> list[str]:
    """The few assets with the largest positive sizes, largest first."""
    return [assets[at] for at in np.argsort(-sizes, kind="stable")[:_MOST_NAMED] if sizes[at] > 0]
