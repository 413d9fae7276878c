"""The coupling section: its indices, groups and book."""

import numpy as np
import pytest

from lockstep.cli.summary import coupling as summary
from lockstep.cli.summary.output import print_parts
from lockstep.monitor.measures import build_measures
from lockstep.monitor.monitor import Monitor
from lockstep.reproduce import coupling as experiments
from lockstep.reproduce.study import Study
from lockstep.settings.root import load_settings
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
    snapshot = snapshot_of(panel, coupling={"groups": groups}, holdings={"ALFA": 1})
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
    assert "1.0 independent bets" in capsys.readouterr().out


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


def test_the_book_counts_cash_and_shorts_and_says_what_it_left_out():
    panel = simulated_panel(800)
    panel.closes[700:, 2] = np.nan
    book = snapshot_of(panel, holdings={"ALFA": 2, "BRAVO": -1, "CHARLIE": 1, "USDT": 500, "NOSUCH": 1}).coupling.book
    values = panel.closes[-1, :2] * [2, -1]
    gains = (panel.closes[1:, :2] / panel.closes[:-1, :2] - 1)[-720:] @ values
    assert book.value == pytest.approx(values.sum() + 500)
    assert book.volatility == pytest.approx(gains.std() / (np.abs(values).sum() + 500) * 8_760**0.5)
    assert book.missing == {"CHARLIE": "no recent price", "NOSUCH": "not watched"}
    assert "NOSUCH: not watched" in snapshot_of(panel, holdings={"NOSUCH": 1}).coupling.book_withheld


def test_a_stablecoin_that_never_moves_stays_in_the_book():
    closes = np.column_stack([simulated_panel(300, 2).closes, np.ones(300)])
    book = snapshot_of(panel_of(closes, ["A", "B", "USDC"]), holdings={"A": 1, "USDC": 500}).coupling.book
    assert (book.value, book.missing) == (pytest.approx(closes[-1, 0] + 500), {})


def test_a_group_needs_two_assets():
    with pytest.raises(ValueError, match="two or more assets"):
        monitor_settings(coupling={"groups": {"twice": ["BTC", "BTC"]}})


def test_the_papers_experiments_run(tmp_path):
    experiments.run(Study(tmp_path, load_settings(None), simulated_panel(400, 4), quick=True))
    rows = [line.split("|")[1:3] for line in (tmp_path / "results.md").read_text().splitlines() if "| 0." in line[:4]]
    assert len(rows) == 9
    for truth, index in rows:
        assert float(index.split()[0]) == pytest.approx(float(truth), abs=0.08)
    assert len(list(tmp_path.glob("*.png"))) == 3
