"""A run of rows in the record store and the feature streams, and which of them still count."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from indexer.damage import file_status, is_suspect
from indexer.features import Stream
from indexer.pmids import Pmids
from indexer.snapshot.folder import DataFolder
from indexer.stores.array_file import ArrayFile
from indexer.stores.record_store import RecordFile, RecordStore, Rows
from indexer.stores.stream import (
    Bits,
    Counts,
    StreamSegment,
    open_stream,
    pack_bits,
    unpack_bits,
)
from indexer.stores.stream_rows import count_common


class SegmentStores:
    def __init__(self, name: str, store: RecordStore, streams: Mapping[Stream, StreamSegment]) -> None:
        self.name, self.store, self.streams = name, store, streams

    def verify(self, listed_at: int) -> None:
        """Raises DamagedError rather than let a kernel read a changed file."""


class SegmentFiles(SegmentStores):
    def __init__(self, folder: DataFolder, name: str) -> None:
        records, stream_file = RecordFile(folder.records_file(name)), ArrayFile(folder.stream_file(name))
        super().__init__(name, records, {stream: open_stream(stream_file, stream) for stream in Stream})
        self._checks = {records.file.path: records.verify_tables, stream_file.path: stream_file.verify}
        self._accepted: dict[Path, int] = {}  # each file's time of change

    def verify(self, listed_at: int) -> None:
        for path, check in self._checks.items():
            status = file_status(path)
            if self._accepted.get(path) != status.st_mtime_ns:
                if path in self._accepted or is_suspect(status, listed_at):
                    check()
                self._accepted[path] = status.st_mtime_ns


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
    live_counts: Mapping[Stream, Counts]  # of each common feature, so that dead rows never sway a model

    @staticmethod
    def all_live(files: SegmentFiles) -> "Segment":
        counts = {stream: segment.common_counts.copy() for stream, segment in files.streams.items()}
        return Segment(files, pack_bits(np.ones(len(files.store), bool)), np.empty(0, np.intp), counts)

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
        counts = {
            stream: self.live_counts[stream] + count_common(segment, gained) - count_common(segment, lost)
            for stream, segment in self.files.streams.items()
        }
        hidden = set(self.shadowed.tolist()).union(shadowed).difference(live, dead)
        return replace(
            self, live_bits=pack_bits(after), shadowed=np.array(sorted(hidden), np.intp), live_counts=counts
        )
