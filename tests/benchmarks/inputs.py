"""The markets that are timed: real prices where there are enough, and otherwise simulated ones with ties and holes."""

import os
from functools import cache

import numpy as np
import polars as pl

from tests.support.markets import monitor_settings, panel_of, tied_returns
from tests.support.outside import SHARED_DATA

REAL = SHARED_DATA / "crypto_1h_2024_binance_close.csv.gz"

# SIZES=20x720,50x8760 picks some.
SIZES = [
    tuple(map(int, size.split("x")))
    for size in os.environ.get("SIZES", "20x720,50x8760,261x8760,1000x20000").split(",")
]


@cache
def _real_returns():
    """Of the coins with under 2% unknown, pegged ones aside."""
    closes = pl.read_csv(REAL, infer_schema_length=None)[:, 1:].cast(pl.Float64).to_numpy()
    returns = np.log(closes[1:] / closes[:-1])
    returns = returns[:, np.isnan(returns).mean(axis=0) < 0.02]
    return returns[:, np.nanstd(returns, axis=0) > 0.003]


def returns_for(n_assets, bars):
    """Log returns, and what they are. A real year is followed by its own start where more bars are needed."""
    if REAL.exists() and bars < 10_000 and n_assets <= (real := _real_returns()).shape[1]:
        columns = np.linspace(0, real.shape[1] - 1, n_assets).astype(int)
        return np.ascontiguousarray(real[np.arange(bars) % len(real)][:, columns]), "real"
    return tied_returns(bars, n_assets, seed=n_assets, unknown=0.001), "simulated"


def panel_for(n_assets, bars):
    returns, kind = returns_for(n_assets, bars - 1)
    closes = np.exp(np.vstack([np.zeros(n_assets), np.nancumsum(returns, axis=0)]))
    closes[1:][np.isnan(returns)] = np.nan
    return panel_of(closes), kind


def settings_for(window):
    return monitor_settings(networks={"window": window})


def label(n_assets, window):
    return f"{n_assets:,} × {window:,}"


def slides_for(n_assets):
    """How many bars to time: enough for rare slow ones to count, few enough to finish."""
    return 200 if n_assets < 500 else 25
