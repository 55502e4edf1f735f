"""Any number of hits in the order of a column or of their PMIDs, from any place on, in flat memory."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

import msgspec
import numpy as np
import zstandard
from numpy.typing import NDArray

from indexer.columns.orders import BLOCK, SortOrder
from indexer.pmids import Pmids
from indexer.snapshot.row_sets import RowSet, are_set
from indexer.snapshot.snapshot import Snapshot
from indexer.threads import map_in_threads
from indexer.turns import pace

_MOST_BLOCKS_AT_ONCE = 256
_PMIDS_AT_ONCE = 1 << 19


class _Blocks(NamedTuple):
    """The blocks of all segments, in the order of their first lines."""

    first_lines: list[bytes]
    segments: NDArray[np.intp]
    numbers: NDArray[np.intp]  # within the segment
    places: NDArray[np.intp]  # when the segments' blocks lie end to end


def in_order(snapshot: Snapshot, hits: RowSet, order: SortOrder, offset: int = 0) -> Iterator[Pmids]:
    """A merge of the segments. Whatever precedes the first line of the next unread block can be given out."""
    if offset >= len(hits):
        return
    columns, decompressor = snapshot.column(order), zstandard.ZstdDecompressor()
    blocks = snapshot.cached(("blocks", order), lambda: _blocks(snapshot, order))

    def hits_in_blocks(segment: int) -> NDArray[np.uint16]:
        is_hit = are_set(hits.bits[segment], columns[segment].rows)
        return np.add.reduceat(is_hit, np.arange(0, len(is_hit), BLOCK), dtype=np.uint16)

    def lines(block: int) -> list[bytes]:
        segment, number = int(blocks.segments[block]), int(blocks.numbers[block])
        rows = columns[segment].rows[number * BLOCK : (number + 1) * BLOCK]
        keys, chosen = columns[segment].keys(number, decompressor), are_set(hits.bits[segment], rows)
        pmids = snapshot.segments[segment].store.pmids[rows[chosen]]
        return order.lines(list(compress(keys, chosen.tolist())), pmids)

    counts = np.concatenate(map_in_threads(hits_in_blocks, range(len(columns))))[blocks.places]
    waiting = np.flatnonzero(counts)
    # The blocks before `start` hold too few hits to reach the offset. Only a segment's last may reach it.
    start = int(np.searchsorted(np.cumsum(counts[waiting], dtype=np.int64), offset, "right"))
    passed, waiting = waiting[:start][::-1], waiting[start:]
    held = [
        line for n in np.unique(blocks.segments[passed], return_index=True)[1] for line in lines(passed[n])
    ]
    offset -= int(counts[passed].sum()) - len(held)
    at_once = len(columns)
    while len(waiting):
        pace()
        for block in waiting[:at_once].tolist():
            held += lines(block)
        held.sort()
        waiting, at_once = waiting[at_once:], min(2 * at_once, _MOST_BLOCKS_AT_ONCE)
        end = bisect_left(held, blocks.first_lines[waiting[0]]) if len(waiting) else len(held)
        yield order.pmids(held[offset:end])
        del held[:end]
        offset = max(offset - end, 0)


def falling(snapshot: Snapshot, hits: RowSet) -> Iterator[Pmids]:
    """Highest PMID first."""
    columns = [segment.store.columns for segment in snapshot.segments]
    ends = [len(each["sorted_pmids"]) for each in columns]
    while any(ends):
        pace()
        highest = max(
            int(each["sorted_pmids"][end - 1]) for each, end in zip(columns, ends, strict=True) if end
        )
        lowest, parts = np.uint32(max(highest - _PMIDS_AT_ONCE, 0)), []
        for number, each in enumerate(columns):
            span = slice(each["sorted_pmids"].searchsorted(lowest), ends[number])
            parts.append(each["sorted_pmids"][span][are_set(hits.bits[number], each["sorted_rows"][span])])
            ends[number] = int(span.start)
        yield np.sort(np.concatenate(parts))[::-1]


def _blocks(snapshot: Snapshot, order: SortOrder) -> _Blocks:
    lists = [msgspec.msgpack.decode(column.first_lines.data) for column in snapshot.column(order)]
    lines = [line for each in lists for line in each]
    places = np.array(sorted(range(len(lines)), key=lines.__getitem__))
    segments = np.repeat(np.arange(len(lists)), list(map(len, lists)))
    numbers = np.concatenate([np.arange(len(each)) for each in lists])
    return _Blocks([lines[place] for place in places.tolist()], segments[places], numbers[places], places)
