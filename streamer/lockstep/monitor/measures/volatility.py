"""A monitor's volatility forecasts, their running scores, and what drives each target."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial

import numpy as np

from lockstep.monitor.measure import Measure
from lockstep.monitor.measures.checkpoints import is_checkpoint
from lockstep.monitor.measures.pairs import dependence
from lockstep.monitor.measures.periods import PeriodMaker, Periods
from lockstep.monitor.measures.targets import Target, choose_targets
from lockstep.monitor.members import Members
from lockstep.monitor.slow import SlowTask
from lockstep.settings.nonlinear import NonlinearSettings
from lockstep.snapshot.nonlinear import ForecastScores, VolatilityReview, VolatilitySection
from lockstep.snapshot.step import Readings
from lockstep.times import SECOND, format_duration, to_datetime
from lockstep_core import NotEnoughData, VolatilityForecaster, generalized_correlation, generalized_correlation_matrix
from lockstep_core.arrays import Floats
from lockstep_core.nonlinear.forecast import MAX_TRAINING
from lockstep_core.nonlinear.series import lagged

_SCORED = 365

# A forecast's training rows, and the two months that the oldest of them looks back on.
_PERIODS_TO_FORECAST = MAX_TRAINING + 60

_TARGET, _REALISED, _RETURN = "volatility", "realised", "return"
_COLUMNS = ("volatility", "forecast", "forecast_low", "forecast_high", "forecast_har", "forecast_ewma")


def forecaster_of(periods: Periods, settings: NonlinearSettings) -> VolatilityForecaster:
    implied = None if periods.implied is None else periods.implied**2
    return VolatilityForecaster(
        periods.variance, periods.returns, implied, week=periods.week, interval=settings.interval
    )


def _series(periods: Periods) -> tuple[Floats, dict[str, Floats]]:
    """The target and its drivers, not yet lagged."""
    realised = np.sqrt(periods.variance)
    return realised if periods.implied is None else periods.implied, {_REALISED: realised, _RETURN: periods.returns}


def _scores(periods: Periods, settings: NonlinearSettings) -> ForecastScores:
    forecaster = forecaster_of(periods, settings)
    past = forecaster.walk_forward(_SCORED)
    return ForecastScores(
        **vars(forecaster.score(past)),
        times=tuple(map(to_datetime, periods.starts[past.origins + 1])),
        actual=np.sqrt(forecaster.target[past.origins + 1]),
        forecast=np.sqrt(past.by_model["gmdh"]),
        low=np.sqrt(past.low),
        high=np.sqrt(past.high),
    )


def _review(periods: Periods, settings: NonlinearSettings, time: int) -> VolatilityReview:
    target, drivers = _series(periods)
    scores, matrix, found, waiting = None, None, [], {}
    try:
        scores = _scores(periods, settings)
    except NotEnoughData as shortfall:
        waiting["scores"] = str(shortfall)
    try:
        matrix = generalized_correlation_matrix(np.column_stack([target, *map(lagged, drivers.values())]))
        found = [dependence(each, (_TARGET, target), time, settings.alpha, lag_source=True) for each in drivers.items()]
    except NotEnoughData as shortfall:
        waiting["drivers"] = str(shortfall)
    names = (_TARGET, *(f"lagged_{name}" for name in drivers))
    return VolatilityReview(to_datetime(time), scores, names, matrix, tuple(found), waiting)


class _Outlook:
    """One forecast, as volatilities."""

    def __init__(self, periods: Periods, settings: NonlinearSettings) -> None:
        self.periods = periods
        self.forecaster = forecaster_of(periods, settings)
        forecast = self.forecaster.forecast()
        self.network = forecast.network
        self.rivals = {model: float(variance[0] ** 0.5) for model, variance in forecast.by_model.items()}
        self.forecast = self.rivals.pop("gmdh")
        self.low, self.high = float(forecast.low[0] ** 0.5), float(forecast.high[0] ** 0.5)

    @cached_property
    def importance(self) -> dict[str, float]:
        return self.forecaster.importance(self.network)


class VolatilityMeasure(Measure):
    """The forecast takes a few milliseconds once a period, so it is made as soon as a period is complete."""

    def __init__(self, members: Members, target: Target) -> None:
        self.name = f"nonlinear.{target.name}"
        self._target = target
        self._market = members.market
        self._settings = members.market.settings.nonlinear
        self._maker = PeriodMaker(members.market)
        self._market.remember(self._maker.depth)
        self._cached: tuple[int, _Outlook | str] | None = None
        self._review = SlowTask(f"{self.name}.review", self._maker.horizon, self._prepare_review)
        self.slow_tasks = (self._review,)
        self.columns = [f"{column}_{target.name}" for column in _COLUMNS]
        self.checkpoint_columns = [f"gmc_given_lagged_{driver}_{target.name}" for driver in (_REALISED, _RETURN)]

    def _outlook(self) -> _Outlook:
        boundary = self._maker.boundary
        if self._cached is None or self._cached[0] != boundary:
            periods = self._maker.periods(self._target, _PERIODS_TO_FORECAST)
            try:
                self._cached = (boundary, _Outlook(periods, self._settings))
            except NotEnoughData as shortfall:
                self._cached = (boundary, f"{shortfall} (a period is {format_duration(self._maker.horizon)})")
        if isinstance(outlook := self._cached[1], str):
            raise NotEnoughData(outlook)
        return outlook

    def _prepare_review(self, time: int) -> Callable[[], VolatilityReview]:
        return partial(_review, self._maker.periods(self._target), self._settings, time)

    def readings(self) -> Readings:
        outlook = self._outlook()
        readings = {
            "volatility": outlook.rivals["persistence"],
            "forecast": outlook.forecast,
            "forecast_low": outlook.low,
            "forecast_high": outlook.high,
            "forecast_har": outlook.rivals["har"],
            "forecast_ewma": outlook.rivals["ewma"],
        }
        if is_checkpoint(self._market):
            target, drivers = _series(outlook.periods)
            for name, driver in drivers.items():
                with suppress(NotEnoughData):
                    readings[f"gmc_given_lagged_{name}"] = generalized_correlation(target, lagged(driver))
        return {f"{column}_{self._target.name}": value for column, value in readings.items()}

    def report(self) -> VolatilitySection:
        outlook, horizon = self._outlook(), self._maker.horizon
        return VolatilitySection(
            kind="implied" if self._target.implied else "realised",
            column=self._target.implied,
            horizon_seconds=horizon / SECOND,
            time=to_datetime(outlook.periods.starts[-1] + horizon),
            last=outlook.rivals["persistence"],
            forecast=outlook.forecast,
            low=outlook.low,
            high=outlook.high,
            interval=self._settings.interval,
            rivals=outlook.rivals,
            formula=tuple(outlook.network.formula(outlook.forecaster.input_names, outlook.forecaster.output)),
            importance=outlook.importance,
            review=self._review.latest,
        )


def volatility_measures(members: Members) -> list[Measure]:
    # A snapshot lists the assets fit for some window, even when this engine runs alone.
    members.roster(members.market.settings.trees.window)
    return [VolatilityMeasure(members, target) for target in choose_targets(members.market)]
