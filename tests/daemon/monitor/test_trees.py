import numpy as np
import pytest

from lockstep.monitor.measures import build_measures
from lockstep.monitor.monitor import Monitor
from lockstep.offline.analyze import analyze
from lockstep.settings.root import Settings
from lockstep.web.metrics import trees
from tests.reference.correlation import scipy_matrix
from tests.support.markets import monitor_settings, panel_of, simulated_panel, tied_returns

SETTINGS = monitor_settings(engines=["trees"], trees={"window": 200})


def resumed(panel):
    monitor = Monitor("test", SETTINGS, panel.assets, build_measures)
    monitor.resume(panel)
    return monitor


def test_the_snapshot_follows_every_bar_and_a_change_of_members():
    panel = simulated_panel(400)
    panel.closes[350:, 0] = np.nan
    monitor = resumed(panel[:300])
    assert {edge.reliability for edge in monitor.snapshot().trees["kendall"].edges} == {None}
    monitor.run_slow_jobs()
    for bar in panel[300:]:
        monitor.step(bar)
        readings = monitor.readings()
        assert ("kendall_turnover" in readings) == (monitor.market.count == 336)
    for method, tree in monitor.snapshot().trees.items():
        assert (tree.assets, tree.noise.assets) == (panel.assets[1:], panel.assets)
        expected = scipy_matrix(np.log(panel.closes[1:] / panel.closes[:-1])[-200:, 1:], method)
        np.testing.assert_allclose(tree.matrix, expected, atol=1e-12)
        assert readings[f"{method}_tree_length"] == tree.length
        assert readings[f"{method}_mean_correlation"] == pytest.approx(expected[np.triu_indices(7, 1)].mean())
        assert readings[f"{method}_hub_degree"] == next(iter(tree.hubs.values()))
        for edge in tree.edges:
            source, target = panel.assets.index(edge.source), panel.assets.index(edge.target)
            assert edge.weight == tree.matrix[source - 1, target - 1]
            assert edge.reliability == tree.noise.probabilities[source, target]


def test_a_short_history_is_a_published_reason():
    assert "needs 100 bars" in resumed(simulated_panel(60)).snapshot().unavailable["trees.kendall"].reason


def test_metrics_of_a_wide_market_are_capped_and_keep_the_strongest_edges():
    monitor = resumed(panel_of(np.exp(tied_returns(201, 261).cumsum(axis=0))))
    monitor.run_slow_jobs()
    snapshot = monitor.snapshot()
    samples = {(sample.metric.name, *sample.labels): sample.value for sample in trees.samples(snapshot)}
    assert len(samples) < 700
    strongest = max(snapshot.trees["kendall"].edges, key=lambda edge: edge.weight)
    assert samples["tree_edge_reliability", "kendall", strongest.source, strongest.target] == strongest.reliability


def test_analyze_judges_every_edge_of_the_whole_file():
    tree = analyze(simulated_panel(1_000), Settings(), ["trees"]).trees["kendall"]
    assert tree.bars == 999
    assert tree.noise.false_discovery_rate == pytest.approx(1 - np.mean([edge.reliability for edge in tree.edges]))
