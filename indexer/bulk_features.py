"""`named_features` for thousands of records at once, keys only.

A kernel cuts the text at ASCII breaks and looks each piece up. Only a piece that the process has not
met before goes through the full rules in Python, so those rules are still written once.
"""

import re
import struct
import threading
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from indexer.arrays import Scalar
from indexer.concepts.labels import name_of, spans_in_bytes
from indexer.features import (
    FEATURES_VERSION,
    FIRST_WITH_LABELS,
    MSCANNER_BREAKS,
    SPLITTERS,
    TYPE_COUNT,
    FeatureType,
    Keys,
    Stream,
    feature_key,
    feature_sources,
    is_default_word,
)
from indexer.kernels import inline_kernel, kernel
from indexer.records.record import Record
from indexer.stores.hash_table import find_slot, with_room
from indexer.stores.record_store import offsets_of
from indexer.stores.stream import FeatureRows

# XML cannot hold the characters below tab. Those up to 7 announce a feature type, and 8 ends a record.
_END = TYPE_COUNT
_LABELLED = 16  # added to the type of a piece that is a labelled name
_MAX_REMEMBERED_PIECES = 2_000_000  # which take some 60 MB
_MARKS = [chr(kind) for kind in range(TYPE_COUNT)]
_UNSAFE = re.compile(r"[\x00-\x08\ud800-\udfff]")
_WHOLE_WORDS = (FeatureType.WORD.value, FeatureType.TITLE.value)
_packed = struct.Struct("=Q").pack
Bytes = NDArray[np.uint8]


def _break_table() -> NDArray[np.bool_]:
    breaks = np.zeros((TYPE_COUNT, 256), bool)
    breaks[:, : _END + 1] = True
    breaks[list(_WHOLE_WORDS), :128] = [not chr(code).isalnum() for code in range(128)]
    breaks[FeatureType.W, list(f" \n{MSCANNER_BREAKS}".encode())] = True
    return breaks


_BREAKS = _break_table()


def _keys_of(piece: str) -> bytes:
    kind, text = ord(piece[0]), piece[1:]
    if kind > _END:
        return _packed(feature_key(kind - _LABELLED, name)) if (name := name_of(text)) else b""
    if kind in _WHOLE_WORDS and text.isascii():  # the kernel has cut it down to one word already
        return _packed(feature_key(kind, word)) if is_default_word(word := text.lower()) else b""
    names = SPLITTERS[kind](text) if kind in SPLITTERS else [text]
    return b"".join([_packed(feature_key(kind, name)) for name in names])


class _KnownPieces:
    """The pieces that this process has met, numbered in a hash table, and the keys of each."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._count = 0

    def rows(self, text: Bytes, labelled: NDArray[np.int64], rows: int) -> FeatureRows:
        with self._lock:
            known, self._count = self._count, 0  # so that work which is cut short leaves nothing half known
            if not 0 < known <= _MAX_REMEMBERED_PIECES:
                known, self._table, self._hashes = 0, np.full(1 << 12, -1, np.int32), np.empty(0, np.uint64)
                self._key_starts, self._keys = np.zeros(1, np.int64), np.empty(0, np.uint64)
            self._hashes = _with_room_after(self._hashes, known, len(text) // 2 + 1 + len(labelled))
            self._table, new, row_starts, numbers = _cut(
                text, _BREAKS, labelled, rows, self._table, self._hashes, known
            )
            keys = list(map(_keys_of, new.tobytes().decode().split(chr(_END))[:-1]))
            ends = self._key_starts[known] + offsets_of(np.fromiter(map(len, keys), np.int64, len(keys)) // 8)
            self._key_starts = _with_room_after(self._key_starts, known, len(ends))
            self._key_starts[known : known + len(ends)] = ends
            self._keys = _with_room_after(self._keys, ends[0], ends[-1] - ends[0])
            self._keys[ends[0] : ends[-1]] = np.frombuffer(b"".join(keys), np.uint64)
            self._count = known + len(keys)
            return FeatureRows(*_expand(row_starts, numbers, self._key_starts, self._keys))


def _with_room_after(array: NDArray[Scalar], used: int, more: int) -> NDArray[Scalar]:
    if used + more <= len(array):
        return array
    larger = np.empty(2 * used + more, array.dtype)  # what is never written takes no memory
    larger[:used] = array[:used]
    return larger


_KNOWN_PIECES = _KnownPieces()


def feature_rows(
    records: Sequence[Record],
    stream: Stream,
    *,
    with_qualifiers: bool = False,
    version: int = FEATURES_VERSION,
) -> FeatureRows:
    """A row may list a key more than once."""
    has_labels = stream is Stream.DEFAULT and version >= FIRST_WITH_LABELS
    text: list[str] = []
    for record in records:
        # NLM gives each record a status. Those without may never have been XML, and so may hold a mark.
        is_own = not record.status
        for kind, names in feature_sources(record, stream, with_qualifiers, version):
            plain = [_UNSAFE.sub(" ", name) for name in names] if is_own else names
            text += (_MARKS[kind], _MARKS[kind].join(plain))
        text.append(chr(_END))
    data = np.frombuffer("".join(text).encode(), np.uint8)
    labelled = spans_in_bytes(data if has_labels else data[:0])
    return _KNOWN_PIECES.rows(data, labelled, len(records))


def distinct_feature_rows(records: Sequence[Record], stream: Stream) -> FeatureRows:
    offsets, keys = feature_rows(records, stream)
    rows = [np.unique(keys[start:end]) for start, end in pairwise(offsets.tolist())]
    return FeatureRows(offsets_of([len(row) for row in rows]), np.concatenate([keys[:0], *rows]))


@kernel
def _cut(
    text: Bytes,
    breaks: NDArray[np.bool_],
    labelled: NDArray[np.int64],
    rows: int,
    table: NDArray[np.int32],
    hashes: NDArray[np.uint64],
    known: int,
) -> tuple[NDArray[np.int32], Bytes, NDArray[np.int64], NDArray[np.int32]]:
    """The table with the new pieces in it; those, each between its type and an end mark; and each row's
    pieces by number. Each `labelled` stretch among words is a piece too.
    """
    most = len(text) // 2 + 1 + len(labelled)
    pieces, numbers = np.empty(3 * len(text) + 2 * most, np.uint8), np.empty(most, np.int32)
    row_starts = np.zeros(rows + 1, np.int64)
    kind = at = row = listed = written = label = 0
    while at < len(text):
        if label < len(labelled) and labelled[label, 0] < at:
            start, end = labelled[label]
            label, its_kind = label + 1, kind + _LABELLED
            end = end if kind in _WHOLE_WORDS else start
            hashed = np.uint64(its_kind + 1)
            for place in range(start, end):
                hashed = mixed(hashed, text[place])
        else:
            start, its_kind, hashed = at, kind, np.uint64(kind + 1)
            while not breaks[kind, text[at]]:
                hashed = mixed(hashed, text[at])
                at += 1
            end = at
        if end > start:
            hashed *= np.uint64(0xBF58476D1CE4E5B9)
            slot = find_slot(table, hashes, hashed)
            numbers[listed] = table[slot]
            if table[slot] < 0:
                numbers[listed] = table[slot] = known
                hashes[known] = hashed
                known += 1
                table = with_room(table, hashes, known)
                pieces[written] = its_kind
                for place in range(start, end):
                    written += 1
                    pieces[written] = text[place]
                pieces[written + 1] = _END
                written += 2
            listed += 1
        if label < len(labelled) and labelled[label, 0] < at:
            continue  # before the type can change
        if text[at] == _END:
            row += 1
            row_starts[row] = listed
        elif text[at] < _END:
            kind = text[at]
        at += 1
    return table, pieces[:written], row_starts, numbers[:listed]


@inline_kernel
def mixed(hashed: np.uint64, byte: np.uint8) -> np.uint64:
    return ((hashed ^ (hashed >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15)) + byte


@kernel
def _expand(
    row_starts: NDArray[np.int64], numbers: NDArray[np.int32], key_starts: NDArray[np.int64], keys: Keys
) -> tuple[NDArray[np.int64], Keys]:
    total = 0
    for number in numbers:
        total += key_starts[number + 1] - key_starts[number]
    offsets, expanded = np.zeros(len(row_starts), np.int64), np.empty(total, np.uint64)
    written = 0
    for row in range(len(row_starts) - 1):
        for number in numbers[row_starts[row] : row_starts[row + 1]]:
            for place in range(key_starts[number], key_starts[number + 1]):
                expanded[written] = keys[place]
                written += 1
        offsets[row + 1] = written
    return offsets, expanded
