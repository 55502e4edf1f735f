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
Lists = NDArray[np.uint32]  # for each feature: its next entry, its end, the row reached, its excess weight

LOWEST_RESULT = np.iinfo(np.int64).min
_LOW_HALF = 0xFFFF_FFFF
_TYPE_BITS = np.uint64(TYPE_COUNT - 1)
_BLOCK_ROWS = 1 << 13  # their sums stay in the first-level cache
_STRIPE_ROWS = 1 << 11  # finished together
_RUN = np.uint64(8)  # entries added with no branch between
_UNLESS_SKIP = np.where(np.arange(256) == DENSE_SKIP, 0, -1).astype(np.int32)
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
    if len(segment.dense_gaps) + len(segment.sparse_gaps) == 0:
        _add_by_row(segment.row_common_starts, segment.row_common, common, sums)
        common[:] = 0
    levels, above = _level_off(segment, common, defaults, slack_cost)
    for line, row, excess in segment.overflows:
        sums[row] += excess * levels[line]

    first_sparse = len(segment.dense_starts) - 1
    dense = _lists(above[above < first_sparse], 0, segment.dense_starts, common)
    sparse = _lists(above[above >= first_sparse], first_sparse, segment.sparse_starts, common)
    for rank in above:
        entries += segment.common_counts[rank]
        common[rank] = 0  # what is left in `common` is the overstatement
    _add_sparse(segment.sparse_gaps, sparse, sums)

    contenders = np.empty(_STRIPE_ROWS, np.uint32)
    kept = np.empty(min(2 * limit, len(pmids)) + _STRIPE_ROWS, np.int64)
    count = finished = 0
    for first in range(0, len(pmids), _STRIPE_ROWS):
        if first % _BLOCK_ROWS == 0:
            _add_dense(first + _BLOCK_ROWS, segment.dense_gaps, dense, sums)
        end = min(first + _STRIPE_ROWS, len(pmids))
        _add_tallies(segment.tallies, levels, first, sums[first:end])
        found = _find_contenders(sums[first:end], first, np.int32(floor >> 32), eligible, contenders)
        count += _finish(segment, pmids, contenders[:found], common, sums, floor, kept[count:])
        finished += found
        sums[first:end] = 0
        if 4 * count >= 5 * limit:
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
        entries += int(np.int32(ends[i] - starts[i]))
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
def _lists(ranks: Unsigned, first_rank: int, starts: Unsigned, excesses: Fixed) -> Lists:
    lists = np.empty((len(ranks), 4), np.uint32)
    for i, rank in enumerate(ranks):
        lists[i, 0], lists[i, 1] = starts[rank - first_rank], starts[rank - first_rank + 1]
        lists[i, 2], lists[i, 3] = 0, excesses[rank]
    return lists


@njit(cache=True, nogil=True)
def _add_sparse(gaps: NDArray[np.uint16], lists: Lists, sums: Fixed) -> None:
    """Each list in one go: visiting thousands of short lists once a block costs more than it saves."""
    for i in range(len(lists)):
        upcoming = min(i + 2, len(lists) - 1)
        for entry in range(lists[upcoming, 0], lists[upcoming, 1] + 32, 32):
            prefetch(gaps, entry)
        excess, row = np.int32(lists[i, 3]), np.uint64(0)
        for entry in range(np.uint64(lists[i, 0]), np.uint64(lists[i, 1])):
            row += gaps[entry]
            if gaps[entry] != SPARSE_SKIP:
                sums[row] += excess


@njit(cache=True, nogil=True)
def _add_dense(stop: int, gaps: NDArray[np.uint8], lists: Lists, sums: Fixed) -> None:
    """Go on with each list to row `stop` or a little past it."""
    for i in range(len(lists)):
        upcoming = lists[min(i + 3, len(lists) - 1), 0]
        for line in range(4):
            prefetch(gaps, upcoming + 64 * line)
        entry, end, row = np.uint64(lists[i, 0]), np.uint64(lists[i, 1]), np.uint64(lists[i, 2])
        excess = np.int32(lists[i, 3])
        while row < np.uint64(stop) and entry + _RUN <= end:
            for step in range(_RUN):
                gap = gaps[entry + step]
                row += gap
                sums[row] += excess & _UNLESS_SKIP[gap]
            entry += _RUN
        while row < np.uint64(stop) and entry < end:
            row += gaps[entry]
            sums[row] += excess & _UNLESS_SKIP[gaps[entry]]
            entry += np.uint64(1)
        lists[i, 0], lists[i, 2] = entry, row


@njit(cache=True, nogil=True)
def _add_by_row(starts: Unsigned, ranks: NDArray[np.uint16], weights: Fixed, sums: Fixed) -> None:
    """A running total over all entries spares a mispredicted branch at the end of each row."""
    totals = np.empty(_STRIPE_ROWS + 1, np.int32)
    total = before = np.int32(0)  # they may wrap round, and their differences are still right
    row = 0
    for first in range(0, len(ranks), _STRIPE_ROWS):
        stretch = ranks[first : first + _STRIPE_ROWS]
        totals[0] = total
        for i in range(np.uint64(len(stretch))):
            total = np.int32(total + weights[stretch[i]])
            totals[i + np.uint64(1)] = total
        while row + 1 < len(starts) and starts[row + 1] <= first + len(stretch):
            after = totals[starts[row + 1] - first]
            sums[row] += after - before
            before, row = after, row + 1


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
    for row in rows:
        prefetch(starts, row)
    for row in rows[:AHEAD]:
        prefetch(ranks, starts[row])
    count = 0
    for i, row in enumerate(rows):
        upcoming = starts[rows[min(i + AHEAD // 2, len(rows) - 1)]]
        prefetch(ranks, upcoming)
        prefetch(ranks, upcoming + 24)
        score, entry, end = int(sums[row]), np.uint64(starts[row]), np.uint64(starts[row + 1])
        while entry < end and score >= floor >> 32:  # it only falls, and most rows drop out early
            score += overstated[ranks[entry]]
            entry += np.uint64(1)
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
