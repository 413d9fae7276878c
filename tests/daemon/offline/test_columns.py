"""A config's assets and defaults, fitted to the columns and bars of a file."""

import polars as pl
import pytest

import lockstep
from lockstep.offline.setup import settings_for
from lockstep.settings.root import load_settings
from lockstep.times import DAY, HOUR, MINUTE
from tests.support.markets import panel_of, simulated_panel

CLOSES = simulated_panel(400, 4).closes


def analyzed(columns, **settings):
    frame = pl.DataFrame(CLOSES, schema=columns.split())
    return lockstep.analyze(frame, bar="1h", engines="coupling", settings=settings)


@pytest.mark.parametrize(
    ("columns", "holdings", "units", "priced_otherwise"),
    [
        ("BTC ETH SOL XRP", {"btc/usdt": 1, "XBT": 2, "usdt": 0}, {"BTC": 3}, 0),
        ("btc-usd ETH-USD SOL-USD XRP-USD", {"Bitcoin": 2}, {"btc-usd": 2}, 1),
        ("BTC ETH SOL XRP", {"BTC/USDT:USDT": -20, "BTC": 20}, {"BTC": 20, "BTC/USDT:USDT": -20}, 1),
        ("BTC ETH SOL XRP", {"BTCUSDT.P": -1}, {"BTC/USDT:USDT": -1}, 1),
        ("BTC ETH SOL XRP", {"okx:BTC": -1, "BTC": 3}, {"BTC": 3, "okx:BTC": -1}, 1),
    ],
)
@pytest.mark.parametrize("market", ["spot", "perpetual"])
def test_no_position_is_netted_with_another_markets(columns, holdings, units, priced_otherwise, market):
    analysis = analyzed(columns, holdings=holdings | {"ETH": 1}, market=market)
    book = analysis.snapshot.coupling.book
    values = {position.asset: position.value for position in book.positions if "ETH" not in position.asset}
    assert (sum(values.values()), book.missing) == (pytest.approx(sum(units.values()) * CLOSES[-1, 0]), {})
    assert len(analysis.snapshot.assets) == 4
    if market == "spot":
        assert values == pytest.approx({asset: count * CLOSES[-1, 0] for asset, count in units.items()})
        assert sum(note.startswith("The holding") and "BTC" in note for note in analysis.notes) == priced_otherwise
    else:
        assert len(values) == len(units)


def test_a_coin_has_one_market_value_on_every_market():
    values = {"btc": 9.0, "ETH": 5.0, "Solana": 2.0}
    panel = panel_of(CLOSES, ["BTC/USDT:USDT", "okx:ETH", "SOL-USD", "ETH/BTC"])
    settings = load_settings(None, {"monitors": {"m": {"members": {"market_values": values}}}})
    _, chosen = settings_for(panel, settings, None, {})
    assert list(map(chosen.members.market_values.get, panel.assets)) == [9, 5, 2, None]


@pytest.mark.parametrize(("configured", "bar"), [("1m", DAY), ("1m", HOUR), ("1h", MINUTE), ("1m", 5 * MINUTE)])
def test_defaults_follow_the_files_bars_and_the_users_own_settings_stay(configured, bar):
    own = {"signals": {"stress": {"hold": "2d"}}}

    def fitted(monitor):
        return settings_for(panel_of(CLOSES, bar=bar), load_settings(None, {"monitors": {"m": monitor}}), None, {})[1]

    chosen, expected = fitted(own | {"bar": configured}), fitted(own)
    assert chosen == expected
    assert chosen.signals.coupling.model_fields_set == set()
    assert (chosen.signals.coupling.budget == "1 a week") == (bar < HOUR)
    assert chosen.signals.stress.hold == 2 * DAY


def test_a_perfect_hedge_is_two_positions_without_risk_and_raises_no_alert():
    frame = pl.DataFrame(simulated_panel(1_000, 3).closes, schema=["BTC", "ETH", "SOL"])
    settings = {"holdings": {"BTC": 20, "BTC/USDT:USDT": -20}}
    replayed = lockstep.replay(frame, bar="1h", engines="coupling", settings=settings)
    book = replayed.after.snapshot.coupling.book
    assert [position.value / frame["BTC"][-1] for position in book.positions] == pytest.approx([20, -20])
    assert (book.value, book.volatility, book.drawdown, book.risk.var) == pytest.approx((20 * frame["BTC"][0], 0, 0, 0))
    assert "The book" not in " ".join(replayed.alerts["summary"])
    assert replayed.after.snapshot.signals["stress"].ready


def test_a_near_copy_serves_in_a_group_unless_its_original_does():
    groups = {"futures": ["BTC-PERP", "ETH-PERP"], "spot": ["BTC", "ETH"], "both": ["BTC-PERP", "BTC", "ETH"]}
    analysis = analyzed("BTC ETH SOL XRP", holdings={"BTC-PERP": -1, "ETH-PERP": 1}, coupling={"groups": groups})
    found = analysis.snapshot.coupling.groups
    assert found["futures"].assets == ("BTC/USDT:USDT", "ETH/USDT:USDT")
    assert found["futures"].market_index == found["spot"].market_index == found["both"].market_index
    assert list(found["both"].missing) == ["BTC/USDT:USDT"]
