"""Accounts' passwords, which are kept only as Argon2id hashes."""

import threading
import unicodedata

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from indexer.errors import UserError
from medsift.accounts.database import transaction
from medsift.accounts.keys import issue_key
from medsift.accounts.people import existing_name, folded_name, require_administrator, withdraw_everything
from medsift.library import Library

MIN_PASSWORD_LENGTH, MAX_PASSWORD_LENGTH = 8, 1_000

_hasher = PasswordHasher()
_hashing = threading.Semaphore(2)  # each hash takes 64 MB


def check_password_rules(password: str, what: str = "A password") -> None:
    if not MIN_PASSWORD_LENGTH <= len(password) <= MAX_PASSWORD_LENGTH or not password.isprintable():
        raise UserError(f"{what} must be one line of {MIN_PASSWORD_LENGTH} characters or more.")


def set_password(library: Library, name: str, password: str) -> None:
    """Opens the account if it was closed, and ends every other way in. One's own change spares tokens."""
    check_password_rules(password)
    with _hashing:
        hashed = _hasher.hash(_normalised(password))
    with transaction(library, writing=True) as db:
        name = existing_name(db, name)
        db.execute("UPDATE accounts SET password_hash = ?, closed = 0 WHERE name = ?", (hashed, name))
        if name == library.account:
            db.execute("DELETE FROM keys WHERE account = ? AND kind != 'token'", (name,))
        else:
            withdraw_everything(db, name)


def invite(library: Library, name: str) -> str:
    """The secret of a link with which to choose a password. Every earlier way in ends at once."""
    require_administrator(library)
    with transaction(library, writing=True) as db:
        if (name := existing_name(db, name)) == library.account:
            raise UserError("Change your own password above, so that you stay signed in.")
        db.execute("UPDATE accounts SET password_hash = NULL WHERE name = ?", (name,))
        withdraw_everything(db, name)
    return issue_key(library, name, "invitation")


def is_password(library: Library, name: str, password: str) -> bool:
    with transaction(library) as db:
        row = db.execute("SELECT password_hash FROM accounts WHERE name = ?", (folded_name(name),)).fetchone()
    with _hashing:
        if not (row and row[0]):
            _hasher.hash(_normalised(password))  # as slow as a real check, so that names cannot be probed
            return False
        try:
            return _hasher.verify(row[0], _normalised(password))
        except VerificationError:
            return False


def _normalised(password: str) -> str:
    """Systems type an accented letter in different ways."""
    return unicodedata.normalize("NFKC", password)
