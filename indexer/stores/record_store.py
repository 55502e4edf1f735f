"""One segment of the record store: each record as JSON in its own zstd frame, beside a few columns.

Each batch of records trains a dictionary, and a merge carries frames and dictionaries over as they are.
"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import msgspec
import numpy as np
import zstandard
from numba import njit
from numpy.typing import NDArray

from indexer.errors import DamagedError
from indexer.pmids import Pmids
from indexer.records.record import Record
from indexer.stores.array_file import ArrayFile, ArrayWriter, write_arrays

Rows: TypeAlias = NDArray[np.intp]
Columns: TypeAlias = Mapping[str, NDArray[Any]]

RECORD_COLUMNS = {
    "pmid": np.uint32,
    "version": np.uint16,
    "date": np.int32,
    "completed": np.int32,
    "revised": np.int32,
}
# What the writer knows about a copy, and the record itself does not.
ORIGIN_COLUMNS = {"order": np.uint32, "arrived": np.int64}

_DICTIONARY_BYTES = 256 << 10
_DICTIONARY_SAMPLES = 3_000
_FEWEST_SAMPLES = 64
_LEVEL = 3
_decode = msgspec.json.Decoder(Record).decode
encode_record = msgspec.json.Encoder().encode


class RecordStore:
    def __init__(self, path: Path) -> None:
        self.file = ArrayFile(path)
        self.columns = self.file.arrays
        self.pmids: Pmids = self.columns["pmid"]
        self._dictionaries: dict[int, zstandard.ZstdCompressionDict] = {}

    def __len__(self) -> int:
        return len(self.pmids)

    def find(self, pmids: Pmids) -> tuple[Rows, Rows]:
        """Every row that holds one of `pmids`: its position in `pmids`, and its number."""
        return _find(self.columns["sorted_pmids"], self.columns["sorted_rows"], pmids)

    def read(self, row: int) -> Record:
        start, end = self.columns["frame_offsets"][row : row + 2].tolist()
        number = int(self.columns["dictionary_numbers"][row])
        try:
            if number not in self._dictionaries:
                self._dictionaries[number] = zstandard.ZstdCompressionDict(self.dictionary(number))
            # A decompressor is not safe to share between threads, and a new one costs little.
            decompressor = zstandard.ZstdDecompressor(self._dictionaries[number])
            return _decode(decompressor.decompress(self.columns["frames"][start:end].data))
        except (zstandard.ZstdError, msgspec.DecodeError, IndexError):
            raise DamagedError(f"{self.file.path} is damaged; run `medsift check`") from None

    def dictionary(self, number: int) -> bytes:
        offsets = self.columns["dictionary_offsets"]
        return self.columns["dictionaries"][offsets[number] : offsets[number + 1]].tobytes()


@njit(cache=True, nogil=True)
def _find(ordered: Pmids, ordered_rows: NDArray[np.uint32], pmids: Pmids) -> tuple[Rows, Rows]:
    positions, rows = [], []
    for position, pmid in enumerate(pmids):
        if ordered[0] <= pmid <= ordered[-1]:
            place, length = 0, len(ordered)
            while length > 1:  # bisection with no branch to mispredict
                place += (length // 2) * (ordered[place + length // 2 - 1] < pmid)
                length -= length // 2
            while place < len(ordered) and ordered[place] == pmid:
                positions.append(position)
                rows.append(ordered_rows[place])
                place += 1
    return np.array(positions, np.intp), np.array(rows, np.intp)


def offsets_of(lengths: Sequence[int] | NDArray[np.integer]) -> NDArray[np.int64]:
    """Where each item starts when they lie end to end, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def write_records(path: Path, encoded: list[bytes], columns: Columns) -> None:
    """Write records from `encode_record`. Columns that are not given are zero."""
    dictionary = _trained_dictionary(encoded)
    compress = zstandard.ZstdCompressor(
        _LEVEL, zstandard.ZstdCompressionDict(dictionary), write_checksum=True, write_dict_id=False
    ).compress
    frames = bytearray()
    lengths = []
    for record in encoded:
        frame = compress(record)
        frames += frame
        lengths.append(len(frame))
    with write_arrays(path) as out:
        _add_tables(out, columns, np.array(lengths), [dictionary], np.zeros(len(encoded), np.uint32))
        out.add({"frames": np.frombuffer(frames, np.uint8)})


def copy_records(path: Path, store: RecordStore, changed: Columns) -> None:
    with write_arrays(path) as out:
        out.add({**store.columns, **changed})


def merge_records(path: Path, parts: Sequence[tuple[RecordStore, Rows]]) -> None:
    """Write the given rows of each store, in that order."""
    columns = {
        name: np.concatenate([store.columns[name][rows] for store, rows in parts])
        for name in RECORD_COLUMNS | ORIGIN_COLUMNS
    }
    lengths = np.concatenate([np.diff(store.columns["frame_offsets"])[rows] for store, rows in parts])
    dictionaries: list[bytes] = []
    numbers = []
    for store, rows in parts:
        used, renumbered = np.unique(store.columns["dictionary_numbers"][rows], return_inverse=True)
        numbers.append(renumbered + len(dictionaries))
        dictionaries += map(store.dictionary, used)
    with write_arrays(path) as out:
        _add_tables(out, columns, lengths, dictionaries, np.concatenate(numbers))
        runs = (run for store, rows in parts for run in _frame_runs(store, rows))
        out.add_chunks("frames", np.uint8, (int(lengths.sum()),), runs)


def _frame_runs(store: RecordStore, rows: Rows) -> Iterator[NDArray[np.uint8]]:
    offsets = store.columns["frame_offsets"]
    for run in np.split(rows, np.flatnonzero(np.diff(rows) != 1) + 1):
        if len(run):
            yield store.columns["frames"][offsets[run[0]] : offsets[run[-1] + 1]]


def _add_tables(
    out: ArrayWriter,
    columns: Columns,
    frame_lengths: NDArray[np.integer],
    dictionaries: list[bytes],
    dictionary_numbers: NDArray[np.integer],
) -> None:
    for name, dtype in (RECORD_COLUMNS | ORIGIN_COLUMNS).items():
        out.add({name: np.asarray(columns.get(name, np.zeros(len(frame_lengths))), dtype)})
    by_pmid = np.argsort(columns["pmid"], kind="stable")
    out.add(
        {
            "sorted_pmids": columns["pmid"][by_pmid].astype(np.uint32),
            "sorted_rows": by_pmid.astype(np.uint32),
            "frame_offsets": offsets_of(frame_lengths),
            "dictionary_numbers": dictionary_numbers.astype(np.uint32),
            "dictionary_offsets": offsets_of([len(dictionary) for dictionary in dictionaries]),
            "dictionaries": np.frombuffer(b"".join(dictionaries), np.uint8),
        }
    )


def _trained_dictionary(encoded: list[bytes]) -> bytes:
    samples: list[Any] = [record[: 8 << 10] for record in encoded[:: 1 + len(encoded) // _DICTIONARY_SAMPLES]]
    if len(samples) < _FEWEST_SAMPLES:
        return b""
    size = max(1 << 10, min(_DICTIONARY_BYTES, sum(map(len, samples)) // 12))
    return zstandard.train_dictionary(
        size, samples, k=200, d=8, f=20, steps=1, split_point=1.0, level=_LEVEL
    ).as_bytes()
