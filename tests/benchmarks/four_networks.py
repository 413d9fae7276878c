"""A slide of the linear networks, and a monitor's whole bar with all four."""

import numpy as np

from lockstep.monitor.measures import build_measures
from lockstep.monitor.monitor import Monitor
from lockstep_core import CausalNetwork
from tests.benchmarks.inputs import label, panel_for, returns_for, slides_for
from tests.benchmarks.networks import refit_seconds
from tests.benchmarks.timing import Comparison, seconds_each, slide_seconds
from tests.support.markets import monitor_settings

N_ASSETS, WINDOW = 261, 8_760


def comparisons():
    size = label(N_ASSETS, WINDOW)
    rows, kind = returns_for(N_ASSETS, WINDOW + slides_for(N_ASSETS))
    for data in ("returns", "volatility"):
        ours = slide_seconds(CausalNetwork(N_ASSETS, WINDOW, "linear", data), rows)
        yield Comparison(f"linear {data} network, a slide, {size}", ours, note=kind)

    panel, kind = panel_for(N_ASSETS, len(rows) + 1)
    panel.traded[:] = np.arange(1.0, N_ASSETS + 1)
    monitor = Monitor("timed", monitor_settings(engines=["networks"]), panel.assets, build_measures)
    monitor.resume(panel[: WINDOW + 1])
    ours = seconds_each(
        lambda bar: (monitor.step(bar), monitor.readings(), monitor.snapshot()), list(panel[WINDOW + 1 :])
    )
    fitted = [len(network.assets) for network in monitor.snapshot().networks.values()]
    assert len(fitted) == 4
    note = f"{kind}; {min(fitted)} assets fit; with graph measures, spillover, history and snapshot"
    yield Comparison(f"all four networks, a bar, {size}", ours, "one NumPy refit", refit_seconds(rows[-WINDOW:]), note)
