"""A replay's rows: on disk while it runs, so that memory does not grow with them, and then as history.csv."""

from collections.abc import Iterable, Iterator
from typing import IO, TextIO

import msgspec

from lockstep.files.write import write_header
from lockstep.offline.replay import Row
from lockstep.snapshot.record import to_json
from lockstep.times import format_time


class Spool:
    """A column first appears when its engine is ready, so rows wait here until the header is known."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def add(self, row: Row) -> None:
        self._file.write(to_json(row) + b"\n")

    def __iter__(self) -> Iterator[Row]:
        self._file.seek(0)
        for line in self._file:
            time, readings = msgspec.json.decode(line)
            yield time, {name: value for name, value in readings.items() if value is not None}


def write_history(file: TextIO, columns: list[str], rows: Iterable[Row]) -> None:
    write_header(file, ("time", *columns))
    for time, readings in rows:
        file.write(",".join((format_time(time), *(str(readings.get(column, "")) for column in columns))) + "\n")
