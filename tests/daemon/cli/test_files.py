"""`lockstep prices`, `analyze` and `replay`, and `run --monitor`."""

import gzip
import json
import signal
import subprocess
import sys
import time

import numpy as np
import polars as pl
import pytest

from lockstep.cli.options import only_monitors
from lockstep.errors import UserError
from lockstep.settings.root import load_settings
from lockstep.times import format_time
from tests.support.command import LOCKSTEP, lockstep, refusal
from tests.support.markets import simulated_panel, write_csv
from tests.support.outside import shared_data

PANEL_2021 = "crypto_1h_2021_binance_close.csv.gz"


def test_the_2021_panel_reads_as_it_is():
    done = lockstep("analyze", shared_data(PANEL_2021), "--engines", "coupling")
    assert done.returncode == 0, done.stderr
    assert "167 assets over 9,167 bars of 1h" in done.stdout
    assert "Read 294 assets" in done.stderr


def test_rank_densities_of_the_174_coins(tmp_path):
    table = pl.read_csv(shared_data(PANEL_2021), infer_schema=False).filter(pl.col("time") >= "2021")
    table = table.filter(pl.any_horizontal(pl.exclude("time").is_not_null()))
    table.select(column for column in table if not column.has_nulls()).write_csv(tmp_path / "complete.csv")
    networks = json.loads(lockstep("analyze", tmp_path / "complete.csv", "--json", "--engines", "networks").stdout)[
        "networks"
    ]
    assert len(networks["rank_returns"]["assets"]) == 174
    assert networks["rank_returns"]["density"] == pytest.approx(0.0161, abs=0.001)
    assert networks["rank_volatility"]["density"] == pytest.approx(0.0558, abs=0.001)


def test_replay_ends_where_analyze_of_its_last_window_does(tmp_path):
    panel = simulated_panel(1_950, 12, first_jump=1_850)
    plain, packed, out = write_csv(tmp_path / "prices.csv", panel), tmp_path / "prices.csv.gz", tmp_path / "out"
    packed.write_bytes(gzip.compress(plain.read_bytes()))
    done = lockstep("replay", packed, "--out", out, "--window", 720, "--workers", 2)
    assert done.returncode == 0, done.stderr
    assert "this process" not in done.stderr
    assert "Over the period" in done.stdout
    assert sorted(file.name for file in out.iterdir()) == ["alerts.jsonl", "history.csv", "report.html"]
    history = pl.read_csv(out / "history.csv", infer_schema_length=None)
    last_window = ("--from", format_time(int(panel.times[-721])), "--out", tmp_path / "analysis")
    snapshot = json.loads(lockstep("analyze", plain, "--json", *last_window).stdout)
    assert json.loads((tmp_path / "analysis" / "snapshot.json").read_text()) == snapshot
    assert len(history) == len(panel)
    assert history["market_index"][-1] == pytest.approx(snapshot["coupling"]["market_index"])
    assert history["rank_returns_density"][-1] == pytest.approx(snapshot["networks"]["rank_returns"]["density"])
    alerts = [json.loads(line) for line in (out / "alerts.jsonl").read_text().splitlines()]
    assert ("coupling", "firing") in {(alert["signal"], alert["state"]) for alert in alerts}
    assert "not empty" in refusal("replay", packed, "--out", out)


def test_an_unreadable_file_exits_2(tmp_path):
    assert "missing.csv" in refusal("analyze", tmp_path / "missing.csv")


def test_prices_says_what_it_understood_and_prints_clean_bars(tmp_path):
    (tmp_path / "kurse.csv").write_text("Datum;btc;eth\n03.01.2024;42.848,5;2.210,1\n02.01.2024;44.946,9;\n")
    assert "--dates day-first" in refusal("prices", tmp_path / "kurse.csv")
    done = lockstep("prices", tmp_path / "kurse.csv", "--dates", "day-first")
    assert done.stdout == "time,BTC,ETH\n2024-01-02T00:00:00Z,44946.9,\n2024-01-03T00:00:00Z,42848.5,2210.1\n"
    assert "Read 2 assets (BTC, ETH): 2 bars of 1d, opening from 2024-01-02 to 2024-01-03." in done.stderr


def test_analyze_refuses_when_nothing_can_be_measured(tmp_path):
    file = write_csv(tmp_path / "prices.csv", simulated_panel(30, 12))
    assert "needs 65 bars, and has 29" in refusal("analyze", file, "--engines", "networks", "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_each_monitor_is_replayed_on_its_own_assets_and_bars(tmp_path):
    panel, config = simulated_panel(400, 6), tmp_path / "lockstep.toml"
    config.write_text(f'[monitors.pair]\nassets = {list(panel.assets[:2])}\n[monitors.slow]\nbar = "4h"\n')
    options = ("--config", config, "--engines", "trees", "--all-monitors", "--out", tmp_path / "out")
    done = lockstep("replay", write_csv(tmp_path / "prices.csv", panel), *options)
    assert done.returncode == 0, done.stderr
    pair, slow = (pl.read_csv(tmp_path / "out" / name / "history.csv") for name in ("pair", "slow"))
    assert (len(pair), len(slow)) == (400, 100)
    returns = np.diff(np.log(panel.closes[:, :2]), axis=0)
    assert float(pair["pearson_mean_correlation"][-1]) == pytest.approx(np.corrcoef(returns.T)[0, 1])


def test_run_can_take_only_some_monitors():
    settings = load_settings(None, {"monitors": {name: {} for name in "abc"}})
    assert list(only_monitors(settings, ["c", "a"]).monitors) == ["c", "a"]
    assert only_monitors(settings, []) == settings
    with pytest.raises(UserError, match=r"no monitor 'd'\. Choose from a, b, c"):
        only_monitors(settings, ["d"])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_one_signal_stops_a_replay_and_leaves_nothing(tmp_path, number):
    prices, out = write_csv(tmp_path / "prices.csv", simulated_panel(20_000)), tmp_path / "out"
    with subprocess.Popen([LOCKSTEP, "replay", prices, "--out", out], stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not any(out.glob("*")):
            time.sleep(0.05)
        time.sleep(1)
        process.send_signal(number)
        assert "Traceback" not in process.communicate(timeout=120)[1]
    assert process.returncode == 130
    assert not out.exists()


HALF_MADE = """
import signal
from lockstep.interrupt import stop_on_signals

class Handle:
    def __init__(self):
        signal.raise_signal(signal.SIGTERM)
        self.owned = True

    def __del__(self):
        self.owned

stop_on_signals()
try:
    Handle()
except KeyboardInterrupt:
    print("stopped")
"""


def test_a_signal_that_leaves_an_object_half_made_prints_no_traceback():
    done = subprocess.run([sys.executable, "-c", HALF_MADE], capture_output=True, text=True, timeout=60)
    assert (done.stdout, done.stderr) == ("stopped\n", "")
