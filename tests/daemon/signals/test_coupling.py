from lockstep.monitor.monitor import Monitor
from lockstep.times import HOUR, from_datetime
from tests.support.markets import START, monitor_settings, simulated_panel


def alerts_of(panel):
    monitor = Monitor("test", monitor_settings(engines=["coupling"]), panel.assets)
    return [
        alert
        for bar in panel
        for alert in monitor.step(bar).alerts
        if alert.severity != "info" and alert.signal == "coupling"
    ]


def test_a_jump_fires_and_resolves_under_one_id():
    fired, resolved = alerts_of(simulated_panel(700, 12, first_jump=500))
    assert (fired.state, resolved.state, fired.id) == ("firing", "resolved", resolved.id)
    assert 0 < (from_datetime(fired.time) - START) // HOUR - 500 <= 24
    assert fired.reasons["now"] > fired.reasons["before"] + 0.2


def test_a_calm_market_raises_nothing():
    assert alerts_of(simulated_panel(1_300, 12)) == []
