"""Bars from trades, in clock time or event time. Live streams and tick files both come through here."""

from collections.abc import Sequence
from typing import NamedTuple, Self, get_args

import numpy as np

from lockstep.bars.panel import Panel
from lockstep.bars.rule import BREAK_RATIO, CARRIED_FOR, BarRule, Sampling
from lockstep.errors import UserError
from lockstep_core.arrays import Bools, Floats, Ints
from lockstep_core.jit import kernel

_CLOCK, _TRADES, _REFRESH = range(3)
_NEVER = 2**62
_ROWS_AT_ONCE = 256
_MOST_CELLS = 100_000_000


class Trades(NamedTuple):
    """One entry for each trade: its time in milliseconds, its asset's column, and its price and size."""

    times: Ints
    columns: Ints
    prices: Floats
    sizes: Floats

    @classmethod
    def joined(cls, parts: Sequence["Trades"]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def chosen(self, which: Bools | Ints) -> "Trades":
        return Trades(self.times[which], self.columns[which], self.prices[which], self.sizes[which])


def bars_from_trades(assets: Sequence[str], trades: Trades, rule: BarRule) -> Panel:
    """The bars of recorded trades, which may be in any order. Those without a positive price are left out.

    The last clock bar is kept, though the recording may have stopped within it; an unfinished event bar is not.
    """
    sound = np.flatnonzero((trades.prices > 0) & np.isfinite(trades.prices))
    order = sound[np.argsort(trades.times[sound], kind="stable")]
    times, columns = (np.asarray(field[order], np.int64) for field in trades[:2])
    prices, sizes = (np.asarray(field[order], np.float64) for field in trades[2:])
    if not len(times):
        return Panel.blank(assets, times, times)
    step = rule.size if rule.sampling == "clock" else 1
    start, end = int(times[0]) // step * step, (int(times[-1]) // step + 1) * step
    if rule.sampling == "clock" and (end - start) // step * len(assets) > _MOST_CELLS:
        raise UserError(
            f"These trades would make {(end - start) // step:,} bars of {rule}. Use longer bars or a shorter period."
        )
    return BarMaker(assets, rule, start).push(Trades(times, columns, prices, sizes), end)


class BarMaker:
    """Takes trades in time order and gives the bars that they finish. The first bar opens at `start`.

    A trade whose price is NaN says that trades were missed: its asset is unknown in that bar, and until it trades
    again. A bar without any trade has no prices. An event bar takes in the whole millisecond that finishes it, so
    the order in which different assets' trades arrive changes nothing.
    """

    def __init__(self, assets: Sequence[str], rule: BarRule, start: int) -> None:
        self._assets = tuple(assets)
        self._sampling, self._size = get_args(Sampling).index(rule.sampling), rule.size
        # Open, end if that is settled, trades so far, and the time of the last trade.
        self._bar = np.array([start, start + rule.size if rule.sampling == "clock" else _NEVER, 0, start], np.int64)
        self._prices = np.full(len(assets), np.nan)
        self._traded = np.zeros(len(assets))
        self._spoiled = np.zeros(len(assets), bool)
        # Refresh time waits for every asset at first, as if each had just traded.
        self._traded_at = np.full(len(assets), start - 1, np.int64)

    def push(self, trades: Trades, until: int) -> Panel:
        """`trades` are all those before `until` that it has not had yet."""
        parts: list[Panel] = []
        position, rows = 0, _ROWS_AT_ONCE
        while rows == _ROWS_AT_ONCE:
            out = Panel.blank(self._assets, np.empty(rows, np.int64), np.empty(rows, np.int64))
            state = (self._prices, self._traded, self._spoiled, self._traded_at)
            position, rows = _make_bars(
                trades,
                position,
                until,
                self._sampling,
                self._size,
                self._bar,
                state,
                (out.times, out.ends, out.closes, out.traded),
            )
            parts.append(out[:rows])
        return Panel.joined(parts)


@kernel
def _make_bars(
    trades: Trades,
    position: int,
    until: int,
    sampling: int,
    size: int,
    bar: Ints,
    state: tuple[Floats, Floats, Bools, Ints],
    out: tuple[Ints, Ints, Floats, Floats],
) -> tuple[int, int]:
    """Runs until the trades or the room for bars is used up. Returns the next trade and the bars made."""
    times, columns, prices, sizes = trades
    last_prices, traded, spoiled, traded_at = state
    out_times, out_ends, out_closes, out_traded = out
    start, end, count, last_trade = bar[0], bar[1], bar[2], bar[3]
    rows = 0
    while rows < len(out_times):
        now = times[position] if position < len(times) else until
        if now >= end:
            for asset in range(len(traded)):
                if not spoiled[asset] and not np.isnan(last_prices[asset]):
                    out_traded[rows, asset] = traded[asset]
                    if count > 0 and traded_at[asset] >= min(start, end - CARRIED_FOR):
                        out_closes[rows, asset] = last_prices[asset]
                traded[asset], spoiled[asset] = 0.0, False
            out_times[rows], out_ends[rows] = start, end
            rows += 1
            start, end, count = end, end + size if sampling == _CLOCK else _NEVER, 0
            continue
        if position == len(times):
            break
        asset, price = columns[position], prices[position]
        if np.isnan(price):
            spoiled[asset], last_prices[asset] = True, np.nan
            position += 1
            continue
        if sampling != _CLOCK and now - last_trade > CARRIED_FOR and now > start:
            # A break in trading, or in the recording, becomes one bar without prices.
            end, count, last_trade = now, 0, now
            for other in range(len(traded)):
                last_prices[other], traded_at[other] = np.nan, now - 1
            continue
        if price > BREAK_RATIO * last_prices[asset] or BREAK_RATIO * price < last_prices[asset]:
            spoiled[asset] = True
        last_prices[asset], traded_at[asset], last_trade = price, now, now
        traded[asset] += price * sizes[position]
        count += 1
        position += 1
        if sampling == _TRADES and count >= size:
            end = now + 1
        elif sampling == _REFRESH:
            waiting = False
            for other in range(len(traded)):
                if now - CARRIED_FOR <= traded_at[other] < start:
                    waiting = True
                    break
            if not waiting:
                end = now + 1
    bar[0], bar[1], bar[2], bar[3] = start, end, count, last_trade
    return position, rows
