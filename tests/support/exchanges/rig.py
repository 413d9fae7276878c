"""The daemon beside the fake exchanges, on a clock that the test moves."""

import asyncio
import shutil
from contextlib import asynccontextmanager

import numpy as np

from lockstep.clock import FastClock
from lockstep.daemon.daemon import running
from lockstep.demo.market import ASSETS, SimulatedMarket
from lockstep.feeds.context import FeedContext
from lockstep.feeds.exchange import Exchanges
from lockstep.settings.section import overlay
from lockstep.store.export import stored_bars
from lockstep.times import HOUR, SECOND, format_duration, from_datetime
from tests.support.exchanges.dialects import DIALECTS
from tests.support.exchanges.server import FakeExchanges
from tests.support.markets import START
from tests.support.service import service_settings, until

NOW = 12_120
"""The bar that is open when a test begins: with hourly bars, the first of a Tuesday."""

# A market that raises no alert of its own in the bars that tests look at.
_CALM_SEED = 3


class Rig:
    def __init__(self, folder, bar=HOUR, assets=ASSETS[:6], bars=NOW + 2_000, first_jump=None, **options):
        self.folder, self.bar = folder, bar
        self.clock = FastClock(self.time_of(NOW) + min(10 * SECOND, bar // 2), speed=0)
        self.fake = FakeExchanges(
            self.clock, SimulatedMarket(START, first_jump, assets, bar, _CALM_SEED), bars, **options
        )
        self.venue = self.fake.venues["binance"]

    def time_of(self, bar):
        return START + bar * self.bar

    def start_from(self, folder):
        shutil.copytree(folder, self.folder, dirs_exist_ok=True)

    @asynccontextmanager
    async def serving(self):
        async with self.fake.serving() as self.url:
            yield self

    def settings(self, monitor=None, **tables):
        exchanges = {name: {"url": self.url, "requests_per_second": 100_000} for name in DIALECTS}
        monitor = overlay({"bar": format_duration(self.bar), "engines": ["networks", "coupling"]}, monitor or {})
        return service_settings(self.url, self.folder, monitor, **overlay({"exchanges": exchanges}, tables))

    @asynccontextmanager
    async def context(self, monitor=None, tries=None, **tables):
        """A monitor's feed without the daemon."""
        settings = self.settings(monitor, **tables)
        exchanges = Exchanges(settings.exchanges, self.clock)
        try:
            yield FeedContext("test", settings.monitors["test"], exchanges, tries=tries)
        finally:
            await exchanges.aclose()

    def daemon(self, monitor=None, **tables):
        return self.daemon_with(self.settings(monitor, **tables))

    @asynccontextmanager
    async def daemon_with(self, settings):
        self.running_with = settings
        async with running(self.running_with, self.clock) as self.running:
            self.status = self.running.board.monitors["test"]
            self.health = self.status.feed
            yield self.running

    def measured(self, bar):
        """Whether the bar before this one has been published."""
        assert not self.status.failure, self.status.failure
        return self.status.snapshot and from_datetime(self.status.snapshot.time) >= self.time_of(bar - 1)

    async def reach(self, bar, late=False):
        """Jump into `bar`, past its deadline if `late`, and wait for the one before it."""
        self.clock.set(self.time_of(bar) + (self.bar * 2 // 3 if late else 10 * SECOND) - self.venue.skew, 0)
        await until(lambda: self.measured(bar))

    async def run_until(self, condition, step):
        """Move the clock on, trading all the while."""
        async with asyncio.timeout(60):
            while not condition():
                self.clock.set(self.clock.now() + step, 0)
                await self.fake.send_trades()
                await asyncio.sleep(0.008)

    async def run_for(self, duration, step):
        end = self.clock.now() + duration
        await self.run_until(lambda: self.clock.now() >= end, step)

    def stored(self, since=NOW - 100):
        return stored_bars(self.running_with).between(self.time_of(since), None)

    def unknown(self):
        """The cells that are not stored, as {asset: [bars after NOW]}. Every other must be the truth."""
        panel = self.stored()
        assert (panel.times[1:] == panel.ends[:-1]).all()
        missing = np.isnan(panel.closes)
        np.testing.assert_array_equal(panel.closes[~missing], self.venue.truth(panel)[~missing])
        bars = (panel.times - START) // self.bar - NOW
        return {
            asset: bars[cells].tolist() for asset, cells in zip(panel.assets, missing.T, strict=True) if cells.any()
        }

    def alerts(self):
        """Those fired since the test began. The detector must have been watching."""
        assert self.status.snapshot.signals["coupling"].ready
        alerts = self.running.store.alerts.newest(1_000)
        return [a for a in alerts if a.state == "firing" and from_datetime(a.time) > self.time_of(NOW)]


async def warm_folder(folder, bar, monitor=None):
    """A data folder that is up to date at `NOW`, for tests to start from."""
    async with Rig(folder, bar).serving() as rig, rig.daemon(monitor):
        await rig.reach(NOW)
    return folder
