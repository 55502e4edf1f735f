"""Sets of a snapshot's rows, such as the hits of a query, as one bit for each row."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_128_digest

from indexer.kernels import inline_kernel, kernel
from indexer.pmids import Pmids
from indexer.stores.intrinsics import trailing_zeros
from indexer.stores.record_store import RecordStore, offsets_of
from indexer.stores.stream import Bits, has_bit
from indexer.threads import map_in_threads

Words = NDArray[np.uint64]


class Layout:
    """Where each segment's bits lie. Each starts on a word of 64."""

    def __init__(self, stores: Sequence[RecordStore]) -> None:
        self.stores = stores
        starts = offsets_of([-(-len(store) // 64) for store in stores]).tolist()
        self.size = starts[-1]
        self.words = list(map(slice, starts, starts[1:]))
        self.bytes = [slice(8 * at, 8 * at + -(-len(s) // 8)) for at, s in zip(starts, stores, strict=False)]

    def marked(self, mark: Callable[[int, Bits], object]) -> "RowSet":
        """`mark` gets each segment's number, and its bits to set."""
        rows = RowSet(self, np.zeros(self.size, np.uint64))
        map_in_threads(lambda number: mark(number, rows.bits[number]), range(len(self.stores)))
        return rows

    def holding(self, pmids: Pmids) -> "RowSet":
        """Dead rows too."""
        rows, pmids = RowSet(self, np.zeros(self.size, np.uint64)), np.sort(pmids)
        for store, bits in zip(self.stores, rows.bits, strict=True):
            _mark_pmids(store.columns["sorted_pmids"], store.columns["sorted_rows"], pmids, bits)
        return rows


class PackedRows(NamedTuple):
    """A set in little memory. If few of its words have any bit, it holds only those."""

    places: NDArray[np.uint32] | None
    words: Words

    @property
    def nbytes(self) -> int:
        return self.words.nbytes * 3 // 2 if self.places is not None else self.words.nbytes

    def unpacked(self, layout: Layout) -> "RowSet":
        if self.places is None:
            return RowSet(layout, self.words)
        words = np.zeros(layout.size, np.uint64)
        words[self.places] = self.words
        return RowSet(layout, words)


class RowSet:
    """It never changes once it is made."""

    def __init__(self, layout: Layout, words: Words) -> None:
        self._layout, self._words = layout, words

    def __and__(self, other: "RowSet") -> "RowSet":
        return RowSet(self._layout, self._words & other._words)

    def __or__(self, other: "RowSet") -> "RowSet":
        return RowSet(self._layout, self._words | other._words)

    def __sub__(self, other: "RowSet") -> "RowSet":
        return RowSet(self._layout, self._words & ~other._words)

    def __len__(self) -> int:
        return self._count

    @cached_property
    def _count(self) -> int:
        return int(np.bitwise_count(self._words).sum(dtype=np.uint32))

    @cached_property
    def digest(self) -> bytes:
        """Tells it from any other set of the snapshot."""
        return xxh3_128_digest(self._words.data)

    def overlaps(self, others: Sequence["RowSet"]) -> list[int]:
        """How many rows it shares with each of the others."""
        places, words = self.packed()
        shared = (words & (other._words if places is None else other._words.take(places)) for other in others)
        return [int(np.bitwise_count(each).sum(dtype=np.uint32)) for each in shared]

    @cached_property
    def bits(self) -> list[Bits]:
        """For each segment."""
        whole = self._words.view(np.uint8)
        return [whole[span] for span in self._layout.bytes]

    def rows(self, segment: int) -> NDArray[np.uint32]:
        words = self._words[self._layout.words[segment]]
        return _set_bits(words, int(np.bitwise_count(words).sum(dtype=np.uint32)))

    def pmids(self) -> Pmids:
        """In rising order."""
        stores = self._layout.stores
        parts = map_in_threads(lambda n: stores[n].pmids.take(self.rows(n)), range(len(stores)))
        pmids = np.concatenate([np.empty(0, np.uint32), *parts])
        pmids.sort()
        return pmids

    def has(self, pmids: Pmids) -> NDArray[np.bool_]:
        found, pmids = np.zeros(len(pmids), bool), np.array(pmids)
        for store, bits in zip(self._layout.stores, self.bits, strict=True):
            positions, rows = store.find(pmids)
            found[positions[are_set(bits, rows)]] = True
        return found

    def packed(self) -> PackedRows:
        if 4 * np.count_nonzero(self._words) > len(self._words):
            return PackedRows(None, self._words)
        places = np.flatnonzero(self._words != 0)
        return PackedRows(places.astype(np.uint32), self._words[places])


@kernel
def are_set(bits: Bits, rows: NDArray[np.integer]) -> NDArray[np.bool_]:
    found = np.empty(len(rows), np.bool_)
    for at, row in enumerate(rows):
        found[at] = has_bit(bits, row)
    return found


@kernel
def _set_bits(words: Words, count: int) -> NDArray[np.uint32]:
    rows, at = np.empty(count, np.uint32), 0
    for number, word in enumerate(words):
        while word:
            rows[at] = 64 * number + trailing_zeros(word)
            word &= word - np.uint64(1)
            at += 1
    return rows


@kernel
def _mark_pmids(stored: Pmids, rows: NDArray[np.uint32], wanted: Pmids, bits: Bits) -> None:
    """Both lists rise. Whichever is behind leaps ahead, so the time follows the shorter one."""
    at = place = 0
    while at < len(stored) and place < len(wanted):
        if stored[at] == wanted[place]:
            bits[rows[at] >> 3] |= 1 << (rows[at] & 7)
            at += 1
        elif stored[at] < wanted[place]:
            at = _leap(stored, at, wanted[place])
        else:
            place = _leap(wanted, place, stored[at])


@inline_kernel
def _leap(pmids: Pmids, below: int, target: int) -> int:
    """The first place that reaches the target."""
    step = 1
    while below + step < len(pmids) and pmids[below + step] < target:
        below, step = below + step, 2 * step
    while step > 1:
        step //= 2
        if below + step < len(pmids) and pmids[below + step] < target:
            below += step
    return below + 1
