"""`python -m tests.benchmarks [TOPIC...]`: every module here with a `comparisons()`, on one thread."""

import importlib
import sys
from pathlib import Path

from threadpoolctl import threadpool_limits


def main():
    topics = sys.argv[1:] or sorted(path.stem for path in Path(__file__).parent.glob("[a-z]*.py"))
    modules = [importlib.import_module(f"tests.benchmarks.{topic}") for topic in topics]
    print("| work | Lockstep, ms | peer | peer, ms | ratio | note |\n|---|--:|---|--:|--:|---|")
    with threadpool_limits(1):
        for module in modules:
            for row in getattr(module, "comparisons", list)():
                peer = f"{row.peer_seconds * 1e3:,.4g} | {row.peer_seconds / row.seconds:,.1f}×" if row.peer else " | "
                print(f"| {row.work} | {row.seconds * 1e3:,.4g} | {row.peer} | {peer} | {row.note} |", flush=True)


main()
