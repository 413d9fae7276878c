"""The folder that a command writes its results to."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lockstep.errors import UserError


def make_empty_folder(out: Path) -> None:
    with _writing_to(out):
        out.mkdir(parents=True, exist_ok=True)
        if any(out.iterdir()):
            raise UserError(f"{out} is not empty, and nothing in it will be overwritten. Choose another --out.")


@contextmanager
def results_folder(out: Path) -> Iterator[Path]:
    """A place to write in, whose contents move into `out` once all are complete. `out` must be new or empty.

    So a run that fails or is stopped leaves nothing that looks like a result, or that is in the next run's way.
    """
    is_new = not out.exists()
    make_empty_folder(out)
    try:
        with _writing_to(out), tempfile.TemporaryDirectory(prefix="unfinished-", dir=out) as draft:
            yield Path(draft)
            for result in Path(draft).iterdir():
                result.rename(out / result.name)
    finally:
        if is_new:
            with suppress(OSError):
                out.rmdir()


@contextmanager
def _writing_to(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"Cannot write to {out}: {error.strerror or error}. Choose another --out.") from None
