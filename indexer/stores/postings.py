"""Which rows of a segment have each term. A term goes by a hash of its text, and its *key* is that hash
followed by three bits for its tier.

A term's rows are stored as the gaps between them, seven bits to a byte, or as a bitmap if that is no larger.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.features import Keys, union_keys
from indexer.kernels import kernel
from indexer.stores.record_store import Rows, offsets_of
from indexer.stores.stream import Bits

TIER_BITS = 3
_MERGED_BYTES = 1 << 20  # are unpacked at a time

Numbers = NDArray[np.int32]
Pairs = tuple[Numbers, Numbers]  # terms by number, and their rows. Each term's rows rise


class Postings(NamedTuple):
    keys: Keys  # sorted
    starts: NDArray[np.uint32]
    data: NDArray[np.uint8]
    bitmap_bytes: int  # a list of this length is a bitmap


def build_postings(keys: Keys, rows: int, batches: Callable[[], Iterator[Pairs]]) -> Postings:
    """`batches` is called twice: to measure the lists, and to write them."""
    bitmap_bytes = (rows + 7) // 8
    lengths, no_data = np.zeros(len(keys), np.int64), np.empty(0, np.uint8)
    previous, is_bitmap = np.zeros(len(keys), np.int32), np.zeros(len(keys), bool)
    for pairs in batches():
        _append(*pairs, previous, lengths, is_bitmap, no_data)
    starts = offsets_of(np.minimum(lengths, bitmap_bytes))
    data, cursors = np.zeros(starts[-1], np.uint8), starts[:-1].copy()
    previous[:], is_bitmap = 0, lengths >= bitmap_bytes
    for pairs in batches():
        _append(*pairs, previous, cursors, is_bitmap, data)
    used = lengths > 0
    return Postings(keys[used], starts[np.append(used, True)].astype(np.uint32), data, bitmap_bytes)


def merge_postings(parts: Sequence[tuple[Postings, Rows]]) -> Postings:
    """The given rows of each part, in that order."""
    keys = union_keys(*(part.keys for part, _ in parts))
    firsts = offsets_of([len(rows) for _, rows in parts])
    numbers = [np.searchsorted(keys, part.keys).astype(np.int32) for part, _ in parts]

    def batches() -> Iterator[Pairs]:
        for (part, rows), first, new_numbers in zip(parts, firsts, numbers, strict=False):
            new_rows = np.full(8 * part.bitmap_bytes, -1, np.int32)
            new_rows[rows] = first + np.arange(len(rows))
            cuts = np.flatnonzero(np.diff(part.starts[:-1] // _MERGED_BYTES)) + 1
            for places in np.split(np.arange(len(part.keys)), cuts):
                terms, found = _unpacked(part, places)
                yield new_numbers[places].take(terms), new_rows.take(found)

    return build_postings(keys, int(firsts[-1]), batches)


def rows_of(postings: Postings, keys: Keys) -> Pairs:
    """The terms are numbered by their place in `keys`."""
    places = np.searchsorted(postings.keys, keys)
    known = np.flatnonzero(places < len(postings.keys))
    known = known[postings.keys[places[known]] == keys[known]].astype(np.int32)
    terms, rows = _unpacked(postings, places[known])
    return known[terms], rows


@kernel
def mark_terms(postings: Postings, keys: Keys, bits: Bits) -> None:
    """Set the bit of each row that has one of the terms, in its key's tier or a lower one."""
    known, starts, data, bitmap_bytes = postings
    for key in keys:
        place = np.searchsorted(known, key >> np.uint64(TIER_BITS) << np.uint64(TIER_BITS))
        while place < len(known) and known[place] <= key:
            listed = data[starts[place] : starts[place + 1]]
            place += 1
            if len(listed) == bitmap_bytes:
                for at in range(bitmap_bytes):
                    bits[at] |= listed[at]
                continue
            row = shift = 0
            for byte in listed:
                row += (byte & 0x7F) << shift
                shift = shift + 7 if byte & 0x80 else 0
                if not shift:
                    bits[row >> 3] |= 1 << (row & 7)


@kernel
def _unpacked(postings: Postings, places: NDArray[np.intp]) -> Pairs:
    _, starts, data, bitmap_bytes = postings
    most = np.int64(1)
    for place in places:
        length = np.int64(starts[place + 1] - starts[place])
        most += 8 * length if length == bitmap_bytes else length
    terms, rows, count = np.empty(most, np.int32), np.empty(most, np.int32), 0
    for term, place in enumerate(places):
        listed, first = data[starts[place] : starts[place + 1]], count
        if len(listed) == bitmap_bytes:
            for row in range(8 * bitmap_bytes):
                rows[count] = row
                count += (listed[row >> 3] >> (row & 7)) & 1
        else:
            row = shift = 0
            for byte in listed:
                row += (byte & 0x7F) << shift
                shift = shift + 7 if byte & 0x80 else 0
                rows[count] = row
                count += not shift
        terms[first:count] = term
    return terms[:count], rows[:count]


@kernel
def _append(
    terms: Numbers,
    rows: Numbers,
    previous: Numbers,
    cursors: NDArray[np.int64],
    is_bitmap: NDArray[np.bool_],
    data: NDArray[np.uint8],
) -> None:
    """With no `data`, the cursors only count bytes. A row below 0 is left out."""
    for at, term in enumerate(terms):
        row = rows[at]
        if row < 0:
            continue
        if is_bitmap[term]:
            data[cursors[term] + (row >> 3)] |= 1 << (row & 7)
            continue
        gap, previous[term] = row - previous[term], row
        while True:
            if len(data):
                data[cursors[term]] = gap & 0x7F | (0x80 if gap > 0x7F else 0)
            cursors[term] += 1
            gap >>= 7
            if not gap:
                break
