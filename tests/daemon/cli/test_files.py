"""`lockstep analyze` and `lockstep replay`."""

import gzip
import json

import polars as pl
import pytest

from tests.support.command import lockstep, refusal
from tests.support.markets import simulated_panel, write_csv
from tests.support.outside import shared_data

PANEL_2021 = "crypto_1h_2021_binance_close.csv.gz"


def test_the_2021_panel_reads_as_it_is():
    done = lockstep("analyze", shared_data(PANEL_2021))
    assert done.returncode == 0, done.stderr
    assert "167 assets over 9,167 bars of 1h" in done.stdout
    assert "rank volatility" in done.stdout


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
    assert lockstep("replay", packed, "--out", out, "--window", 720).returncode == 0
    history = pl.read_csv(out / "history.csv", infer_schema_length=None)
    snapshot = json.loads(lockstep("analyze", write_csv(plain, panel[-721:]), "--json").stdout)
    assert len(history) == len(panel)
    assert history["market_index"][-1] == pytest.approx(snapshot["coupling"]["market_index"])
    assert history["rank_returns_density"][-1] == pytest.approx(snapshot["networks"]["rank_returns"]["density"])
    alerts = [json.loads(line) for line in (out / "alerts.jsonl").read_text().splitlines()]
    assert ("coupling", "firing") in {(alert["signal"], alert["state"]) for alert in alerts}
    assert "not empty" in refusal("replay", packed, "--out", out)


def test_an_unreadable_file_exits_2(tmp_path):
    assert "missing.csv" in refusal("analyze", tmp_path / "missing.csv")
