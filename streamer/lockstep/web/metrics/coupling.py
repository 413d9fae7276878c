"""The coupling indices."""

from collections.abc import Iterator

from lockstep.snapshot.snapshot import Snapshot
from lockstep.web.metrics.metric import Metric, Sample

MARKET_INDEX = Metric("market_coupling_index", "How much of all movement is one common factor, from 0 to 1.")
ICA_INDEX = Metric("ica_coupling_index", "The ICA coupling index of the largest assets, from 0 to 1.")


def samples(snapshot: Snapshot) -> Iterator[Sample]:
    if coupling := snapshot.coupling:
        yield MARKET_INDEX(coupling.market_index)
        yield ICA_INDEX(coupling.ica_index)
