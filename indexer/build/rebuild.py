"""Carry stored records into another edition, working out their features and search fields afresh."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.build.draft import Draft
from indexer.build.parts import PART_RECORDS, rebuild_rows
from indexer.build.precedence import RowStatus, Settlement
from indexer.build.workers import PartJob, run_in_order
from indexer.errors import DamagedError, UserError
from indexer.progress import Progress
from indexer.snapshot.folder import DataFolder, Editions
from indexer.snapshot.state import StateFile
from indexer.stores.record_store import ORIGIN_COLUMNS, RecordFile, Rows
from indexer.stores.stream import unpack_bits


class StoredRows(NamedTuple):
    store: RecordFile
    rows: Rows
    live: NDArray[np.bool_]  # for each of the rows; the others are shadowed


def last_state_file(folder: DataFolder) -> tuple[Editions, StateFile]:
    """The current generation, found without relying on anything that a reindex could mend."""
    try:
        editions = folder.editions()
    except DamagedError:
        fullest = max(folder.state_files(), key=lambda path: StateFile(folder, path).row_count, default=None)
        editions = Editions(current=StateFile(folder, fullest).header.edition if fullest else None)
    if not editions.current:
        raise UserError(f"{folder.path} holds no records to reindex")
    # A state file is written only once its segments are whole, so the newest is sound even if uncommitted.
    if not (paths := folder.state_files(editions.current)):
        raise DamagedError(f"{folder.records} has lost its list of segments")
    return editions, StateFile(folder, paths[-1])


def needs_rebuild(folder: DataFolder) -> bool:
    """Whether another release built the indexes. It opens no snapshot."""
    current = folder.editions().current
    for path in folder.state_files(current)[-1:] if current else []:
        try:
            return StateFile(folder, path).header.needs_rebuild
        except DamagedError:
            if path.exists():
                raise
            return needs_rebuild(folder)  # a writer has just moved on
    return False


def kept_rows(source: StateFile) -> list[StoredRows]:
    """Raises DamagedError rather than copy a damaged record."""
    stored = []
    for store, live_bits, shadowed in source.masked_stores():
        store.file.verify()
        live = unpack_bits(live_bits, len(store))
        rows = np.sort(np.concatenate((np.flatnonzero(live), shadowed)))
        stored.append(StoredRows(store, rows, live[rows]))
    return stored


def carry_over(
    folder: DataFolder,
    stored: Sequence[StoredRows],
    draft: Draft,
    progress: Progress,
    on_added: Callable[[], object],
    done: int = 0,
) -> None:
    """The draft holds the first `done` of these rows, and none of the other PMIDs."""
    jobs = list(_jobs(stored, done, draft.state.header.features_version))
    with closing(run_in_order(jobs, folder.scratch, progress, sum(job.size for job in jobs))) as finished:
        for job in finished:
            store, rows, live = job.subject
            for part in job.future.result().parts:
                count = len(RecordFile(part.records))
                settlement = Settlement(draft.state.tombstones)
                settlement.changes[len(draft.state.segments)][RowStatus.SHADOWED] = np.flatnonzero(
                    ~live[:count]
                ).tolist()
                draft.add(
                    [(part, {name: store.columns[name][rows[:count]] for name in ORIGIN_COLUMNS})], settlement
                )
                rows, live = rows[count:], live[count:]
            on_added()


def _jobs(stored: Sequence[StoredRows], done: int, features_version: int) -> Iterator[PartJob[StoredRows]]:
    for store, rows, live in stored:
        bytes_per_row = len(store.columns["frames"]) // len(store)
        for start in range(max(done, 0), len(rows), PART_RECORDS):
            piece = StoredRows(store, rows[start : start + PART_RECORDS], live[start : start + PART_RECORDS])
            work = partial(
                rebuild_rows, records_file=store.file.path, rows=piece.rows, features_version=features_version
            )
            yield PartJob(piece, "Rebuilding", len(piece.rows) * bytes_per_row, work)
        done -= len(rows)
