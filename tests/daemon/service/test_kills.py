"""`kill -9` at random moments changes no bar, snapshot or alert. KILLS=50 runs the full number."""

import json
import os
import random
import time
from contextlib import closing
from multiprocessing import get_context

import numpy as np
import pytest

from lockstep.monitor.monitor import Monitor
from lockstep.snapshot.record import to_json
from lockstep.store.export import stored_bars
from lockstep.store.store import Store
from tests.support.exchanges.lives import MONITOR, live, rig_in
from tests.support.exchanges.rig import NOW

KILLS = int(os.environ.get("KILLS", 4))
END = NOW + max(4 * KILLS, 50)


def leaves(value, path=""):
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {name: leaf for key, item in items for name, leaf in leaves(item, f"{path}/{key}").items()}
    return {path: value}


def outcome(alerts, snapshot):
    return leaves({"alerts": json.loads(to_json(alerts)), "snapshot": json.loads(snapshot)})


def differences(one, other):
    """Sums that slide and sums made afresh round differently."""

    def same(a, b):
        return a == (pytest.approx(b, rel=1e-6, abs=1e-8) if isinstance(b, float) else b)

    return {key: (one.get(key), other.get(key)) for key in one | other if not same(one.get(key), other.get(key))}


def stored(folder):
    rig = rig_in(folder)
    rig.url = "http://127.0.0.1"
    settings = rig.settings(MONITOR)
    with closing(Store(settings.store, read_only=True)) as store:
        alerts = store.alerts.newest(10_000)[::-1]
    return settings, stored_bars(settings), outcome(alerts, (folder / "snapshot.json").read_bytes())


def test_killed_uninterrupted_and_replayed_agree(tmp_path):
    context, chance = get_context("forkserver"), random.Random(0)
    context.set_forkserver_preload(["lockstep.daemon.supervisor", "tests.support.exchanges.lives"])

    def start(folder, bar, last):
        process = context.Process(target=live, args=(folder, bar, last, END), daemon=True)
        process.start()
        return process

    def finish(folder, bar):
        process = start(folder, bar, END)
        process.join(300)
        assert process.exitcode == 0

    finish(tmp_path / "whole", context.RawValue("i", NOW))
    bar = context.RawValue("i", NOW)
    # The first kills fall in the first start and its backfill, the rest among live bars and the restarts after them.
    targets = [NOW] * (KILLS // 5 + 1) + sorted(chance.sample(range(NOW + 1, END), KILLS - KILLS // 5 - 1))
    for target in targets:
        process, given_up = start(tmp_path / "killed", bar, min(target + 2, END - 1)), time.monotonic() + 200
        restarting = target == NOW or chance.random() < 0.2
        while not restarting and bar.value < target and time.monotonic() < given_up:
            time.sleep(0.001)
        time.sleep(chance.uniform(0, 1.5 if restarting else 0.03))
        process.kill()
        process.join()
        assert process.exitcode == -9
    finish(tmp_path / "killed", bar)

    settings, bars, whole = stored(tmp_path / "whole")
    _, bars_after_kills, killed = stored(tmp_path / "killed")
    np.testing.assert_equal(vars(bars_after_kills), vars(bars))
    monitor = Monitor("test", settings.monitors["test"], bars.assets)
    alerts = [alert for row in bars_after_kills for alert in monitor.step(row).alerts]
    assert any(alert.time.timestamp() * 1000 > bars.times[NOW - END] for alert in alerts)
    assert differences(killed, whole) == {}
    assert differences(outcome(alerts, to_json(monitor.snapshot())), whole) == {}
