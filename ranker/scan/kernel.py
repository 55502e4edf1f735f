"""Find one segment's best rows without reading most of its stream.

Nearly all entries belong to common features, whose weights are small. So each tier of common features gets
a *level*, and each of its features is first taken to weigh the level or its own weight, whichever is more.
That gives every row an upper bound from its tallies and from the rows of the few features above their level.
Rare features are summed exactly. Only a row whose bound beats the worst score kept so far is then read in
full, to take off what was overstated. Any levels give the exact answer; good ones give it sooner.
Where a stream does not list its common features' rows there are no bounds, and every row is read in full.

Assumes fixed-point weights within `MAX_WEIGHT`, and rows within `MAX_ROW_FEATURES`. Indices are unsigned in
the inner loops, which spares numba's check for negative ones.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from indexer.features import TYPE_COUNT, Keys
from indexer.pmids import Pmids
from indexer.stores.prefetch import AHEAD, prefetch
from indexer.stores.stream import (
    DENSE_SKIP,
    RARE,
    SPARSE_SKIP,
    TIER_ENDS,
    Bits,
    StreamSegment,
    has_bit,
    locate,
)
from ranker.scan.levels import Fixed, cheapest_level

Results = NDArray[np.int64]  # the score in the high half, the PMID's complement in the low: higher is better
Unsigned = NDArray[np.uint32]

LOWEST_RESULT = np.iinfo(np.int64).min
_LOW_HALF = 0xFFFF_FFFF
_TYPE_BITS = np.uint64(TYPE_COUNT - 1)
_BLOCK_ROWS = 1 << 15  # their sums stay in the second-level cache
_STRIPE_ROWS = 1 << 11  # and these in the first
_GROUP_ROWS = 128  # tested at once for a contender


def unpack(results: Results) -> tuple[Pmids, NDArray[np.int64]]:
    return (_LOW_HALF - (results & _LOW_HALF)).astype(np.uint32), results >> 32


@njit(cache=True, nogil=True)
def scan_segment(
    segment: StreamSegment,
    pmids: Pmids,
    eligible: Bits,
    keys: Keys,
    weights: Fixed,
    defaults: Fixed,
    slack_cost: float,
    floor: int,
    limit: int,
    sums: Fixed,
) -> tuple[Results, int, int]:
    """Eligible results above `floor`, among them the best `limit`; the entries read; the rows read in full.

    `sums` is working space with a place for each row, all zero on entry and on return.
    """
    common = np.empty(len(segment.common_keys), np.int32)
    for rank in range(len(common)):
        common[rank] = defaults[segment.common_keys[rank] & _TYPE_BITS]
    entries = _add_rare(segment, keys, weights, defaults, common, sums)
    bounded = len(segment.dense_starts) + len(segment.sparse_starts) > 2
    levels, above = _level_off(segment, common if bounded else common[:0], defaults, slack_cost)
    for line, row, excess in segment.overflows:
        sums[row] += excess * levels[line]

    excesses, dense, long = np.empty(len(above), np.int32), len(segment.dense_starts) - 1, 0
    cursors, ends = np.empty(len(above), np.uint32), np.empty(len(above), np.uint32)
    for i, rank in enumerate(above):
        if rank < dense:
            cursors[i], ends[i] = segment.dense_starts[rank], segment.dense_starts[rank + 1]
            long += 1
        else:
            cursors[i], ends[i] = segment.sparse_starts[rank - dense], segment.sparse_starts[rank - dense + 1]
        excesses[i], common[rank] = common[rank], 0  # what is left in `common` is the overstatement
        entries += segment.common_counts[rank]
    _add_sparse(segment.sparse_gaps, cursors[long:], ends[long:], excesses[long:], sums)

    reached, contenders = np.zeros(long, np.uint32), np.empty(_STRIPE_ROWS, np.uint32)
    kept = np.empty(min(2 * limit, len(pmids)) + _STRIPE_ROWS, np.int64)
    count = finished = 0
    for first in range(0, len(pmids), _STRIPE_ROWS):
        if first % _BLOCK_ROWS == 0:
            _add_dense_until(first + _BLOCK_ROWS, segment.dense_gaps, cursors, ends, reached, excesses, sums)
        end = min(first + _STRIPE_ROWS, len(pmids))
        _add_tallies(segment.tallies, levels, first, sums[first:end])
        lowest = np.int32((floor if bounded else LOWEST_RESULT) >> 32)
        found = _find_contenders(sums[first:end], first, lowest, eligible, contenders)
        count += _finish(segment, pmids, contenders[:found], common, sums, floor, kept[count:])
        finished += found
        sums[first:end] = 0
        if count >= 2 * limit:
            best = _heap_of_best(kept[:count], limit)
            floor, count = best[0], limit
    return kept[:count], entries, finished


@njit(cache=True, nogil=True)
def _add_rare(
    segment: StreamSegment, keys: Keys, weights: Fixed, defaults: Fixed, common: Fixed, sums: Fixed
) -> int:
    """Add each rare feature's difference from its default to its rows, and note each common one's weight."""
    ranks, starts, ends = locate(segment, keys)
    rows = segment.rare_rows
    entries = 0
    for i in range(len(keys)):
        prefetch(rows, starts[min(i + AHEAD, len(keys) - 1)])
        if ranks[i] != RARE:
            common[ranks[i]] = weights[i]
        difference = weights[i] - defaults[keys[i] & _TYPE_BITS]
        for entry in range(np.uint64(starts[i]), np.uint64(ends[i])):
            sums[rows[entry]] += difference
        entries += np.int32(ends[i] - starts[i])
    return entries


@njit(cache=True, nogil=True)
def _level_off(
    segment: StreamSegment, common: Fixed, defaults: Fixed, slack_cost: float
) -> tuple[Fixed, Unsigned]:
    """Take each tier's level off its weights. Gives a level for each line of tallies, and the ranks above."""
    levels, above = np.empty(len(segment.tallies), np.int32), np.empty(len(common) + 1, np.uint32)
    for line, kind in enumerate(segment.rare_types):
        levels[len(TIER_ENDS) + line] = defaults[kind]
    first = count = 0
    for tier, end in enumerate(TIER_ENDS):
        weights = common[first:end]
        level = levels[tier] = cheapest_level(weights, segment.common_counts[first:end], slack_cost)
        for i in range(len(weights)):
            weights[i] -= level
            above[np.uint64(count)] = first + i
            count += weights[i] > 0
        first = end
    return levels, above[:count]


@njit(cache=True, nogil=True)
def _add_sparse(
    gaps: NDArray[np.uint16], starts: Unsigned, ends: Unsigned, excesses: Fixed, sums: Fixed
) -> None:
    for i in range(len(starts)):
        upcoming = min(i + 2, len(starts) - 1)
        for entry in range(starts[upcoming], min(ends[upcoming], starts[upcoming] + 256) + 32, 32):
            prefetch(gaps, entry)
        excess, row = excesses[i], np.uint64(0)
        for entry in range(np.uint64(starts[i]), np.uint64(ends[i])):
            row += gaps[entry]
            if gaps[entry] != SPARSE_SKIP:
                sums[row] += excess


@njit(cache=True, nogil=True)
def _add_dense_until(
    stop: int,
    gaps: NDArray[np.uint8],
    cursors: Unsigned,
    ends: Unsigned,
    reached: Unsigned,
    excesses: Fixed,
    sums: Fixed,
) -> None:
    """Go on with each list up to row `stop`, and note in `cursors` and `reached` how far it got."""
    for i in range(len(reached)):
        upcoming = cursors[min(i + 2, len(reached) - 1)]
        for line in range(6):
            prefetch(gaps, upcoming + 64 * line)
        excess, row, entry, end = (
            excesses[i],
            np.uint64(reached[i]),
            np.uint64(cursors[i]),
            np.uint64(ends[i]),
        )
        while entry < end:
            gap = gaps[entry]
            if row + gap >= np.uint64(stop):
                break
            row += gap
            entry += np.uint64(1)
            sums[row] += excess * (gap != DENSE_SKIP)
        reached[i], cursors[i] = row, entry


@njit(cache=True, nogil=True)
def _add_tallies(tallies: NDArray[np.uint8], levels: Fixed, first: int, bounds: Fixed) -> None:
    for line, level in enumerate(levels):
        if level:
            counts = tallies[line, first:]
            for ahead in range(_STRIPE_ROWS, 2 * _STRIPE_ROWS, 64):
                prefetch(counts, ahead)
            for i in range(len(bounds)):
                bounds[i] += level * counts[i]


@njit(cache=True, nogil=True)
def _find_contenders(
    bounds: Fixed, first: int, lowest: np.int32, eligible: Bits, contenders: Unsigned
) -> int:
    found = 0
    for start in range(0, len(bounds), _GROUP_ROWS):
        stop = min(start + _GROUP_ROWS, len(bounds))
        highest = bounds[start]
        for i in range(np.uint64(start), np.uint64(stop)):
            highest = max(highest, bounds[i])
        if highest >= lowest:
            for row in range(start, stop):
                if bounds[np.uint64(row)] >= lowest and has_bit(eligible, first + row):
                    contenders[found] = first + row
                    found += 1
    return found


@njit(cache=True, nogil=True)
def _finish(
    segment: StreamSegment,
    pmids: Pmids,
    rows: Unsigned,
    overstated: Fixed,
    sums: Fixed,
    floor: int,
    out: Results,
) -> int:
    starts, ranks = segment.row_common_starts, segment.row_common
    for row in rows[:AHEAD]:
        prefetch(ranks, starts[row])
    count = 0
    for i, row in enumerate(rows):
        upcoming = starts[rows[min(i + AHEAD // 3, len(rows) - 1)]]
        for line in range(3):
            prefetch(ranks, upcoming + 32 * line)
        score = int(sums[row])
        for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            score += overstated[ranks[entry]]
        if score >= floor >> 32:
            out[count] = (score << 32) + _LOW_HALF - int(pmids[row])
            count += out[count] > floor
    return count


@njit(cache=True, nogil=True)
def _heap_of_best(results: Results, limit: int) -> Results:
    """Gather the best `limit` at the front, the worst of them first. `np.partition` compiles for seconds."""
    heap = results[:limit]
    for top in range(limit // 2, -1, -1):
        _sift_down(heap, top)
    for result in results[limit:]:
        if result > heap[0]:
            heap[0] = result
            _sift_down(heap, 0)
    return heap


@njit(cache=True, nogil=True)
def _sift_down(heap: Results, parent: int) -> None:
    while 2 * parent + 1 < len(heap):
        child = 2 * parent + 1
        if child + 1 < len(heap) and heap[child + 1] < heap[child]:
            child += 1
        if heap[parent] <= heap[child]:
            return
        heap[parent], heap[child] = heap[child], heap[parent]
        parent = child
