"""The page and the report, driven in Chromium."""

import re

import pytest
from playwright.async_api import async_playwright, expect

from lockstep.clock import Clock
from lockstep.settings.http import TOKEN_VARIABLE, HttpSettings
from lockstep.settings.store import StoreSettings
from lockstep.status.board import Board, MonitorStatus
from lockstep.store.store import Store
from lockstep.web.server import serve
from lockstep.wording import amount_in_words
from tests.support.command import lockstep
from tests.support.markets import panel_of, simulated_panel, write_csv
from tests.support.outside import program
from tests.support.showcase import AWKWARD, advance, showcase

PANELS = ["Market coupling", "Alerts", "Who leads whom", "Spanning tree", "Correlation", "Data health"]

expect.set_options(timeout=30_000)


@pytest.fixture
async def page():
    """A page that lists its console errors in `errors` and its requests in `asked`."""
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=program("chromium", "chromium-browser"))
        page = await browser.new_page()
        page.errors, page.asked = [], []
        page.on("console", lambda message: message.type == "error" and page.errors.append(message.text))
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        page.on("request", lambda request: request.url.startswith("data:") or page.asked.append(request.url))
        yield page
        await browser.close()


async def use_everything(page):
    for title in PANELS:
        await expect(page.get_by_role("heading", name=title, exact=True, level=2)).to_be_visible()
    for name in ("Rank returns", "Linear volatility", "Pearson", "Week", "With notes"):
        button = page.get_by_role("button", name=name, exact=True)
        await button.click()
        await expect(button).to_have_attribute("aria-pressed", "true")
    await page.locator("canvas.heat").hover(position={"x": 200, "y": 100})
    await expect(page.get_by_text(re.compile(r" and .*: \d\.\d\d$"))).to_be_visible()

    ground = "getComputedStyle(document.body).backgroundColor"
    light = await page.evaluate(ground)
    await page.get_by_label("Switch between light and dark").click()
    assert await page.evaluate(ground) != light

    await page.get_by_role("button", name="View").first.click()
    await expect(page.locator("h1")).to_contain_text("Looking back at")
    await page.get_by_role("button", name="Back to").click()
    await expect(page.locator("h1")).not_to_contain_text("Looking back at")

    await page.set_viewport_size({"width": 360, "height": 740})
    await expect(page.locator("html")).to_have_js_property("scrollWidth", 360)
    assert await page.locator("main img").count() == 0, "an asset's name became markup"
    assert page.errors == []


async def test_the_live_page_follows_a_jump_and_says_when_the_daemon_has_gone(page, tmp_path):
    async with showcase(tmp_path) as (daemon, _):
        await page.goto(daemon.url)
        await expect(page.locator("h1")).to_have_text("No alert is firing")
        await expect(page.get_by_text("Simulated", exact=True)).to_be_visible()
        book = daemon.board.monitors["test"].snapshot.book
        rows = {"Net value": book.value, "Value at risk, 99%": book.risk.var}
        for name, amount in (rows | {each.asset: each.value for each in book.positions}).items():
            row = page.locator("section", has_text="Value at risk, 99%").get_by_role("row", name=name).last
            await expect(row.get_by_role("cell").nth(1)).to_have_text(amount_in_words(amount))
        await expect(page.get_by_role("heading", name="Volatility forecast")).to_be_visible()
        await advance(daemon, 24)
        await expect(page.locator("h1")).to_contain_text("Assets are moving together")
        await use_everything(page)
        await page.get_by_role("button", name="Rank returns").click()
        await expect(page.get_by_role("cell", name=AWKWARD).first).to_be_visible()
        labels = "async (names) => names.map((await import('lockstep/format')).labeller(names))"
        perpetuals = ["BTC/USDT:USDT", "ETH/USDT:USDT", "SOL/USDT:USDT"]
        assert await page.evaluate(labels, [*perpetuals, "SOL"]) == ["BTC", "ETH", "SOL/USDT:USDT", "SOL"]
        assert await page.evaluate(labels, [perpetuals[0], "ETH", "SOL"]) == [perpetuals[0], "ETH", "SOL"]
    await expect(page.locator("h1")).to_have_text("Lockstep is not answering")
    assert all(url.startswith(daemon.url) for url in page.asked)


async def test_the_report_is_self_contained(page, tmp_path):
    closes = simulated_panel(1_300, 10, first_jump=1_200).closes
    names = ["</script><img src=x>", *"BCDEFGHIJ"]
    prices = write_csv(tmp_path / "prices.csv", panel_of(closes, names))
    assert lockstep("replay", prices, "--out", tmp_path / "out", "--from", "2024-02-05").returncode == 0
    report = (tmp_path / "out" / "report.html").as_uri()
    await page.goto(report)
    await expect(page.get_by_role("status")).to_contain_text(re.compile("alerts? fired"))
    await page.get_by_role("button", name="Before").click()
    await use_everything(page)
    assert page.asked == [report]


async def test_the_page_asks_for_the_token_and_then_shows_a_monitor_warming_up(page, tmp_path, monkeypatch):
    monkeypatch.setenv(TOKEN_VARIABLE, "sesame")
    board = Board(Clock(), {"<b>a/b": MonitorStatus("<b>a/b", Clock(), catching_up=True)})
    store = Store(StoreSettings(data_dir=tmp_path))
    async with serve(HttpSettings(port=0), board, store) as url:
        await page.goto(url)
        await page.get_by_label("Bearer token").fill("sesame")
        await page.get_by_role("button", name="Unlock").click()
        await expect(page.locator("h1")).to_have_text("Warming up")
        await expect(page).to_have_title("Lockstep · <b>a/b")
    store.close()
    assert [error for error in page.errors if "401" not in error and "ERR_CONNECTION" not in error] == []
