"""Paging through one asset's candles by time."""

from lockstep.bars.candles import CandleGrid
from lockstep.bars.panel import Panel
from lockstep.feeds.context import FeedContext


class Pager:
    """Fills one column of a panel. After a failure it carries on where it stopped."""

    def __init__(self, context: FeedContext, panel: Panel, column: int) -> None:
        self._context, self._panel, self._column = context, panel, column
        self.asset = panel.assets[column]
        asset = context.asset(self.asset)
        self._symbol, self._exchange = asset.symbol, context.exchanges[asset.segment]
        self._grid: CandleGrid | None = None
        self._since = 0

    async def run(self) -> None:
        exchange, panel = self._exchange, self._panel
        if self._grid is None:
            length = self._context.candle_length(exchange)
            assert length is not None
            self._grid = CandleGrid(int(panel.times[0]), int(panel.ends[-1]), length)
        grid, had_candles = self._grid, False
        # Back to the last candle: the empty pages since may have been part of the failure.
        since = self._since or grid.start
        while since < grid.end:
            count = min(exchange.page_size, (grid.end - since) // grid.length)
            rows = await exchange.candles(self._symbol, grid.length, since, count)
            newest = grid.add(rows, exchange.now())
            if newest is not None and newest >= since:
                self._since = since = newest + grid.length
                had_candles = True
            elif had_candles:
                # An empty page after a full one may be a slip, so it is asked for twice.
                had_candles = False
            else:
                # Some exchanges answer for a fixed span of time, so this is not the end.
                since += count * grid.length
        self.finish()

    def finish(self) -> None:
        if grid := self._grid:
            bars = grid.bars(self._context.settings.bar)
            self._panel.closes[:, self._column], self._panel.traded[:, self._column] = bars
            self._context.health.rejected += grid.rejected
            self._grid = None
