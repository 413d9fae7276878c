"""The checks on series that are compared with one another."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from lockstep_core.arrays import Floats
from lockstep_core.engine import MAX_WINDOW, NotEnoughData


def aligned(series: Mapping[str, ArrayLike]) -> list[Floats]:
    """The series as arrays of one length, in which NaN is unknown."""
    arrays = {name: np.asarray(values, np.float64) for name, values in series.items()}
    for name, values in arrays.items():
        if values.ndim != 1:
            raise ValueError(f"{name} has shape {values.shape}; it must be one series")
        if np.isinf(values).any():
            raise ValueError(f"{name} holds an infinite value; pass NaN for one that is unknown")
        if len(values) > MAX_WINDOW:
            raise ValueError(f"{name} has {len(values):,} values, and the limit is {MAX_WINDOW:,}")
    if len({len(values) for values in arrays.values()}) > 1:
        lengths = ", ".join(f"{name} has {len(values):,}" for name, values in arrays.items())
        raise ValueError(f"the series differ in length ({lengths}); align them in time first")
    return list(arrays.values())


def complete(least: int, series: Mapping[str, ArrayLike]) -> list[Floats]:
    """The series at the times when all are known. There must be `least` such times, and each series must vary."""
    table = np.array(aligned(series))
    unknown = np.isnan(table)
    table = table[:, ~unknown.any(axis=0)]
    if table.shape[1] < least:
        cause = f"; {list(series)[unknown.sum(axis=1).argmax()]} is most often unknown" if unknown.any() else ""
        raise NotEnoughData(f"needs {least:,} times at which every series is known, and has {table.shape[1]:,}{cause}")
    for name, values in zip(series, table, strict=True):
        if np.ptp(values) <= 1e-12 * np.abs(values).max():
            raise NotEnoughData(f"{name} is constant")
    return [values.copy() for values in table]


def standardised(values: Floats) -> Floats:
    scaled = values / np.abs(values).max()
    standard: Floats = (scaled - scaled.mean()) / scaled.std()
    return standard


def lagged(values: Floats) -> Floats:
    """Each value's predecessor."""
    return np.concatenate([[np.nan], values])[:-1]
