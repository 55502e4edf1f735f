"""The three stores at one moment. A snapshot never changes: take one for a whole request."""

import threading
from collections.abc import Callable, Hashable, Iterator
from typing import Any, Literal, TypeVar

import numpy as np
import tantivy
from numpy.typing import NDArray

from indexer.features import Keys, Stream
from indexer.pmids import Pmids, PmidsLike, is_member, lowest_hashes, pmid_array
from indexer.records.record import MAX_PMID, Record
from indexer.snapshot.census import Census
from indexer.snapshot.folder import DataFolder
from indexer.snapshot.segment import Segment
from indexer.snapshot.state import State
from indexer.stores.record_store import Rows, offsets_of
from indexer.stores.stream import (
    Bits,
    FeatureRows,
    gather_rows,
    pack_bits,
    row_lengths,
)
from indexer.threads import map_in_threads

T = TypeVar("T")
DateColumn = Literal["date", "completed", "revised"]
_READ_BATCH = 4_096
_MEMO_ENTRIES = 256


class Snapshot:
    def __init__(self, folder: DataFolder, state: State, searcher: tantivy.Searcher) -> None:
        self.folder = folder
        self.state = state
        self.searcher = searcher
        self.segments = state.segments
        self.size = state.size
        self.name = f"{state.header.edition[:8] or 'empty'}.{state.header.generation}"
        self.sources = list(state.header.sources)
        self.latest_arrival = state.header.latest_arrival
        self.data_date = state.header.data_date
        self._memo: dict[Hashable, Any] = {}
        self._memo_lock = threading.Lock()

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """A memo that lives as long as the snapshot and drops what was used least recently."""
        with self._memo_lock:
            if key in self._memo:
                self._memo[key] = self._memo.pop(key)
                return self._memo[key]
        value = compute()
        with self._memo_lock:
            self._memo[key] = value
            if len(self._memo) > _MEMO_ENTRIES:
                del self._memo[next(iter(self._memo))]
        return value

    # Records

    def record(self, pmid: int) -> Record | None:
        return next(self.records([pmid]), None) if 0 < pmid <= MAX_PMID else None

    def records(self, pmids: PmidsLike) -> Iterator[Record]:
        """In the given order, skipping PMIDs that the snapshot lacks."""
        pmids = pmid_array(pmids)
        for start in range(0, len(pmids), _READ_BATCH):
            places = {
                position: (segment.store, row)
                for segment, positions, rows in self._find(pmids[start : start + _READ_BATCH])
                for position, row in zip(positions.tolist(), rows.tolist(), strict=True)
            }
            for position in sorted(places):
                store, row = places[position]
                yield store.read(row)

    def contains(self, pmids: PmidsLike) -> NDArray[np.bool_]:
        return self._column("pmid", pmids) > 0

    def is_deleted(self, pmids: PmidsLike) -> NDArray[np.bool_]:
        pmids = pmid_array(pmids)
        return is_member(pmids, self.state.tombstones[:, 0].astype(np.uint32)) & ~self.contains(pmids)

    def dates(self, pmids: PmidsLike, column: DateColumn = "date") -> NDArray[np.int64]:
        return self._column(column, pmids)

    def arrival_stamps(self, pmids: PmidsLike) -> NDArray[np.int64]:
        """When each record arrived, in milliseconds since 1970; 0 if it was never news."""
        return self._column("arrived", pmids)

    # Sets of records

    def pmids(self) -> Pmids:
        return _union([segment.live_pmids() for segment in self.segments])

    def dated(self, first: int, last: int, column: DateColumn = "date") -> Pmids:
        """Records without that date are never within a range."""
        return self._between(column, max(first, 1), last)

    def arrivals(self, since: int) -> Pmids:
        return self._between("arrived", max(since, 0) + 1, self.latest_arrival)

    def sample(self, count: int, seed: int = 0, among: Pmids | None = None) -> Pmids:
        if among is not None:
            return lowest_hashes(among[self.contains(among)], count, seed)

        def draw() -> Pmids:
            parts = map_in_threads(lambda s: lowest_hashes(s.live_pmids(), count, seed), self.segments)
            return lowest_hashes(_union(parts), count, seed)

        return self.cached(("sample", count, seed), draw).copy()

    def live_bits(self, among: Pmids | None = None) -> list[Bits]:
        """For each segment, its live rows that hold one of `among`."""
        if among is None:
            return [segment.live_bits for segment in self.segments]
        wanted = np.zeros(int(among.max(initial=0)) + 2, bool)  # untouched pages cost no memory
        wanted[among] = True
        return map_in_threads(
            lambda segment: segment.live_bits & pack_bits(wanted.take(segment.store.pmids, mode="clip")),
            self.segments,
        )

    # Features

    def features(self, stream: Stream, pmids: PmidsLike) -> FeatureRows:
        """One row for each PMID, in no order within the row; empty where the snapshot lacks the record."""
        pmids = pmid_array(pmids)
        found = [(s.files.streams[stream], positions, rows) for s, positions, rows in self._find(pmids)]
        lengths = np.zeros(len(pmids), np.int64)
        for segment, positions, rows in found:
            lengths[positions] = row_lengths(segment, rows)
        offsets = offsets_of(lengths)
        keys = np.empty(offsets[-1], np.uint64)
        for segment, positions, rows in found:
            gather_rows(segment, rows, segment.common_keys, segment.keys, offsets[positions], keys)
        return FeatureRows(offsets, keys)

    def frequencies(self, stream: Stream, keys: Keys, among: Pmids | None = None) -> NDArray[np.int64]:
        """How many records have each feature. Sorted keys are quickest."""
        return self.census(stream, among).frequencies(keys)

    def census(self, stream: Stream, among: Pmids | None = None) -> Census:
        return Census(self.segments, stream, None if among is None else self.live_bits(among))

    def _find(self, pmids: Pmids) -> Iterator[tuple[Segment, Rows, Rows]]:
        pmids = np.require(pmids, requirements=["C", "W"])  # one compiled form serves all
        for segment in self.segments if len(pmids) else ():
            positions, rows = segment.store.find(pmids)
            if len(rows) and (live := segment.is_live(rows)).any():
                yield segment, positions[live], rows[live]

    def _column(self, name: str, pmids: PmidsLike) -> NDArray[np.int64]:
        pmids = pmid_array(pmids)
        values = np.zeros(len(pmids), np.int64)
        for segment, positions, rows in self._find(pmids):
            values[positions] = segment.store.columns[name][rows]
        return values

    def _between(self, column: str, lowest: int, highest: int) -> Pmids:
        def chosen(segment: Segment) -> Pmids:
            values = segment.store.columns[column]
            return segment.store.pmids[segment.live() & (values >= lowest) & (values <= highest)]

        return _union(map_in_threads(chosen, self.segments))


def _union(parts: list[Pmids]) -> Pmids:
    pmids = np.concatenate([np.empty(0, np.uint32), *parts])
    pmids.sort()
    return pmids
