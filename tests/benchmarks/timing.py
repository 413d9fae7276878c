"""Timing against a peer in the same run."""

import statistics
import time
import tracemalloc
from dataclasses import dataclass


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
