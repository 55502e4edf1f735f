"""`named_features` for thousands of records at once, keys only.

A kernel cuts the text at ASCII breaks and finds the different pieces. Only a piece that the process has not
met before goes through the full rules in Python, so those rules are still written once.
"""

import re
import sys
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numba import njit
from numpy.typing import NDArray

from indexer.features import (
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
from indexer.records.record import Record
from indexer.stores.hash_table import find_slot, with_room
from indexer.stores.record_store import offsets_of
from indexer.stores.stream import FeatureRows

# XML cannot hold the characters below tab. Those up to 7 announce a feature type, and 8 ends a record.
_END = TYPE_COUNT
_MAX_REMEMBERED_PIECES = 600_000
_MARKS = [chr(kind) for kind in range(TYPE_COUNT)]
_UNSAFE = re.compile(r"[\x00-\x08\ud800-\udfff]")
_WHOLE_WORDS = (FeatureType.WORD.value, FeatureType.TITLE.value)
Bytes = NDArray[np.uint8]


def _break_table() -> NDArray[np.bool_]:
    breaks = np.zeros((TYPE_COUNT, 256), bool)
    breaks[:, : _END + 1] = True
    breaks[list(_WHOLE_WORDS), :128] = [not chr(code).isalnum() for code in range(128)]
    breaks[FeatureType.W, list(f" \n{MSCANNER_BREAKS}".encode())] = True
    return breaks


_BREAKS = _break_table()


class _PieceKeys(dict[bytes, bytes]):
    def __missing__(self, piece: bytes) -> bytes:
        if len(self) > _MAX_REMEMBERED_PIECES:
            self.clear()
        kind, text = piece[0], piece[1:].decode()
        if kind in _WHOLE_WORDS and text.isascii():  # the kernel has cut it down to one word already
            word = text.lower()
            keys = feature_key(kind, word).to_bytes(8, sys.byteorder) if is_default_word(word) else b""
        else:
            names = SPLITTERS[kind](text) if kind in SPLITTERS else [text]
            keys = b"".join([feature_key(kind, name).to_bytes(8, sys.byteorder) for name in names])
        self[piece] = keys
        return keys


_PIECE_KEYS = _PieceKeys()


def feature_rows(records: Sequence[Record], stream: Stream, *, with_qualifiers: bool = False) -> FeatureRows:
    """A row may list a key more than once."""
    text: list[str] = []
    for record in records:
        # NLM gives each record a status. Those without may never have been XML, and so may hold a mark.
        is_own = not record.status
        for kind, names in feature_sources(record, stream, with_qualifiers=with_qualifiers):
            plain = [_UNSAFE.sub(" ", name) for name in names] if is_own else names
            text += (_MARKS[kind], _MARKS[kind].join(plain))
        text.append(chr(_END))
    pieces, row_starts, numbers = _cut(np.frombuffer("".join(text).encode(), np.uint8), _BREAKS, len(records))
    keys = list(map(_PIECE_KEYS.__getitem__, pieces.tobytes().split(bytes([_END]))[:-1]))
    key_starts = offsets_of(np.fromiter(map(len, keys), np.int64, len(keys)) // 8)
    return FeatureRows(*_expand(row_starts, numbers, key_starts, np.frombuffer(b"".join(keys), np.uint64)))


def distinct_feature_rows(records: Sequence[Record], stream: Stream) -> FeatureRows:
    offsets, keys = feature_rows(records, stream)
    rows = [np.unique(keys[start:end]) for start, end in pairwise(offsets.tolist())]
    return FeatureRows(offsets_of([len(row) for row in rows]), np.concatenate([keys[:0], *rows]))


@njit(cache=True, nogil=True)
def _cut(
    text: Bytes, breaks: NDArray[np.bool_], rows: int
) -> tuple[Bytes, NDArray[np.int64], NDArray[np.int32]]:
    """The different pieces, each between its type and an end mark; and each row's pieces by number."""
    most = len(text) // 2 + 1
    pieces, numbers = np.empty(len(text) + most, np.uint8), np.empty(most, np.int32)
    hashes, row_starts = np.empty(most, np.uint64), np.zeros(rows + 1, np.int64)
    table = np.full(1 << 12, -1, np.int32)
    kind = at = row = known = listed = written = 0
    while at < len(text):
        start, hashed = at, np.uint64(kind + 1)
        while not breaks[kind, text[at]]:
            hashed = ((hashed ^ (hashed >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15)) + text[at]
            at += 1
        if at > start:
            hashed *= np.uint64(0xBF58476D1CE4E5B9)
            slot = find_slot(table, hashes, hashed)
            numbers[listed] = table[slot]
            if table[slot] < 0:
                numbers[listed] = table[slot] = known
                hashes[known] = hashed
                known += 1
                table = with_room(table, hashes, known)
                pieces[written] = kind
                for place in range(start, at):
                    written += 1
                    pieces[written] = text[place]
                pieces[written + 1] = _END
                written += 2
            listed += 1
        if text[at] == _END:
            row += 1
            row_starts[row] = listed
        elif text[at] < _END:
            kind = text[at]
        at += 1
    return pieces[:written], row_starts, numbers[:listed]


@njit(cache=True, nogil=True)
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
