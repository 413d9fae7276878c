"""`lockstep reproduce networks`, and the paper's test on real prices."""

import numpy as np
import polars as pl
import pytest

from lockstep_core.causal.refits import scrambled_out_degrees
from tests.support.command import lockstep, refusal
from tests.support.markets import simulated_panel, write_csv
from tests.support.outside import shared_data


def test_every_table_and_figure_is_written(tmp_path):
    prices, out = write_csv(tmp_path / "prices.csv", simulated_panel(3_000, 20)), tmp_path / "out"
    done = lockstep("reproduce", "networks", prices, "--out", out, "--quick")
    assert done.returncode == 0, done.stderr
    results = (out / "results.md").read_text(encoding="utf-8")
    assert results.count("\n## ") == 8
    assert "20 assets over 2,999 bars" in results
    assert {path.stem for path in out.glob("*.png")} == {"roc", "degrees", "resolution", "communities"}


def test_too_short_a_file_is_refused_with_the_length_that_works(tmp_path):
    prices = write_csv(tmp_path / "prices.csv", simulated_panel(80, 20))
    assert "105" in refusal("reproduce", "networks", prices, "--out", tmp_path / "out")


def test_on_sign_flipped_real_returns_only_the_rank_network_holds_its_level():
    table = pl.read_csv(shared_data("crypto_1h_2021_binance_close.csv.gz"), infer_schema_length=None)
    closes = table.filter(pl.col("time") >= "2021").drop("time").cast(pl.Float64).to_numpy()
    returns = np.diff(np.log(closes[~np.isnan(closes).all(axis=1)]), axis=0)
    returns = returns[:, returns.std(axis=0) > 0.004]
    assert returns.shape == (8_429, 174)
    # One copy's rate has a standard deviation of 0.25%.
    rank = scrambled_out_degrees(returns, "rank", "returns", copies=50).sum(axis=1).mean()
    linear = scrambled_out_degrees(returns, "linear", "returns", copies=10).sum(axis=1).mean()
    assert rank / (174 * 173) == pytest.approx(0.0105, abs=0.0025)
    assert linear / (174 * 173) > 0.025
