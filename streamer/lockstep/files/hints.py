"""What a user can say about their files, to settle what the files leave open."""

from dataclasses import dataclass
from typing import Literal

DateOrder = Literal["day-first", "month-first", "year-first"]
DecimalMark = Literal["point", "comma"]


@dataclass(frozen=True, kw_only=True)
class Hints:
    """Each field's docstring is the help of its command-line option."""

    bar: str | None = None
    """Gather trades or shorter bars into bars such as 5m, 1h or 1d. For trades also "500 trades" or refresh;
    "rows" takes each row as a bar, however uneven."""
    dates: DateOrder | None = None
    """How to read a date such as 01/02/2024."""
    decimal: DecimalMark | None = None
    """The decimal mark in a number such as 1,234."""
    timezone: str | None = None
    """The zone of times that name none, such as Europe/Berlin. UTC by default."""
    stamps: Literal["open", "close"] | None = None
    """Whether a row's time is its bar's open or its close."""
    duplicates: Literal["first", "last"] | None = None
    """Which row to keep where two give different prices for one bar."""
    time_column: str | None = None
    """The name of the column of times."""
    asset_column: str | None = None
    """The name of the column that says which asset a row is for."""
    price_column: str | None = None
    """The name of the column of closes."""


NO_HINTS = Hints()
