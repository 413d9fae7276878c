"""Binance trades from a socket into bars, against ccxt.pro reading the same frames without loss."""

import asyncio
import multiprocessing
import time
from contextlib import aclosing, asynccontextmanager

import numpy as np
from websockets.frames import Frame, Opcode

from lockstep.assets.identity import Segment
from lockstep.bars.panel import Panel
from lockstep.bars.rule import BarRule
from lockstep.bars.trades import BarMaker, Trades
from lockstep.clock import Clock
from lockstep.demo.market import SimulatedMarket
from lockstep.feeds.client import open_exchange, redirected
from lockstep.feeds.context import FeedContext
from lockstep.feeds.exchange import Exchanges
from lockstep.feeds.fetcher import CandleFetcher
from lockstep.feeds.trades.feed import TradeFeed
from lockstep.settings.exchange import ExchangeSettings
from lockstep.settings.monitor import MonitorSettings
from lockstep.times import SECOND
from tests.benchmarks.timing import Comparison
from tests.support.exchanges.server import FakeExchanges
from tests.support.service import until

ASSETS = [f"COIN{number}" for number in range(200)]
RATE, SECONDS = 50_000, 8
TOTAL = RATE * SECONDS
# Written a hundred times a second, as a network delivers them: in clumps.
CLUMP = RATE // 100
STAMP = 9_999_999_999_999
TRADE = '{"e":"trade","E":%d,"s":"%sUSDT","t":%d,"p":"%.8f","q":"1.00000000","T":%d,"m":true,"M":true}'


def clumps():
    """Large assets trade more. The last frames, a few seconds on, let the last bar close."""
    random, ids = np.random.default_rng(0), [0] * len(ASSETS)
    shares = 1 / np.arange(1, len(ASSETS) + 1)
    for clump in range(TOTAL // CLUMP + 1):
        columns = random.choice(len(ASSETS), CLUMP, p=shares / shares.sum()) if clump < TOTAL // CLUMP else [0]
        offset, frames = 10 * clump + (0 if clump < TOTAL // CLUMP else 2_500), []
        for column in columns:
            ids[column] += 1
            text = TRADE % (STAMP, ASSETS[column], ids[column], 100 + random.random(), STAMP)
            frames.append(Frame(Opcode.TEXT, text.encode()).serialize(mask=False))
        yield offset, b"".join(frames)


def serve(pipe):
    """In a process of its own, so that its work is not counted."""

    async def main():
        clock = Clock()
        fake = FakeExchanges(clock, SimulatedMarket(0, None, ASSETS), 1)
        prepared = list(clumps())
        async with fake.serving() as url:
            pipe.send(url)
            await until(lambda: fake.subscribers and len(fake.subscribers[0].sent_until) == len(ASSETS), 30)
            transport = fake.subscribers[0].request.transport
            pipe.send(start := clock.now() + SECOND // 2)
            for offset, frames in prepared:
                await clock.sleep_until(start + offset)
                transport.write(frames.replace(b"%d" % STAMP, b"%d" % (start + offset)))
            await asyncio.sleep(120)

    asyncio.run(main())


@asynccontextmanager
async def exchange():
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=serve, args=(theirs,), daemon=True)
    process.start()
    theirs.close()
    try:
        url = await asyncio.to_thread(ours.recv)
        yield ExchangeSettings(url=url, requests_per_second=1_000), ours
    finally:
        process.kill()


async def measured(pipe, count):
    """CPU seconds for each trade sent, and words on how the client kept up. `count()` is the trades that it has had."""
    start = await asyncio.to_thread(pipe.recv)
    began, last, changed = time.process_time(), 0, start
    while last < TOTAL and Clock().now() < min(changed + 5 * SECOND, start + 100 * SECOND):
        await asyncio.sleep(0.05)
        if count() > last:
            last, changed = count(), Clock().now()
    words = f"lost {max(TOTAL - last, 0):,} and was done after {(changed - start) / SECOND:.1f} s"
    return (time.process_time() - began) / TOTAL, words


async def lockstep():
    nothing, rows = np.empty(0, int), []
    BarMaker(ASSETS, BarRule("clock", SECOND), 0).push(Trades(nothing, nothing, np.empty(0), np.empty(0)), 0)

    async def take(panel):
        rows.append(panel)
        return True

    # Bars of a length that no candle fits, so that every price comes from the stream.
    monitor = MonitorSettings.model_validate({"source": "trades", "bar": "1250ms", "assets": ASSETS})
    async with exchange() as (settings, pipe), aclosing(Exchanges({"binance": settings}, Clock())) as exchanges:
        context = FeedContext("benchmark", monitor, exchanges)
        feed = TradeFeed(CandleFetcher(context, ASSETS), Clock().now(), Panel.blank(ASSETS, nothing, nothing))
        task = asyncio.create_task(feed.follow(take))
        outcome = await measured(pipe, lambda: context.health.trades)
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)
    assert context.health.trades == TOTAL and not any(context.health.dropped.values()) and rows
    return outcome


async def ccxt_pro():
    """A `watch_trades` task for each symbol. It makes no bars."""
    received = 0

    async def watch(symbol):
        nonlocal received
        while True:
            trades = await client.watch_trades(symbol)
            received += len(trades)

    async with exchange() as (settings, pipe):
        client = open_exchange(Segment("binance"), settings, streaming=True)
        client.urls["api"]["ws"]["spot"] = redirected("wss://data-stream.binance.vision/ws", settings)
        client.enableRateLimit = False
        client.options |= {"streamLimits": {"spot": 1}}
        await client.load_markets()
        tasks = [asyncio.create_task(watch(f"{asset}/USDT")) for asset in ASSETS]
        try:
            return await measured(pipe, lambda: received)
        finally:
            for task in tasks:
                task.cancel()
            await client.close()


def comparisons():
    (ours, our_words), (theirs, their_words) = asyncio.run(lockstep()), asyncio.run(ccxt_pro())
    note = f"CPU time. Of {TOTAL:,} sent in {SECONDS} s, Lockstep {our_words}; ccxt.pro {their_words}"
    work = f"1,000 trades into bars, at {RATE:,} a second on {len(ASSETS)} symbols"
    yield Comparison(work, 1_000 * ours, "ccxt.pro, a task for each symbol", 1_000 * theirs, note)
