"""The next period's variance by a GMDH network, beside three simple rivals.

The network works on the logarithm of the next value over a recent level. Its inputs can then be clipped to the range
of its training and still follow the market to a level that it has never seen. For realised variance the level is the
geometric mean of the last period's, week's and month's variance; for implied variance it is the last value.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lockstep_core.arrays import Floats, Ints
from lockstep_core.engine import NotEnoughData
from lockstep_core.nonlinear.gmdh import Gmdh, fit_gmdh
from lockstep_core.nonlinear.series import aligned, lagged

MODELS = ("gmdh", "har", "ewma", "persistence")

MIN_TRAINING = 60
MAX_TRAINING = 1_000
MIN_SCORED = 20

_WEEKS_IN_MONTH = 4
_EWMA_WEIGHTS = np.power(0.94, np.arange(400), dtype=np.float64)

# One squared return can be zero, which has no logarithm. So a variance is at least this share of its recent mean.
_FLOOR = 0.02


@dataclass(frozen=True)
class Forecasts:
    """Variances, each for the period that follows one of `origins`."""

    origins: Ints
    by_model: dict[str, Floats]
    low: Floats
    high: Floats
    network: Gmdh
    """The network behind the last of them."""


@dataclass(frozen=True)
class Scores:
    periods: int
    qlike: dict[str, float]
    """The mean of a/f − ln(a/f) − 1 for actual and forecast variance. Lower is better."""
    rmse: dict[str, float]
    """Of the volatility, the root of the variance."""
    coverage: float
    """The share of outcomes inside the network's interval."""


class VolatilityForecaster:
    """Forecasts a series of variances one period ahead. No forecast depends on any later value.

    `variance` is each period's realised variance, and `returns` its log return. With `implied`, an implied variance
    such as the squared VIX, that is forecast instead. NaN is unknown. `week` is the number of periods in a week.

    >>> returns = np.random.default_rng(0).standard_normal((300, 24)) / 100
    >>> forecaster = VolatilityForecaster((returns**2).sum(axis=1), returns.sum(axis=1))
    >>> forecaster.forecast().by_model["gmdh"].round(3).tolist()
    [0.002]
    """

    def __init__(
        self,
        variance: ArrayLike,
        returns: ArrayLike,
        implied: ArrayLike | None = None,
        *,
        week: int = 7,
        interval: float = 0.9,
    ) -> None:
        realised, moves, target = aligned(
            {"variance": variance, "returns": returns, "implied": variance if implied is None else implied}
        )
        if (realised < 0).any() or (target < 0).any():
            raise ValueError("a variance is negative; pass NaN for one that is unknown")
        if not 0 < interval < 1 or week < 2:
            raise ValueError("interval must lie between 0 and 1, and week must be at least 2")
        month = _WEEKS_IN_MONTH * week
        if len(target) < (needed := month + MIN_TRAINING):
            raise NotEnoughData(f"needs {needed} periods, and has {len(target)}")
        self._tails = ((1 - interval) / 2, (1 + interval) / 2)
        realised = _floored(realised, month)
        self.target = realised if implied is None else np.where(target > 0, target, np.nan)
        last, weekly, monthly = np.log([self.target, _recent(self.target, week), _recent(self.target, month)])
        shock = moves / np.sqrt(_recent(realised, month))
        if implied is None:
            self._base, self.output = (last + weekly + monthly) / 3, "ln(next/level)"
            inputs = {
                "ln(last/level)": last - self._base,
                "ln(month/level)": monthly - self._base,
                "ln(level)": self._base,
                "season": _season(last - weekly, week),
                "return": shock,
            }
        else:
            self._base, self.output = last, "ln(next/last)"
            inputs = {
                "ln(week/last)": weekly - last,
                "ln(month/last)": monthly - last,
                "ln(last)": last,
                "ln(realised/last)": np.log(realised) - last,
                "return": shock,
            }
        self.input_names = tuple(inputs)
        self._inputs = np.column_stack(list(inputs.values()))
        self._har_inputs = np.column_stack([np.ones(len(last)), last, weekly, monthly])
        self._next = np.append(last[1:], np.nan)
        self._ewma = _ewma(self.target)
        self._usable = ~np.isnan(self._inputs.sum(axis=1) + self._base)

    def _training_rows(self, origin: int) -> Ints:
        """The origins whose outcome is known at this one."""
        return np.flatnonzero(self._usable[:origin] & ~np.isnan(self._next[:origin]))[-MAX_TRAINING:]

    def _from(self, origins: Ints) -> Forecasts:
        """Forecasts by models that were fitted at the first of these origins."""
        rows = self._training_rows(origins[0])
        if len(rows) < MIN_TRAINING:
            raise NotEnoughData(f"needs {MIN_TRAINING} known periods after its first month, and has {len(rows)}")
        if np.ptp(self._next[rows]) < 1e-9:
            raise NotEnoughData("the volatility is constant")
        network = fit_gmdh(self._inputs[rows], (self._next - self._base)[rows])
        median = np.exp(self._base[origins] + network.predict(self._inputs[origins]))
        low, high = np.exp(np.quantile(network.validation_residuals, self._tails, method="weibull"))
        har = np.linalg.lstsq(self._har_inputs[rows], self._next[rows])[0]
        # The exponential of a mean logarithm is too low, by the mean of the residuals' exponentials.
        har_bias = np.exp(self._next[rows] - self._har_inputs[rows] @ har).mean()
        by_model = {
            "gmdh": median * np.exp(network.validation_residuals).mean(),
            "har": np.exp(self._har_inputs[origins] @ har) * har_bias,
            "ewma": self._ewma[origins],
            "persistence": self.target[origins],
        }
        return Forecasts(origins, by_model, median * low, median * high, network)

    def forecast(self) -> Forecasts:
        """The forecast for the period after the last."""
        if not self._usable[-1]:
            raise NotEnoughData("the newest period, or most of the last week, is unknown or without movement")
        return self._from(np.array([len(self.target) - 1]))

    def importance(self, network: Gmdh) -> dict[str, float]:
        """How much the newest network's error rises when each input is replaced by its mean."""
        rows = self._training_rows(len(self.target) - 1)
        rises = network.importance(self._inputs[rows], (self._next - self._base)[rows])
        return dict(zip(self.input_names, rises.tolist(), strict=True))

    def walk_forward(self, most: int | None = None, refit_every: int = 7) -> Forecasts:
        """Past forecasts whose outcome is known, or the last `most`, each from a model fitted on earlier periods."""
        origins = np.flatnonzero(self._usable & ~np.isnan(self._next))[MIN_TRAINING:]
        origins = origins[-most:] if most else origins
        if len(origins) < MIN_SCORED:
            raise NotEnoughData(f"a score needs {MIN_SCORED} past forecasts, and there are {len(origins)}")
        parts = [self._from(origins[start : start + refit_every]) for start in range(0, len(origins), refit_every)]
        return Forecasts(
            origins=origins,
            by_model={model: np.concatenate([part.by_model[model] for part in parts]) for model in MODELS},
            low=np.concatenate([part.low for part in parts]),
            high=np.concatenate([part.high for part in parts]),
            network=parts[-1].network,
        )

    def score(self, past: Forecasts) -> Scores:
        actual = self.target[past.origins + 1]
        return Scores(
            periods=len(actual),
            qlike={name: float(np.mean(actual / f - np.log(actual / f) - 1)) for name, f in past.by_model.items()},
            rmse={name: float(np.mean((actual**0.5 - f**0.5) ** 2) ** 0.5) for name, f in past.by_model.items()},
            coverage=float(np.mean((past.low <= actual) & (actual <= past.high))),
        )


def _trailing(values: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The weighted sum of the known values up to each place, the newest first, and the sum of their weights."""
    known = ~np.isnan(values)
    sums, counts = (np.convolve(each, weights)[: len(values)] for each in (np.where(known, values, 0.0), known))
    return sums, counts


def _recent(values: Floats, length: int) -> Floats:
    """The mean of the last `length` values, where it is above zero and more than half of them are known."""
    sums, counts = _trailing(values, np.ones(length))
    recent = np.where((counts > length / 2) & (sums > 0), sums, np.nan) / np.maximum(counts, 1)
    recent[: length - 1] = np.nan
    return recent


def _floored(variance: Floats, month: int) -> Floats:
    floored = np.fmax(variance, _FLOOR * lagged(_recent(variance, month)))
    return np.where((floored > 0) & ~np.isnan(variance), floored, np.nan)


def _season(deviations: Floats, week: int) -> Floats:
    """The mean deviation of the coming weekday in the last eight weeks. Weekends are calm, even in crypto."""
    sums, counts = _trailing(deviations, np.tile(np.arange(week) == week - 1, 2 * _WEEKS_IN_MONTH).astype(np.float64))
    return sums / np.maximum(counts, 1)


def _ewma(values: Floats) -> Floats:
    sums, weights = _trailing(values, _EWMA_WEIGHTS)
    mean: Floats = sums / np.where(weights > 0, weights, np.nan)
    return mean
