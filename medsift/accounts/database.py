"""The accounts file. It is apart from the topics, so that those can be handed on without secrets."""

import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from indexer.durable import replacing
from indexer.errors import DamagedError, UserError
from medsift.library import Library

FILE_NAME = "accounts.sqlite"
FORMAT = 1
_MARKER = "accounts.made"
_REMEDY = "`medsift restore` brings back the accounts of a backup."

_SCHEMA = f"""
CREATE TABLE accounts (
    name TEXT PRIMARY KEY,
    password_hash TEXT,
    administrator INTEGER NOT NULL,
    closed INTEGER NOT NULL DEFAULT 0,
    feed_secret BLOB NOT NULL
);
CREATE TABLE keys (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest BLOB NOT NULL UNIQUE,
    account TEXT NOT NULL REFERENCES accounts,
    kind TEXT NOT NULL,
    label TEXT NOT NULL,
    made_at INTEGER NOT NULL,
    expires_at INTEGER
);
PRAGMA user_version = {FORMAT};
"""


def has_accounts(library: Library) -> bool:
    """Whether there ever were any, so that losing their file locks the server rather than opens it."""
    return (library.path / FILE_NAME).exists() or (library.path / _MARKER).exists()


def create_accounts_file(library: Library) -> None:
    if not has_accounts(library):
        library.path.mkdir(parents=True, exist_ok=True)
        with replacing(library.path / FILE_NAME) as unfinished:
            unfinished.touch(0o600)
            with closing(sqlite3.connect(unfinished)) as db:
                db.executescript(_SCHEMA)


@contextmanager
def transaction(library: Library, *, writing: bool = False) -> Iterator[sqlite3.Connection]:
    path, marker = library.path / FILE_NAME, library.path / _MARKER
    if marker.exists() and not path.exists():
        raise DamagedError(f"{path} is missing. {_REMEDY} To do without accounts, remove {marker}.")
    if path.exists() and not marker.exists():
        with suppress(OSError):  # the folder may be read-only
            marker.touch()
    try:
        with closing(sqlite3.connect(path if path.exists() else ":memory:", isolation_level=None)) as db:
            if not path.exists():
                db.executescript(_SCHEMA)
            db.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            if db.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
                raise UserError(f"{path} is from a newer medsift. Upgrade medsift.")
            yield db
            db.execute("COMMIT")
    except sqlite3.DatabaseError as error:
        raise DamagedError(f"Could not use {path}: {error}.") from error


def accounts_problems(library: Library) -> list[str]:
    """Having read all of the file."""
    path = library.path / FILE_NAME
    try:
        with transaction(library) as db:
            db.execute("SELECT * FROM accounts, keys LIMIT 1")
            ((verdict, page_size),) = db.execute(
                "SELECT * FROM pragma_integrity_check, pragma_page_size LIMIT 1"
            )
        is_sound = verdict == "ok" and not (path.exists() and path.stat().st_size % page_size)
    except DamagedError as error:
        if not path.exists() or getattr(error.__cause__, "sqlite_errorcode", None) in (
            sqlite3.SQLITE_BUSY,
            sqlite3.SQLITE_CANTOPEN,
        ):
            return [str(error)]
        is_sound = False
    return [] if is_sound else [f"{path} is damaged. {_REMEDY}"]


def accounts_as_bytes(library: Library) -> bytes | None:
    """For a backup. Raises DamagedError rather than copy damage."""
    for problem in accounts_problems(library):
        raise DamagedError(problem)
    with transaction(library) as db:
        return db.serialize() if has_accounts(library) else None


def put_accounts_back(library: Library, stored: bytes) -> Path | None:
    """Every session, token and feed key ends, since any may have been withdrawn. Gives the file replaced."""
    path = library.path / FILE_NAME
    aside = path.with_suffix(f".damaged-{time.strftime('%Y-%m-%dT%H%M%S')}.sqlite") if path.exists() else None
    with replacing(path) as unfinished:
        unfinished.touch(0o600)
        unfinished.write_bytes(stored)
        with closing(sqlite3.connect(unfinished)) as db:
            db.executescript("DELETE FROM keys; UPDATE accounts SET feed_secret = randomblob(32);")
        if aside:
            shutil.copy(path, aside)  # moving it would open the server for a moment
        path.with_name(f"{FILE_NAME}-journal").unlink(missing_ok=True)
    return aside
