"""Read the large files that a server has in use, to find decay that left their times of change alone."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from weakref import WeakSet

from indexer.damage import ADVICE, cast_suspicion
from indexer.documents.checksums import index_files, verify_index_file
from indexer.errors import DamagedError
from indexer.snapshot.segment import SegmentFiles
from indexer.snapshot.snapshot import Snapshot

_INSPECTED: WeakSet[SegmentFiles] = WeakSet()


def inspect_new_segments(snapshot: Snapshot) -> None:
    """What kernels read of each segment, once in a process. Raises DamagedError."""
    for files in _stored_segments(snapshot):
        if files not in _INSPECTED:
            _inspect(snapshot, files.checks())
            _INSPECTED.add(files)


def inspect_all(snapshot: Snapshot) -> None:
    """Every segment, and the search index too. Raises DamagedError."""
    for files in _stored_segments(snapshot):
        _inspect(snapshot, files.checks())
    if edition := snapshot.state.header.edition:
        for path in index_files(snapshot.folder.search / edition):
            _inspect(snapshot, [(path, partial(verify_index_file, path))])


def _stored_segments(snapshot: Snapshot) -> list[SegmentFiles]:
    return [segment.files for segment in snapshot.segments if isinstance(segment.files, SegmentFiles)]


def _inspect(snapshot: Snapshot, checks: Iterable[tuple[Path, Callable[[], None]]]) -> None:
    for path, verify in checks:
        try:
            verify()
        except DamagedError as error:
            if path.exists():  # or else an update has merged it away
                cast_suspicion(path)
                snapshot.damage = f"{error}; {ADVICE}"
                raise DamagedError(snapshot.damage) from None
