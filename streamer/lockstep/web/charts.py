"""History in the columns that the page's charts take."""

from collections.abc import Iterable
from typing import Any

from lockstep.snapshot.step import Readings
from lockstep.times import SECOND

MOST_POINTS = 12_000

_SCORED = ("crash", "coupling", "stress", "book_stress", "book_loss", "cycles")
_CHARTED = (
    *("market_index", "market_index_short", "ica_index", "book_value"),
    *("correlation_forecast", "correlation_forecast_low", "correlation_forecast_high"),
    *(f"{signal}_{part}" for signal in _SCORED for part in ("score", "threshold")),
)

Row = tuple[int, Readings]


def chart_columns(history: Iterable[Row], most: int = MOST_POINTS) -> dict[str, Any]:
    """`time` in seconds, and each reading by name. A longer history is thinned as it is read."""
    rows: list[Row] = []
    stride = 1
    for position, (time, readings) in enumerate(history):
        row = time, {name: readings[name] for name in _CHARTED if name in readings}
        if position % stride:
            rows[-1] = _joined(rows[-1], row)
            continue
        if len(rows) == most + most % 2:
            rows = [_joined(*pair) for pair in zip(rows[::2], rows[1::2], strict=True)]
            stride *= 2
        rows.append(row)
    return {
        "time": [time / SECOND for time, _ in rows],
        "columns": {name: [_short(readings.get(name), name) for _, readings in rows] for name in _CHARTED},
    }


def _joined(earlier: Row, later: Row) -> Row:
    """The later row, but with each score's peak, so that every alert still shows its cause."""
    peaks = {name: max(value, later[1].get(name, value)) for name, value in earlier[1].items() if "_score" in name}
    return later[0], later[1] | peaks


def _short(value: float | None, name: str) -> float | None:
    return None if value is None else float(f"{value:.{10 if name == 'book_value' else 4}g}")
