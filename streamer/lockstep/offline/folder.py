"""The folder that a command writes its results to."""

from pathlib import Path

from lockstep.errors import UserError


def make_empty_folder(out: Path) -> None:
    try:
        out.mkdir(parents=True, exist_ok=True)
        occupied = any(out.iterdir())
    except OSError as error:
        raise UserError(f"Cannot write to {out}: {error.strerror}. Choose another --out.") from None
    if occupied:
        raise UserError(f"{out} is not empty, and nothing in it will be overwritten. Choose another --out.")
