"""The forecast of mean correlation."""

from lockstep.monitor.basket import Basket
from lockstep.monitor.measure import Measure, RosterEngine
from lockstep.snapshot.outlook import CorrelationForecast
from lockstep.snapshot.step import Step
from lockstep_core.coupling.forecast import HORIZON, LEVEL, CorrelationForecaster

_FIELDS = {"correlation_forecast": "forecast", "correlation_forecast_low": "low", "correlation_forecast_high": "high"}


class ForecastMeasure(Measure):
    name = "correlation_forecast"
    columns = tuple(_FIELDS)

    def __init__(self, basket: Basket) -> None:
        self._roster = basket.fit
        self._sliding = RosterEngine(self._roster, lambda size: CorrelationForecaster(size, self._roster.window))

    def advance(self, step: Step) -> None:
        # It needs no path, but is read here so that backfilled history has it too.
        found = self.report()
        step.readings |= {column: getattr(found, field) for column, field in _FIELDS.items()}

    def report(self) -> CorrelationForecast:
        found = self._sliding.engine().result()
        return CorrelationForecast(
            self._roster.assets, HORIZON, found.forecast, found.low, found.high, LEVEL, found.last_day, found.last_week
        )
