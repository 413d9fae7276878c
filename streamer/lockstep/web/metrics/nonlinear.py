"""Volatility forecasts and nonlinear dependence."""

from collections.abc import Iterator

from lockstep.snapshot.nonlinear import Dependence, VolatilitySection
from lockstep.snapshot.snapshot import Snapshot
from lockstep.web.metrics.metric import Metric, Sample

_ASSET, _MODEL = ("asset",), ("asset", "model")
_DIRECTED = ("subject", "source", "target")

LAST = Metric("volatility", "The last period's volatility: percent a year if realised.", ("asset", "kind"))
HORIZON = Metric("volatility_horizon_seconds", "The length of the period that is forecast.", _ASSET)
FORECAST = Metric("volatility_forecast", "The next period's volatility by gmdh, har, ewma or persistence.", _MODEL)
BOUND = Metric("volatility_forecast_bound", "The low and high end of the GMDH forecast's interval.", ("asset", "bound"))
IMPORTANCE = Metric(
    "volatility_input_importance", "The relative rise in error when an input is held at its mean.", ("asset", "input")
)
QLIKE = Metric("volatility_forecast_qlike", "The out-of-sample QLIKE loss. Lower is better.", _MODEL)
RMSE = Metric("volatility_forecast_rmse", "The out-of-sample root-mean-square error.", _MODEL)
COVERAGE = Metric("volatility_interval_coverage", "The share of past outcomes inside the interval.", _ASSET)
SCORED = Metric("volatility_scored_periods", "Past forecasts behind those scores.", _ASSET)
GMC = Metric(
    "generalized_correlation", "GMC(target | source), in sample. `subject` is a forecast's asset or a pair.", _DIRECTED
)
HELD_OUT = Metric("generalized_correlation_held_out", "The same on held-out blocks; about zero on noise.", _DIRECTED)
CAUSE = Metric("kernel_cause", "1 if the resampling test finds the source to be the kernel cause, else 0.", _DIRECTED)
CAUSE_P = Metric("kernel_cause_p_value", "That test's p-value, the same both ways.", _DIRECTED)
GRANGER = Metric("granger_gmc", "The share of the target's held-out error that the source's past removes.", _DIRECTED)
GRANGER_P = Metric("granger_gmc_p_value", "The p-value of that share being above zero.", _DIRECTED)


def _dependence(subject: str, dependence: Dependence) -> Iterator[Sample]:
    for each in (dependence.forward, dependence.backward):
        labels = (subject, each.source, each.target)
        yield GMC(each.gmc, *labels)
        yield HELD_OUT(each.held_out_gmc, *labels)
        yield CAUSE(dependence.cause == each.source, *labels)
        yield CAUSE_P(dependence.p_value, *labels)
        yield GRANGER(each.granger_gmc, *labels)
        yield GRANGER_P(each.granger_p_value, *labels)


def _volatility(asset: str, section: VolatilitySection) -> Iterator[Sample]:
    yield LAST(section.last, asset, section.kind)
    yield HORIZON(section.horizon_seconds, asset)
    for model, forecast in ({"gmdh": section.forecast} | section.rivals).items():
        yield FORECAST(forecast, asset, model)
    yield BOUND(section.low, asset, "low")
    yield BOUND(section.high, asset, "high")
    for name, importance in section.importance.items():
        yield IMPORTANCE(importance, asset, name)
    if not section.review:
        return
    if scores := section.review.scores:
        for model in scores.qlike:
            yield QLIKE(scores.qlike[model], asset, model)
            yield RMSE(scores.rmse[model], asset, model)
        yield COVERAGE(scores.coverage, asset)
        yield SCORED(scores.periods, asset)
    for driver in section.review.drivers:
        yield from _dependence(asset, driver)


def samples(snapshot: Snapshot) -> Iterator[Sample]:
    for asset, section in snapshot.nonlinear.items():
        yield from _volatility(asset, section)
    for pair, dependence in snapshot.pairs.items():
        yield from _dependence(pair, dependence)
