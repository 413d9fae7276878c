import json

import numpy as np
import pytest

from lockstep.cli.summary.output import print_parts
from lockstep.cli.summary.scorecard import describe
from lockstep.errors import UserError
from lockstep.monitor.monitor import Monitor
from lockstep.scorecard.card import Planted, found_and_delay
from lockstep.scorecard.prices import ScoredPrices
from lockstep.scorecard.protocol import check_options, score
from tests.support.command import lockstep
from tests.support.markets import monitor_settings, simulated_panel, write_csv


def test_it_sees_the_alerts_that_a_monitor_raises():
    panel, settings = simulated_panel(700, first_jump=500), monitor_settings(engines=["coupling"])
    monitor = Monitor("scorecard", settings, panel.assets)
    raised = [alert for bar in panel for alert in monitor.step(bar).alerts if alert.state == "firing"]
    expected = [alert.id for alert in raised if (alert.signal, alert.direction) == ("coupling", "up")]
    assert [alert.id for _, alert in ScoredPrices(panel, settings).alarms("coupling")] == expected != []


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
    card = json.loads(done.stdout)
    assert [line["detector"] for line in card["real"]["crash_lines"]] == ["all signals", "crash", "down 10% in 24 bars"]
    lines = {line["detector"]: line for line in card["lines"]}
    assert list(lines) == ["coupling", "z-score band", "stress", "cycles"]
    assert lines["cycles"]["found"] == lines["stress"]["found"] == 1


def test_bad_requests_are_refused():
    with pytest.raises(UserError, match="needs 864 bars"):
        score(simulated_panel(800), monitor_settings(), [], ["coupling"], 1)
    with pytest.raises(UserError, match="Did you mean 'BRAVO'"):
        score(simulated_panel(2_400), monitor_settings(), ["ALFA", "BRAVOO"], ["coupling"], 1)
    with pytest.raises(UserError, match="Choose from crash"):
        check_options(["ica"], 1)


def test_a_file_too_short_to_plant_in_has_its_real_events_in_words(capsys):
    card = score(simulated_panel(1_100, first_jump=900), monitor_settings(), [], ["crash", "coupling"], 4)
    [crash], [jump] = card.real.crashes, card.real.jumps
    assert (card.lines, crash.notices[-1].severity, jump.notices[0].borne_out) == ((), "critical", True)
    print_parts(describe(card))
    text = capsys.readouterr().out
    assert text.index("Real crashes") < text.index("Real coupling jumps") < text.index("None was planted")
    assert f"{crash.low:%Y-%m-%d %H:%M}" in text
