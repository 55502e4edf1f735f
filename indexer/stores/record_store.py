"""One segment of the record store: records as lines of JSON in small zstd frames, beside a few columns.

Each batch of records trains a dictionary. A merge carries dictionaries and whole frames over as they are.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import groupby, islice, pairwise
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import msgspec
import numpy as np
import zstandard
from numpy.typing import NDArray
from xxhash import xxh3_64

from indexer.damage import ADVICE
from indexer.errors import DamagedError
from indexer.kernels import kernel
from indexer.pmids import Pmids
from indexer.records.record import Record
from indexer.stores.array_file import ArrayFile, write_arrays
from indexer.threads import CORES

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
_OFTEN_CONSTANT = ("version", *ORIGIN_COLUMNS)  # then stored as one value

# Neighbours share a journal and much else. Larger frames save little more, and are slower to read from.
FRAME_BYTES = 16 << 10
_DICTIONARY_BYTES = 256 << 10
_DICTIONARY_SAMPLES = 3_000
_FEWEST_SAMPLES = 64
_LEVEL = 6
_FRAMES_A_THREAD = 16  # fewer are unpacked sooner than a thread starts
decode_record = msgspec.json.Decoder(Record).decode
encode_record = msgspec.json.Encoder().encode


class _Frame(NamedTuple):
    data: bytes | NDArray[np.uint8]
    rows: int
    dictionary: int


class RecordStore:
    def __init__(self, arrays: Columns, name: str) -> None:
        self.name = name
        self.pmids: Pmids = arrays["pmid"]
        self.columns = {
            **arrays,
            **{column: np.broadcast_to(arrays[column], len(self.pmids)) for column in _OFTEN_CONSTANT},
        }
        # Each is a copy, and all of PubMed's would take 400 MB.
        self._last_dictionary: tuple[int, zstandard.ZstdCompressionDict | None] = -1, None
        self._last_read: tuple[int, list[bytes]] = 0, []  # a frame's first row, and its lines

    def __len__(self) -> int:
        return len(self.pmids)

    @property
    def nbytes(self) -> int:
        return sum(column.nbytes for column in self.columns.values())

    def find(self, pmids: Pmids) -> tuple[Rows, Rows]:
        """Every row that holds one of `pmids`: its position in `pmids`, and its number."""
        return _find(self.columns["sorted_pmids"], self.columns["sorted_rows"], pmids)

    def read(self, row: int) -> Record:
        return decode_record(self.encoded(row))

    def encoded(self, row: int) -> bytes:
        first, lines = self._last_read
        if not first <= row < first + len(lines):
            number, first = row, row  # format 1 has a frame for each row
            if (starts := self.columns.get("frame_rows")) is not None:
                number = int(starts.searchsorted(np.uint32(row), "right")) - 1
                first = int(starts[number])
            lines = self._lines(number)
            self._last_read = first, lines
        return lines[row - first]

    def encoded_rows(self, rows: Rows) -> list[bytes]:
        """Far quicker than one at a time, since the frames are unpacked on all cores. The rows must rise."""
        frames, places = rows, np.zeros_like(rows)  # format 1 has a frame for each row
        if (starts := self.columns.get("frame_rows")) is not None:
            frames = starts.searchsorted(rows.astype(np.uint32), "right") - 1
            places = rows - starts[frames]
        distinct, counts = np.unique(frames, return_counts=True)
        wanted, found = iter(places.tolist()), []
        with self._naming_damage():
            for text, count in zip(self._unpacked(distinct), counts.tolist(), strict=True):
                start = line = 0
                for place in islice(wanted, count):
                    for _ in range(place - line):
                        start = text.index(b"\n", start) + 1
                    line, end = place, text.find(b"\n", start)
                    found.append(text[start:end] if end >= 0 else text[start:])
        return found

    def frames_of(self, rows: Rows) -> Iterator[_Frame]:
        """Frames that hold just these rows, which must rise. Only one that loses a row is packed again."""
        starts = self.columns.get("frame_rows", np.arange(len(self) + 1))
        bounds, sizes = np.searchsorted(rows, starts).tolist(), np.diff(starts).tolist()
        compressors: dict[int, zstandard.ZstdCompressor] = {}
        for number, (start, end) in enumerate(pairwise(bounds)):
            dictionary = int(self.columns["dictionary_numbers"][number])
            if end - start == sizes[number]:
                yield _Frame(self._frame(number), end - start, dictionary)
            elif end > start:
                if dictionary not in compressors:
                    compressors = {dictionary: _compressor(self.dictionary(dictionary), _LEVEL)}
                text = b"\n".join(map(self.encoded, rows[start:end].tolist()))
                yield _Frame(compressors[dictionary].compress(text), end - start, dictionary)

    def dictionary(self, number: int) -> bytes:
        return self._mapped_dictionary(number).tobytes()

    def _mapped_dictionary(self, number: int) -> Any:
        start, end = self.columns["dictionary_offsets"][number : number + 2].tolist()
        return self.columns["dictionaries"][start:end]

    def _frame(self, number: int) -> NDArray[np.uint8]:
        start, end = self.columns["frame_offsets"][number : number + 2].tolist()
        return self.columns["frames"][start:end]

    def _lines(self, frame: int) -> list[bytes]:
        with self._naming_damage():
            decompressor = self._decompressor(int(self.columns["dictionary_numbers"][frame]))
            return decompressor.decompress(self._frame(frame).data).split(b"\n")

    def _unpacked(self, frames: Rows) -> Iterator[bytes]:
        data, offsets = self.columns["frames"].data, self.columns["frame_offsets"]
        spans = zip(
            self.columns["dictionary_numbers"][frames].tolist(),
            offsets[frames].tolist(),
            offsets[frames + 1].tolist(),
            strict=True,
        )
        for dictionary, group in groupby(spans, itemgetter(0)):
            packed: list[Any] = [data[start:end] for _, start, end in group]
            threads = min(CORES, len(packed) // _FRAMES_A_THREAD)
            unpacked = self._decompressor(dictionary).multi_decompress_to_buffer(packed, threads=threads)
            yield from (unpacked[number].tobytes() for number in range(len(packed)))

    def _decompressor(self, dictionary: int) -> zstandard.ZstdDecompressor:
        """One is not safe to share between threads, and a new one costs little."""
        number, loaded = self._last_dictionary
        if number != dictionary:
            loaded = zstandard.ZstdCompressionDict(self._mapped_dictionary(dictionary))
            self._last_dictionary = dictionary, loaded
        return zstandard.ZstdDecompressor(loaded)

    @contextmanager
    def _naming_damage(self) -> Iterator[None]:
        try:
            yield
        except (zstandard.ZstdError, IndexError, MemoryError, ValueError):  # a header may claim any size
            raise DamagedError(f"{self.name} is damaged; {ADVICE}") from None


class RecordFile(RecordStore):
    def __init__(self, path: Path) -> None:
        self.file = ArrayFile(path)
        super().__init__(self.file.arrays, str(path))

    def _unpacked(self, frames: Rows) -> Iterator[bytes]:
        # PubMed outgrows the page cache, and a ranking would wait for each of a thousand frames in turn.
        offsets = self.columns["frame_offsets"]
        self.file.prefetch("frames", zip(offsets[frames].tolist(), offsets[frames + 1].tolist(), strict=True))
        return super()._unpacked(frames)

    def verify_tables(self) -> None:
        """Each frame has its own checksum, so damage there costs only the reading of its few records."""
        if self.file.meta and self.file.meta["tables"] != _tables_hash(self.file.arrays):
            raise DamagedError(f"{self.name} is damaged: its checksum does not match")


@kernel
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


def record_columns(records: Sequence[Record]) -> Columns:
    return {
        name: np.array([getattr(record, name) for record in records], dtype)
        for name, dtype in RECORD_COLUMNS.items()
    }


def write_records(path: Path, encoded: list[bytes], columns: Columns) -> None:
    """Write records from `encode_record`. Columns that are not given are zero."""
    dictionary = _trained_dictionary(encoded)
    _write(path, columns, _packed(encoded, _compressor(dictionary, _LEVEL)), [dictionary])


def records_in_memory(records: Sequence[Record]) -> RecordStore:
    """Packed for speed rather than size."""
    frames = _packed(list(map(encode_record, records)), _compressor(b"", 1))
    data = np.frombuffer(b"".join(frame.data for frame in frames), np.uint8)  # type: ignore[misc]
    arrays = {**_tables(record_columns(records), frames, [b""]), "frames": data}
    for array in arrays.values():
        array.flags.writeable = False  # like a mapped file's, so that one compiled kernel serves both
    return RecordStore(arrays, "a record in memory")


def merge_records(path: Path, parts: Sequence[tuple[RecordStore, Rows]], **changed: NDArray[Any]) -> None:
    """Write the given rows of each store, in that order, with new values for the `changed` columns."""
    columns = {
        name: np.concatenate([store.columns[name][rows] for store, rows in parts])
        for name in RECORD_COLUMNS | ORIGIN_COLUMNS
    }
    frames: list[_Frame] = []
    dictionaries: list[bytes] = []
    for store, rows in parts:
        renumbered: dict[int, int] = {}
        for data, count, dictionary in store.frames_of(rows):
            frames.append(
                _Frame(data, count, renumbered.setdefault(dictionary, len(dictionaries) + len(renumbered)))
            )
        dictionaries += map(store.dictionary, renumbered)
    _write(path, columns | changed, frames, dictionaries)


def _write(path: Path, columns: Columns, frames: list[_Frame], dictionaries: list[bytes]) -> None:
    tables = _tables(columns, frames, dictionaries)
    with write_arrays(path, {"tables": _tables_hash(tables)}) as out:
        out.add(tables)
        chunks = (np.frombuffer(frame.data, np.uint8) for frame in frames)
        out.add_chunks("frames", np.uint8, (int(tables["frame_offsets"][-1]),), chunks)


def _tables(columns: Columns, frames: list[_Frame], dictionaries: list[bytes]) -> Columns:
    tables: dict[str, NDArray[Any]] = {}
    for name, dtype in (RECORD_COLUMNS | ORIGIN_COLUMNS).items():
        values = np.array(columns.get(name, np.zeros(len(columns["pmid"]))), dtype)
        tables[name] = values[:1] if name in _OFTEN_CONSTANT and (values == values[0]).all() else values
    by_pmid = np.argsort(tables["pmid"], kind="stable")
    return tables | {
        "sorted_pmids": tables["pmid"][by_pmid],
        "sorted_rows": by_pmid.astype(np.uint32),
        "frame_offsets": offsets_of([len(frame.data) for frame in frames]),
        "frame_rows": offsets_of([frame.rows for frame in frames]).astype(np.uint32),
        "dictionary_numbers": np.array([frame.dictionary for frame in frames], np.uint32),
        "dictionary_offsets": offsets_of([len(dictionary) for dictionary in dictionaries]),
        "dictionaries": np.frombuffer(b"".join(dictionaries), np.uint8),
    }


def _tables_hash(arrays: Columns) -> str:
    digest = xxh3_64()
    for name in sorted(arrays.keys() - {"frames"}):
        digest.update(arrays[name].data)
    return digest.hexdigest()


def _packed(encoded: list[bytes], compressor: zstandard.ZstdCompressor) -> list[_Frame]:
    starts = offsets_of([len(line) for line in encoded])[:-1]
    cuts = np.flatnonzero(np.diff(starts // FRAME_BYTES, prepend=-1)).tolist()
    return [
        _Frame(compressor.compress(b"\n".join(encoded[start:end])), end - start, 0)
        for start, end in pairwise([*cuts, len(encoded)])
    ]


def _compressor(dictionary: bytes, level: int) -> zstandard.ZstdCompressor:
    return zstandard.ZstdCompressor(
        level, zstandard.ZstdCompressionDict(dictionary), write_checksum=True, write_dict_id=False
    )


def _trained_dictionary(encoded: list[bytes]) -> bytes:
    samples: list[Any] = [record[: 8 << 10] for record in encoded[:: 1 + len(encoded) // _DICTIONARY_SAMPLES]]
    if len(samples) < _FEWEST_SAMPLES:
        return b""
    size = max(1 << 10, min(_DICTIONARY_BYTES, sum(map(len, samples)) // 12))
    return zstandard.train_dictionary(
        size, samples, k=200, d=8, f=20, steps=1, split_point=1.0, level=3
    ).as_bytes()
