"""The fitted constants: the forecast's weights, `coupling`'s level, and the fall that is a crash."""

from contextlib import ExitStack, contextmanager
from functools import cache
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from lockstep.monitor import basket
from lockstep.monitor.signals import coupling, crash
from lockstep.scorecard.prices import ScoredPrices
from lockstep.times import HOUR
from lockstep_core.coupling import forecast
from lockstep_core.shifts.coupling_jump import coupling_jump
from lockstep_core.shifts.fall import MarketPath, equal_weighted
from lockstep_core.shifts.hindsight import WARM_UP, Hindsight, runs_of
from lockstep_core.shifts.volatility_jump import market_moves, usual_move
from tests.support.markets import monitor_settings
from tests.support.years import year_panel

# Alarms in 1,000 bars: what a tail's level means, and `crash`'s aim under its default budget of 18 a year.
COUPLING_RATE, CRASH_RATE = 1.0, crash.AIM * 15 / 8.76


class Constants(NamedTuple):
    weights: tuple
    coupling_level: float
    crash_size: float


def shipped():
    return Constants(forecast.WEIGHTS, coupling.TAILS[24]["up"].level, basket.CRASH_SIZES[HOUR][0])


@cache
def prices_of(year):
    return ScoredPrices(year_panel(year), monitor_settings())


@cache
def series_of(year):
    """For each bar after the warm-up: the forecast's inputs, its target, and the two scores."""
    returns, whole = prices_of(year).returns, prices_of(year).in_full
    engine, index, rows = forecast.CorrelationForecaster(returns.shape[1]), equal_weighted(whole), []
    engine.extend(returns[:WARM_UP])
    for bar in range(WARM_UP, len(returns)):
        engine.update(returns[bar])
        fall, _, slowness = MarketPath(index[: bar + 2], ()).decline(96, 48)
        window = returns[bar - 719 : bar + 1]
        calm = min(usual_move(market_moves(window)) / basket.CRASH_SIZES[HOUR][1], 1)
        rows.append([*engine.inputs(), coupling_jump(window).up.score, fall / slowness / calm])
    table = np.array(rows)
    return table[:, :-2], Hindsight(whole).next_days[WARM_UP:], table[:, -2], table[:, -1]


def level_for(scores, rate):
    """The highest threshold that raises at least `rate` alarms in 1,000 bars."""
    wanted = rate * sum(map(len, scores)) / 1_000
    for level in np.quantile(np.concatenate(scores), np.linspace(1, 0.9, 1_001)):
        if sum(len(runs_of(np.flatnonzero(each > level).tolist(), 24)) for each in scores) >= wanted:
            return float(level)
    raise AssertionError("no threshold fires so often")


def fit(years):
    inputs, targets, jumps, falls = zip(*map(series_of, years), strict=True)
    inputs, targets = np.vstack(inputs), np.concatenate(targets)
    known = ~np.isnan(targets)
    weights = np.linalg.lstsq(inputs[known], targets[known], rcond=None)[0]
    return Constants(tuple(weights.tolist()), level_for(jumps, COUPLING_RATE), level_for(falls, CRASH_RATE))


@contextmanager
def using(constants):
    tails = coupling.TAILS[24]
    with ExitStack() as stack:
        stack.enter_context(patch.object(forecast, "WEIGHTS", constants.weights))
        stack.enter_context(patch.dict(tails, up=tails["up"]._replace(level=constants.coupling_level)))
        stack.enter_context(patch.dict(basket.CRASH_SIZES, {HOUR: (constants.crash_size, basket.CRASH_SIZES[HOUR][1])}))
        yield
