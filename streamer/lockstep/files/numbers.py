"""Numbers as people and spreadsheets write them."""

import re
from collections.abc import Sequence
from unicodedata import normalize

import numpy as np
import polars as pl

from lockstep.files.hints import DecimalMark
from lockstep.files.table import HEAD_ROWS, Table
from lockstep_core.arrays import Bools, Floats

_NO_VALUE = r"(?i)^(|[-–—.?]+|n/?a|n\.a\.|n/?d|nan|<na>|null|none|nil|missing|[+-]?(inf|infinity|∞)|#.*)$"
_DRESSING = r"^(US\$|USDT?|EUR)|(USDT?|EUR)$|[$€£¥₿'’\s]"
_SPELLING = {
    "point": r"^[+-]?(\d+\.?\d*|\.\d+|[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d*)?)([eE][+-]?\d+)?$",
    "comma": r"^[+-]?(\d+,?\d*|,\d+|[1-9]\d{0,2}(\.\d{3})+(,\d*)?)([eE][+-]?\d+)?$",
}
_SCALES = {"K": 1e3, "M": 1e6, "B": 1e9, "T": 1e12}

# No price has thirteen digits before its decimal mark.
_LOST_MARK = r"^\d{1,3}([.,]\d{3}){4,}$"


def looks_like_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[+-]?[.,]?\d[\d.,]*([eE][+-]?\d+)?", re.sub(_DRESSING, "", normalize("NFKC", cell))))


class NumberReader:
    """Reads a table's columns. Where a column leaves its decimal mark open, the rest of the table may settle it."""

    def __init__(
        self, table: Table, mark: DecimalMark | None, fix: str = "Say which with --decimal point or --decimal comma."
    ) -> None:
        self._table = table
        self._mark = mark
        self._fix = fix
        self._shown: set[DecimalMark] | None = None

    def strict(self, column: int, scaled: bool = False) -> Floats:
        """NaN where the cell says that there is no value. Any other text is refused."""
        values, unread = self._read(column, scaled, guess=False)
        if unread.any():
            raise self._table.fault(int(unread.argmax()), column, "is not a number. Correct the cell, or empty it.")
        return values

    def lenient(self, column: int) -> Floats:
        """NaN wherever there is no number. Takes 60.5K and 1.2B."""
        return self._read(column, scaled=True, guess=True)[0]

    def is_text(self, column: int) -> bool:
        """Whether the column has values, and most are not numbers."""
        cells = self._table[column]
        if cells.dtype.is_numeric():
            return False
        sample = _undressed(cells.drop_nulls().head(HEAD_ROWS).cast(pl.String))
        sample = sample.filter(~sample.str.contains(_NO_VALUE))
        return 2 * sum(looks_like_number(cell.rstrip("KMBT")) for cell in sample) < len(sample)

    def refuse_lost_marks(self, columns: Sequence[int], fix: str) -> None:
        for column in columns:
            cells = self._table[column]
            if cells.dtype != pl.String or cells.cast(pl.Float64, strict=False).null_count() == cells.null_count():
                continue
            cells = self._table.text(column)
            lost = cells.str.contains(_LOST_MARK)
            if (grouped := cells.str.contains(r"^\d{1,3}(\.\d{3}){2,}$")).any() and "point" in self._marks_shown():
                lost |= grouped
            if lost.any():
                raise self._table.fault(
                    lost.arg_true()[0],
                    column,
                    "has lost its decimal point: a spreadsheet took the point for a thousands separator and saved "
                    f"the file again, so the price cannot be recovered. {fix}",
                )

    def _read(self, column: int, scaled: bool, guess: bool) -> tuple[Floats, Bools]:
        cells = self._table[column]
        values = cells.cast(pl.Float64, strict=False)
        unread = np.zeros(len(cells), bool)
        trusted = self._mark == "point" or (self._mark is None and self._table.separator in (",", None))
        if cells.dtype == pl.String and not (trusted and values.null_count() == cells.null_count()):
            text = _undressed(cells)
            scale: pl.Series | float = 1.0
            if scaled:
                scale = text.str.slice(-1).str.to_uppercase().replace_strict(_SCALES, default=1.0)
                text = text.str.replace(r"(?i)(\d)[KMBT]$", "$1")
            mark = self._mark or self._mark_of(column, text, guess)
            bare = text.str.replace_all("." if mark == "comma" else ",", "", literal=True).str.replace(",", ".")
            spelled = text.str.contains(_SPELLING[mark])
            values = (bare.cast(pl.Float64, strict=False) * scale).set(~spelled, None)
            unread = (~spelled & ~text.str.contains(_NO_VALUE)).to_numpy()
        numbers = values.to_numpy()
        return np.where(np.isfinite(numbers), numbers, np.nan), unread

    def _mark_of(self, column: int, text: pl.Series, guess: bool) -> DecimalMark:
        point, comma = (text.str.contains(spelling) for spelling in _SPELLING.values())
        for_point, for_comma = (point & ~comma).sum(), (comma & ~point).sum()
        if for_point or for_comma:
            return "point" if for_point >= for_comma else "comma"
        doubtful = point & text.str.contains("[.,]")
        if not doubtful.any():
            return "point"
        if len(shown := self._marks_shown()) == 1:
            return next(iter(shown))
        if guess or (self._table.separator in (",", None) and not text.str.contains(",").any()):
            return "point"
        raise self._table.fault(
            doubtful.arg_true()[0], column, f"could have a decimal mark or a thousands separator. {self._fix}"
        )

    def _marks_shown(self) -> set[DecimalMark]:
        if self._shown is None:
            cells = pl.Series([cell.rstrip("%KMB") for row in self._table.head() for cell in row], dtype=pl.String)
            point, comma = (_undressed(cells).str.contains(spelling) for spelling in _SPELLING.values())
            evidence: dict[DecimalMark, pl.Series] = {"point": point & ~comma, "comma": comma & ~point}
            self._shown = {mark for mark, rows in evidence.items() if rows.any()}
        return self._shown


def _undressed(cells: pl.Series) -> pl.Series:
    text = cells.fill_null("").str.normalize("NFKC").str.strip_chars(' \t"')
    return text.str.replace_all(_DRESSING, "").str.replace("−", "-")
