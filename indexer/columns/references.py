"""The reference lists of a segment's records, turned round: for each cited PMID, the rows that cite it.

A citation takes four bytes: the low bits of the cited PMID, and then the citing row. They are sorted, and a
directory says where those with the same high bits start.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.columns.column import Arrays, Column
from indexer.kernels import inline_kernel, kernel
from indexer.pmids import Pmids
from indexer.records.record import Record
from indexer.stores.record_store import Rows, offsets_of
from indexer.stores.stream import Bits, has_bit, pack_bits

Lists = tuple[NDArray[np.int64], Pmids]  # the length of each record's list, and the lists end to end
Counts = NDArray[np.uint32]
_FEWEST_ROW_BITS = 12  # so that a directory's part never spans more than a window
WINDOW = 1 << (32 - _FEWEST_ROW_BITS)  # PMIDs, whose counts fit the processor's cache


class Citations(NamedTuple):
    starts: NDArray[np.uint32]
    entries: NDArray[np.uint32]
    has_list: Bits
    row_bits: int

    def pairs(self) -> tuple[Pmids, Rows]:
        """Each citation's PMID and row."""
        high = np.repeat(np.arange(len(self.starts) - 1, dtype=np.uint32), np.diff(self.starts))
        rows = self.entries & ((1 << self.row_bits) - 1)
        cited = high << (32 - self.row_bits) | self.entries >> self.row_bits
        return cited.astype(np.uint32, copy=False), rows.astype(np.intp)


class References(Column[Lists, Citations]):
    def extract(self, records: Sequence[Record]) -> Lists:
        lists = [set(record.cites) - {record.pmid} for record in records]
        return np.fromiter(map(len, lists), np.int64, len(lists)), np.fromiter(chain(*lists), np.uint32)

    def lay_out(self, extracts: Sequence[Lists], pmids: Pmids) -> Arrays:
        lengths, cited = map(np.concatenate, zip(*extracts, strict=True))
        return _arrays(cited, np.repeat(np.arange(len(pmids)), lengths), len(pmids))

    def open(self, arrays: Arrays) -> Citations:
        return Citations(arrays["starts"], arrays["entries"], arrays["has_list"], int(arrays["row_bits"][0]))

    def merge(self, parts: Sequence[tuple[Citations, Rows]], pmids: Pmids) -> Arrays:
        cited, citing = [], []
        for (part, kept), first in zip(parts, offsets_of([len(rows) for _, rows in parts]), strict=False):
            new_rows = np.full(8 * len(part.has_list), -1, np.int32)
            new_rows[kept] = first + np.arange(len(kept))
            works, rows = part.pairs()
            is_kept = (moved := new_rows[rows]) >= 0
            cited.append(works[is_kept])
            citing.append(moved[is_kept])
        return _arrays(np.concatenate(cited), np.concatenate(citing), len(pmids))


def _arrays(cited: Pmids, rows: NDArray[np.integer], size: int) -> Arrays:
    row_bits = max((size - 1).bit_length(), _FEWEST_ROW_BITS)
    pairs = cited.astype(np.uint64) << np.uint64(row_bits) | rows.astype(np.uint64)
    pairs.sort()
    has_list = np.zeros(size, bool)
    has_list[rows] = True
    return {
        "starts": offsets_of(np.bincount(cited >> (32 - row_bits))).astype(np.uint32),
        "entries": pairs.astype(np.uint32),
        "has_list": pack_bits(has_list),
        "row_bits": np.array([row_bits]),
    }


@inline_kernel
def _span(citations: Citations, pmid: int) -> tuple[np.int64, np.int64]:
    """Where the citations of one PMID lie."""
    starts, entries, _, row_bits = citations
    high, low = divmod(np.int64(pmid), 1 << (32 - row_bits))
    if high >= len(starts) - 1:
        return np.int64(0), np.int64(0)
    start, last = np.int64(starts[high]), np.int64(starts[high + 1])
    start = end = start + np.searchsorted(entries[start:last], np.uint32(low << row_bits))
    while end < last and entries[end] >> row_bits == low:
        end += 1
    return start, end


@kernel
def count_citers(citations: Citations, pmids: Pmids, citers: Bits) -> Counts:
    """How many of the rows `citers` cite each PMID."""
    counts, row_mask = np.zeros(len(pmids), np.uint32), (1 << citations.row_bits) - 1
    for at, pmid in enumerate(pmids):
        start, end = _span(citations, pmid)
        for entry in citations.entries[start:end]:
            counts[at] += has_bit(citers, entry & row_mask)
    return counts


@kernel
def citing_rows(citations: Citations, pmids: Pmids) -> Rows:
    """Each row as often as it cites one of the PMIDs."""
    rows = []
    for pmid in pmids:
        start, end = _span(citations, pmid)
        for entry in citations.entries[start:end]:
            rows.append(entry & ((1 << citations.row_bits) - 1))
    return np.array(rows, np.intp)


@kernel
def add_window(citations: Citations, first: int, citers: Bits, counts: Counts) -> None:
    """Add to the counts of the `WINDOW` PMIDs from `first` on."""
    starts, entries, _, row_bits = citations
    low_bits, row_mask = 32 - row_bits, (1 << row_bits) - 1
    for high in range(first >> low_bits, min((first + WINDOW) >> low_bits, len(starts) - 1)):
        own = counts[(high << low_bits) - first :]
        for entry in entries[starts[high] : starts[high + 1]]:
            own[entry >> row_bits] += has_bit(citers, entry & row_mask)


REFERENCES = References("references", 1)
