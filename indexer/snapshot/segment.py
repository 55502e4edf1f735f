"""A run of rows in the record store, the feature stream and the columns, and which of them still count."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from indexer import damage
from indexer.bulk_features import feature_rows
from indexer.columns.catalogue import COLUMNS
from indexer.columns.column import Arrays, Column, Opened
from indexer.columns.mscanner import MSCANNER
from indexer.damage import changed_at, file_status, verify_if_suspect
from indexer.errors import DamagedError
from indexer.features import Stream
from indexer.pmids import Pmids
from indexer.snapshot.folder import DataFolder
from indexer.stores.array_file import ArrayFile
from indexer.stores.feature_rows import join_rows
from indexer.stores.record_store import RecordFile, RecordStore, Rows
from indexer.stores.stream import Bits, Counts, StreamSegment, open_stream, pack_bits, unpack_bits
from indexer.stores.stream_build import build_stream
from indexer.stores.stream_rows import count_common

_BATCH_RECORDS = 1_000


class SegmentStores:
    """Records in memory. Their stream is built at its first use."""

    def __init__(self, name: str, store: RecordStore) -> None:
        self.name, self.store = name, store
        self.building = threading.Lock()
        self._stream: StreamSegment | None = None
        self._columns: dict[Column, Any] = {}

    def verify(self, listed_at: int) -> None:
        """Raises DamagedError rather than let a kernel read a changed file."""

    def stream(self, stream: Stream = Stream.DEFAULT) -> StreamSegment:
        """MScanner's is a column, which the segment must have."""
        if stream is Stream.MSCANNER:
            return self.column(MSCANNER)
        if self._stream is None:
            with self.building:
                self._stream = self._stream or self._built_stream()
        return self._stream

    def lacks(self, columns: Sequence[Column]) -> list[Column]:
        return [column for column in columns if column not in self._columns]

    def column(self, column: Column[Any, Opened]) -> Opened:
        """One that it was found not to lack."""
        return self._columns[column]

    def hold(self, column: Column, arrays: Arrays) -> None:
        for array in arrays.values():
            array.flags.writeable = False  # like a mapped file's, so that one compiled kernel serves both
        self._columns[column] = column.open(arrays)

    def _built_stream(self) -> StreamSegment:
        batches = np.array_split(np.arange(len(self.store)), -(-len(self.store) // _BATCH_RECORDS))
        rows = [feature_rows(list(map(self.store.read, batch.tolist())), Stream.DEFAULT) for batch in batches]
        built = build_stream(Stream.DEFAULT, join_rows(rows))
        for array in built:
            array.flags.writeable = False
        return built


class SegmentFiles(SegmentStores):
    """A damaged column counts as missing, and so is built again."""

    def __init__(self, folder: DataFolder, name: str) -> None:
        records, stream_file = RecordFile(folder.records_file(name)), ArrayFile(folder.stream_file(name))
        super().__init__(name, records)
        self._folder, self._stream, self._listed_at = folder, open_stream(stream_file), 0
        self._checks = {records.file.path: records.verify_tables, stream_file.path: stream_file.verify}
        self._accepted: dict[Path, int] = {}  # each file's time of change
        self._large_columns: dict[Path, ArrayFile] = {}  # of those in use
        # These are mapped now, since a writer may remove them before they are needed.
        self._unverified = {column: self._mapped(column) for column in COLUMNS.values()}

    def verify(self, listed_at: int) -> None:
        self._listed_at = self._listed_at or listed_at
        for path, check in self._checks.items():
            status = file_status(path)
            if self._accepted.get(path) != changed_at(status):
                verify_if_suspect(path, status, self._listed_at, check)
                self._accepted[path] = changed_at(status)
        for path, file in list(self._large_columns.items()):
            with suppress(FileNotFoundError):  # its map is still good
                if self._accepted[path] != (changed := changed_at(path.stat())):
                    file.verify()
                    self._accepted[path] = changed

    def checks(self) -> list[tuple[Path, Callable[[], None]]]:
        """How to verify each file that is in use and may have been taken on trust."""
        return [*self._checks.items(), *((p, file.verify) for p, file in list(self._large_columns.items()))]

    def lacks(self, columns: Sequence[Column]) -> list[Column]:
        for column in super().lacks(columns):
            if file := self._unverified.pop(column, None) or self._mapped(column):
                with suppress(DamagedError):
                    status = file.path.stat() if file.path.exists() else file.status
                    verify_if_suspect(file.path, status, self._listed_at, file.verify)
                    self.hold(column, file.arrays)
                    if status.st_size > damage.ALWAYS_VERIFIED_BYTES:
                        self._accepted[file.path] = changed_at(status)
                        self._large_columns[file.path] = file
        return super().lacks(columns)

    def _mapped(self, column: Column) -> ArrayFile | None:
        try:
            return ArrayFile(self._folder.column_file(self.name, column.name))
        except DamagedError:
            return None


# Successive snapshots share most segments, and with them the mapped pages and open files.
_OPEN: WeakValueDictionary[object, SegmentFiles] = WeakValueDictionary()


def open_files(folder: DataFolder, name: str) -> SegmentFiles:
    key = folder.records_file(name)
    return _OPEN.get(key) or _OPEN.setdefault(key, SegmentFiles(folder, name))


@dataclass(frozen=True, eq=False)
class Segment:
    """A row is live, shadowed by a higher version of its record, or dead."""

    files: SegmentStores
    live_bits: Bits
    shadowed: Rows
    known_counts: dict[Stream, Counts] = field(default_factory=dict)

    @staticmethod
    def all_live(files: SegmentStores) -> "Segment":
        return Segment(files, pack_bits(np.ones(len(files.store), bool)), np.empty(0, np.intp))

    def live_counts(self, stream: Stream = Stream.DEFAULT) -> Counts:
        """Of each common feature, so that dead rows never sway a model."""
        if stream not in self.known_counts:
            features = self.files.stream(stream)
            lost = count_common(features, np.flatnonzero(~self.live()))
            self.known_counts[stream] = features.common_counts - lost
        return self.known_counts[stream]

    @property
    def store(self) -> RecordStore:
        return self.files.store

    @cached_property
    def live_count(self) -> int:
        return int(np.bitwise_count(self.live_bits).sum())

    @property
    def kept_count(self) -> int:
        return self.live_count + len(self.shadowed)

    def live(self) -> NDArray[np.bool_]:
        return unpack_bits(self.live_bits, len(self.store))

    def is_live(self, rows: Rows) -> NDArray[np.bool_]:
        return (self.live_bits[rows >> 3] >> (rows & 7)) & 1 == 1

    def live_pmids(self) -> Pmids:
        return self.store.pmids[self.live()]

    def kept_rows(self) -> Rows:
        kept = self.live()
        kept[self.shadowed] = True
        return np.flatnonzero(kept)

    def changed(
        self, *, live: Sequence[int] = (), shadowed: Sequence[int] = (), dead: Sequence[int] = ()
    ) -> "Segment":
        before, after = self.live(), self.live()
        after[[*shadowed, *dead]] = False
        after[list(live)] = True
        gained, lost = np.flatnonzero(after & ~before), np.flatnonzero(before & ~after)
        features = self.files.stream()
        counts = self.live_counts() + count_common(features, gained) - count_common(features, lost)
        hidden = np.array(sorted(set(self.shadowed.tolist()).union(shadowed).difference(live, dead)), np.intp)
        return replace(
            self, live_bits=pack_bits(after), shadowed=hidden, known_counts={Stream.DEFAULT: counts}
        )
