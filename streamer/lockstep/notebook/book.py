"""The book as frames."""

from typing import Any

import polars as pl
from msgspec.structs import asdict

from lockstep.notebook.frames import TIME
from lockstep.snapshot.book import Betas, Book, Position

_TYPES: dict[str, Any] = {"asset": pl.String, "perpetual": pl.Boolean, "price_time": TIME, "price_note": pl.String}


def positions_of(book: Book) -> pl.DataFrame:
    own = {name: _TYPES.get(name, pl.Float64) for name in Position.__struct_fields__ if name != "betas"}
    schema = own | {f"beta_{name}": pl.Float64 for name in Betas.__struct_fields__}
    rows = [[*(getattr(each, name) for name in own), *asdict(each.betas).values()] for each in book.positions]
    return pl.DataFrame(rows, schema, orient="row").with_columns(currency=pl.lit(book.currency))


def scenarios_of(book: Book) -> pl.DataFrame:
    rows: list[tuple[Any, ...]] = [(each.shock, None, None, None, each.profit, each.withheld) for each in book.what_if]
    for fall in book.past_falls:
        guessed = f"the median coin stands in for {', '.join(fall.guessed)}" if fall.guessed else None
        rows.append((f"fall of {fall.start:%Y-%m-%d %H:%M}", fall.start, fall.end, fall.market, fall.profit, guessed))
    schema: dict[str, Any] = {"scenario": pl.String, "start": TIME, "end": TIME, "market": pl.Float64}
    schema |= {"profit": pl.Float64, "note": pl.String}
    return pl.DataFrame(rows, schema, orient="row").with_columns(currency=pl.lit(book.currency))


def risk_of(book: Book) -> pl.DataFrame:
    figures = {0.99: (book.risk.var, book.risk.es), 0.95: (book.risk.var_95, book.risk.es_95)} if book.risk else {}
    records = {record.level: asdict(record) for record in book.backtest}
    rows = [{"level": level, "var": var, "es": es} | records.get(level, {}) for level, (var, es) in figures.items()]
    schema: dict[str, Any] = dict.fromkeys(("level", "var", "es"), pl.Float64) | dict.fromkeys(
        ("days", "breaches"), pl.Int64
    )
    schema |= dict.fromkeys(("expected", "kupiec_p", "christoffersen_p"), pl.Float64)
    return pl.DataFrame(rows, schema).with_columns(currency=pl.lit(book.currency))
