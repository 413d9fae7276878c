import numpy as np
import pytest

from lockstep.monitor import fitness
from lockstep.monitor.market import Market
from lockstep.monitor.members import Members
from tests.support.markets import monitor_settings, panel_of


def prices(bars, size, seed=0):
    random = np.random.default_rng(seed)
    return np.exp(np.cumsum(0.01 * (random.normal(size=(bars, size)) + random.normal(size=(bars, 1))), axis=0))


def follow(panel, window, most=None, **settings):
    """Yields the roster after each bar."""
    members = Members(Market("test", monitor_settings(**settings), panel.assets))
    roster = members.roster(window, most)
    for bar in panel:
        if members.market.push(bar):
            members.advance()
        yield roster


def test_every_unfit_asset_has_its_reason():
    names = ["FIT", "USDC", "VIX", "NEW", "HOLES", "GONE", "STUCK", "PEG", "THIN", "TWIN", "OTHER", "FILLED"]
    closes = prices(1_009, len(names))
    closes[:700, 3] = closes[400:900:20, 4] = closes[-60:, 5] = np.nan
    closes[-60:, 6] = 1.0
    closes[600:640, 11] = closes[600, 11]
    closes[:, 7] **= 0.001
    closes[:, 8] = closes[np.arange(len(closes)) // 3 * 3, 8]
    closes[:, 9] = closes[:, 0] * closes[:, 9] ** 0.01
    *_, roster = follow(panel_of(closes, names), 720, members={"levels": ["VIX"]})
    assert roster.assets == ("FIT", "OTHER")
    assert roster.excluded == {
        "USDC": fitness.LISTED_AS_PEGGED,
        "VIX": fitness.LEVEL,
        "NEW": fitness.SHORT,
        "HOLES": fitness.UNKNOWN,
        "GONE": fitness.SILENT,
        "STUCK": fitness.FROZEN,
        "FILLED": fitness.STALLING,
        "PEG": fitness.PEGGED,
        "THIN": fitness.THIN,
        "TWIN": fitness.COPY_OF + "FIT",
    }


def test_an_asset_leaves_at_once_and_returns_once_its_hole_has_passed():
    closes = prices(1_400, 4)
    closes[500:540, 0] = np.nan
    seated = ["A000" in roster.assets for roster in follow(panel_of(closes), 720)]
    left, returned = np.flatnonzero(np.diff(seated[100:])) + 101
    assert left == pytest.approx(510, abs=1)
    assert 1_240 < returned <= 1_240 + 48


def test_one_crash_bar_does_not_make_every_asset_a_copy():
    closes = prices(800, 5)
    closes[700:] *= 0.05
    *_, roster = follow(panel_of(closes), 720)
    assert len(roster.assets) == 5


def test_the_largest_are_chosen_and_keep_their_seats_through_small_changes():
    panel = panel_of(prices(2_000, 6))
    panel.traded[:] = [1, 2, 3, 4, 5, 6]
    panel.traded[500:, 3] = 7
    assert {roster.assets for roster in follow(panel, 720, most=2)} == {(), ("A004", "A005")}
    *_, by_value = follow(panel, 720, most=2, members={"market_values": {"A000": 9, "A001": 8, "A005": 1}})
    assert by_value.assets == ("A000", "A001")
