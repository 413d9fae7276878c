"""The files behind the paths that a user gives: folders are walked and archives opened."""

import gzip
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path, PurePath
from typing import IO

from lockstep.errors import UserError

MAX_BYTES = 2_000_000_000

PARQUET = (".parquet", ".pq")
FEATHER = (".feather", ".arrow", ".ipc")
JSON = (".json", ".jsonl", ".ndjson")
_READABLE = (".csv", ".tsv", ".txt", ".gz", ".zip", *PARQUET, *FEATHER, *JSON)
# freqtrade keeps these beside the candles of futures.
_NOT_PRICES = ("-funding_rate", "-mark", "-index", "-premiumIndex")
_SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")


@dataclass(frozen=True)
class InputFile:
    path: PurePath
    """As messages show it. A file in an archive stands under the archive's path."""
    data: bytes
    named: bool = True
    """False for a file that was only found in a folder or an archive."""

    @property
    def stem(self) -> str:
        return self._unpacked.stem if self.suffix in _READABLE else self._unpacked.name

    @property
    def suffix(self) -> str:
        return self._unpacked.suffix.lower()

    @property
    def _unpacked(self) -> PurePath:
        return self.path.with_suffix("") if self.path.suffix.lower() == ".gz" else self.path


def input_files(paths: Sequence[Path], passed_over: list[str]) -> Iterator[InputFile]:
    """One file at a time. Files of other kinds in folders and archives are added to `passed_over`."""
    for path in dict.fromkeys(paths):
        with _reading(path):
            named = not path.is_dir()
            found = [path] if named else sorted(entry for entry in path.rglob("*") if entry.is_file())
        for file in found:
            if named or _wanted(file.relative_to(path), passed_over):
                yield from _archive(file, passed_over) if file.suffix.lower() == ".zip" else [load(file, named)]


def load(path: Path, named: bool = True) -> InputFile:
    if path.suffix.lower() in _SPREADSHEETS:
        raise UserError(f"{path} is a spreadsheet, which Lockstep does not read. Save the sheet as CSV.")
    with _reading(path), path.open("rb") as file:
        _check_size(path, path.stat().st_size)
        return InputFile(path, _contents(path, file), named)


def _archive(path: Path, passed_over: list[str]) -> Iterator[InputFile]:
    with _reading(path), zipfile.ZipFile(path) as archive:
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            inner = PurePath(member.filename.lstrip("/"))
            if not member.is_dir() and _wanted(inner, passed_over):
                _check_size(path / inner, member.file_size)
                with archive.open(member) as file:
                    yield InputFile(path / inner, _contents(path / inner, file), named=False)


def _wanted(path: PurePath, passed_over: list[str]) -> bool:
    if any(part.startswith((".", "__MACOSX")) and part != ".." for part in path.parts):
        return False
    wanted = path.suffix.lower() in _READABLE and not path.stem.endswith(_NOT_PRICES)
    if not wanted:
        passed_over.append(str(path))
    return wanted


def _contents(path: PurePath, file: IO[bytes]) -> bytes:
    stream: IO[bytes] | BufferedIOBase = gzip.GzipFile(fileobj=file) if path.suffix.lower() == ".gz" else file
    pieces, size = [], 0
    while piece := stream.read(1 << 24):
        pieces.append(piece)
        _check_size(path, size := size + len(piece))
    return b"".join(pieces)


def _check_size(path: PurePath, size: int) -> None:
    if size > MAX_BYTES:
        raise UserError(f"{path} holds over {MAX_BYTES / 1e9:g} GB, the limit for one file. Split it, by month say.")


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, RuntimeError) as error:
        raise UserError(f"Cannot unpack {path}: {error}. Download it again, or unpack it yourself.") from None
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
