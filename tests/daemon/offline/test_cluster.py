"""Replays on a real Dask scheduler with two worker processes, all on loopback."""

import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import numpy as np
import pytest

from lockstep.errors import UserError
from lockstep.offline import cluster as cluster_module
from lockstep.offline.cluster import open_cluster
from lockstep.offline.fleet import replay_fleet
from lockstep.offline.job import plan
from lockstep.offline.post_mortem import write_post_mortem
from lockstep.settings.root import load_settings
from tests.support.markets import simulated_panel

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def troubled_panel():
    """A listing, a delisting, a hole, and an outage across the start of a stretch."""
    panel = simulated_panel(2_000, 8, first_jump=1_850)
    panel.closes[:300, 0] = panel.closes[1_400:, 1] = panel.closes[900:940, 2] = panel.closes[660:670] = np.nan
    return panel


def job_of(panel, name="hourly"):
    engines = ["networks", "coupling", "trees"]
    return plan(panel, load_settings(None, {"monitors": {name: {}}}), engines=engines, window=400)


def results(folder):
    return [(folder / name).read_text() for name in ("history.csv", "alerts.jsonl")]


def run(job, folder, cluster=None, advance=lambda _: None):
    folder.mkdir()
    write_post_mortem(job, folder, "", [], advance, cluster)
    return results(folder)


@pytest.fixture
def dask(tmp_path):
    """The scheduler's address, and the workers' processes."""
    from distributed import Client

    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *map(str, arguments), *LOOPBACK]
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        file = tmp_path / "scheduler.json"
        start("scheduler", "--port", 0, "--scheduler-file", file)
        options = ("--scheduler-file", file, "--no-nanny", "--nthreads", 1, "--local-directory", tmp_path)
        workers = [start("worker", *options) for _ in range(2)]
        deadline = time.monotonic() + 120
        while not (file.exists() and file.read_text().rstrip().endswith("}")):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        address = json.loads(file.read_text())["address"]
        client = stack.enter_context(Client(address, set_as_default=False))
        client.wait_for_workers(2, timeout=120)
        yield address, workers, client


def test_a_cluster_gives_the_serial_results_whatever_dies(tmp_path, dask, capsys, monkeypatch):
    address, workers, client = dask
    job = job_of(troubled_panel())
    serial = run(job, tmp_path / "serial")
    assert '"firing"' in serial[1] and "rank_volatility_spillover" in serial[0]

    with open_cluster(None, address) as cluster:
        small = [job_of(simulated_panel(450, 4, seed=seed), name) for seed, name in enumerate("ab")]
        (tmp_path / "fleet").mkdir()
        assert [*dict(replay_fleet(small, 2, tmp_path / "fleet", [], lambda _: None, cluster))] == ["a", "b"]
        assert results(tmp_path / "fleet" / "b") == run(small[1], tmp_path / "b") != results(tmp_path / "fleet" / "a")

        # The first row comes out while later stretches are running, or waiting in the workers' memory.
        assert run(job, tmp_path / "one killed", cluster, lambda _: workers[0].kill()) == serial
        assert len(client.nthreads()) == 1
        assert "this process" not in capsys.readouterr().err

        monkeypatch.setattr(cluster_module, "PATIENCE_SECONDS", 1)
        workers[1].kill()
        assert run(small[1], tmp_path / "all killed", cluster) == results(tmp_path / "b")
        assert "the rest is done in this process" in capsys.readouterr().err

    with pytest.raises(UserError, match="has no workers"), open_cluster(None, address):
        pass


def test_a_scheduler_that_is_not_there(monkeypatch):
    monkeypatch.setattr(cluster_module, "PATIENCE_SECONDS", 1)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unheard.getsockname()[1]}"
        with pytest.raises(UserError, match="Cannot reach a Dask scheduler"), open_cluster(None, address):
            pass


def test_without_dask_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(UserError, match=r"pip install -e .\.\[cluster\]"), open_cluster(2, None):
        pass
