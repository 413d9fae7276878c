"""Users' own rules."""

import json

import numpy as np
import pytest

from lockstep.errors import UserError
from lockstep.monitor.market import Market
from lockstep.monitor.members import Members
from lockstep.monitor.monitor import Monitor, everything
from lockstep.monitor.signals.rule import columns_of
from lockstep.offline.job import plan
from lockstep.offline.replay import Replay
from lockstep.settings.root import load_settings
from lockstep.snapshot.record import to_json
from lockstep.times import HOUR, from_datetime
from lockstep.web.metrics.collector import snapshot_samples
from tests.support.command import refusal
from tests.support.markets import monitor_settings, simulated_panel

PANEL = simulated_panel(900, 5, first_jump=700)
BOOK = {"holdings": {"ALFA": 1}, "engines": ["coupling", "trees"]}


def replayed(panel=PANEL, engines=None, **table):
    replay = Replay(plan(panel, load_settings(None, {"monitors": {"test": table}}), engines=engines))
    return list(replay.rows(lambda _: None)), replay


def of_rules(alerts):
    return [alert for alert in alerts if alert.signal == "rule"]


@pytest.mark.parametrize(
    ("column", "side", "share", "hours"),
    [
        ("book_drawdown", "above", 0.85, 6),
        ("market_index_short", "above", 0.9, 1),
        ("kendall_tree_length", "below", 0.2, 3),
        ("crash_score", "above", 0.95, 2),
    ],
)
def test_a_rule_fires_and_resolves_where_the_history_says(column, side, share, hours):
    history = {time: row[column] for time, row in replayed(**BOOK)[0] if column in row}
    limit = float(np.quantile(list(history.values()), share))
    rule = {"column": column, side: limit, "lasting": f"{hours}h", "hold": "5h", "severity": "critical"}
    alerts = of_rules(replayed(**BOOK, rules={"mine": rule})[1].alerts)
    expected, run, quiet, firing = [], 0, 0, False
    for time, value in history.items():
        met = value > limit if side == "above" else value < limit
        run, quiet = (run + 1, 0) if met else (0, quiet + 1)
        if (quiet >= 5) if firing else (run >= hours):
            firing = not firing
            expected.append((time + HOUR, "firing" if firing else "resolved"))
    assert [(from_datetime(alert.time), alert.state) for alert in alerts] == expected != []
    first = alerts[0]
    assert (first.subject, first.severity, first.reasons["now"]) == ("mine", "critical", history[expected[0][0] - HOUR])
    assert first.summary.startswith(f"Rule mine: {column} is")


def test_every_column_of_the_history_can_have_a_rule_and_no_other():
    table = {
        "holdings": {"ALFA": 1},
        "coupling": {"groups": {"big": ["ALFA", "BRAVO"]}},
        "networks": {"window": 300},
        "nonlinear": {"targets": ["ALFA"], "pairs": [["ALFA", "BRAVO"]], "horizon": "4h"},
    }
    panel = simulated_panel(1_700, 4)
    written = {column for _, row in replayed(panel, **table)[0] for column in row}
    assert written == set(columns_of(everything(Members(Market("test", monitor_settings(**table), panel.assets)))))


def test_a_rule_on_a_column_of_checkpoints_is_judged_at_them():
    rule = {"column": "kendall_turnover", "above": -1}
    rows, replay = replayed(**BOOK, rules={"mine": rule})
    [alert] = of_rules(replay.alerts)
    assert from_datetime(alert.time) - HOUR == next(time for time, row in rows if "kendall_turnover" in row)


def test_two_rules_have_their_own_alerts_and_metrics_and_survive_a_restart_unless_edited():
    rules = {name: {"column": "market_index", "above": 0, "lasting": "30h"} for name in ("one", "two")}
    first = Monitor("test", monitor_settings(**BOOK, rules=rules), PANEL.assets)
    whole = [alert for bar in PANEL[:250] for alert in of_rules(first.step(bar).alerts)]
    assert len({alert.id for alert in whole}) == 2
    active = {sample.labels for sample in snapshot_samples(first.snapshot()) if sample.metric.name == "shift_active"}
    assert {("rule", "up", "one"), ("rule", "up", "two"), ("stress", "up", "book"), ("stress", "up", "")} <= active
    rules["two"]["above"] = 0.01
    second = Monitor("test", monitor_settings(**BOOK, rules=rules), PANEL.assets)
    second.resume(PANEL[:250], json.loads(to_json(first.state())))
    assert [alert.subject for bar in PANEL[250:290] for alert in of_rules(second.step(bar).alerts)] == ["two"]


def test_a_rule_whose_engine_is_left_out_says_so():
    rule = {"column": "kendall_tree_length", "above": 0}
    snapshot = replayed(PANEL[:50], ["coupling"], rules={"mine": rule})[1].finish()
    assert "no engine that is running" in snapshot.unavailable["signals.rule:mine"].reason
    assert not snapshot.signals["rule:mine"].ready


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"column": "market_indx", "above": 1}, "Did you mean 'market_index'"),
        ({"column": "book_drawdown", "above": 1}, "need `holdings`"),
        ({"column": "market_index"}, "either `above` or `below`"),
        ({"column": "market_index", "above": 1, "lasting": "long"}, "not a duration"),
    ],
)
def test_a_bad_rule_is_refused(rule, message):
    with pytest.raises(UserError, match=message):
        replayed(rules={"mine": rule})


def test_check_refuses_a_rule_that_could_never_fire(tmp_path):
    config = tmp_path / "lockstep.toml"
    config.write_text(
        "[monitors.a]\nengines = ['coupling']\nrules.mine = { column = 'kendall_tree_length', above = 1 }"
    )
    assert "no column 'kendall_tree_length'" in refusal("check", "--offline", "--config", config)


def test_an_outage_is_no_part_of_how_long_a_rule_has_been_met():
    panel = simulated_panel(220, 5)
    panel.closes[172:183] = np.nan
    rows, replay = replayed(panel, **BOOK, rules={"mine": {"column": "market_index", "above": 0, "lasting": "12h"}})
    read = [time for time, row in rows if "market_index" in row]
    assert from_datetime(of_rules(replay.alerts)[0].time) == read[11] + HOUR > read[0] + 12 * HOUR
