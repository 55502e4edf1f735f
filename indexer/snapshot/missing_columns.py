"""Build the columns that segments lack, from their stored records.

Any reader may do this, with no lock on the folder: a column's content is decided by its segment, and its file
appears whole. Each segment is saved as it is finished, so interrupted work goes on from there.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, wait
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from indexer.columns.catalogue import COLUMNS, SEARCH_COLUMNS
from indexer.columns.column import Arrays, Column, lay_out_all
from indexer.columns.mscanner import MSCANNER
from indexer.errors import DamagedError, UserError
from indexer.processes import WORKER_DIED, worker_pool
from indexer.progress import Progress, supervisor
from indexer.records.record import Record
from indexer.snapshot.folder import DataFolder
from indexer.snapshot.segment import SegmentFiles, SegmentStores
from indexer.stores.array_file import write_arrays
from indexer.stores.record_store import RecordFile, RecordStore, decode_record

_RUN, _GROUP = 32_768, 1_024  # records that are laid out together, and that are in memory together
# Up to so many are built in this process, and are held in memory if the folder is read-only.
FEW_ROWS = 200_000
_building = threading.Lock()


def complete(folder: DataFolder, segments: Sequence[SegmentStores], columns: Sequence[Column]) -> None:
    lacking = [segment for segment in segments if segment.lacks(columns)]
    for segment in lacking:
        if not isinstance(segment, SegmentFiles):
            build_here(segment, columns)
    if stored := [segment for segment in lacking if isinstance(segment, SegmentFiles)]:
        # Reading the records takes most of the time, so one pass serves every column of the search.
        is_mscanner = MSCANNER in columns
        title = "Building MScanner's features" if is_mscanner else "Preparing this index for faster searches"
        wanted = columns if is_mscanner else list(dict.fromkeys((*columns, *SEARCH_COLUMNS)))
        supervisor.get()(title, lambda progress: _build_stored(folder, stored, wanted, progress))


def build_here(
    segment: SegmentStores, columns: Sequence[Column], on_read: Callable[[int], None] | None = None
) -> dict[Column, Arrays]:
    """Gives those that it had to build."""
    with segment.building:
        lacking = segment.lacks(columns)
        built = _built(segment.store, lacking, on_read) if lacking else {}
        for column, arrays in built.items():
            segment.hold(column, arrays)
    return built


def save_column(folder: DataFolder, segment: str, column: Column, arrays: Arrays) -> None:
    folder.columns.mkdir(exist_ok=True)
    with write_arrays(folder.column_file(segment, column.name)) as out:
        out.add(arrays)


def _build_stored(
    folder: DataFolder, segments: Sequence[SegmentFiles], columns: Sequence[Column], progress: Progress
) -> None:
    with _building:
        segments = [segment for segment in segments if segment.lacks(columns)]
        total, done = sum(len(segment.store) for segment in segments), 0

        def advance(rows: int) -> None:
            nonlocal done
            progress.update(done := done + rows, total, "from the stored records")

        advance(0)
        if total > FEW_ROWS:
            _build_in_workers(folder, segments, columns, advance)
        for segment in segments:
            for column, arrays in build_here(segment, columns, advance).items():
                with suppress(OSError):
                    save_column(folder, segment.name, column, arrays)


def _build_in_workers(
    folder: DataFolder,
    segments: Sequence[SegmentFiles],
    columns: Sequence[Column],
    advance: Callable[[int], None],
) -> None:
    pool, scratch, read = worker_pool(), TemporaryDirectory(ignore_cleanup_errors=True), 0
    try:
        tallies = Path(scratch.name)
        waiting = {
            pool.submit(_build_and_save, folder, s.name, [c.name for c in s.lacks(columns)], tallies / s.name)
            for s in sorted(segments, key=lambda segment: -len(segment.store))
        }
        while waiting:
            finished, waiting = wait(waiting, 0.25, FIRST_COMPLETED)
            for future in finished:
                future.result()
            before, read = read, sum(tally.stat().st_size for tally in tallies.iterdir())
            advance(read - before)
    except BrokenExecutor:
        raise UserError(WORKER_DIED) from None
    except OSError as error:
        raise UserError(
            f"This index must be added to once, but {folder.columns} cannot be written: {error.strerror}. "
            "Mend that, or ask the folder's owner to do the same as you did."
        ) from None
    finally:
        pool.shutdown(kill_workers=True)
        scratch.cleanup()


def _build_and_save(folder: DataFolder, segment: str, names: list[str], tally: Path) -> None:
    """`tally` grows by a byte for each record that is read."""
    folder.columns.mkdir(exist_ok=True)  # which fails before the work, where the folder is read-only
    # An update may have merged the segment away, and the caller still maps it.
    with suppress(DamagedError), tally.open("wb", buffering=0) as marks:
        store, columns = RecordFile(folder.records_file(segment)), [COLUMNS[name] for name in names]
        for column, arrays in _built(store, columns, lambda rows: marks.write(bytes(rows))).items():
            save_column(folder, segment, column, arrays)


def _built(
    store: RecordStore, columns: Sequence[Column], on_read: Callable[[int], object] | None = None
) -> dict[Column, Arrays]:
    def groups(rows: np.ndarray) -> Iterator[list[Record]]:
        for start in range(0, len(rows), _GROUP):
            yield (records := list(map(decode_record, store.encoded_rows(rows[start : start + _GROUP]))))
            if on_read:
                on_read(len(records))

    runs = np.array_split(np.arange(len(store)), -(-len(store) // _RUN))
    parts = [lay_out_all(columns, groups(rows)) for rows in runs]
    if len(parts) == 1:
        return parts[0]
    whole = [np.arange(len(rows)) for rows in runs]
    return {
        c: c.merge(
            [(c.open(part.pop(c)), rows) for part, rows in zip(parts, whole, strict=True)], store.pmids
        )
        for c in columns
    }
