"""A slide of each network, and a monitor's whole bar with all four."""

from functools import partial

import numpy as np

from lockstep.monitor.monitor import Monitor
from lockstep_core import CausalNetwork
from tests.benchmarks.timing import Comparison, peer_seconds, seconds_each, slide_seconds
from tests.reference.rank_var import numpy_refit
from tests.support.markets import monitor_settings, panel_of, tied_returns

N_ASSETS, WINDOW = 261, 8_760
SIZE = f"{N_ASSETS} × {WINDOW:,}"


def comparisons():
    rows = tied_returns(WINDOW + 200, N_ASSETS)
    refits = {data: peer_seconds(partial(numpy_refit, rows[-WINDOW:], data)) for data in ("returns", "volatility")}
    for data, refit in refits.items():
        ours = slide_seconds(CausalNetwork(N_ASSETS, WINDOW, data=data), rows)
        yield Comparison(f"rank {data} network, a slide, {SIZE}", ours, "NumPy refit", refit)
    for data in refits:
        ours = slide_seconds(CausalNetwork(N_ASSETS, WINDOW, "linear", data), rows)
        yield Comparison(f"linear {data} network, a slide, {SIZE}", ours)
    yield Comparison(
        f"all four networks, a bar, {SIZE}",
        _bar_seconds(rows),
        "NumPy refit of one",
        refits["returns"],
        "with members, graph measures, spillover, history and snapshot",
    )


def _bar_seconds(rows):
    panel = panel_of(np.exp(np.cumsum(rows, axis=0)))
    panel.traded[:] = np.arange(1.0, N_ASSETS + 1)
    monitor = Monitor("benchmark", monitor_settings(engines=["networks"]), panel.assets, with_detectors=False)
    monitor.resume(panel[: WINDOW + 1])
    monitor.snapshot()

    def take(bar):
        monitor.step(bar)
        monitor.readings()
        assert [len(network.assets) for network in monitor.snapshot().networks.values()] == [N_ASSETS] * 4

    return seconds_each(take, list(panel[WINDOW + 1 :]))
