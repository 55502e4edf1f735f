"""Open the current snapshot of a data folder, and follow it as writers move on. Readers take no lock."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from indexer.damage import ADVICE
from indexer.documents.index import index_in_memory, read_index
from indexer.documents.searcher import Searcher
from indexer.errors import DamagedError, UserError
from indexer.held_files import patiently
from indexer.snapshot.folder import DataFolder
from indexer.snapshot.snapshot import Snapshot
from indexer.snapshot.state import State, StateFile
from indexer.turns import never_paused_while

_OPEN_FILES = 8_192  # all of PubMed maps about 1,600, and macOS allows 256 unless asked


class SnapshotReader:
    def __init__(self, folder: DataFolder) -> None:
        self._folder = folder
        self._lock = threading.Lock()
        self._signature: object = None
        self._snapshot: Snapshot | None = None

    def current(self) -> Snapshot:
        with self._lock, never_paused_while(lambda: True):
            try:
                return patiently(self._current)
            except PermissionError as error:
                raise UserError(
                    f"This account may not read {error.filename}. "
                    f"The owner of the data folder can allow it with `chmod -R a+rX {self._folder.path}`."
                ) from None

    def _current(self) -> Snapshot:
        while True:
            signature = self._folder.signature()
            try:
                if self._snapshot is None or signature != self._signature:
                    self._snapshot = open_snapshot(self._folder, signature[0].current)
                    self._signature = signature
                elif self._snapshot.damage:
                    raise DamagedError(self._snapshot.damage)
                else:
                    with _advising():
                        for segment in self._snapshot.segments:
                            segment.files.verify(0)
                return self._snapshot
            except DamagedError:
                # A writer may have committed and tidied up while we were opening.
                if self._folder.signature() == signature:
                    raise


def open_snapshot(folder: DataFolder, edition: str | None) -> Snapshot:
    if edition is None:
        return Snapshot(folder, State(), Searcher(index_in_memory(())))
    _allow_open_files()
    with _advising():
        view, generation = read_index(folder.search / edition)
        state = StateFile(folder, folder.state_file(edition, generation)).load()
    return Snapshot(folder, state, Searcher(view))


@contextmanager
def _advising() -> Iterator[None]:
    try:
        yield
    except DamagedError as error:
        raise DamagedError(f"{str(error).removesuffix(f'; {ADVICE}')}; {ADVICE}") from None


def _allow_open_files() -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 < soft < _OPEN_FILES:
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (min(hard, _OPEN_FILES) if hard > 0 else _OPEN_FILES, hard)
            )
