"""The coupling indices and their forecast."""

from collections.abc import Iterator

from lockstep.snapshot.coupling import Bands
from lockstep.snapshot.snapshot import Snapshot
from lockstep.web.metrics.metric import Metric, Sample

MARKET_INDEX = Metric("market_coupling_index", "How much of all movement is one common factor, from 0 to 1.")
SHORT_INDEX = Metric("market_coupling_index_short", "The market index over the short window.")
COARSE_INDEX = Metric("market_coupling_index_coarse", "The market index on returns over several bars.")
ABSORPTION = Metric("absorption_ratio", "The common factor's share on normal scores, which no outlier moves.")
MEAN_CORRELATION = Metric("mean_correlation", "The mean of all pairs' correlations.")
ICA_INDEX = Metric("ica_coupling_index", "The ICA coupling index of the largest assets, from 0 to 1.")
ANCHORED_INDEX = Metric("ica_coupling_index_anchored", "The ICA index in a form that depends on the window alone.")
CONVERGED = Metric("ica_converged", "1 if the ICA's fit converged.")
IDENTIFIED = Metric("ica_identified", "0 while the sources share their volatility, so that the ICA index means little.")
JARQUE_BERA = Metric("jarque_bera_statistic", "How far from normal the ICA's assets are.")
BAND = Metric(
    "coupling_band",
    "The low and high edges of a 95% band: for the market index, the ICA index, or the ICA's rotation alone.",
    ("band", "edge"),
)
FORECAST = Metric("correlation_forecast", "The largest assets' mean correlation, as expected over the next 72 bars.")
FORECAST_BAND = Metric("correlation_forecast_band", "The low and high edges of its 90% interval.", ("edge",))
RECENT = Metric("recent_correlation", "The same assets' mean correlation over the last 24 or 168 bars.", ("bars",))
GROUP_INDEX = Metric("group_market_coupling_index", "The market index of a named group.", ("group",))
GROUP_ICA_INDEX = Metric("group_ica_coupling_index", "The ICA index of a named group.", ("group",))
GROUP_CORRELATION = Metric("group_mean_correlation", "The mean correlation within a named group.", ("group",))


def samples(snapshot: Snapshot) -> Iterator[Sample]:
    if outlook := snapshot.correlation_forecast:
        yield FORECAST(outlook.forecast)
        yield FORECAST_BAND(outlook.low, "low")
        yield FORECAST_BAND(outlook.high, "high")
        yield RECENT(outlook.last_24_bars, 24)
        yield RECENT(outlook.last_168_bars, 168)
    if not (coupling := snapshot.coupling):
        return
    yield MARKET_INDEX(coupling.market_index)
    yield SHORT_INDEX(coupling.market_index_short)
    yield COARSE_INDEX(coupling.market_index_coarse)
    yield ABSORPTION(coupling.absorption)
    yield MEAN_CORRELATION(coupling.mean_correlation)
    yield ICA_INDEX(coupling.ica_index)
    yield ANCHORED_INDEX(coupling.ica_index_anchored)
    yield CONVERGED(coupling.ica_converged)
    yield IDENTIFIED(coupling.ica_identified)
    yield JARQUE_BERA(coupling.jarque_bera)
    for name, group in coupling.groups.items():
        yield GROUP_INDEX(group.market_index, name)
        yield GROUP_ICA_INDEX(group.ica_index, name)
        yield GROUP_CORRELATION(group.mean_correlation, name)
    if coupling.bands:
        yield from _bands(coupling.bands)


def _bands(bands: Bands) -> Iterator[Sample]:
    for name, band in (("market", bands.market_index), ("ica", bands.ica_index), ("ica_rotation", bands.ica_rotation)):
        if band:
            yield BAND(band[0], name, "low")
            yield BAND(band[1], name, "high")
