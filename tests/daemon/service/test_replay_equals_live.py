"""What the daemon published, a replay of its stored bars gives again."""

import asyncio
import json

import numpy as np
import polars as pl
import pytest

import lockstep as notebook
from lockstep.demo.market import ASSETS
from lockstep.monitor.fitness import COPY_OF
from lockstep.offline.prometheus.openmetrics import PastSamples
from lockstep.settings.root import load_settings
from lockstep.snapshot.record import to_json
from lockstep.store.export import stored_bars
from lockstep.times import HOUR, MINUTE, SECOND, format_time
from lockstep.web.metrics.coupling import ICA_INDEX
from tests.support.command import lockstep
from tests.support.exchanges.rig import NOW, Rig
from tests.support.markets import START

MONDAYS = [NOW + 6 * 24 + week * 168 for week in range(3)]
SMALL = "engines = ['networks', 'coupling']\nnetworks.window = 720\n"


def shorten(rig):
    for venue in (*rig.fake.venues.values(), *rig.fake.perpetuals.values()):
        venue.closes[: NOW - 900] = np.nan


def configure(rig, monitor):
    path = rig.folder / "lockstep.toml"
    exchanges = "".join(
        f"exchanges.{name} = {{ url = '{rig.url}', requests_per_second = 1e5 }}\n" for name in rig.fake.venues
    )
    path.write_text(f"store.data_dir = 'data'\nhttp.port = 0\n{exchanges}[monitors.test]\n{monitor}\n")
    return path


def export(config, *options):
    done = lockstep("prices", "--config", config, *options)
    assert done.returncode == 0, done.stderr
    (path := config.with_name("stored.csv")).write_text(done.stdout)
    return path


def replayed(config, prices, out, *options):
    done = lockstep("replay", prices, "--config", config, "--out", out, *options)
    assert done.returncode == 0, done.stderr
    history = {row.pop("time"): row for row in pl.read_csv(out / "history.csv", infer_schema_length=None).to_dicts()}
    return history, [json.loads(line) for line in (out / "alerts.jsonl").read_text().splitlines()]


async def from_the_start(config):
    """A replay's last snapshot, with the holdings stated when the daemon began."""
    settings = {"book": {"stated": format_time(START + NOW * HOUR)}}
    prices = await asyncio.to_thread(export, config)
    return notebook.replay(prices, config=config, engines="coupling", settings=settings).after.snapshot


def assert_same_history(live, history):
    assert len(live) > 1_000
    for time, readings in live:
        assert {name: history[format_time(time)][name] for name in readings} == pytest.approx(readings, rel=1e-6)


async def three_reviews(folder):
    """At each, one coin falls off the list and another takes its place. ALFA leaves and comes back."""
    rig = Rig(folder, assets=ASSETS[:9], first_jump=MONDAYS[0] - 20)
    shorten(rig)
    rig.venue.closes[MONDAYS[1] - 3 :] *= 0.85
    rig.venue.closes[MONDAYS[2] + 9 :] *= 0.75
    rig.venue.closes[MONDAYS[1]] = np.nan
    async with rig.serving():
        config = configure(rig, f"{SMALL}top = 5\nsignals.assets = 4\nholdings = {{ DELTA = 9, 'echo/usdt' = -5 }}")
        async with rig.daemon_with(load_settings(config)) as daemon:
            swaps = iter([("ALFA", "GOLF"), ("BRAVO", "HOTEL"), ("CHARLIE", "ALFA")])
            for bar in range(NOW, MONDAYS[2] + 30):
                if bar + 1 in MONDAYS:
                    leaving, joining = next(swaps)
                    rig.venue.ranked_by |= {leaving: 1 / bar, joining: 1e9}
                if bar != MONDAYS[1] + 1:
                    await rig.reach(bar)
            history = daemon.store.history.newest(rig.status.series, 10_000)
            alerts = [json.loads(to_json(alert)) for alert in daemon.store.alerts.newest(1_000)]
    return config, history, alerts


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return asyncio.run(three_reviews(tmp_path_factory.mktemp("reviews")))


def in_order(alerts):
    return sorted(alerts, key=lambda alert: (alert["time"], alert["id"], alert["state"]))


@pytest.mark.parametrize(
    ("form", "options"), [([], []), (["--long"], ["--monitor", "test"]), (["--long"], ["--workers", "2"])]
)
def test_over_three_reviews_that_change_the_list(run, tmp_path, form, options):
    config, live, alerts = run
    lists = stored_bars(load_settings(config)).watchlists
    assert ["".join(asset[0] for asset in assets) for assets in lists.values()] == ["ABCDE", "BCDEG", "CDEGH", "ADEGH"]
    since_the_first = [alert for alert in alerts if alert["time"] > format_time(sorted(lists)[1])]
    assert {alert["signal"] for alert in since_the_first} >= {"coupling", "stress"}
    history, again = replayed(config, export(config, *form), tmp_path / "out", *options)
    assert_same_history(live, history)
    assert in_order(again) == in_order(alerts)


def test_the_closes_alone_are_there_for_the_asking(run):
    assert pl.read_csv(export(run[0], "--closes")).columns == ["time", *ASSETS[:5], "GOLF", "HOTEL"]


def test_prometheus_is_backfilled_with_what_was_served(run, tmp_path):
    config, live, _ = run
    settings, samples = load_settings(config), PastSamples({})
    samples.replay("test", settings.monitors["test"], stored_bars(settings), live[-400][0] + HOUR, 2**62)
    samples.write(path := tmp_path / "samples.txt")
    lines = [line.split() for line in path.read_text().splitlines()]
    served = [float(line[1]) for line in lines if line[0].startswith(f"lockstep_{ICA_INDEX.name}{{")]
    assert served == pytest.approx([readings["ica_index"] for _, readings in live[-400:]], rel=1e-9)


def test_another_book_can_be_tried_on_a_live_runs_bars(run):
    config, *_ = run
    frame = pl.read_csv(export(config), infer_schema_length=None)
    tried = notebook.replay(frame, config=config, engines="coupling", settings={"holdings": {"BRAVO": 1}})
    # BRAVO's stored prices end when it left the list.
    assert (list(tried.after.snapshot.excluded), "CHARLIE" in tried.after.assets) == (["BRAVO"], False)


HELD = "asset,units\nBTC,20\nBTC/USDT:USDT,-20\neth/usdt,1\nETH,1\nbinance:SOL,10\nusdt,500\n"
INLINE = "{ btc = 20, 'BTCUSDT.P' = -20, 'ETH/USDT' = 1.5, ETH = 0.5, 'binance:SOL' = 10, USDT = 500 }"
GROUPS = "coupling.groups = { three = ['ETH/USDT', 'binance:SOL', 'btc'], two = ['ETHUSDT', 'Solana'] }"


@pytest.mark.parametrize("holdings", ["'held.csv'", INLINE])
async def test_every_spelling_gives_the_same_book_and_groups(tmp_path, holdings):
    (tmp_path / "held.csv").write_text(HELD)
    async with Rig(tmp_path, assets=("XRP", "BNB", "BTC", "ETH", "SOL")).serving() as rig:
        shorten(rig)
        rig.fake.perpetuals["binance"].traded["BTC"] = 1e12
        config = configure(rig, f"{SMALL}quote = 'usdt'\ntop = 2\nholdings = {holdings}\n{GROUPS}")
        async with rig.daemon_with(load_settings(config)):
            await rig.reach(NOW)
    live = rig.status.snapshot
    btc, eth, sol = rig.venue.closes[NOW - 1, 2:]
    hedge = -20 * rig.fake.perpetuals["binance"].closes[NOW - 1, 2]
    values = {"BTC": 20 * btc, "BTC/USDT:USDT": hedge, "ETH": 2 * eth, "SOL": 10 * sol}
    assert {position.asset: position.value for position in live.coupling.book.positions} == pytest.approx(values)
    assert (live.coupling.book.value, live.coupling.book.missing) == (
        pytest.approx(sum(values.values()) - hedge + 500),
        {},
    )
    assert [group.assets for group in live.coupling.groups.values()] == [("ETH", "SOL", "BTC"), ("ETH", "SOL")]
    assert live.excluded == {"BTC/USDT:USDT": COPY_OF + "BTC"}
    again = await from_the_start(config)
    assert (again.coupling.book, again.coupling.groups) == (live.coupling.book, live.coupling.groups)


@pytest.mark.parametrize(
    ("monitor", "last_column"),
    [
        ("top = 5", "ECHO"),
        ("top = 5\ncoupling.ica_assets = 3", "ECHO quote_volume"),
        ("top = 3\nholdings = { 'okx:ECHO' = 1 }\ncoupling.groups.g = ['ALFA', 'BRAVO', 'ECHO']", "watched"),
    ],
)
async def test_with_an_unchanged_list_prices_adds_only_what_a_replay_needs(tmp_path, monitor, last_column):
    async with Rig(tmp_path, assets=ASSETS[:5]).serving() as rig:
        shorten(rig)
        rig.venue.closes[:, 0] = np.round(rig.venue.closes[:, 0], 0)
        config = configure(rig, f"engines = ['coupling']\n{monitor}")
        async with rig.daemon_with(load_settings(config)):
            await rig.reach(NOW)
    prices = await asyncio.to_thread(export, config)
    assert pl.read_csv(prices).columns[-1] == last_column
    live, again = rig.status.snapshot.coupling, notebook.replay(prices, config=config).after.snapshot.coupling
    assert (again.ica_assets, again.ica_index, again.groups) == (live.ica_assets, live.ica_index, live.groups)


@pytest.mark.parametrize("exchange", ["binance", "bybit", "okx"])
async def test_a_whole_market_of_perpetuals_with_a_coin_held_beside_it(tmp_path, exchange):
    async with Rig(tmp_path, assets=("BTC", "ETH", "SOL", "USDC", "XRP")).serving() as rig:
        shorten(rig)
        monitor = f"exchange = '{exchange}'\nmarket = 'perpetual'\ntop = 3\nholdings = {{ BTC = 1, BTC-PERP = -1 }}\n"
        tables = "engines = ['coupling', 'nonlinear']\nnonlinear.window = 720\ncoupling.groups.g = ['BTC', 'ETH']"
        config = configure(rig, monitor + tables)
        async with rig.daemon_with(load_settings(config)):
            await rig.reach(NOW)
            await rig.reach(NOW + 1)
    live, perpetuals = rig.status.snapshot, tuple(f"{base}/USDT:USDT" for base in ("BTC", "ETH", "SOL"))
    assert (live.assets, list(live.excluded)) == (perpetuals, ["BTC/USDT", "USDC/USDT:USDT"])
    assert live.coupling.groups["g"].assets == perpetuals[:2]
    # So short a window gives no forecast, but shows whose would be made.
    assert [name.partition(".")[2] for name in live.unavailable if "nonlinear" in name] == list(perpetuals[:2])
    assert {position.asset: position.value for position in live.coupling.book.positions} == {
        "BTC/USDT": rig.fake.venues[exchange].closes[NOW, 0],
        "BTC/USDT:USDT": -rig.fake.perpetuals[exchange].closes[NOW, 0],
    }
    again = await from_the_start(config)
    assert (again.assets, again.coupling.book) == (live.assets, live.coupling.book)


async def test_spot_and_perpetual_trades_of_one_coin_make_their_own_bars(tmp_path):
    assets = [f"{name}:ALFA{ending}" for name in ("bybit", "okx", "binance") for ending in ("", "/USDT:USDT")]
    async with Rig(tmp_path, MINUTE).serving() as rig:
        monitor = {"source": "trades", "assets": assets, "engines": ["trees"]}
        async with rig.daemon(monitor):
            await rig.run_until(lambda: len(rig.fake.subscribers) == 6 and rig.measured(NOW + 3), 2 * SECOND)
            repaired = rig.health.repaired
            await rig.run_until(lambda: rig.measured(NOW + 6), 2 * SECOND)
    bars = rig.stored(NOW)
    for name, closes in zip(bars.assets, bars.closes.T, strict=True):
        venue = rig.fake.perpetuals["okx"] if "/" in name else rig.venue
        np.testing.assert_array_equal(closes, venue.closes[NOW : NOW + len(bars), 0])
    assert (len(bars.assets), rig.health.repaired) == (6, repaired)
