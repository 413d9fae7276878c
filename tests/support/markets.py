"""Small markets for tests."""

import numpy as np
import pandas as pd

from lockstep.bars.panel import Panel
from lockstep.demo.market import ASSETS, SimulatedMarket
from lockstep.settings.monitor import MonitorSettings
from lockstep.times import HOUR, format_time

START = 1_704_067_200_000  # 2024-01-01


def tied_returns(bars, n_assets, seed=0, unknown=0.0):
    """Fat-tailed returns of prices on a coarse tick, so that many are zero or equal."""
    random = np.random.default_rng(seed)
    moves = 0.004 * (random.standard_t(3, (bars, n_assets)) + random.standard_t(3, (bars, 1)))
    returns = np.log1p(np.round(np.clip(moves, -0.5, 0.5), 3))
    returns[random.random(returns.shape) < unknown] = np.nan
    return returns


def panel_of(closes, assets=None, bar=HOUR):
    times = START + bar * np.arange(len(closes))
    assets = tuple(assets or (f"A{column:03}" for column in range(closes.shape[1])))
    return Panel(assets, times, times + bar, np.array(closes, float), np.full(closes.shape, np.nan))


def simulated_panel(bars, n_assets=8, first_jump=None, seed=0):
    market = SimulatedMarket(START, first_jump, ASSETS[:n_assets], seed=seed)
    return panel_of(market.closes(bars), market.assets)


def monitor_settings(**table):
    return MonitorSettings.model_validate(table)


def write_csv(path, panel):
    lines = [",".join(("time", *panel.assets))]
    for bar in panel:
        cells = ("" if np.isnan(close) else repr(close) for close in bar.closes.tolist())
        lines.append(",".join((format_time(bar.time), *cells)))
    path.write_text("\n".join(lines) + "\n")
    return path


def in_new_york_hours(closes, bar):
    """A price that starts at `START` and makes only those of its moves that fall in New York's trading hours."""
    times = pd.to_datetime(START + bar * np.arange(len(closes)), unit="ms", utc=True).tz_convert("America/New_York")
    trading = (times.day_of_week < 5) & (times.hour >= 9) & (times.hour < 16)
    return closes[0] * np.exp(np.cumsum(np.diff(np.log(closes), prepend=np.log(closes[0])) * trading))
