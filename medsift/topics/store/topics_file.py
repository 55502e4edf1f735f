"""The topics file: opening it, migrating it and finding it damaged.

What `writing` has returned from is on the disk. The file keeps SQLite's rollback journal, not a write-ahead
log: at rest it is then one file, which is safe to copy and works on a network drive.
"""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock

from indexer.durable import replacing
from indexer.errors import BusyError, DamagedError, UserError
from indexer.text import fold
from indexer.turns import never_paused_while
from medsift.topics.store import format_1, format_2, soundness
from medsift.topics.store.database import LOCK_WAIT_SECONDS, RESTORE, Database
from medsift.topics.store.schema import APPLICATION_ID, MIGRATIONS

FILE_NAME = "topics.sqlite"
LOCK_FOLDER = "topic-locks"
# Threads queue here, since SQLite makes a waiting writer sleep for longer than a judgement takes.
_turns: dict[Path, threading.Lock] = {}


class StorageError(UserError):
    """The topics file could not be read or written. The transaction left no trace."""


class TopicsFile:
    def __init__(self, folder: Path, migrations: Sequence[Sequence[str]] = MIGRATIONS) -> None:
        self.path = folder / FILE_NAME
        self._migrations = migrations

    @contextmanager
    def reading(self) -> Iterator[Database]:
        """One consistent view. Keep it short: a writer waits for it. A missing file is not created."""
        with self._failing_as("Could not read"), self._open(self.path if self._exists() else None) as db:
            db.execute("BEGIN")
            yield db

    @contextmanager
    def writing(self) -> Iterator[Database]:
        """All or nothing, and one writer at a time."""
        with self.stepping() as db, db.step():
            yield db

    @contextmanager
    def stepping(self) -> Iterator[Database]:
        """With no transaction open, for a long job that writes in steps."""
        with self._failing_as("Not saved: could not write"):
            if not self._exists():
                self._create()
            with self._open(self.path) as db:
                yield db

    def lock(self, name: int | str) -> FileLock:
        """For one long job at a time in each topic. It ends with its process."""
        return FileLock(self.path.parent / LOCK_FOLDER / str(name))

    @property
    def was_made(self) -> bool:
        """Its locks' folder is made just after it, and so outlasts its loss."""
        return self.path.exists() or (self.path.parent / LOCK_FOLDER).exists()

    def require_file(self) -> None:
        if not self._exists():  # an empty backup of a mistyped folder would pass for a real one
            raise UserError(f"There are no topics in {self.path.parent} to back up.")

    def problems(self) -> list[str]:
        """What is wrong with the file, having read all of it. Each says what to do."""
        try:
            if self._exists():
                with self.as_it_is("Could not read") as db:
                    self.require_sound(db)
        except UserError as error:
            return [str(error)]
        return []

    def require_sound(self, db: sqlite3.Connection) -> None:
        """Takes the file, or a copy of it."""
        for fault in soundness.faults(db)[:1]:
            raise DamagedError(f"{self.path} is damaged: {fault}. {RESTORE}")

    @contextmanager
    def as_it_is(self, failure: str) -> Iterator[sqlite3.Connection]:
        """With no migration, which would need room on the disk."""
        with self._failing_as(failure), closing(sqlite3.connect(self.path, LOCK_WAIT_SECONDS)) as db:
            self._format(db)
            yield db

    def replace_with(self, source: sqlite3.Connection) -> None:
        with self._failing_as("Not restored: could not write"):
            if self.path.exists():
                with closing(sqlite3.connect(self.path, LOCK_WAIT_SECONDS)) as db:
                    source.backup(db)
            else:
                self._begin_as(source)

    def _exists(self) -> bool:
        """Raises DamagedError if it has gone, lest a fresh start pass for the user's topics."""
        was_made, exists = self.was_made, self.path.exists()  # in this order, since another may be making it
        if was_made and not exists:
            raise DamagedError(
                f"{self.path} is missing, though there were topics here. {RESTORE} "
                f"To start with no topics, remove the folder {self.path.parent / LOCK_FOLDER}."
            )
        return exists

    def _create(self) -> None:
        """The file appears with its tables, so that an empty one is known to be damaged."""
        with FileLock(self.path.with_suffix(".lock")), self._open(None) as db:
            if not self.path.exists():
                self.path.with_name(f"{FILE_NAME}-journal").unlink(missing_ok=True)
                self._begin_as(db)

    def _begin_as(self, source: sqlite3.Connection) -> None:
        _copy(source, self.path)
        (self.path.parent / LOCK_FOLDER).mkdir(exist_ok=True)

    @contextmanager
    def _open(self, path: Path | None) -> Iterator[Database]:
        with closing(
            sqlite3.connect(path or ":memory:", LOCK_WAIT_SECONDS, isolation_level=None, factory=Database)
        ) as db:
            db.turn = _turns.setdefault(self.path, threading.Lock()) if path else threading.Lock()
            db.create_function("fold", 1, fold, deterministic=True)  # SQLite's lower() knows only ASCII
            db.execute("PRAGMA synchronous = EXTRA")
            db.execute("PRAGMA fullfsync = ON")  # macOS flushes the drive's cache only if asked
            if not path or self._format(db) < len(self._migrations):
                with db.step():
                    self._migrate(db, self._format(db) if path else 0)  # another may have, while we waited
            db.execute("PRAGMA foreign_keys = ON")
            with never_paused_while(lambda: db.in_transaction):  # or every judgement would wait too
                yield db

    def _format(self, db: sqlite3.Connection) -> int:
        ((application, found, page_size, tables),) = db.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) "
            "FROM pragma_application_id, pragma_user_version, pragma_page_size"
        )
        if not tables or self.path.stat().st_size % page_size:
            raise DamagedError(f"{self.path} is empty or cut short. {RESTORE}")
        if application != APPLICATION_ID:
            raise DamagedError(f"{self.path} is not a medsift topics file. {RESTORE}")
        if found > len(self._migrations):
            raise UserError(
                f"{self.path} has format {found}, from a newer medsift; this one reads up to format "
                f"{len(self._migrations)}. Upgrade medsift. The file was not changed."
            )
        return int(found)

    def _migrate(self, db: Database, found: int) -> None:
        if 0 < found < len(self._migrations):
            with closing(sqlite3.connect(self.path)) as reader:
                _copy(reader, self.path.with_suffix(f".format-{found}.sqlite"))
        for migration in self._migrations[found:]:
            for statement in migration:
                db.execute(statement)
        if found <= 1:
            format_1.carry_over(db)
        if found <= 2:
            format_2.carry_over(db)
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {len(self._migrations)}")

    @contextmanager
    def _failing_as(self, failure: str) -> Iterator[None]:
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise  # our fault, not the user's
        except sqlite3.OperationalError as error:
            kind = BusyError if error.sqlite_errorcode == sqlite3.SQLITE_BUSY else StorageError
            raise kind(f"{failure} {self.path}: {error}.") from error
        except sqlite3.DatabaseError as error:
            raise DamagedError(f"{failure} {self.path}: {error}. {RESTORE}") from error
        except OSError as error:
            raise StorageError(f"{failure} {self.path}: {error.strerror}.") from error


def _copy(db: sqlite3.Connection, target: Path) -> None:
    with replacing(target) as unfinished, closing(sqlite3.connect(unfinished)) as copy:
        db.backup(copy)
