"""Read the features of some rows of a stream's segment, or the rows of some features."""

import numpy as np
from numpy.typing import NDArray

from indexer.features import Keys
from indexer.kernels import inline_kernel, kernel
from indexer.stores.record_store import Rows
from indexer.stores.stream import (
    DENSE_SKIP,
    RARE,
    SPARSE_SKIP,
    Bits,
    Counts,
    Narrow,
    StreamSegment,
    has_bit,
    locate,
    narrowed,
    widened,
)


def with_rare_by_row(segment: StreamSegment, rows: Rows) -> StreamSegment:
    """The segment, with at least these rows' rare features. If it has none by row, that takes a pass."""
    if len(segment.row_rare_starts):
        return segment
    wanted = np.zeros(segment.rows, np.uint8)
    wanted[rows] = 1
    starts, places = _rare_by_row(segment.rare_starts, segment.rare_rows, wanted)
    row_rare = narrowed(places)
    starts.flags.writeable = row_rare.flags.writeable = False  # like a file's, so one compiled form serves
    return segment._replace(row_rare_starts=starts, row_rare=row_rare)


@kernel
def count_common(segment: StreamSegment, rows: Rows) -> Counts:
    """How many of `rows` have each common feature."""
    counts = np.zeros(len(segment.common_keys), np.int32)
    for row in rows:
        rank = np.uint64(0)
        for entry in range(segment.row_near_starts[row], segment.row_near_starts[row + 1]):
            rank += segment.row_near[entry]
            counts[rank] += segment.row_near[entry] != DENSE_SKIP
        for entry in range(segment.row_common_starts[row], segment.row_common_starts[row + 1]):
            counts[segment.row_common[entry]] += 1
    return counts


@kernel
def row_lengths(segment: StreamSegment, rows: Rows) -> NDArray[np.uint32]:
    """Takes a segment from `with_rare_by_row`."""
    near, common, rare = segment.row_near_starts, segment.row_common_starts, segment.row_rare_starts
    lengths = np.empty(len(rows), np.uint32)
    for i, row in enumerate(rows):
        length = np.uint64(common[row + 1] - common[row] + rare[row + 1] - rare[row])
        for entry in range(np.uint64(near[row]), np.uint64(near[row + 1])):
            length += np.uint64(segment.row_near[entry] != DENSE_SKIP)
        lengths[i] = length
    return lengths


@kernel
def gather_rows(
    segment: StreamSegment,
    rows: Rows,
    common: NDArray,
    rare: NDArray,
    starts: NDArray[np.int64],
    out: NDArray,
) -> None:
    """Write each row's features at its start in `out`, as their values in `common` and `rare`.

    Takes a segment from `with_rare_by_row`.
    """
    for i, row in enumerate(rows):
        at, rank = starts[i], np.uint64(0)
        for entry in range(segment.row_near_starts[row], segment.row_near_starts[row + 1]):
            rank += segment.row_near[entry]
            out[at] = common[rank]  # an entry follows every skip, and takes its place
            at += segment.row_near[entry] != DENSE_SKIP
        for entry in range(segment.row_common_starts[row], segment.row_common_starts[row + 1]):
            out[at] = common[segment.row_common[entry]]
            at += 1
        for entry in range(segment.row_rare_starts[row], segment.row_rare_starts[row + 1]):
            out[at] = rare[widened(segment.row_rare, entry)]
            at += 1


@kernel
def mark_features(
    segment: StreamSegment,
    keys: Keys,
    spared_keys: NDArray[np.int32],
    spared_rows: NDArray[np.int32],
    bits: Bits,
) -> None:
    """Set the bit of each row that has one of the features, sparing some pairs of key (by place) and row."""
    ranks, starts, ends = locate(segment, keys)
    dense, first, saved = len(segment.dense_starts) - 1, 0, np.empty(len(spared_rows), np.uint8)
    for place, rank in enumerate(ranks):
        last = first
        while last < len(spared_keys) and spared_keys[last] == place:
            saved[last] = has_bit(bits, spared_rows[last])
            last += 1
        if rank == RARE:
            for entry in range(np.uint64(starts[place]), np.uint64(ends[place])):
                row = widened(segment.rare_rows, entry)
                bits[row >> np.uint64(3)] |= 1 << np.int64(row & np.uint64(7))
        elif rank < dense:
            start, end = segment.dense_starts[rank], segment.dense_starts[rank + 1]
            _mark_gaps(segment.dense_gaps[start:end], DENSE_SKIP, bits)
        else:
            start, end = segment.sparse_starts[rank - dense], segment.sparse_starts[rank - dense + 1]
            _mark_gaps(segment.sparse_gaps[start:end], SPARSE_SKIP, bits)
        for at in range(first, last):
            if not saved[at]:
                bits[spared_rows[at] >> 3] &= ~(1 << (spared_rows[at] & 7))
        first = last


@inline_kernel
def _mark_gaps(gaps: NDArray, skip: int, bits: Bits) -> None:
    row = 0
    for gap in gaps:
        row += gap
        bits[np.uint64(row >> 3)] |= (gap != skip) << (row & 7)


@kernel
def _rare_by_row(
    rare_starts: NDArray[np.uint32], rare_rows: Narrow, wanted: NDArray[np.uint8]
) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    starts, entries = np.zeros(len(wanted) + 1, np.uint32), np.empty(len(rare_rows), np.uint32)
    found = 0
    for entry in range(np.uint64(len(rare_rows))):
        row = widened(rare_rows, entry)
        if wanted[row]:
            starts[row + np.uint64(1)] += 1
            entries[found] = entry
            found += 1
    for earlier in range(len(wanted)):
        starts[earlier + 1] += starts[earlier]
    places, cursors, place = np.empty(found, np.uint32), starts.copy(), 0
    for kept in entries[:found]:
        while rare_starts[place + 1] <= kept:
            place += 1
        its_row = widened(rare_rows, kept)
        places[cursors[its_row]] = place
        cursors[its_row] += 1
    return starts, places
