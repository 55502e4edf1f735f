"""A data folder, as every task sees it."""

import copy
import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import platformdirs

from indexer.errors import UserError
from indexer.snapshot.folder import DataFolder
from indexer.snapshot.reader import SnapshotReader
from indexer.snapshot.snapshot import Snapshot

CHECKOUT_FOLDER = Path("index_data")
T = TypeVar("T")


class Library:
    """Safe to share between threads.

    The folder is `data`, else $MEDSIFT_DATA, else ./index_data if it exists, else the user's data directory.
    """

    def __init__(self, data: str | Path | None = None) -> None:
        default = (
            CHECKOUT_FOLDER if CHECKOUT_FOLDER.is_dir() else platformdirs.user_data_path("medsift", False)
        )
        self.path = Path(data or os.environ.get("MEDSIFT_DATA") or default).expanduser().absolute()
        self.folder = DataFolder(self.path)
        # The signed-in account that is asking. None is whoever can read the folder itself, and sees it all.
        self.account: str | None = None
        self.is_shared = False  # others may be asking too, so the login is not the asker's name
        self._reader = SnapshotReader(self.folder)
        self._held: list[Snapshot] | None = None
        self._shared: dict[object, Any] = {}
        self._lock = threading.RLock()

    def for_request(self) -> "Library":
        """A view that keeps the first snapshot it takes, so that one request sees one state of the data."""
        return self if self._held is not None else self._view(_held=[])

    def following_updates(self) -> "Library":
        """A view that always takes the newest snapshot, for work that writes records."""
        return self._view(_held=None)

    def for_account(self, account: str | None, *, is_shared: bool = False) -> "Library":
        return self._view(account=account, is_shared=is_shared)

    def shared(self, make: Callable[[], T]) -> T:
        """The one `make()` that all views of this library share."""
        with self._lock:
            if make not in self._shared:
                self._shared[make] = make()
            return self._shared[make]

    def snapshot(self) -> Snapshot:
        if self._held is None:
            return self._reader.current()
        if not self._held:
            self._held.append(self._reader.current())
        return self._held[0]

    def require_records(self) -> Snapshot:
        snapshot = self.snapshot()
        if not snapshot.size:
            raise UserError(
                f"There are no records in {self.path} yet. "
                "Run `medsift demo` for a sample, `medsift update` for PubMed, or `medsift index FILE`."
            )
        return snapshot

    def _view(self, **changes: object) -> "Library":
        view = copy.copy(self)
        vars(view).update(changes)
        return view
