import json

import numpy as np
import pytest

from lockstep.monitor.measures.networks import NetworkMeasure
from lockstep.monitor.monitor import Monitor
from lockstep.snapshot.record import to_json
from tests.reference.rank_var import statsmodels_t_values
from tests.support.markets import monitor_settings, simulated_panel

SETTINGS = monitor_settings(networks={"window": 800})


def stepped(panel, settings=SETTINGS):
    monitor = Monitor("test", settings, panel.assets)
    return monitor, [monitor.step(bar) for bar in panel]


def test_a_resumed_monitor_equals_one_that_never_stopped():
    panel = simulated_panel(2_000, first_jump=1_850)
    panel.closes[1_500:1_503] = panel.closes[1_700:1_760, 2] = np.nan
    unbroken, expected = stepped(panel)
    monitor, steps = stepped(panel[:30])
    for stop in (800, 1_501, 1_730, 1_875, 2_000):
        state, done = json.loads(to_json(monitor.state())), len(steps)
        monitor = Monitor("test", SETTINGS, panel.assets)
        monitor.resume(panel[:done][-monitor.bars_to_resume(state) :], state)
        monitor.snapshot()
        steps += [monitor.step(bar) for bar in panel[done:stop]]
    assert any(step.alerts for step in expected)
    assert [to_json((step.readings, step.alerts)) for step in steps] == [
        to_json((step.readings, step.alerts)) for step in expected
    ]
    assert to_json(monitor.snapshot()) == to_json(unbroken.snapshot())


def test_windows_grow_and_the_network_follows_its_members():
    panel = simulated_panel(1_000)
    panel.closes[900:, 0] = np.nan
    monitor, _ = stepped(panel[:700])
    assert "needs 720 bars" in monitor.snapshot().unavailable["networks.rank_returns"].reason
    for bar in panel[700:]:
        monitor.step(bar)
        monitor.readings()
        if monitor.market.count == 750:
            assert monitor.snapshot().networks["rank_returns"].bars == 750
    network = monitor.snapshot().networks["rank_returns"]
    assert network.assets == panel.assets[1:]
    returns = np.log(panel.closes[1:, 1:] / panel.closes[:-1, 1:])
    np.testing.assert_allclose(network.t_values, statsmodels_t_values(returns[-800:]), atol=1e-8)


def test_one_failing_engine_stops_no_other(monkeypatch):
    monitor, _ = stepped(simulated_panel(800))
    with monkeypatch.context() as patch:
        patch.setattr(NetworkMeasure, "report", lambda _: 1 / 0)
        snapshot = monitor.snapshot()
    assert snapshot.networks == {}
    assert snapshot.unavailable["networks.rank_returns"].state == "failed"
    assert snapshot.coupling.market_index == pytest.approx(0.55, abs=0.15)
    assert "networks.rank_returns" not in monitor.snapshot().unavailable
