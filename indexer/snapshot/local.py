"""Records that are ranked and searched beside a snapshot, but never written to the data folder."""

import threading
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Generic, TypeVar

from indexer.documents.index import index_in_memory
from indexer.documents.searcher import IndexView
from indexer.pmids import pmid_array, pmid_set
from indexer.records.record import Record
from indexer.snapshot.segment import Segment, SegmentStores
from indexer.stores.record_store import RecordStore, records_in_memory
from indexer.trimming import within_limits

T = TypeVar("T")


class LocalRecords:
    """Belongs to no snapshot, so keep it. Its stream, columns and search index are built when needed."""

    def __init__(self, records: Iterable[Record]) -> None:
        held = [within_limits(record) for record in records]
        self.pmids = pmid_array([record.pmid for record in held])
        if len(pmid_set(self.pmids)) < len(held):
            raise ValueError("two local records have one id")
        self.segments = (Segment.all_live(SegmentStores("", records_in_memory(held))),) if held else ()
        self.index = _Once(partial(_index, self.segments))

    def __iter__(self) -> Iterator[Record]:
        return (record for segment in self.segments for record in _records(segment.store))

    @property
    def nbytes(self) -> int:
        """Once all is built."""
        return 2 * sum(segment.store.nbytes for segment in self.segments)


def _records(store: RecordStore) -> Iterator[Record]:
    return map(store.read, range(len(store)))


def _index(segments: tuple[Segment, ...]) -> IndexView:
    return index_in_memory(record for segment in segments for record in _records(segment.store))


class _Once(Generic[T]):
    def __init__(self, build: Callable[[], T]) -> None:
        self._build = build
        self._built: list[T] = []
        self._lock = threading.Lock()

    def __call__(self) -> T:
        with self._lock:
            if not self._built:
                self._built.append(self._build())
        return self._built[0]
