"""The networks as a monitor publishes them."""

import json

import networkx as nx
import numpy as np
import pytest

from lockstep.cli.summary import print_summary
from lockstep.monitor.measures import build_measures
from lockstep.monitor.monitor import Monitor
from lockstep.snapshot.record import to_json
from lockstep.times import DAY
from lockstep.web.metrics.networks import samples
from lockstep_core.causal.network import fit_network
from tests.reference.rank_var import statsmodels_t_values
from tests.support.markets import monitor_settings, panel_of

KEYS = ("rank_returns", "rank_volatility", "linear_returns", "linear_volatility")


def planted(bars=1_100, n_assets=12, seed=0):
    """A000 leads A001 and A002 throughout, A003 and A004 lead each other, and A005 leads A006 only of late."""
    returns = 0.01 * np.random.default_rng(seed).standard_normal((bars, n_assets))
    for t in range(1, bars):
        returns[t, [1, 2, 3, 4]] += returns[t - 1, [0, 0, 4, 3]] * [0.5, -0.4, 0.3, 0.3]
        returns[t, 6] += 2.5 * returns[t - 1, 5] * (t > bars - 165) * (1 + 3 * (t < bars - 72))
    return returns


def panel_from(returns):
    return panel_of(np.exp(np.cumsum(np.vstack([0 * returns[0], returns]), axis=0)))


def watching(panel, state=None, members=None, **networks):
    table = {"window": 720, "random_graphs": 200} | networks
    settings = monitor_settings(engines=["networks"], networks=table, members=members or {})
    monitor = Monitor("test", settings, panel.assets, build_measures)
    monitor.resume(panel, state)
    return monitor


def surveyed(monitor):
    monitor.run_slow_jobs()
    return monitor.snapshot()


def served(snapshot):
    found = [((sample.metric.name, *sample.labels), sample.value) for sample in samples(snapshot)]
    assert len(dict(found)) == len(found)
    return {key: value for key, value in found if value is not None}


@pytest.fixture(scope="module")
def snapshot():
    sizes = {f"A{column:03}": 100.0 - column for column in range(11)}
    return surveyed(watching(panel_from(planted()), members={"market_values": sizes}))


@pytest.mark.parametrize("key", KEYS)
def test_the_json_agrees_with_statsmodels_and_networkx(snapshot, key):
    network, (method, data) = json.loads(to_json(snapshot))["networks"][key], key.split("_")
    np.testing.assert_allclose(network["t_values"], statsmodels_t_values(planted()[-720:], data, method), atol=1e-8)
    graph = nx.DiGraph((np.abs(network["t_values"]) > network["critical_t"]) & ~np.eye(12, dtype=bool))
    assert network["links"] == graph.size() == len(network["strongest_links"])
    assert network["clustering"] == pytest.approx(nx.average_clustering(graph))
    assert network["reciprocity"] == pytest.approx(nx.overall_reciprocity(graph))
    assert network["nodes"]["in_degree"] == [degree for _, degree in graph.in_degree]
    assert network["survivors"] == sum(link["survives"] for link in network["strongest_links"])
    assert [one["resolution"] for one in network["survey"]["resolutions"]] == pytest.approx(np.linspace(0.5, 1, 11))


def test_what_was_planted_is_named(snapshot):
    network = snapshot.networks["rank_returns"]
    links = {(link.source, link.target): link for link in network.strongest_links if link.survives}
    assert {pair: (np.sign(link.t), link.age_bars) for pair, link in links.items()} == {
        ("A000", "A001"): (1, 168),
        ("A000", "A002"): (-1, 168),
        ("A003", "A004"): (1, 168),
        ("A004", "A003"): (1, 168),
        ("A005", "A006"): (1, 72),
    }
    loop = network.strongest_cycles[0]
    assert (loop.path(), loop.amplifies) == ("A003 → A004 → A003", True)
    movers = network.survey.shocks["A000"]
    assert {move.target: np.sign(move.later) for move in movers[:2]} == {"A001": 1, "A002": -1}
    assert network.assets[network.nodes.spillover_net.argmax()] == "A000"
    community = network.nodes.community
    assert community[0] == community[1] == community[2] != community[3] == community[4]
    assert network.against_size.downstream > 0.5
    assert network.survey.links_when_scrambled == pytest.approx(network.links_by_chance, abs=0.7)


def test_metrics_and_summary_show_the_snapshot(snapshot, capsys):
    metrics, network = served(snapshot), snapshot.networks["rank_returns"]
    link = ("rank_returns", "A000", "A002")
    assert metrics["network_link_t", *link] == network.t_values[0, 2]
    assert metrics["network_link_age_seconds", *link] == 7 * 86_400
    assert metrics["network_shock_response", *link] < -0.2
    assert metrics["network_cycles", "rank_returns", "2"] == network.cycles_2 == 1
    assert metrics["network_asset_out_degree", "rank_returns", "A000"] == network.nodes.out_degree[0] >= 2
    assert metrics["network_null_ratio", "rank_returns", "erdos_renyi", "reciprocity"] > 2
    print_summary(snapshot)
    text = " ".join(capsys.readouterr().out.split())
    for expected in ("A000 → A001", "A003 → A004 → A003", "≥ 7d", "found when scrambled", "with market value"):
        assert expected in text


def test_a_name_cannot_drive_the_terminal(capsys):
    closes = panel_from(planted()).closes
    print_summary(surveyed(watching(panel_of(closes, [f"\x1b[2J{column}" for column in range(12)]), random_graphs=20)))
    text = capsys.readouterr().out
    assert "?[2J0 → ?[2J1" in text
    assert "\x1b" not in text


def test_a_large_market_keeps_to_its_series_and_every_link_has_its_ends():
    random = np.random.default_rng(0)
    returns = 0.01 * random.standard_normal((900, 130)) * np.exp(random.standard_normal((900, 1)) / 2)
    returns[1:] += returns[:-1] @ (0.15 * (random.random((130, 130)) < 0.02))
    panel = panel_from(returns)
    panel.traded[:] = np.arange(1.0, 131)
    metrics = served(surveyed(watching(panel, random_graphs=20, resolution=0.9)))
    for key in KEYS:
        own = [labels for labels in metrics if labels[1] == key]
        assert 500 < len(own) <= 600
        nodes = {labels[2] for labels in own if labels[0] == "network_asset_community"}
        assert {end for labels in own if labels[0] == "network_link_t" for end in labels[2:]} <= nodes


def test_a_series_that_breaks_one_fit_is_left_out_of_that_one_by_name(capsys):
    returns = planted()
    returns[:, 9] = (returns[:, 7] + returns[:, 8]) / 2
    snapshot = surveyed(watching(panel_from(returns)))
    linear = snapshot.networks["linear_returns"]
    assert linear.left_out == {"A009": "collinear with others"}
    assert linear.survey.assets == linear.assets == tuple(asset for asset in snapshot.assets if asset != "A009")
    np.testing.assert_allclose(linear.t_values, fit_network(np.delete(returns, 9, 1)[-720:], "linear").t_values, 1e-6)
    assert not snapshot.networks["rank_returns"].left_out
    assert not snapshot.unavailable
    print_summary(snapshot)
    assert "A009 is left out of the linear returns network" in capsys.readouterr().out


def test_two_assets_without_a_link_or_a_size_are_still_described():
    snapshot = surveyed(watching(panel_from(planted()[:, 7:9]), alpha=1e-9))
    print_summary(snapshot)
    assert not snapshot.unavailable
    assert [(network.links, network.against_size) for network in snapshot.networks.values()] == [(0, None)] * 4
    assert np.isfinite(list(served(snapshot).values())).all()


def test_lags_find_a_slower_link_and_need_a_longer_window():
    returns = planted()
    returns[3:, 8] += 0.4 * returns[:-3, 7]
    panel = panel_from(returns)
    assert abs(watching(panel).snapshot().networks["rank_returns"].t_values[7, 8]) < 2.58
    network = surveyed(watching(panel, lags=3)).networks["rank_returns"]
    assert (network.t_values[7, 8] > 8, network.survey.link_ages[7, 8]) == (True, 168)
    assert "needs 725 bars" in watching(panel, lags=12).snapshot().unavailable["networks.rank_returns"].reason


def test_a_restart_keeps_the_numbers_and_the_community_labels():
    panel = panel_from(planted(1_300))
    # A loose alpha gives communities that depend on their past.
    loose = {"alpha": 0.1, "random_graphs": 20}
    unbroken = watching(panel[:800], **loose)
    for bar in panel[800:1_200]:
        unbroken.step(bar)
        unbroken.readings()
        if bar.time % (4 * DAY) == 0:
            unbroken.run_slow_jobs()
    state = json.loads(to_json(unbroken.state()))
    resumed = watching(panel[:1_200][-unbroken.bars_to_resume(state) :], state, **loose)
    for monitor in (unbroken, resumed):
        for bar in panel[1_200:]:
            monitor.step(bar)
    one, other, fresh = (surveyed(monitor).networks for monitor in (unbroken, resumed, watching(panel, **loose)))
    for key in KEYS:
        np.testing.assert_allclose(one[key].t_values, other[key].t_values, atol=1e-9, rtol=0)
        assert one[key].survey.community.tolist() == other[key].survey.community.tolist()
    assert to_json(one["rank_returns"]) == to_json(other["rank_returns"])
    assert any(one[key].survey.community.tolist() != fresh[key].survey.community.tolist() for key in KEYS)


def test_a_survey_is_read_by_name_after_the_members_change():
    panel = panel_from(planted())
    panel.closes[-30:, 0] = np.nan
    monitor = watching(panel[:-30])
    before = surveyed(monitor).networks["rank_returns"]
    for bar in panel[-30:]:
        monitor.step(bar)
    after = monitor.snapshot().networks["rank_returns"]
    assert after.assets == before.assets[1:]
    assert after.nodes.community.tolist() == before.nodes.community[1:].tolist()
    assert {link.age_bars for link in after.strongest_links if {link.source, link.target} == {"A003", "A004"}} == {168}
