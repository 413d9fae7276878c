import json

import numpy as np
import pytest

from lockstep.cli.summary.output import print_parts
from lockstep.cli.summary.scorecard import describe
from lockstep.errors import UserError
from lockstep.files.read import read_files
from lockstep.monitor.monitor import Monitor
from lockstep.monitor.signals.coupling import CouplingDetector
from lockstep.monitor.signals.stress import StressDetector
from lockstep.scorecard.card import Planted, found_and_delay
from lockstep.scorecard.prices import ScoredPrices
from lockstep.scorecard.protocol import check_options, score
from tests.support.command import lockstep
from tests.support.markets import monitor_settings, simulated_panel, write_csv
from tests.support.outside import shared_data


def test_it_sees_the_alerts_that_a_monitor_raises():
    panel, settings = simulated_panel(700, first_jump=500), monitor_settings(engines=["coupling"])
    monitor = Monitor("scorecard", settings, panel.assets)
    raised = [alert for bar in panel for alert in monitor.step(bar).alerts if alert.state == "firing"]
    expected = [alert.id for alert in raised if (alert.signal, alert.direction) == ("coupling", "up")]
    assert [alert.id for _, alert in ScoredPrices(panel, settings).alarms(CouplingDetector)] == expected != []


def test_planting_changes_those_returns_alone_and_keeps_holes():
    panel = simulated_panel(200)
    panel.closes[50:53] = panel.closes[110:115, 2] = np.nan
    ground = ScoredPrices(panel, monitor_settings())
    expected = ground.returns.copy()
    expected[100:120] *= 4
    np.testing.assert_allclose(ground.planted({100: expected[100:120]}).returns, expected, atol=1e-12)


def test_a_miss_counts_as_never():
    assert found_and_delay(tuple(Planted(None, delay) for delay in (3, None, 9))) == (2 / 3, 9)
    assert found_and_delay(tuple(Planted(None, delay) for delay in (3, None, None))) == (1 / 3, None)


def test_the_command_scores_a_file(tmp_path):
    done = lockstep("scorecard", write_csv(tmp_path / "prices.csv", simulated_panel(2_400)), "--offsets", 1, "--json")
    lines = {line["detector"]: line for line in json.loads(done.stdout)["lines"]}
    assert list(lines) == ["coupling", "z-score band", "stress", "cycles"]
    assert lines["cycles"]["found"] == lines["stress"]["found"] == 1


def test_bad_requests_are_refused():
    with pytest.raises(UserError, match="needs 2,340 bars"):
        score(simulated_panel(1_000), monitor_settings(), [], ["coupling"], 1)
    with pytest.raises(UserError, match="Did you mean 'BRAVO'"):
        score(simulated_panel(2_400), monitor_settings(), ["ALFA", "BRAVOO"], ["coupling"], 1)
    with pytest.raises(UserError, match="Choose from coupling"):
        check_options(["ica"], 1)


def test_on_2020_coupling_keeps_its_budget_and_beats_the_band(capsys):
    panel = read_files([shared_data("crypto_1h_2020_binance_close.csv.gz")]).panel
    card = score(panel, monitor_settings(), [], ["coupling"], 1)
    ours, band = card.lines
    assert ours.alarms_a_year <= 12
    assert ours.found >= 0.75 > band.found
    print_parts(describe(card))
    assert f"{ours.alarms[0]:%Y-%m-%d %H:%M}" in capsys.readouterr().out


def test_stress_fires_before_noon_on_19_may_2021():
    panel = read_files([shared_data("crypto_1m_2021-05_binance_close.csv.gz")]).panel
    times = [alert.time for _, alert in ScoredPrices(panel, monitor_settings(bar="1m")).alarms(StressDetector)]
    assert len(times) <= 3
    assert (times[-1].day, times[-1].hour) == (19, 11)
