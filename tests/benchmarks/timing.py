"""Timing against a peer in the same run."""

import os
import re
import statistics
import subprocess
import time
import tracemalloc
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Comparison:
    work: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    note: str = ""


def seconds_each(work, inputs):
    """The mean time of `work(item)`, so that rare slow calls count. The first call, which may compile, does not."""
    work(inputs[0])
    start = time.perf_counter()
    for item in inputs[1:]:
        work(item)
    return (time.perf_counter() - start) / (len(inputs) - 1)


def peer_seconds(work, repeats=5):
    """The median time of a peer's `work()`."""
    return statistics.median(seconds_each(lambda _: work(), range(2)) for _ in range(repeats))


def slide_seconds(engine, rows):
    """One `update` and `result`, on the rows that follow the first window."""
    engine.extend(rows[: engine.window])
    return seconds_each(lambda row: (engine.update(row), engine.result()), rows[engine.window :])


def peak_megabytes(work):
    """The most that Python and NumPy hold at once for `work()`."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{peak / 1e6:,.0f} MB" if peak > 1e6 else "under 1 MB"


ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "POLARS_MAX_THREADS": "1"}


def timed_command(*command, **environment):
    """A process's wall time and peak resident memory."""
    start = time.perf_counter()
    with subprocess.Popen(
        map(str, command), stdout=subprocess.DEVNULL, env=os.environ | ONE_THREAD | environment
    ) as process:
        # A child's own count starts from its parent's size, so it is read from /proc while the child runs.
        memory = ""
        while process.poll() is None:
            memory = peak_resident(process.pid) or memory
            time.sleep(0.01)
    assert process.returncode == 0, command
    return time.perf_counter() - start, memory


def peak_resident(pid):
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return found and f"{int(found[1]) * 1024 / 1e6:,.0f} MB"
