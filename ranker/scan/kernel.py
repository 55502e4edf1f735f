"""Find one segment's best rows without reading most of its stream.

Nearly all entries belong to common features, whose weights are small. So each tier of common features gets
a *level*, and each of its features is first taken to weigh the level or its own weight, whichever is more.
That gives every row an upper bound from its tallies and from the rows of the few features above their level.
Rare features are summed exactly. Only a row whose bound beats the worst score kept so far is then read in
full, to take off what was overstated. Any levels give the exact answer; good ones give it sooner.

Assumes fixed-point weights within `MAX_WEIGHT`, and rows within `MAX_ROW_FEATURES`.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from indexer.features import TYPE_COUNT, Keys
from indexer.pmids import Pmids
from indexer.stores.stream import RARE, SKIP, TIER_ENDS, Bits, StreamSegment, has_bit, locate
from ranker.scan.weights import MAX_WEIGHT, SCALE

Fixed = NDArray[np.int32]
Results = NDArray[np.int64]  # the score in the high half, the PMID's complement in the low: higher is better

LOWEST_RESULT = np.iinfo(np.int64).min
_LOW_HALF = 0xFFFF_FFFF
_LEVEL_STEP = SCALE // 8
_LEVEL_ORIGIN = int(MAX_WEIGHT * SCALE)
_LEVEL_COUNT = 2 * _LEVEL_ORIGIN // _LEVEL_STEP + 1
_STRIPE_ROWS = 2_048  # their bounds stay in the first-level cache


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
    """Up to `limit` eligible results above `floor`, in no order; the entries read; the rows read in full.

    `slack_cost` is how many entries are worth reading to tighten one row's bound by one unit of log odds.
    `sums` is working space, all zero on entry and on return.
    """
    common = np.empty(len(segment.common_keys), np.int32)
    for rank in range(len(common)):
        common[rank] = defaults[segment.common_keys[rank] & np.uint64(TYPE_COUNT - 1)]
    entries = _add_rare(segment, keys, weights, defaults, common, sums)

    levels = np.empty(len(segment.tallies), np.int32)
    levels[len(TIER_ENDS) :] = defaults[segment.rare_types]
    first = 0
    for tier, end in enumerate(TIER_ENDS):
        end = min(end, len(common))
        levels[tier] = _cheapest_level(common[first:end], segment.common_counts[first:end], slack_cost)
        common[first:end] -= levels[tier]
        first = end
    entries += _add_common(segment, common, sums)
    for line, row, excess in segment.overflows:
        sums[row] += excess * levels[line]
    results, finished = _finish(
        segment, pmids, eligible, levels, np.minimum(common, np.int32(0)), floor, limit, sums
    )
    return results, entries, finished


@njit(cache=True, nogil=True)
def _add_rare(
    segment: StreamSegment, keys: Keys, weights: Fixed, defaults: Fixed, common: Fixed, sums: Fixed
) -> int:
    """Add each rare feature's difference from its default to its rows, and note each common one's weight."""
    places = locate(segment, keys)
    present = np.flatnonzero(places >= 0)
    places = places[present]
    # Gathering first lets these cache misses overlap.
    ranks, starts, ends = segment.ranks[places], segment.rare_starts[places], segment.rare_starts[places + 1]
    rows = segment.rare_rows
    entries = 0
    for i, number in enumerate(present):
        if ranks[i] != RARE:
            common[ranks[i]] = weights[number]
            continue
        difference = weights[number] - defaults[keys[number] & np.uint64(TYPE_COUNT - 1)]
        for row in rows[starts[i] : ends[i]]:
            sums[row] += difference
        entries += np.int64(ends[i] - starts[i])
    return entries


@njit(cache=True, nogil=True)
def _cheapest_level(weights: Fixed, counts: NDArray[np.int32], slack_cost: float) -> int:
    """The level that minimises the entries above it plus the cost of overstating those below."""
    entries, totals = np.zeros(_LEVEL_COUNT, np.int64), np.zeros(_LEVEL_COUNT, np.int64)
    highest = np.full(_LEVEL_COUNT, -_LEVEL_ORIGIN, np.int32)
    for i, weight in enumerate(weights):
        step = (weight + _LEVEL_ORIGIN) // _LEVEL_STEP
        entries[step] += counts[i]
        totals[step] += np.int64(counts[i]) * weight
        highest[step] = max(highest[step], weight)
    above, below, total_below = entries.sum(), 0, 0
    best_level, best_cost = 0, np.inf
    for step in np.flatnonzero(entries):
        above -= entries[step]
        below += entries[step]
        total_below += totals[step]
        cost = above + slack_cost * (below * highest[step] - total_below) / SCALE
        if cost < best_cost:
            best_level, best_cost = highest[step], cost
    return best_level


@njit(cache=True, nogil=True)
def _add_common(segment: StreamSegment, excesses: Fixed, sums: Fixed) -> int:
    starts, gaps = segment.common_starts, segment.common_gaps
    entries = 0
    for rank in np.flatnonzero(excesses > 0):
        excess, row = excesses[rank], np.uint64(0)
        for entry in range(np.uint64(starts[rank]), np.uint64(starts[rank + 1])):
            gap = gaps[entry]
            row += gap
            if gap != SKIP:
                sums[row] += excess
        entries += np.int64(starts[rank + 1] - starts[rank])
    return entries


@njit(cache=True, nogil=True)
def _finish(
    segment: StreamSegment,
    pmids: Pmids,
    eligible: Bits,
    levels: Fixed,
    overstated: Fixed,
    floor: int,
    limit: int,
    sums: Fixed,
) -> tuple[Results, int]:
    tallies, starts, ranks = segment.tallies, segment.row_common_starts, segment.row_common
    kept = np.empty(min(2 * limit, len(pmids)) + _STRIPE_ROWS, np.int64)
    contenders = np.empty(_STRIPE_ROWS + 1, np.uint32)
    count = finished = 0
    for first in range(0, len(pmids), _STRIPE_ROWS):
        end = min(first + _STRIPE_ROWS, len(pmids))
        bounds = sums[first:end]
        for line in range(len(levels)):
            _add_multiple(bounds, tallies[line, first:end], levels[line])
        found = _find_contenders(bounds, np.int32(floor >> 32), contenders)
        for contender in contenders[:found]:
            row = np.uint64(first + contender)
            if has_bit(eligible, np.int64(row)):
                score = np.int64(sums[row]) + _sum_at(
                    overstated, ranks[starts[row] : starts[row + np.uint64(1)]]
                )
                finished += 1
                if score >= floor >> 32:
                    kept[count] = (np.int64(score) << 32) + _LOW_HALF - np.int64(pmids[row])
                    count += kept[count] > floor
        bounds[:] = 0
        if count >= 2 * limit:
            kept[:limit] = np.partition(kept[:count], count - limit)[count - limit :]
            floor, count = kept[0], limit
    return kept[:count], finished


@njit(cache=True, nogil=True)
def _add_multiple(bounds: Fixed, tallies: NDArray[np.uint8], level: np.int32) -> None:
    for i in range(len(bounds)):
        bounds[i] += level * tallies[i]


@njit(cache=True, nogil=True)
def _find_contenders(bounds: Fixed, lowest: np.int32, contenders: NDArray[np.uint32]) -> int:
    found = np.uint64(0)
    for i in range(len(bounds)):
        if bounds[i] >= lowest:
            contenders[found] = i
            found += np.uint64(1)
    return np.int64(found)


@njit(cache=True, nogil=True)
def _sum_at(values: Fixed, places: NDArray[np.uint16]) -> np.int32:
    total = np.int32(0)
    for i in range(len(places)):
        total = np.int32(total + values[places[i]])
    return total
