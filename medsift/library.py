"""A data folder, as every use case sees it."""

import os
from pathlib import Path

import platformdirs

from indexer.errors import UserError
from indexer.snapshot.folder import DataFolder
from indexer.snapshot.reader import SnapshotReader
from indexer.snapshot.snapshot import Snapshot

CHECKOUT_FOLDER = Path("index_data")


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
        self._reader = SnapshotReader(self.folder)

    def snapshot(self) -> Snapshot:
        """The newest committed snapshot. Take one for a whole task."""
        return self._reader.current()

    def require_records(self) -> Snapshot:
        snapshot = self.snapshot()
        if not snapshot.size:
            raise UserError(
                f"There are no records in {self.path} yet. "
                "Run `medsift demo` for a sample, `medsift update` for PubMed, or `medsift index FILE`."
            )
        return snapshot
