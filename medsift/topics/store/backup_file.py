"""A backup is a topics file with one more table, which names its data folder and holds the accounts.

Backups of release 0.2.0 and earlier lack that table.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from indexer.durable import move_durably, replacing
from indexer.errors import BadFileError, DamagedError, UserError
from medsift.topics.store import soundness
from medsift.topics.store.database import now
from medsift.topics.store.schema import APPLICATION_ID, MIGRATIONS
from medsift.topics.store.topics_file import TopicsFile

_LABEL = "backup"


@dataclass(frozen=True)
class Backup:
    folder_id: str  # empty if it does not say
    accounts: bytes | None


def write_backup(topics: TopicsFile, target: Path, folder_id: str, accounts: bytes | None) -> None:
    """Consistent, whatever else is writing. Raises DamagedError rather than copy damage."""
    if target.exists():
        raise UserError(f"{target} already exists. Choose another name.")
    with topics.as_it_is(f"Could not write {target} from") as db, replacing(target) as unfinished:
        unfinished.touch(0o600 if accounts else 0o666)
        with closing(sqlite3.connect(unfinished, isolation_level=None)) as copy:
            db.backup(copy)
            topics.require_sound(copy)
            copy.execute(f"DROP TABLE IF EXISTS {_LABEL}")
            copy.execute(f"CREATE TABLE {_LABEL} (folder_id TEXT, accounts BLOB, digest TEXT)")
            label = (folder_id, accounts, _digest(copy, folder_id, accounts))
            copy.execute(f"INSERT INTO {_LABEL} VALUES (?, ?, ?)", label)


def read_backup(path: Path) -> Backup:
    """Raises BadFileError unless all of it is sound."""
    with _opened(path) as db:
        ((application, format),) = db.execute("SELECT * FROM pragma_application_id, pragma_user_version")
        if application != APPLICATION_ID:
            raise BadFileError(f"{path} is not a backup of medsift's topics.")
        if format > len(MIGRATIONS):
            raise BadFileError(f"{path} is from a newer medsift. Upgrade medsift.")
        label = db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (_LABEL,)).fetchone()
        folder_id, accounts, digest = (
            db.execute(f"SELECT * FROM {_LABEL}").fetchone() if label else ("", None, "")
        )
        if soundness.faults(db) or (label and digest != _digest(db, folder_id, accounts)):
            raise BadFileError(f"{path} is damaged. Choose another backup.")
    return Backup(folder_id, accounts)


def changes_in(path: Path) -> int:
    """The log of a sound topics file only ever grows. 0 if it cannot be read."""
    with suppress(BadFileError), _opened(path) as db:
        return db.execute("SELECT count(*) FROM changes WHERE complete").fetchone()[0]
    return 0


def put_back(path: Path, topics: TopicsFile) -> None:
    """In one transaction, so a server may run meanwhile. The topics file must be sound, or set aside."""
    with _opened(path) as backup, closing(sqlite3.connect(":memory:", isolation_level=None)) as whole:
        backup.backup(whole)
        whole.execute(f"DROP TABLE IF EXISTS {_LABEL}")
        topics.replace_with(whole)


def set_aside(path: Path) -> Path | None:
    """Rename a damaged database. Its journal goes first, since SQLite would replay it into the next file."""
    aside = path.with_suffix(f".damaged-{now().replace(':', '')}.sqlite")
    if aside.exists():
        raise DamagedError(f"{aside} is in the way. Try again in a second.")
    for ending in ("-journal", ""):
        with suppress(FileNotFoundError):
            move_durably(path.with_name(path.name + ending), aside.with_name(aside.name + ending))
    return aside if aside.exists() else None


def _digest(db: sqlite3.Connection, folder_id: str, accounts: bytes | None) -> str:
    return soundness.digest(db, _LABEL, (folder_id, accounts))


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    if not path.is_file():
        raise BadFileError(f"{path}: no such file")
    try:
        with closing(sqlite3.connect(path)) as db:
            yield db
    except (sqlite3.DatabaseError, TypeError) as error:
        raise BadFileError(f"{path} is damaged, or is no backup ({error}). Choose another.") from None
