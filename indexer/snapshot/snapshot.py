"""The three stores at one moment. A snapshot never changes: take one for a whole request."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from itertools import compress
from typing import Literal, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from numba import njit
from numpy.typing import NDArray
from xxhash import xxh3_128_digest

from indexer.bulk_features import distinct_feature_rows
from indexer.documents.searcher import Searcher
from indexer.errors import RebuildNeededError
from indexer.features import Keys, Stream
from indexer.pmids import Pmids, PmidsLike, is_member, lowest_hashes, pmid_array
from indexer.records.record import LOCAL_IDS, Record
from indexer.snapshot.census import Census
from indexer.snapshot.folder import DataFolder
from indexer.snapshot.local import LocalRecords
from indexer.snapshot.memo import Memo
from indexer.snapshot.segment import Segment
from indexer.snapshot.state import State
from indexer.stores.record_store import Rows, decode_record, offsets_of
from indexer.stores.stream import Bits, FeatureRows, pack_bits, unpack_bits
from indexer.stores.stream_rows import gather_rows, row_lengths, with_rare_by_row
from indexer.threads import map_in_threads
from indexer.turns import pace

T = TypeVar("T")
DateColumn = Literal["date", "completed", "revised"]
_READ_BATCH = 1_024
_PAGE_OF_RECORDS = 100  # so few are read without waiting for a turn
MEMO_BYTES = 224 << 20
_LOCAL_MEMO_BYTES = 96 << 20  # for each snapshot with local records
_LOOK_UP_COST = 16  # of finding a PMID in a segment, in rows passed over
_EXTRACTING_COST = 5_000  # of taking the features from a record's text, likewise


class Snapshot:
    def __init__(self, folder: DataFolder, state: State, searcher: Searcher) -> None:
        self.folder = folder
        self.state = state
        self.searcher = searcher
        self.segments = state.segments
        self.size = state.size
        self.name = f"{state.header.edition[:8] or 'empty'}.{state.header.generation}"
        self.sources = list(state.header.sources)
        self.latest_arrival = state.header.latest_arrival
        self.data_date = state.header.data_date
        self.scope = state.header.scope
        self.needs_rebuild = state.header.needs_rebuild  # it serves all the same, but for newer abilities
        self.features_version = state.header.features_version
        self.has_first_schema = state.header.schema_version == 1  # which lacks citations and substances
        self.prior_size = self.size + state.left_out.records  # the records that were read, kept or not
        self.nbytes = 0  # that it may come to hold, beyond what the shared snapshot does
        self._memo = Memo(MEMO_BYTES)
        self._extended: WeakKeyDictionary[LocalRecords, Snapshot] = WeakKeyDictionary()

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """A memo that lives as long as the snapshot."""
        return self._memo.get(key, compute)

    def with_records(self, records: LocalRecords | Iterable[Record]) -> "Snapshot":
        """This snapshot and some more records. Where it has the PMID already, its own copy stands."""
        local = records if isinstance(records, LocalRecords) else LocalRecords(records)
        if extended := self._extended.get(local):
            return extended
        new = ~self.contains(local.pmids)
        if not new.any():
            return self
        added = local if new.all() else LocalRecords(compress(local, new))
        state = replace(self.state, segments=(*self.segments, *added.segments))
        extended = Snapshot(self.folder, state, self.searcher.with_index(added.index))
        extended._memo = Memo(_LOCAL_MEMO_BYTES)
        extended.nbytes = self.nbytes + added.nbytes + _LOCAL_MEMO_BYTES // 8  # few memos ever fill
        return self._extended.setdefault(local, extended)

    def require_current_indexes(self, ability: str) -> None:
        if self.has_first_schema:
            raise RebuildNeededError(
                f"This index was built by an earlier release, and cannot tell {ability}. "
                "Run `medsift reindex`, which needs no download."
            )

    # Records

    def record(self, pmid: int) -> Record | None:
        return next(self.records([pmid]), None) if 0 < pmid < LOCAL_IDS.stop else None

    def records(self, pmids: PmidsLike) -> Iterator[Record]:
        """In the given order, skipping PMIDs that the snapshot lacks."""
        pmids = pmid_array(pmids)
        for start in range(0, len(pmids), _READ_BATCH):
            if len(pmids) > _PAGE_OF_RECORDS:
                pace()
            texts: dict[int, bytes] = {}
            for segment, positions, rows in self.find(pmids[start : start + _READ_BATCH]):
                rising = np.argsort(rows)
                texts.update(
                    zip(positions[rising].tolist(), segment.store.encoded_rows(rows[rising]), strict=True)
                )
            yield from (decode_record(texts[position]) for position in sorted(texts))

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

    def pmids_in(self, rows: list[Bits]) -> Pmids:
        """The inverse of `live_bits`."""
        ends = offsets_of([int(np.bitwise_count(bits).sum()) for bits in rows])
        pmids = np.empty(ends[-1], np.uint32)

        def fill(number: int) -> None:
            store = self.segments[number].store
            chosen = unpack_bits(rows[number], len(store)).take(store.columns["sorted_rows"])
            pmids[ends[number] : ends[number + 1]] = store.columns["sorted_pmids"].compress(chosen)

        map_in_threads(fill, np.flatnonzero(np.diff(ends)).tolist())
        pmids.sort(kind="stable")  # which only merges the segments' runs
        return pmids

    def added_pmids(self) -> Pmids:
        """The live records that came from no numbered file of NLM's: fetched, indexed by hand or local."""
        return self.cached("added", lambda: np.sort(self.state.unnumbered()))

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
        among = np.require(among, np.uint32, ["C", "W"])
        # A table of flags suits many PMIDs, but it would be vast if it reached up to the local ids.
        passed = [s for s in self.segments if s.files.name and len(s.store) < _LOOK_UP_COST * len(among)]
        highest = max((int(segment.store.columns["sorted_pmids"][-1]) for segment in passed), default=0)
        flags = _flags(among, highest)

        def chosen(segment: Segment) -> Bits:
            if segment in passed:
                return segment.live_bits & pack_bits(_flagged(flags, segment.store.pmids))
            wanted = np.zeros(len(segment.store), bool)
            wanted[segment.store.find(among)[1]] = True
            return segment.live_bits & pack_bits(wanted)

        return map_in_threads(chosen, self.segments)

    # Features

    def features(self, stream: Stream, pmids: PmidsLike) -> FeatureRows:
        """One row for each PMID, in no order within the row; empty where the snapshot lacks the record."""
        pmids = pmid_array(pmids)
        if stream is Stream.DEFAULT:
            return self.stored_features(stream, pmids)

        def read() -> FeatureRows:
            if len(pmids) * _EXTRACTING_COST > self.size:
                return self.stored_features(stream, pmids)
            records = {record.pmid: record for record in self.records(pmids)}
            return distinct_feature_rows([records.get(pmid, Record(0)) for pmid in pmids.tolist()], stream)

        # MScanner's stream gives up a row only in a pass, and keywords ask for the rows that training did.
        return self.cached(("features", xxh3_128_digest(pmids.tobytes())), read)

    def stored_features(self, stream: Stream, pmids: Pmids) -> FeatureRows:
        found = [(s.files.streams[stream], positions, rows) for s, positions, rows in self.find(pmids)]
        if stream is Stream.MSCANNER:
            found = map_in_threads(lambda each: (with_rare_by_row(each[0], each[2]), *each[1:]), found)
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

    def prior_counts(self, keys: Keys) -> NDArray[np.int64]:
        """How many of the `prior_size` records have each default feature. With a scope, an estimate."""
        return self.frequencies(Stream.DEFAULT, keys) + self.state.left_out.counts(keys)

    def census(self, stream: Stream, among: Pmids | None = None) -> Census:
        return Census(self.segments, stream, None if among is None else self.live_bits(among))

    def find(self, pmids: Pmids) -> Iterator[tuple[Segment, Rows, Rows]]:
        """Each segment that has some of `pmids` live, with their positions in `pmids` and their rows."""
        pmids = np.require(pmids, requirements=["C", "W"])  # one compiled form serves all
        for segment in self.segments if len(pmids) else ():
            positions, rows = segment.store.find(pmids)
            if len(rows) and (live := segment.is_live(rows)).any():
                yield segment, positions[live], rows[live]

    def _column(self, name: str, pmids: PmidsLike) -> NDArray[np.int64]:
        pmids = pmid_array(pmids)
        values = np.zeros(len(pmids), np.int64)
        for segment, positions, rows in self.find(pmids):
            values[positions] = segment.store.columns[name][rows]
        return values

    def _between(self, column: str, lowest: int, highest: int) -> Pmids:
        def chosen(segment: Segment) -> Pmids:
            values = segment.store.columns[column]
            return segment.store.pmids[segment.live() & (values >= lowest) & (values <= highest)]

        return _union(map_in_threads(chosen, self.segments))


@njit(cache=True, nogil=True)
def _flags(pmids: Pmids, highest: int) -> Bits:
    flags = np.zeros(highest // 8 + 1, np.uint8)
    for pmid in pmids:
        if pmid <= highest:
            flags[pmid >> 3] |= 1 << (pmid & 7)
    return flags


@njit(cache=True, nogil=True)
def _flagged(flags: Bits, pmids: Pmids) -> NDArray[np.bool_]:
    found = np.empty(len(pmids), np.bool_)
    for row, pmid in enumerate(pmids):
        found[row] = pmid >> 3 < len(flags) and (flags[pmid >> 3] >> (pmid & 7)) & 1 == 1
    return found


def _union(parts: list[Pmids]) -> Pmids:
    pmids = np.concatenate([np.empty(0, np.uint32), *parts])
    pmids.sort()
    return pmids
