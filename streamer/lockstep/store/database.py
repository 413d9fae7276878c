"""The SQLite file, its lock and its transactions."""

import fcntl
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from lockstep.errors import UserError

FILE_NAME = "lockstep.db"
FORMAT_VERSION = 2
_APPLICATION_ID = int.from_bytes(b"Lock")


class StoreError(UserError):
    """The store cannot be used, so the daemon stops."""


class Database:
    """One connection, shared by threads one transaction at a time.

    With `migrations`, the scripts that make each format from the one before, it is the folder's one writer, and makes
    the file or brings it up to date. Without, it only reads.
    """

    def __init__(self, folder: Path, migrations: Sequence[str] = ()) -> None:
        self.path = folder / FILE_NAME
        self._lock = threading.RLock()
        with self._explained(), ExitStack() as stack:
            if not migrations and not self.path.exists():
                raise StoreError(f"There is no store in {folder}. Run `lockstep run` first, or give its --data-dir.")
            if migrations:
                folder.mkdir(parents=True, exist_ok=True)
                stack.enter_context(_sole_writer(folder))
            address = f"{self.path.absolute().as_uri()}?mode={'rwc' if migrations else 'ro'}"
            self._connection = sqlite3.connect(address, uri=True, check_same_thread=False, isolation_level=None)
            stack.enter_context(closing(self._connection))
            if migrations:
                self._prepare(migrations)
            else:
                self._check_format()
            self._resources = stack.pop_all()

    def _pragma(self, name: str) -> object:
        return self._connection.execute(f"PRAGMA {name}").fetchone()[0]

    @property
    def format(self) -> int:
        with self._lock, self._explained():
            return int(str(self._pragma("user_version")))

    def _prepare(self, migrations: Sequence[str]) -> None:
        if self._pragma("schema_version") or self.format:
            self._check_format()
            self.verify()
        # A new file or a restored backup is not yet in this mode.
        self._pragma("journal_mode = WAL")
        if due := migrations[self.format :]:
            # One transaction, so that a crash leaves the old format whole.
            self._connection.executescript(
                f"BEGIN; {''.join(due)} PRAGMA application_id = {_APPLICATION_ID};"
                f" PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
            )

    def _check_format(self) -> None:
        if (version := self.format) not in range(FORMAT_VERSION + 1):
            raise StoreError(
                f"{self.path} was written by a newer Lockstep (format {version}). Upgrade, or use another --data-dir."
            )
        if self._pragma("application_id") != _APPLICATION_ID:
            raise StoreError(f"{self.path} is not a Lockstep store. Move it away, or use another --data-dir.")

    def verify(self) -> None:
        """Read every page."""
        with self._lock, self._explained():
            if (verdict := str(self._pragma("quick_check(1)"))) != "ok":
                raise self.damaged(verdict.splitlines()[-1])

    def damaged(self, cause: object) -> StoreError:
        return StoreError(
            f"The store {self.path} is damaged ({cause}), and has been left as it is. "
            "Restore a backup, or move the data folder away to start afresh."
        )

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All or nothing. One opened inside another is part of it."""
        with self._lock, self._explained():
            if self._connection.in_transaction:
                yield self._connection
                return
            self._connection.execute("BEGIN")
            with self._connection:
                yield self._connection

    def copy_to(self, target: Path) -> None:
        """Write the store as it is at one moment to a new file."""
        with self._lock:
            self._connection.execute("VACUUM INTO ?", (str(target.absolute()),))

    def close(self) -> None:
        with self._lock:
            self._resources.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
            raise
        except (OSError, sqlite3.DatabaseError) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise self.damaged(error) from None
            if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                raise StoreError(
                    f"Cannot write to {self.path}: the disk is full or failing ({error}). What was stored is safe. "
                    "Free some space and start again."
                ) from None
            raise StoreError(
                f"Cannot use the store {self.path}: {error}. Check it, or give another --data-dir."
            ) from None


@contextmanager
def _sole_writer(folder: Path) -> Iterator[None]:
    # The system drops the lock when the process ends, however it ends.
    with (folder / "lockstep.lock").open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise StoreError(f"Another Lockstep is using {folder}. Stop it, or give another --data-dir.") from None
        yield
