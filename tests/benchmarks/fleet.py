"""What one default monitor costs in processor time and memory, from which docs/scaling.md sizes a thousand."""

import time
import tracemalloc

from lockstep.monitor.monitor import Monitor
from lockstep.snapshot.record import to_json
from lockstep.times import HOUR, MINUTE, format_duration
from tests.benchmarks.inputs import panel_for
from tests.benchmarks.timing import Comparison
from tests.support.markets import monitor_settings, panel_of

WARM, TIMED = 8_800, 120


def mean_seconds(monitor, bars, *stages):
    """Each stage's processor time for a bar."""
    totals = [0.0] * len(stages)
    for bar in bars:
        for position, stage in enumerate(stages):
            start = time.process_time()
            stage(monitor, bar)
            totals[position] += time.process_time() - start
    return [total / len(bars) for total in totals]


def warmed(panel, bar):
    monitor = Monitor("timed", monitor_settings(bar=format_duration(bar)), panel.assets)
    monitor.resume(panel[: WARM - 1_000])
    for row in panel[WARM - 1_000 : WARM]:
        monitor.step(row)
    monitor.run_slow_jobs()
    monitor.readings()
    return monitor, monitor.snapshot()


def comparisons():
    for n_assets, bar in ((50, HOUR), (20, MINUTE)):
        prices, kind = panel_for(n_assets, WARM + 2 * TIMED)
        panel, size = panel_of(prices.closes, bar=bar), f"{n_assets} assets, {format_duration(bar)} bars"
        monitor, _ = warmed(panel, bar)
        replayed, live = panel[WARM : WARM + TIMED], panel[WARM + TIMED :]
        serial, shared = mean_seconds(monitor, replayed, Monitor.step, lambda monitor, _: monitor.readings())
        yield Comparison(f"a replayed bar's serial part, {size}", serial, note=kind)
        yield Comparison(f"a replayed bar's shared part, {size}", shared, note=kind)
        fast, slow = mean_seconds(
            monitor,
            live,
            lambda monitor, bar: (monitor.step(bar), monitor.readings(), to_json(monitor.state()), monitor.snapshot()),
            lambda monitor, _: monitor.run_slow_jobs(),
        )
        tracemalloc.start()
        held = warmed(panel, bar), tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        yield Comparison(f"a live bar, {size}", fast, note=f"{kind}; the monitor holds {held[1] / 1e6:,.0f} MB")
        yield Comparison(f"the slow lane for each live bar, {size}", slow, note=kind)
