"""One generation of an edition: its segments, their masks, its deletions and its ledger, in one file."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import zstandard
from numpy.typing import DTypeLike, NDArray

from indexer.damage import file_status
from indexer.documents.schema import SCHEMA_VERSION
from indexer.errors import RebuildNeededError
from indexer.features import FEATURES_VERSION, Stream
from indexer.pmids import Pmids
from indexer.snapshot.folder import DataFolder
from indexer.snapshot.left_out import LeftOut
from indexer.snapshot.segment import Segment, open_files
from indexer.snapshot.sources import AppliedSource, SourceKind
from indexer.stores.array_file import ArrayFile, write_arrays
from indexer.stores.record_store import Columns, RecordFile, Rows
from indexer.stores.stream import Bits

# The columns of a tombstone, which remembers a deletion so that no older copy can undo it.
TOMBSTONE_COLUMNS = ("pmid", "version", "order", "revised", "arrived")
Tombstones = NDArray[np.int64]  # sorted by PMID


class Header(msgspec.Struct, frozen=True):
    edition: str = ""
    generation: int = 0
    label: str = ""
    sources: tuple[AppliedSource, ...] = ()
    latest_arrival: int = 0
    data_date: int = 0
    scope: str = ""  # the query that NLM's records must match to be kept
    features_version: int = FEATURES_VERSION
    schema_version: int = SCHEMA_VERSION

    @property
    def needs_rebuild(self) -> bool:
        return (self.features_version, self.schema_version) != (FEATURES_VERSION, SCHEMA_VERSION)


@dataclass(frozen=True)
class State:
    header: Header = field(default_factory=Header)
    segments: tuple[Segment, ...] = ()
    tombstones: Tombstones = field(default_factory=lambda: np.empty((0, len(TOMBSTONE_COLUMNS)), np.int64))
    # Records that the user fetched or indexed, and whose copy is now NLM's. No scope leaves them out.
    added: Pmids = field(default_factory=lambda: np.empty(0, np.uint32))
    left_out: LeftOut = field(default_factory=LeftOut)

    @property
    def size(self) -> int:
        return sum(segment.live_count for segment in self.segments)

    def unnumbered(self) -> Pmids:
        """The live records that came from no numbered file of NLM's, in no order."""
        return self._of_files(lambda order: (order % 2 == 1) | (order == 0))  # 0 for local records

    def indexed_by_hand(self) -> Pmids:
        """Likewise, those that came from a numbered file that was given to `medsift index`."""
        orders = [
            2 * each.number for each in self.header.sources if each.kind is SourceKind.LOCAL and each.number
        ]
        return self._of_files(lambda order: np.isin(order, orders))

    def _of_files(self, is_chosen: Callable[[NDArray[np.uint32]], NDArray[np.bool_]]) -> Pmids:
        found = (s.store.pmids[s.live() & is_chosen(s.store.columns["order"])] for s in self.segments)
        return np.concatenate([np.empty(0, np.uint32), *found])


def write_state(folder: DataFolder, state: State) -> None:
    """Every commit writes all of it, so it holds what dead rows took from the counts, which packs small."""
    header = state.header
    arrays: dict[str, NDArray[Any]] = {"added": state.added, "left_out": state.left_out.cells}
    for segment in state.segments:
        name = segment.files.name
        arrays |= {f"{name}.live": segment.live_bits, f"{name}.shadowed": segment.shadowed.astype(np.uint32)}
        arrays[f"{name}.{Stream.DEFAULT}"] = segment.files.stream().common_counts - segment.live_counts()
    meta = {
        "header": msgspec.to_builtins(header),
        "segments": [segment.files.name for segment in state.segments],
        "left_out": state.left_out.records,
        "packed": True,
    }
    with write_arrays(folder.state_file(header.edition, header.generation), meta) as out:
        out.add({"tombstones": state.tombstones, **_packed(arrays)})


def _packed(arrays: Columns) -> Columns:
    compress = zstandard.ZstdCompressor(1).compress
    return {name: np.frombuffer(compress(array.tobytes()), np.uint8) for name, array in arrays.items()}


class StateFile:
    """Reading the header and the masks needs neither the streams nor Tantivy, so a reindex can start here."""

    def __init__(self, folder: DataFolder, path: Path) -> None:
        self._folder = folder
        self._file = ArrayFile(path)
        self._file.verify()
        self.header = msgspec.convert(self._file.meta["header"], Header)
        self.segment_names: list[str] = self._file.meta["segments"]
        self.tombstones: Tombstones = self._file.arrays["tombstones"].copy()
        self.written_at = file_status(path).st_mtime_ns
        self._is_packed = "packed" in self._file.meta  # format 1 is not

    @property
    def row_count(self) -> int:
        return sum(int(np.bitwise_count(self._masks(name)[0]).sum()) for name in self.segment_names)

    def masked_stores(self) -> list[tuple[RecordFile, Bits, Rows]]:
        """Each segment's records, with its live bits and its shadowed rows."""
        return [(RecordFile(self._folder.records_file(n)), *self._masks(n)) for n in self.segment_names]

    def without_segments(self) -> State:
        if not self._is_packed:
            return State(self.header, (), self.tombstones)
        left_out = LeftOut(self._file.meta["left_out"], self._array("left_out", np.uint32))
        return State(self.header, (), self.tombstones, self._array("added", np.uint32), left_out)

    def load(self) -> State:
        if self.header.features_version > FEATURES_VERSION or self.header.schema_version > SCHEMA_VERSION:
            raise RebuildNeededError(
                f"The indexes in {self._folder.path} were built by another release. Run `medsift reindex`."
            )
        return replace(self.without_segments(), segments=tuple(map(self._segment, self.segment_names)))

    def _segment(self, name: str) -> Segment:
        files = open_files(self._folder, name)
        files.verify(self.written_at)
        counts = self._array(f"{name}.{Stream.DEFAULT}", np.int32)
        if self._is_packed:
            counts = files.stream().common_counts - counts
        return Segment(files, *self._masks(name), {Stream.DEFAULT: counts})

    def _masks(self, name: str) -> tuple[Bits, Rows]:
        return self._array(f"{name}.live", np.uint8), self._array(f"{name}.shadowed", np.uint32).astype(
            np.intp
        )

    def _array(self, name: str, dtype: DTypeLike) -> NDArray[Any]:
        stored = self._file.arrays[name]
        return (np.frombuffer(zstandard.decompress(stored.data), dtype) if self._is_packed else stored).copy()
