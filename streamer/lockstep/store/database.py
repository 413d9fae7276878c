"""The SQLite file and its transactions."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lockstep.errors import UserError

FILE_NAME = "lockstep.db"
FORMAT_VERSION = 1


class Database:
    """One connection, shared by threads one transaction at a time."""

    def __init__(self, folder: Path, schema: str) -> None:
        self.path = folder / FILE_NAME
        self._lock = threading.RLock()
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(self.path, check_same_thread=False, isolation_level=None)
            version = self._connection.execute("PRAGMA user_version").fetchone()[0]
            if version > FORMAT_VERSION:
                raise UserError(f"{self.path} was written by a newer Lockstep. Upgrade, or use another --data-dir.")
            self._connection.execute("PRAGMA journal_mode = WAL")
            if version == 0:
                self._connection.executescript(f"BEGIN; {schema} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;")
        except (OSError, sqlite3.Error) as error:
            raise UserError(f"Cannot open the store {self.path}: {error}. Use another --data-dir.") from None

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All or nothing. One opened inside another is part of it."""
        with self._lock:
            if self._connection.in_transaction:
                yield self._connection
                return
            self._connection.execute("BEGIN")
            with self._connection:
                yield self._connection

    def close(self) -> None:
        with self._lock:
            self._connection.close()
