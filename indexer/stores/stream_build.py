"""Lay out a segment of a feature stream, from new records or from the rows of other segments."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.features import Keys, Stream, union_keys
from indexer.kernels import inline_kernel, kernel
from indexer.stores.hash_table import find_slot, with_room
from indexer.stores.record_store import Rows, offsets_of
from indexer.stores.stream import (
    DENSE_SHARE,
    DENSE_SKIP,
    FULL_TALLY,
    NEAR_END,
    RARE,
    SPARSE_SKIP,
    TIER_ENDS,
    FeatureRows,
    StreamSegment,
    directory_shift,
    narrowed,
)
from indexer.stores.stream_rows import gather_rows, row_lengths, with_rare_by_row

_KEYS_PER_DIRECTORY_ENTRY = 4


class _Matrix(NamedTuple):
    """Row `i` has the features `keys[places[offsets[i] : offsets[i + 1]]]`. Keys are sorted."""

    keys: Keys
    offsets: NDArray[np.int64]
    places: NDArray[np.uint32]


def build_stream(stream: Stream, rows: FeatureRows) -> StreamSegment:
    """A row may list a key more than once."""
    keys, offsets, numbers = _number_keys(rows.offsets, rows.keys)
    order = np.argsort(keys)
    places = np.empty(len(keys), np.uint32)
    places[order] = np.arange(len(keys), dtype=np.uint32)
    return _lay_out(stream, _Matrix(keys[order], offsets, places[numbers]))


def merge_streams(stream: Stream, parts: Sequence[tuple[StreamSegment, Rows]]) -> StreamSegment:
    """The given rows of each segment, in that order."""
    parts = [(with_rare_by_row(segment, rows), rows) for segment, rows in parts]
    keys = union_keys(*(segment.keys for segment, _ in parts))
    offsets = offsets_of(np.concatenate([row_lengths(segment, rows) for segment, rows in parts]))
    places = np.empty(offsets[-1], np.uint32)
    first = 0
    for segment, rows in parts:
        common = np.searchsorted(keys, segment.common_keys).astype(np.uint32)
        rare = np.searchsorted(keys, segment.keys).astype(np.uint32)
        gather_rows(segment, rows, common, rare, offsets[first:], places)
        first += len(rows)
    return _lay_out(stream, _Matrix(keys, offsets, places))


def _lay_out(stream: Stream, matrix: _Matrix) -> StreamSegment:
    counts = _count(matrix.places, len(matrix.keys))
    used = counts > 0  # a merge leaves out dead rows, and with them some features
    keys, counts = matrix.keys[used], counts[used]
    new_places = (np.cumsum(used) - 1).astype(np.uint32)

    by_rank = np.argsort(-counts, kind="stable")[: TIER_ENDS[-1]]
    ranks = np.full(len(keys), RARE, np.uint16)
    ranks[by_rank] = np.arange(len(by_rank))
    common_counts = counts[by_rank]
    rare_starts = offsets_of(np.where(ranks == RARE, counts, 0)).astype(np.uint32)

    tiers = np.searchsorted(TIER_ENDS, np.arange(len(by_rank)), "right").astype(np.uint8)
    tallies = np.zeros((len(TIER_ENDS), len(matrix.offsets) - 1), np.int32)
    row_common_starts, row_common, row_rare_starts, row_rare = _split_rows(
        matrix.offsets, matrix.places, new_places, ranks, tiers, rare_starts[-1], tallies
    )
    rare_rows = _transpose_rare(row_rare_starts, row_rare, rare_starts)
    listed = len(by_rank)
    if stream is Stream.MSCANNER:
        listed, tallies, row_rare_starts, row_rare = 0, tallies[:0], row_rare_starts[:0], row_rare[:0]
    dense = min(listed, int((common_counts >= DENSE_SHARE * tallies.shape[1]).sum()))
    dense_starts, dense_gaps, sparse_starts, sparse_gaps = _transpose_common(
        row_common_starts if listed else row_common_starts[:1], row_common, dense, listed
    )
    overflowing = np.nonzero(tallies > FULL_TALLY)
    return StreamSegment(
        keys,
        _directory(keys),
        ranks,
        keys[by_rank],
        common_counts,
        dense_starts,
        dense_gaps,
        sparse_starts,
        sparse_gaps,
        rare_starts,
        narrowed(rare_rows),
        *_split_near(row_common_starts, row_common),
        row_rare_starts,
        narrowed(row_rare),
        np.minimum(tallies, FULL_TALLY).astype(np.uint8),
        np.column_stack((*overflowing, tallies[overflowing] - FULL_TALLY)).astype(np.int32),
    )


def _directory(keys: Keys) -> NDArray[np.uint32]:
    entries = 1 << max(1, (len(keys) // _KEYS_PER_DIRECTORY_ENTRY).bit_length())
    directory = np.zeros(entries + 1, np.uint32)
    leading_bits = (keys >> np.uint64(directory_shift(directory))).astype(np.intp)
    directory[1:] = np.cumsum(np.bincount(leading_bits, minlength=entries))
    return directory


@kernel
def _number_keys(
    offsets: NDArray[np.int64], keys: Keys
) -> tuple[Keys, NDArray[np.int64], NDArray[np.uint32]]:
    """Number the keys as they first appear, and drop repeats within a row. Keys are hashes already."""
    distinct = np.empty(len(keys), np.uint64)
    last_rows = np.empty(len(keys), np.int32)
    numbers = np.empty(len(keys), np.uint32)
    new_offsets = np.zeros(len(offsets), np.int64)
    table = np.full(1 << 16, -1, np.int32)
    known = written = 0
    for row in range(len(offsets) - 1):
        for key in keys[offsets[row] : offsets[row + 1]]:
            slot = find_slot(table, distinct, key)
            number = table[slot]
            if number < 0:
                number = table[slot] = known
                distinct[number], last_rows[number] = key, -1
                known += 1
                table = with_room(table, distinct, known)
            if last_rows[number] != row:
                last_rows[number] = row
                numbers[written] = number
                written += 1
        new_offsets[row + 1] = written
    return distinct[:known], new_offsets, numbers[:written]


@kernel
def _count(places: NDArray[np.uint32], size: int) -> NDArray[np.int32]:
    """`np.bincount`, without its 64-bit copy of the input."""
    counts = np.zeros(size, np.int32)
    for place in places:
        counts[place] += 1
    return counts


@kernel
def _split_rows(
    offsets: NDArray[np.int64],
    places: NDArray[np.uint32],
    new_places: NDArray[np.uint32],
    ranks: NDArray[np.uint16],
    tiers: NDArray[np.uint8],
    rare_total: int,
    tallies: NDArray[np.int32],
) -> tuple[NDArray[np.uint32], NDArray[np.uint16], NDArray[np.uint32], NDArray[np.uint32]]:
    common_starts, rare_starts = np.zeros(len(offsets), np.uint32), np.zeros(len(offsets), np.uint32)
    common, rare = np.empty(len(places) - rare_total, np.uint16), np.empty(rare_total, np.uint32)
    common_at = rare_at = 0
    for row in range(len(offsets) - 1):
        for entry in range(offsets[row], offsets[row + 1]):
            place = new_places[places[entry]]
            if ranks[place] == RARE:
                rare[rare_at] = place
                rare_at += 1
            else:
                tallies[tiers[ranks[place]], row] += 1
                common[common_at] = ranks[place]
                common_at += 1
        common_starts[row + 1], rare_starts[row + 1] = common_at, rare_at
    return common_starts, common, rare_starts, rare


@kernel
def _split_near(
    starts: NDArray[np.uint32], ranks: NDArray[np.uint16]
) -> tuple[NDArray[np.uint32], NDArray[np.uint8], NDArray[np.uint32], NDArray[np.uint16]]:
    """The starts and gaps of each row's near ranks, and the starts and ranks of its others."""
    near_starts, far_starts = np.zeros(len(starts), np.uint32), np.zeros(len(starts), np.uint32)
    near = np.empty(len(ranks) + (len(starts) - 1) * (NEAR_END // DENSE_SKIP), np.uint8)
    far, rising = np.empty(len(ranks), np.uint16), np.empty(NEAR_END, np.int64)
    near_at = far_at = 0
    for row in range(len(starts) - 1):
        count = 0
        for rank in ranks[starts[row] : starts[row + 1]]:
            if rank >= NEAR_END:
                far[far_at] = rank
                far_at += 1
                continue
            place = count
            while place and rising[place - 1] > rank:
                rising[place] = rising[place - 1]
                place -= 1
            rising[place] = rank
            count += 1
        for place in range(count):
            gap = rising[place] - (rising[place - 1] if place else 0)
            while gap >= DENSE_SKIP:
                near[near_at] = DENSE_SKIP
                near_at, gap = near_at + 1, gap - DENSE_SKIP
            near[near_at] = gap
            near_at += 1
        near_starts[row + 1], far_starts[row + 1] = near_at, far_at
    return near_starts, near[:near_at], far_starts, far[:far_at]


@kernel
def _transpose_common(
    row_starts: NDArray[np.uint32], row_ranks: NDArray[np.uint16], dense: int, size: int
) -> tuple[NDArray[np.uint32], NDArray[np.uint8], NDArray[np.uint32], NDArray[np.uint16]]:
    """The first `dense` of the `size` ranks get one-byte gaps."""
    previous, lengths = np.zeros(size, np.uint32), np.zeros(size, np.uint32)
    for row in range(len(row_starts) - 1):
        for rank in row_ranks[row_starts[row] : row_starts[row + 1]]:
            lengths[rank] += 1 + _skips(row - previous[rank], rank < dense)
            previous[rank] = row
    dense_starts, sparse_starts = np.zeros(dense + 1, np.uint32), np.zeros(size - dense + 1, np.uint32)
    cursors = np.empty(size, np.uint32)
    for rank in range(size):
        starts, place = (dense_starts, rank) if rank < dense else (sparse_starts, rank - dense)
        cursors[rank], starts[place + 1], previous[rank] = starts[place], starts[place] + lengths[rank], 0
    dense_gaps = np.full(dense_starts[-1], DENSE_SKIP, np.uint8)
    sparse_gaps = np.full(sparse_starts[-1], SPARSE_SKIP, np.uint16)
    for row in range(len(row_starts) - 1):
        for rank in row_ranks[row_starts[row] : row_starts[row + 1]]:
            gap = row - previous[rank]
            skips = _skips(gap, rank < dense)
            if rank < dense:
                dense_gaps[cursors[rank] + skips] = gap - skips * DENSE_SKIP
            else:
                sparse_gaps[cursors[rank] + skips] = gap - skips * SPARSE_SKIP
            cursors[rank] += skips + 1
            previous[rank] = row
    return dense_starts, dense_gaps, sparse_starts, sparse_gaps


@inline_kernel
def _skips(gap: int, is_dense: bool) -> int:
    return gap // DENSE_SKIP if is_dense else gap // SPARSE_SKIP


@kernel
def _transpose_rare(
    row_starts: NDArray[np.uint32], row_places: NDArray[np.uint32], starts: NDArray[np.uint32]
) -> NDArray[np.uint32]:
    rows, cursors = np.empty(len(row_places), np.uint32), starts.copy()
    for row in range(len(row_starts) - 1):
        for place in row_places[row_starts[row] : row_starts[row + 1]]:
            rows[cursors[place]] = row
            cursors[place] += 1
    return rows
