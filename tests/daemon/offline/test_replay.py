"""Replays in one process: the period, short files, memory, and the folder of results."""

import tracemalloc

import numpy as np
import polars as pl
import pytest

from lockstep.errors import UserError
from lockstep.offline import replay as replay_module
from lockstep.offline.fleet import folder_name
from lockstep.offline.folder import results_folder
from lockstep.offline.job import plan
from lockstep.offline.post_mortem import conduct, write_post_mortem
from lockstep.offline.progress import replay_progress
from lockstep.offline.setup import settings_for
from lockstep.settings.root import load_settings
from lockstep.times import DAY, MINUTE, to_datetime
from lockstep.web import charts
from tests.support.markets import panel_of, simulated_panel

DEFAULTS = load_settings(None)
PANEL = simulated_panel(2_000, 8, first_jump=1_850)


def ignore(_):
    pass


def replayed(panel, **options):
    rows = []
    return rows, conduct(plan(panel, DEFAULTS, **options), rows.append, ignore, None)


@pytest.fixture(scope="module")
def whole():
    return replayed(PANEL, engines=["coupling", "trees"])


def test_a_period_is_that_part_of_the_whole_replay(whole):
    start, end = PANEL.times[[1_800, 1_950]].tolist()
    rows, outcome = replayed(PANEL, engines=["coupling", "trees"], start=start, end=end)
    assert [time for time, _ in rows] == PANEL.times[1_800:1_950].tolist()
    for (_, readings), (_, expected) in zip(rows, whole[0][1_800:1_950], strict=True):
        assert readings == pytest.approx(expected, rel=1e-9)
    assert outcome.alerts == [a for a in whole[1].alerts if to_datetime(start) < a.time <= to_datetime(end)] != []
    assert outcome.before.time == to_datetime(PANEL.times[1_799])
    index = [readings["market_index"] for _, readings in rows]
    course = outcome.courses["market_index"]
    assert (course.lowest, course.highest_at) == (min(index), rows[np.argmax(index)][0])


def test_an_alert_that_fired_before_the_period_is_mentioned(whole):
    fired = next(alert for alert in whole[1].alerts if alert.signal == "coupling" and alert.direction == "up")
    _, outcome = replayed(PANEL, engines=["coupling"], start=int(fired.time.timestamp() * 1_000))
    assert any(note.startswith("Already firing") and fired.summary in note for note in outcome.notes)


def test_only_the_gravest_moments_are_kept(whole, monkeypatch):
    fired = {alert.id: alert.severity for alert in whole[1].alerts if alert.state == "firing"}
    assert whole[1].moments.keys() == fired.keys() and len(fired) > 1
    monkeypatch.setattr(replay_module, "_MOST_MOMENTS", 1)
    [kept] = replayed(PANEL, engines=["coupling"])[1].moments
    assert fired[kept] == max(fired.values(), key=["info", "warning", "critical"].index)


def test_a_short_file_gives_what_it_can_and_says_what_it_could_not(tmp_path):
    job = plan(panel_of(PANEL.closes[:200, :4], bar=DAY), DEFAULTS, engines=["networks", "coupling", "trees"])
    outcome = write_post_mortem(job, tmp_path, "short", [], ignore)
    last = pl.read_csv(tmp_path / "history.csv", infer_schema_length=None).row(-1, named=True)
    assert last["rank_returns_links"] == outcome.snapshot.networks["rank_returns"].links
    assert last["market_index"] == outcome.snapshot.coupling.market_index
    assert "window is 99 bars instead of 8,760" in outcome.notes[0]
    assert "Not measured: signals." in (tmp_path / "report.html").read_text()


def test_memory_does_not_grow_with_the_history(tmp_path, monkeypatch):
    monkeypatch.setattr(charts.chart_columns, "__defaults__", (100,))
    settings = load_settings(None, {"monitors": {"m": {"trees": {"window": 50, "methods": ["fechner"]}}}})
    peaks = []
    for bars in (100, 400, 4_000):
        job = plan(simulated_panel(bars, 3), settings, engines=["trees"])
        tracemalloc.start()
        write_post_mortem(job, tmp_path, "", [], ignore)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    # Keeping the rows would take over 400 bytes each.
    assert peaks[2] - peaks[1] < 3_600 * 100
    assert len((tmp_path / "history.csv").read_text().splitlines()) == 4_001


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"window": 30}, "too short for 8 assets"),
        ({"window": 10**6}, "--window is 1,000,000"),
        ({"engines": ["forests"]}, "'networks', 'coupling'"),
        ({"start": 2 * int(PANEL.times[0])}, "The bars run from 2024-01-01"),
    ],
)
def test_options_that_cannot_work(options, message):
    with pytest.raises(UserError, match=message):
        plan(PANEL, DEFAULTS, **options)


def test_a_file_takes_the_nearest_monitors_settings_under_its_own_names():
    monitors = {"slow": {}, "fast": {"bar": "1m", "source": "trades", "holdings": {"btc-usd": 1, "Coin0": 2}}}
    panel = panel_of(np.ones((3, 2)), ["BTC", "coin0"], bar=5 * MINUTE)
    name, chosen = settings_for(panel, load_settings(None, {"monitors": monitors}), None, {})
    assert (name, chosen.bar, chosen.networks.window) == ("fast", 5 * MINUTE, 720)
    assert chosen.holdings == {"BTC": 1, "coin0": 2}


def test_a_run_that_fails_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), results_folder(tmp_path / "out") as folder:
        (folder / "history.csv").write_text("half")
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())


def test_a_monitors_name_cannot_leave_the_folder():
    assert [folder_name(name) for name in ("top 50", "..", "a/b")] == ["top 50", "%2E%2E", "a%2Fb"]


def test_a_log_is_told_the_progress_and_the_time_left(capsys):
    with replay_progress(1_000, iter([0, 1, 30]).__next__) as advance:
        advance(10)
        advance(240)
    assert capsys.readouterr().err == "Replayed 250 of 1,000 bars (25%); about 0:01:30 left.\n"
