"""The three stores at one moment. A snapshot never changes: take one for a whole request."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress
from typing import Any, Literal, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_128_digest

from indexer.bulk_features import distinct_feature_rows
from indexer.columns.column import Column, Opened
from indexer.columns.mscanner import MSCANNER
from indexer.documents.searcher import Searcher
from indexer.features import Keys, Stream
from indexer.pmids import Pmids, PmidsLike, is_member, lowest_hashes, pmid_array
from indexer.records.record import LOCAL_IDS, Record
from indexer.snapshot.census import Census
from indexer.snapshot.folder import DataFolder
from indexer.snapshot.local import LocalRecords
from indexer.snapshot.memo import Memo
from indexer.snapshot.missing_columns import complete
from indexer.snapshot.row_sets import Layout, RowSet
from indexer.snapshot.segment import Segment
from indexer.snapshot.state import State
from indexer.stores.record_store import Rows, decode_record, offsets_of
from indexer.stores.stream import FeatureRows, StreamSegment
from indexer.stores.stream_rows import gather_rows, row_lengths, with_rare_by_row
from indexer.threads import map_in_threads
from indexer.turns import pace

T = TypeVar("T")
DateColumn = Literal["date", "completed", "revised"]
_READ_BATCH = 1_024
_PAGE_OF_RECORDS = 100  # so few are read without waiting for a turn
MEMO_BYTES = 224 << 20
_LOCAL_MEMO_BYTES = 96 << 20  # for each snapshot with local records
_EXTRACTING_COST = 5_000  # of taking the features from a record's text, in rows passed over


class Snapshot:
    def __init__(self, folder: DataFolder, state: State, searcher: Searcher) -> None:
        self.folder = folder
        self.state = state
        self.searcher = searcher
        self.segments = state.segments
        self.layout = Layout([segment.store for segment in self.segments])
        self.size = state.size
        self.name = f"{state.header.edition[:8] or 'empty'}.{state.header.generation}"
        self.sources = list(state.header.sources)
        self.latest_arrival = state.header.latest_arrival
        self.data_date = state.header.data_date
        self.scope = state.header.scope
        self.needs_rebuild = state.header.needs_rebuild  # it serves all the same, but for newer abilities
        self.features_version = state.header.features_version
        self.prior_size = self.size + state.left_out.records  # the records that were read, kept or not
        self.nbytes = 0  # that it may come to hold, beyond what the shared snapshot does
        self.damage = ""  # what an inspection found. It is then served no longer
        self._memo = Memo(MEMO_BYTES)
        self._extended: WeakKeyDictionary[LocalRecords, Snapshot] = WeakKeyDictionary()

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """A memo that lives as long as the snapshot."""
        return self._memo.get(key, compute)

    def remembered(self, key: Hashable) -> Any:
        """What `cached` holds under the key, or None."""
        return self._memo.known(key)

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

    # Records

    def record(self, pmid: int) -> Record | None:
        return next(self.records([pmid]), None) if 0 < pmid < LOCAL_IDS.stop else None

    def records(self, pmids: PmidsLike) -> Iterator[Record]:
        """In the given order, skipping PMIDs that the snapshot lacks."""
        return map(decode_record, self.encoded_records(pmids))

    def encoded_records(self, pmids: PmidsLike) -> Iterator[bytes]:
        """As `records`. Most of this work leaves the GIL free, as decoding does not."""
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
            yield from map(texts.__getitem__, sorted(texts))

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

    @cached_property
    def live(self) -> RowSet:
        return self.layout.marked(lambda number, bits: np.copyto(bits, self.segments[number].live_bits))

    def rows(self, pmids: PmidsLike) -> RowSet:
        """The live rows of these records."""
        return self.layout.holding(pmid_array(pmids)) & self.live

    def column(self, column: Column[Any, Opened]) -> list[Opened]:
        """For each segment."""
        self.require_columns([column])
        return [segment.files.column(column) for segment in self.segments]

    def require_columns(self, columns: Sequence[Column]) -> None:
        """Build any that are missing, which on a large index takes minutes."""
        complete(self.folder, [segment.files for segment in self.segments], columns)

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

    # Features

    def streams(self, stream: Stream) -> list[StreamSegment]:
        """For each segment."""
        self._require(stream)
        return [segment.files.stream(stream) for segment in self.segments]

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
        self._require(stream)
        found = [(s.files.stream(stream), positions, rows) for s, positions, rows in self.find(pmids)]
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
        self._require(stream)
        return Census(self.segments, stream, None if among is None else self.rows(among).bits)

    def find(self, pmids: Pmids) -> Iterator[tuple[Segment, Rows, Rows]]:
        """Each segment that has some of `pmids` live, with their positions in `pmids` and their rows."""
        pmids = np.require(pmids, requirements=["C", "W"])  # one compiled form serves all
        for segment in self.segments if len(pmids) else ():
            positions, rows = segment.store.find(pmids)
            if len(rows) and (live := segment.is_live(rows)).any():
                yield segment, positions[live], rows[live]

    def _require(self, stream: Stream) -> None:
        if stream is Stream.MSCANNER:
            self.require_columns([MSCANNER])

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


def _union(parts: list[Pmids]) -> Pmids:
    pmids = np.concatenate([np.empty(0, np.uint32), *parts])
    pmids.sort()
    return pmids
