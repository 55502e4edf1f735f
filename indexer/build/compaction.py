"""Merge segments, so that their number and their dead rows stay bounded with no action by the user."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from indexer.columns.catalogue import COLUMNS
from indexer.columns.column import Column
from indexer.errors import DamagedError
from indexer.features import Stream
from indexer.snapshot.folder import DataFolder, new_name
from indexer.snapshot.missing_columns import build_here, save_column
from indexer.snapshot.segment import Segment, open_files
from indexer.stores.array_file import ArrayFile
from indexer.stores.record_store import merge_records
from indexer.stores.stream import write_stream
from indexer.stores.stream_build import merge_streams
from indexer.threads import side_by_side

# Larger segments mean fewer dictionaries to search, but larger merges and a scan that leaves the cache.
FULL_ROWS = 1 << 19
MAX_SMALL_SEGMENTS = 18  # just over what fills a segment with baseline files, so that those merge once
MAX_DEAD_SHARE = 0.2


def compact(
    folder: DataFolder, segments: Sequence[Segment], damaged: dict[str, str], *, tidy: bool
) -> tuple[Segment, ...]:
    """A damaged segment is noted in `damaged` and left as it is: a merge would give it a sound checksum."""
    segments = [segment for segment in segments if segment.kept_count]
    while True:
        sound = [segment for segment in segments if segment.files.name not in damaged]
        numbers = plan_merge([(segment.kept_count, len(segment.store)) for segment in sound], tidy=tidy)
        if not numbers:
            return tuple(segments)
        group = [sound[number] for number in sorted(numbers)]
        found = {s.files.name: problem for s in group if (problem := _damage(folder, s.files.name))}
        damaged |= found
        if not found:
            segments = [segment for segment in segments if segment not in group] + [_merge(folder, group)]


def _damage(folder: DataFolder, name: str) -> str:
    try:
        ArrayFile(folder.records_file(name)).verify()
        ArrayFile(folder.stream_file(name)).verify()
        for path in folder.columns.glob(f"{name}.*[0-9]"):
            ArrayFile(path).verify()
    except DamagedError as error:
        return str(error)
    return ""


def plan_merge(sizes: Sequence[tuple[int, int]], *, tidy: bool = False) -> list[int]:
    """Which segments to merge next, given each one's kept rows and all its rows. Empty if none.

    `tidy` is for the end of a run, when no more files will come to fill a segment.
    """
    by_size = sorted(range(len(sizes)), key=lambda number: sizes[number][0])
    small = [number for number in by_size if sizes[number][0] <= FULL_ROWS // 2]
    worn = [number for number in by_size if sizes[number][0] < (1 - MAX_DEAD_SHARE) * sizes[number][1]]
    if sum(sizes[number][0] for number in small) > FULL_ROWS:
        return _fill(sizes, small[::-1])
    if len(small) > MAX_SMALL_SEGMENTS:
        return small[: len(small) // 2 + 1]
    if tidy:
        # Joining a segment only to at least half its size means that a row is rewritten only a few times.
        for count in range(len(small), 1, -1):
            if sizes[small[count - 1]][0] <= 2 * sum(sizes[number][0] for number in small[: count - 1]):
                return small[:count]
    # A rewrite is the moment to top a large segment up, or it would only ever shrink.
    return _fill(sizes, worn[:1] + (small if worn and worn[0] not in small else []))


def _fill(sizes: Sequence[tuple[int, int]], candidates: list[int]) -> list[int]:
    group: list[int] = []
    room = FULL_ROWS
    for number in candidates:
        if not group or sizes[number][0] <= room:
            group.append(number)
            room -= sizes[number][0]
    return group


def _merge(folder: DataFolder, group: list[Segment]) -> Segment:
    name = new_name()
    kept = [(segment, segment.kept_rows()) for segment in group]
    pmids = np.concatenate([segment.store.pmids[rows] for segment, rows in kept])
    # A column that none of them has is left until it is asked for.
    columns = [column for column in COLUMNS.values() if any(not s.files.lacks([column]) for s in group)]
    for segment in group:
        build_here(segment.files, columns)

    def records() -> None:
        merge_records(folder.records_file(name), [(segment.store, rows) for segment, rows in kept])

    def stream() -> None:
        parts = [(segment.files.stream(), rows) for segment, rows in kept]
        write_stream(folder.stream_file(name), merge_streams(Stream.DEFAULT, parts))

    def merge(column: Column) -> None:
        parts = [(segment.files.column(column), rows) for segment, rows in kept]
        save_column(folder, name, column, column.merge(parts, pmids))

    side_by_side([stream, *(partial(merge, column) for column in columns), records])
    live = np.concatenate([segment.is_live(rows) for segment, rows in kept])
    return Segment.all_live(open_files(folder, name)).changed(shadowed=np.flatnonzero(~live).tolist())
