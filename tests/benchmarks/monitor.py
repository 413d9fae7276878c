"""A whole monitor: its work on each bar, its slow lane, and its answers over HTTP while it computes."""

import asyncio
import statistics
import tempfile
import threading
import time
from contextlib import closing

import numpy as np

from lockstep.clock import FastClock
from lockstep.monitor.monitor import Monitor
from lockstep.settings.http import HttpSettings
from lockstep.settings.store import StoreSettings
from lockstep.status.board import Board, MonitorStatus
from lockstep.store.store import Store
from lockstep.web.metrics.collector import Exposition
from lockstep.web.server import serve
from tests.benchmarks.inputs import SIZES, label, panel_for, settings_for, slides_for
from tests.benchmarks.networks import refit_seconds
from tests.benchmarks.timing import Comparison, seconds_each


async def answer_seconds(board, path, count):
    """Each request's time as curl, in a process of its own, sees it."""
    with tempfile.TemporaryDirectory() as folder, closing(Store(StoreSettings(data_dir=folder))) as store:
        async with serve(HttpSettings(port=0), board, store) as url:
            options = ["--silent", "--fail", "--noproxy", "*", "--max-time", "60", "--write-out", "%{time_total}\\n"]
            curl = await asyncio.create_subprocess_exec(
                "curl", *options, *["--output", "/dev/null", url + path] * count, stdout=asyncio.subprocess.PIPE
            )
            output, _ = await curl.communicate()
            assert curl.returncode == 0
    return [float(line) for line in output.split()]


def while_computing(monitor, bars, measure):
    """`measure()`, while another thread takes the monitor through bar after bar as the daemon's worker does."""
    done = threading.Event()

    def compute():
        for bar in bars:
            if done.is_set():
                return
            monitor.step(bar)
            monitor.snapshot()

    thread = threading.Thread(target=compute)
    thread.start()
    try:
        return measure()
    finally:
        done.set()
        thread.join()


def comparisons():
    for n_assets, window in SIZES:
        size, slides = label(n_assets, window), slides_for(n_assets)
        panel, kind = panel_for(n_assets, max(window, 8_760) + 1 + 5 * slides)
        monitor = Monitor("timed", settings_for(window), panel.assets)
        monitor.resume(panel[: -5 * slides])
        bars = list(panel[-5 * slides :])

        ours = seconds_each(lambda bar: (monitor.step(bar), monitor.snapshot()), bars[:slides])  # noqa: B023
        refit = refit_seconds(np.diff(np.log(panel.closes[-window - 1 :]), axis=0))
        yield Comparison(f"all per-bar work and the snapshot, {size}", ours, "one NumPy refit", refit, kind)

        start = time.perf_counter()
        monitor.run_slow_jobs()
        yield Comparison(f"the whole slow lane, {size}", time.perf_counter() - start, note=kind)

        clock = FastClock(monitor.market.end, speed=0)
        board = Board(clock, {"timed": MonitorStatus("timed", clock, snapshot=monitor.snapshot())})
        series = sum(not line.startswith(b"#") for line in asyncio.run(Exposition(board).text()).splitlines())
        later = iter(bars[slides:])
        for path, count, note in (("/metrics", 30, f"{series:,} series; "), ("/api/monitors/timed", 5, "")):
            times = while_computing(monitor, later, lambda: asyncio.run(answer_seconds(board, path, count)))  # noqa: B023
            note += f"first {1e3 * times[0]:,.0f} ms, slowest {1e3 * max(times):,.0f} ms"
            yield Comparison(f"`{path}` while bars are computed, {size}", statistics.median(times), note=note)
