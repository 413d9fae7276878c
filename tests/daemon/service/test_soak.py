"""Assets come and go for a long time, and nothing grows. SOAK_BARS=100000 runs the full length."""

import asyncio
import gc
import os
import sys
import threading
from pathlib import Path

import numpy as np

from tests.support.exchanges.rig import NOW, Rig
from tests.support.service import scrape

BARS = int(os.environ.get("SOAK_BARS", 1_800))
ASSETS = [f"COIN{number:02}" for number in range(30)]
MONITOR = {"top": 6, "engines": ["networks", "coupling", "trees", "nonlinear"], "networks": {"random_graphs": 20}}


def resident_mb():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


async def test_memory_tasks_and_series_stay_flat(tmp_path):
    random, samples, seen = np.random.default_rng(0), [], set()
    rig = Rig(tmp_path, assets=ASSETS, bars=NOW + BARS + 100)
    async with rig.serving(), rig.daemon(MONITOR, store={"keep_bars": 1}) as daemon:
        bar = NOW
        await rig.reach(bar)
        while bar < NOW + BARS:
            if random.random() < 0.1:
                risen, gone = random.choice(ASSETS, 2, replace=False).tolist()
                rig.venue.traded = {asset: value * 0.8 for asset, value in rig.venue.traded.items()} | {risen: 1e7}
                rig.venue.removed = {gone}
            bar += int(random.choice([1, 1, 2, 60]))
            await rig.reach(bar, late=True)
            rig.fake.requests.clear()
            seen |= {*rig.status.snapshot.assets}
            if bar - NOW >= len(samples) * BARS / 20:
                gc.collect()
                # Not `gc.get_objects`, which can seize a tuple that another thread is still building.
                counts = sys.getallocatedblocks(), len(asyncio.all_tasks()), threading.active_count()
                series, rows = len(await scrape(daemon.url)), len(rig.stored(since=0))
                samples.append((bar - NOW, resident_mb(), *counts, series, rows))
        assert not [trouble for trouble in rig.status.snapshot.unavailable.values() if trouble.state == "failed"]

    print("bars, MB, objects, tasks, threads, series, stored rows", *np.round(samples).astype(int), sep="\n")
    assert len(seen) > 8
    # The first quarter compiles kernels and fills caches.
    early, late = (np.median(part, axis=0)[1:] for part in (samples[5:10], samples[-5:]))
    assert (late <= early * [1.08, 1.03, 1, 1, 1.2, 1.15] + [0, 0, 8, 2, 0, 0]).all(), (early, late)
