"""A consistent copy of the store."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from lockstep.errors import UserError
from lockstep.store.database import FILE_NAME, Database


def back_up(data_dir: Path, folder: Path) -> Path:
    """Returns the copy, which appears whole or not at all."""
    copy = folder / FILE_NAME
    with closing(Database(data_dir)) as database:
        if copy.exists():
            raise UserError(f"{copy} already exists. Give a new folder.")
        database.verify()
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder) as scratch:
                database.copy_to(unfinished := Path(scratch, FILE_NAME))
                unfinished.rename(copy)
        except (OSError, sqlite3.Error) as error:
            raise UserError(f"Cannot write {copy}: {error}. Give another folder.") from None
    return copy
