"""Running the daemon in a test."""

import asyncio

import aiohttp
from prometheus_client.parser import text_string_to_metric_families

from lockstep.settings.root import load_settings
from lockstep.settings.section import overlay


def service_settings(exchange_url, folder, monitor=None, **tables):
    """One monitor, "test", on the fake Binance at `exchange_url`."""
    base = {
        "store": {"data_dir": str(folder)},
        "http": {"port": 0},
        "exchanges": {"binance": {"url": exchange_url, "requests_per_second": 100_000}},
        "monitors": {"test": overlay({"networks": {"window": 720}, "nonlinear": {"window": 720}}, monitor or {})},
    }
    return load_settings(None, overlay(base, tables))


async def until(condition, seconds=120):
    """Wait for `condition()` to be truthy, and return it."""
    async with asyncio.timeout(seconds):
        while not (outcome := condition()):
            await asyncio.sleep(0.01)
    return outcome


async def get(url, **options):
    async with aiohttp.ClientSession() as session, session.get(url, **options) as response:
        return response.status, await response.text()


async def scrape(url):
    """/metrics as {(name, label values in the order of their names): value}."""
    _, text = await get(f"{url}/metrics")
    return {
        (sample.name, *(value for _, value in sorted(sample.labels.items()))): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
