"""The coupling section: its indices and groups."""

import numpy as np
import pytest

from lockstep.cli.summary import coupling as summary
from lockstep.cli.summary.output import print_parts
from lockstep.monitor.measures import build_measures
from lockstep.monitor.monitor import Monitor
from lockstep.web.metrics import coupling as metrics
from lockstep_core import Coupling
from tests.support.markets import monitor_settings, panel_of, simulated_panel


def snapshot_of(panel, **table):
    monitor = Monitor("test", monitor_settings(engines=["coupling"], **table), panel.assets, build_measures)
    monitor.resume(panel)
    monitor.run_slow_jobs()
    return monitor.snapshot()


def kappa(returns):
    return (np.linalg.eigvalsh(np.corrcoef(returns.T))[-1] ** 0.5 - 1) / (returns.shape[1] ** 0.5 - 1)


def engine_index(returns, **options):
    engine = Coupling(returns.shape[1], len(returns), **options)
    engine.extend(returns)
    return engine.result().ica_index


def test_the_indices_and_groups_are_those_of_their_windows(capsys):
    panel = simulated_panel(800)
    returns = np.diff(np.log(panel.closes), axis=0)[-720:]
    groups = {"pair": ["BRAVO", "alfa", "NOSUCH"], "none": ["ALFA", "NOSUCH"]}
    snapshot = snapshot_of(panel, coupling={"groups": groups})
    section, pair = snapshot.coupling, snapshot.coupling.groups["pair"]
    assert section.market_index == pytest.approx(kappa(returns))
    assert section.market_index_short == pytest.approx(kappa(returns[-168:]))
    assert section.ica_index == pytest.approx(engine_index(returns), abs=1e-5)
    assert section.ica_index_anchored == pytest.approx(engine_index(returns, anchor=0.5), abs=1e-5)
    assert section.bands.market_index[0] < section.market_index < section.bands.market_index[1]
    assert pair.mean_correlation == pytest.approx(np.corrcoef(returns[:, :2].T)[0, 1])
    assert (pair.missing, section.groups["none"].market_index) == ({"NOSUCH": "not watched"}, None)
    assert metrics.GROUP_INDEX(pytest.approx(kappa(returns[:, :2])), "pair") in list(metrics.samples(snapshot))
    print_parts(summary.describe(snapshot))
    assert "Left out of pair: NOSUCH (not watched)" in capsys.readouterr().out


def test_the_coarser_bar_sees_through_a_lag():
    random = np.random.default_rng(0)
    factor = random.normal(0, 0.01, 801)
    returns = np.column_stack([factor[1:], factor[:-1]]) + random.normal(0, 0.001, (800, 2))
    section = snapshot_of(panel_of(np.exp(returns.cumsum(axis=0)))).coupling
    assert section.market_index < 0.15
    assert section.market_index_coarse == pytest.approx(0.82, abs=0.05)


def test_the_market_index_does_not_wait_for_the_ica():
    section = snapshot_of(simulated_panel(180, 20)).coupling
    assert (section.bars, section.ica_index) == (179, None)
    assert "needs 200 bars" in section.ica_withheld
