"""Find one segment's best rows without reading most of its stream.

Nearly all entries belong to common features, whose weights are small. So each tier of common features gets
a *level*, and each of its features is first taken to weigh the level or its own weight, whichever is more.
That gives every row an upper bound from its tallies and from the rows of the few features above their level.
Rare features are summed exactly. Only a row whose bound, times the factor for its shape, beats the worst
score kept so far is then read in full, to take off what was overstated. Any levels give the exact answer;
good ones give it sooner.

Where a stream does not list its common features' rows there are no bounds, and every row is read in full.

Assumes fixed-point weights within `MAX_WEIGHT`, and rows within `MAX_ROW_FEATURES`. Indices are unsigned in
the inner loops, which spares numba's check for negative ones.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.features import Keys
from indexer.kernels import inline_kernel, kernel
from indexer.pmids import Pmids
from indexer.stores.intrinsics import AHEAD, prefetch
from indexer.stores.stream import (
    DENSE_SKIP,
    RARE,
    SPARSE_SKIP,
    TIER_ENDS,
    Bits,
    StreamSegment,
    locate,
    widened,
)
from ranker.scan.levels import Fixed, cheapest_level
from ranker.scan.shapes import FLAG_BITS, HAS_MESH, NO_ABSTRACT, Shapes

Results = NDArray[np.int64]  # the score in the high half, the PMID's complement in the low: higher is better
Unsigned = NDArray[np.uint32]
# For each feature: its next entry, its end, the row reached, its excess weight, and whether it has no skips.
Lists = NDArray[np.uint32]

LOWEST_RESULT, HIGHEST_RESULT = np.iinfo(np.int64).min, np.iinfo(np.int64).max
_LOW_HALF = 0xFFFF_FFFF
_BLOCK_ROWS = 1 << 13  # their sums stay in the first-level cache
_STRIPE_ROWS = 1 << 11  # finished together
_RUN = np.uint64(8)  # entries added with no branch between
_UNLESS_SKIP = np.where(np.arange(256) == DENSE_SKIP, 0, -1).astype(np.int32)
_ROUNDING = 1e-5  # more than single precision can lose


class Scorer(NamedTuple):
    """`Weights`, as the kernel takes them."""

    keys: Keys
    weights: Fixed
    pivot: int
    without_mesh: float
    without_abstract: float


def pack(pmid: int, score: int) -> int:
    return (score << 32) + _LOW_HALF - pmid


def unpack(results: Results) -> tuple[Pmids, NDArray[np.int64]]:
    return (_LOW_HALF - (results & _LOW_HALF)).astype(np.uint32), results >> 32


@kernel
def scan_segment(
    segment: StreamSegment,
    pmids: Pmids,
    eligible: Bits,
    shapes: Shapes,
    scorer: Scorer,
    slack_cost: float,
    floor: int,
    ceiling: int,
    limit: int,
    sums: Fixed,
) -> tuple[Results, int, int]:
    """Eligible results between `floor` and `ceiling`, among them the best `limit`; the entries read; and
    the rows read in full.

    `sums` is working space with a place for each row, all zero on entry and on return.
    """
    common = np.zeros(len(segment.common_keys), np.int32)
    entries = _add_rare(segment, scorer.keys, scorer.weights, common, sums)
    if len(segment.dense_gaps) + len(segment.sparse_gaps) == 0:
        _add_near(segment.row_near_starts, segment.row_near, common, sums)
        _add_by_row(segment.row_common_starts, segment.row_common, common, sums)
        common[:] = 0
    levels, above = _level_off(segment, common, slack_cost)
    for line, row, excess in segment.overflows:
        if line < len(levels):
            sums[row] += excess * levels[line]

    first_sparse = len(segment.dense_starts) - 1
    dense = _lists(above[above < first_sparse], 0, segment.dense_starts, segment.common_counts, common)
    sparse = _lists(
        above[above >= first_sparse], first_sparse, segment.sparse_starts, segment.common_counts, common
    )
    for rank in above:
        entries += segment.common_counts[rank]
        common[rank] = 0  # what is left in `common` is the overstatement
    _add_sparse(segment.sparse_gaps, sparse, sums)

    flags, contenders = np.zeros(_STRIPE_ROWS, np.uint8), np.empty(_STRIPE_ROWS + 1, np.uint32)
    kept = np.empty(min(2 * limit, len(pmids)) + _STRIPE_ROWS, np.int64)
    count = finished = 0
    for first in range(0, len(pmids), _STRIPE_ROWS):
        if first % _BLOCK_ROWS == 0:
            _add_dense(first + _BLOCK_ROWS, segment.dense_gaps, dense, sums)
        end = min(first + _STRIPE_ROWS, len(pmids))
        _add_tallies(segment.tallies, levels, first, sums[first:end])
        _flag(sums[first:end], shapes[first:end], scorer, floor >> 32, flags)
        rows = _flagged_rows(flags, first, eligible, contenders)
        count += _finish(segment, pmids, shapes, rows, scorer, common, sums, floor, ceiling, kept[count:])
        finished += len(rows)
        sums[first:end] = 0
        if 4 * count >= 5 * limit:
            best = _heap_of_best(kept[:count], limit)
            floor, count = best[0], limit
    return kept[:count], entries, finished


@kernel
def _add_rare(segment: StreamSegment, keys: Keys, weights: Fixed, common: Fixed, sums: Fixed) -> int:
    """Add each rare feature's weight to its rows, and note each common one's."""
    ranks, starts, ends = locate(segment, keys)
    rows = segment.rare_rows
    entries = 0
    for i in range(len(keys)):
        prefetch(rows, starts[min(i + AHEAD, len(keys) - 1)] * rows.shape[1])
        if ranks[i] != RARE:
            common[ranks[i]] = weights[i]
        for entry in range(np.uint64(starts[i]), np.uint64(ends[i])):
            sums[widened(rows, entry)] += weights[i]
        entries += int(np.int32(ends[i] - starts[i]))
    return entries


@kernel
def _level_off(segment: StreamSegment, common: Fixed, slack_cost: float) -> tuple[Fixed, Unsigned]:
    """Take each tier's level off its weights. Gives the levels, and the ranks that are above theirs."""
    levels, above = np.empty(len(TIER_ENDS), np.int32), np.empty(len(common), np.uint32)
    first = count = 0
    for tier, end in enumerate(TIER_ENDS):
        weights, counts = common[first:end], segment.common_counts[first:end]
        weighty = np.flatnonzero(weights > 0)
        level = levels[tier] = cheapest_level(weights[weighty], counts[weighty], counts.sum(), slack_cost)
        if level:
            weights -= np.int32(level)
        for place in weighty:
            if weights[place] > 0:
                above[count] = first + place
                count += 1
        first = end
    return levels, above[:count]


@kernel
def _lists(ranks: Unsigned, first_rank: int, starts: Unsigned, counts: Fixed, excesses: Fixed) -> Lists:
    lists = np.empty((len(ranks), 5), np.uint32)
    for i, rank in enumerate(ranks):
        lists[i, 0], lists[i, 1] = starts[rank - first_rank], starts[rank - first_rank + 1]
        lists[i, 2], lists[i, 3] = 0, excesses[rank]
        lists[i, 4] = lists[i, 1] - lists[i, 0] == counts[rank]
    return lists


@kernel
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


@kernel
def _add_dense(stop: int, gaps: NDArray[np.uint8], lists: Lists, sums: Fixed) -> None:
    """Go on with each list to row `stop` or a little past it."""
    for i in range(len(lists)):
        upcoming = lists[min(i + 3, len(lists) - 1), 0]
        for line in range(4):
            prefetch(gaps, upcoming + 64 * line)
        entry, end, row = np.uint64(lists[i, 0]), np.uint64(lists[i, 1]), np.uint64(lists[i, 2])
        excess = np.int32(lists[i, 3])
        while lists[i, 4] and row < np.uint64(stop) and entry + _RUN <= end:
            for step in range(_RUN):
                row += gaps[entry + step]
                sums[row] += excess
            entry += _RUN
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


@kernel
def _add_near(starts: Unsigned, gaps: NDArray[np.uint8], weights: Fixed, sums: Fixed) -> None:
    for row in range(len(starts) - 1):
        sums[row] += _near_sum(gaps, starts[row], starts[row + 1], weights)


@inline_kernel
def _near_sum(gaps: NDArray[np.uint8], start: int, end: int, weights: Fixed) -> int:
    total, rank = 0, np.uint64(0)
    for entry in range(np.uint64(start), np.uint64(end)):
        rank += gaps[entry]
        total += weights[rank] & _UNLESS_SKIP[gaps[entry]]
    return total


@kernel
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


@kernel
def _add_tallies(tallies: NDArray[np.uint8], levels: Fixed, first: int, bounds: Fixed) -> None:
    for line, level in enumerate(levels):
        if level:
            counts = tallies[line, first:]
            for ahead in range(_STRIPE_ROWS, 2 * _STRIPE_ROWS, 64):
                prefetch(counts, ahead)
            for i in range(len(bounds)):
                bounds[i] += level * counts[i]


@kernel
def _flag(bounds: Fixed, shapes: Shapes, scorer: Scorer, lowest: int, flags: NDArray[np.uint8]) -> None:
    """Mark the rows that may score `lowest`. Squaring both sides spares a root, and the loop vectorises."""
    least = np.float32(lowest - 1 - abs(lowest) * _ROUNDING)
    least *= abs(least)
    without_mesh, without_abstract = np.float32(scorer.without_mesh), np.float32(scorer.without_abstract)
    one, pivot = np.float32(1), np.int32(scorer.pivot)
    for ahead in range(_STRIPE_ROWS, 2 * _STRIPE_ROWS, 32):
        prefetch(shapes, ahead)
    for i in range(len(bounds)):
        shape = np.int32(shapes[i])
        bound = np.float32(bounds[i]) * (one if np.int32(shape & HAS_MESH) else without_mesh)
        bound *= without_abstract if np.int32(shape & NO_ABSTRACT) else one
        flags[i] = bound * abs(bound) >= least * np.float32(np.int32(np.int32(shape >> FLAG_BITS) + pivot))
    flags[len(bounds) :] = 0


@kernel
def _flagged_rows(flags: NDArray[np.uint8], first: int, eligible: Bits, out: Unsigned) -> Unsigned:
    found = 0
    for number, eight in enumerate(flags.view(np.uint64)):
        if eight:
            # The product gathers the lowest bit of each byte into the highest byte.
            bits = (eight * np.uint64(0x0102040810204080)) >> np.uint64(56) & eligible[first // 8 + number]
            for bit in range(8):
                out[found] = first + 8 * number + bit
                found += int(np.int64(bits)) >> bit & 1
    return out[:found]


@kernel
def _finish(
    segment: StreamSegment,
    pmids: Pmids,
    shapes: Shapes,
    rows: Unsigned,
    scorer: Scorer,
    overstated: Fixed,
    sums: Fixed,
    floor: int,
    ceiling: int,
    out: Results,
) -> int:
    starts, ranks = segment.row_common_starts, segment.row_common
    near_starts, near = segment.row_near_starts, segment.row_near
    for row in rows:
        prefetch(near_starts, row)
        prefetch(starts, row)
    for row in rows[:AHEAD]:
        prefetch(near, near_starts[row])
    count = 0
    for i, row in enumerate(rows):
        upcoming = rows[min(i + AHEAD // 2, len(rows) - 1)]
        prefetch(near, near_starts[upcoming])
        prefetch(near, near_starts[upcoming] + 48)
        prefetch(ranks, starts[upcoming])
        lift = 1 if shapes[row] & HAS_MESH else scorer.without_mesh
        lift *= scorer.without_abstract if shapes[row] & NO_ABSTRACT else 1
        factor = lift / np.sqrt((shapes[row] >> FLAG_BITS) + scorer.pivot)
        needed = int((floor >> 32) / factor) - 2
        total = int(sums[row]) + _near_sum(near, near_starts[row], near_starts[row + 1], overstated)
        entry, end = np.uint64(starts[row]), np.uint64(starts[row + 1])
        while entry < end and total >= needed:  # it only falls, and most rows drop out early
            total += overstated[ranks[entry]]
            entry += np.uint64(1)
        if total >= needed:
            out[count] = (int(np.floor(total * factor)) << 32) + _LOW_HALF - int(pmids[row])
            count += floor < out[count] < ceiling
    return count


@kernel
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


@kernel
def _sift_down(heap: Results, parent: int) -> None:
    while 2 * parent + 1 < len(heap):
        child = 2 * parent + 1
        if child + 1 < len(heap) and heap[child + 1] < heap[child]:
            child += 1
        if heap[parent] <= heap[child]:
            return
        heap[parent], heap[child] = heap[child], heap[parent]
        parent = child
