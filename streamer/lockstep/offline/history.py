"""A replay's rows, kept on disk so that memory does not grow with them."""

from collections.abc import Iterator
from typing import IO, TextIO

import msgspec

from lockstep.feeds.files.write import write_header
from lockstep.offline.replay import Row
from lockstep.snapshot.record import to_json
from lockstep.times import format_time


class Spool:
    """A column first appears when its engine is ready, so rows wait here until the header is known."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._columns: dict[str, None] = {}

    def add(self, row: Row) -> None:
        self._columns |= dict.fromkeys(row[1])
        self._file.write(to_json(row) + b"\n")

    def __iter__(self) -> Iterator[Row]:
        self._file.seek(0)
        for line in self._file:
            time, readings = msgspec.json.decode(line)
            yield time, {name: value for name, value in readings.items() if value is not None}

    def write_csv(self, file: TextIO) -> None:
        write_header(file, ("time", *self._columns))
        for time, readings in self:
            cells = (_cell(readings.get(column)) for column in self._columns)
            file.write(",".join((format_time(time), *cells)) + "\n")


def _cell(value: float | None) -> str:
    return "" if value is None else str(int(value)) if isinstance(value, int) else f"{value:.10g}"
