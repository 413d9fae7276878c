"""Calm markets with an event in them, and the alerts that a monitor raises on them."""

import numpy as np

from lockstep.monitor.monitor import Monitor
from lockstep.times import HOUR, from_datetime
from lockstep_core.shifts.planting import closed_ranks
from tests.support.markets import START, monitor_settings, panel_of

EVENT = 800
# The ICA is most of a bar's cost, and only its own signal needs a large one.
COUPLING = {"engines": ["coupling"], "coupling": {"ica_assets": 2}}


def calm(bars=960, size=20):
    random = np.random.default_rng(0)
    return 0.007 * (random.standard_normal((bars, 1)) + random.standard_normal((bars, size)))


def with_jump(returns):
    """Twice the scorecard's jump, so that no test rests on a lucky draw."""
    for _ in range(2):
        returns[EVENT : EVENT + 72] = closed_ranks(returns, EVENT, 72)
    return returns


def prices(returns, **pegged):
    closes = np.exp(np.vstack([np.zeros(returns.shape[1]), returns.cumsum(axis=0)]))
    return panel_of(np.column_stack([closes, *pegged.values()]), [f"A{at}" for at in range(len(closes.T))] + [*pegged])


def alerts_of(panel, **table):
    monitor = Monitor("test", monitor_settings(**COUPLING | table), panel.assets)
    return [alert for bar in panel for alert in monitor.step(bar).alerts]


def pages(panel, **table):
    return [alert for alert in alerts_of(panel, **table) if alert.severity != "info" and alert.state == "firing"]


def delay(alert):
    return (from_datetime(alert.time) - START) // HOUR - EVENT - 1
