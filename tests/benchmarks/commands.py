"""The commands, as processes: start-up, `analyze` and `replay`."""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from tests.benchmarks.inputs import SIZES, label, panel_for
from tests.benchmarks.networks import refit_seconds
from tests.benchmarks.timing import Comparison, timed_command
from tests.support.command import LOCKSTEP


def write_prices(path, panel):
    table = pl.DataFrame(panel.closes, schema=list(panel.assets), nan_to_null=True)
    table.insert_column(0, pl.from_epoch(pl.Series("time", panel.times), "ms")).write_csv(path)
    return path


def refits_seconds(panel, first=720, samples=12):
    """Both rank networks refitted on every bar from the `first`, from refits at evenly spaced bars."""
    returns = np.diff(np.log(panel.closes), axis=0)
    ends = first + (np.arange(samples) + 0.5) / samples * (len(returns) - first)
    each = [sum(refit_seconds(returns[: int(end)], data) for data in ("returns", "volatility")) for end in ends]
    return np.mean(each) * (len(returns) - first)


def comparisons():
    yield Comparison("`lockstep --help`", min(timed_command(LOCKSTEP, "--help")[0] for _ in range(3)))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        year, kind = panel_for(50, 8_761)
        prices = write_prices(folder / "year.csv", year)
        seconds, memory = timed_command(LOCKSTEP, "analyze", prices, NUMBA_CACHE_DIR=str(folder / "cold"))
        yield Comparison("`analyze`, 50 × 8,760, first run, compiling", seconds, note=f"{kind}; {memory}")

        timed_command(LOCKSTEP, "replay", write_prices(folder / "warm.csv", year[:1_500]), "--out", folder / "warm")
        timed_command(LOCKSTEP, "analyze", prices)
        seconds, memory = timed_command(LOCKSTEP, "replay", prices, "--out", folder / "year")
        peer = "NumPy refits of the two rank networks"
        yield Comparison("`replay`, 50 coins, a year", seconds, peer, refits_seconds(year), f"{kind}; {memory}")

        for n_assets, window in SIZES:
            size = label(n_assets, window)
            panel, kind = panel_for(n_assets, window + 1)
            prices = write_prices(folder / "prices.csv", panel)
            seconds, memory = timed_command(LOCKSTEP, "analyze", prices)
            yield Comparison(f"`analyze`, {size}", seconds, note=f"{kind}; {memory}")
            if n_assets != 50:
                # Earlier bars only warm the monitor up.
                start = np.datetime64(int(panel.times[-100]), "ms").astype("datetime64[s]")
                options = ("--from", start, "--window", window, "--out", folder / size)
                seconds, memory = timed_command(LOCKSTEP, "replay", prices, *options)
                yield Comparison(f"`replay` of the last 100 bars, {size}", seconds, note=f"{kind}; {memory}")
