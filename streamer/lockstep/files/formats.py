"""The tables in a file, whatever its format."""

import io
import json
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

import polars as pl

from lockstep.errors import UserError
from lockstep.files.header import under_header
from lockstep.files.opening import FEATHER, JSON, PARQUET, InputFile
from lockstep.files.table import NoTable, Table, as_text, delimited_table, typed_table

# Keys under which an API wraps its rows. Any other key over rows is an asset's name.
_WRAPPERS = ("data", "result", "results", "list", "candles", "klines", "bars", "values", "rows", "records", "trades")


def tables(file: InputFile) -> Iterator[tuple[str | None, Table]]:
    """Each table, with its asset where the file's structure names one."""
    if file.suffix in PARQUET + FEATHER:
        read = pl.read_parquet if file.suffix in PARQUET else pl.read_ipc
        try:
            frame = read(io.BytesIO(file.data))
        except (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            cause = str(error).partition("\n")[0]
            raise UserError(f"Cannot read {file.path}: {cause}. Export it again.") from None
        yield None, typed_table(file.path, frame)
    elif file.suffix in JSON:
        found = list(_json_tables(file, _decode(file), None))
        if not found:
            raise NoTable(f"{file.path} holds no list of rows. Give a list of candles or of records.")
        yield from found
    else:
        yield None, under_header(delimited_table(file))


def _decode(file: InputFile) -> Any:
    """One document, or several as a list, as in JSON Lines."""
    text, decoder, documents, at = as_text(file).strip(), json.JSONDecoder(), [], 0
    try:
        while at < len(text):
            document, at = decoder.raw_decode(text, at)
            documents.append(document)
            while text[at : at + 1].isspace():
                at += 1
    except (ValueError, RecursionError) as error:
        raise UserError(f"{file.path} is not valid JSON: {error}. Export it again.") from None
    return documents[0] if len(documents) == 1 else documents


def _json_tables(file: InputFile, value: Any, asset: str | None) -> Iterator[tuple[str | None, Table]]:
    if shape := _json_shape(value):
        names, columns = shape
        text = {
            str(position): [None if cell is None or isinstance(cell, list | dict) else str(cell) for cell in column]
            for position, column in enumerate(columns)
        }
        table = typed_table(file.path, pl.DataFrame(text, schema=dict.fromkeys(text, pl.String)), header=False)
        yield asset, Table(table.path, table.cells, table.lines, names) if names else under_header(table)
    elif isinstance(value, dict):
        wrapped = [key for key in value if key.lower() in (*_WRAPPERS, "prices")]
        for key in wrapped[:1] or value:
            yield from _json_tables(file, value[key], asset if wrapped else key)


def _json_shape(value: Any) -> tuple[list[str], list[Any]] | None:
    """The names, if there are any, and the columns of a value that is a table."""
    if isinstance(value, list) and value:
        if all(isinstance(row, list) for row in value):
            return [], list(zip_longest(*value))
        if all(isinstance(row, dict) for row in value):
            names = list(dict.fromkeys(key for row in value for key in row))
            return names, [[row.get(name) for row in value] for name in names]
    if not isinstance(value, dict) or not value:
        return None
    if "total_volumes" in value and (prices := _json_shape(value.get("prices"))) and len(prices[1]) == 2:
        # CoinGecko's market chart.
        return ["snapped_at", "price"], prices[1]
    if isinstance(value.get("columns"), list) and (rows := _json_shape(value.get("data"))):
        # pandas' "split".
        columns = [value.get("index") or [None] * len(rows[1][0]), *rows[1]]
        names = ["", *map(str, value["columns"])]
        return (names, columns) if len(names) == len(columns) and len(set(map(len, columns))) == 1 else None
    flat: dict[str, Any] = {
        key: part for key, part in value.items() if isinstance(part, list | dict) and part and _is_flat(part)
    }
    lists = {key: part for key, part in flat.items() if isinstance(part, list)}
    if len(lists) > 1 and len(set(map(len, lists.values()))) == 1:
        return list(lists), list(lists.values())
    if len(flat) < len(value) or lists:
        return None
    # pandas' "columns" and "index": objects within an object, one of which is keyed by time.
    inner = list(dict.fromkeys(key for part in flat.values() for key in part))
    if all(key[:4].isdigit() for key in flat) and not all(key[:4].isdigit() for key in inner):
        return ["", *inner], [list(flat), *([part.get(key) for part in flat.values()] for key in inner)]
    return ["", *flat], [inner, *([part.get(key) for key in inner] for part in flat.values())]


def _is_flat(part: list[Any] | dict[str, Any]) -> bool:
    return not isinstance(next(iter(part.values() if isinstance(part, dict) else part)), list | dict)
