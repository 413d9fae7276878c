"""`python -m tests.benchmarks [TOPIC...]`: every module here with a `comparisons()`, on one thread."""

import importlib
import sys
from pathlib import Path

from threadpoolctl import threadpool_limits


def shown(seconds):
    value, unit = (seconds, "s") if seconds >= 1 else (1e3 * seconds, "ms")
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def main():
    topics = sys.argv[1:] or sorted(path.stem for path in Path(__file__).parent.glob("[a-z]*.py"))
    modules = [importlib.import_module(f"tests.benchmarks.{topic}") for topic in topics]
    print("| work | Lockstep | peer | its time | ratio | note |\n|---|--:|---|--:|--:|---|")
    with threadpool_limits(1):
        for module in modules:
            for row in getattr(module, "comparisons", list)():
                peer = f"{shown(row.peer_seconds)} | {row.peer_seconds / row.seconds:,.1f}×" if row.peer else " | "
                print(f"| {row.work} | {shown(row.seconds)} | {row.peer} | {peer} | {row.note} |", flush=True)


main()
