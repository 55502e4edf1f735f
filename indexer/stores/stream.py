"""One segment of a feature stream: which rows have which features, stored both by feature and by row.

A segment's 32,768 most frequent features are *common*, and are numbered by rank. They make up nearly all
entries, and take a byte or two each. The others are *rare*, and go by their place among the keys.

MScanner weighs nearly every common feature, so its scan could skip little. Its stream saves the space, and
keeps them by row alone.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numba import njit
from numpy.typing import NDArray

from indexer.features import Keys, Stream
from indexer.stores.array_file import ArrayFile
from indexer.stores.prefetch import AHEAD, prefetch
from indexer.stores.record_store import Rows

# The ranks at which each tier of common features ends. The scan bounds each tier's share of a score.
TIER_ENDS = (64, 256, 1_024, 4_096, 32_768)
RARE = 0xFFFF  # in `ranks`
# The largest gap of each width means: move on this many rows, and list none.
DENSE_SKIP, SPARSE_SKIP = 0xFF, 0xFFFF
DENSE_SHARE = 1 / 300  # of the rows; from here up, one-byte gaps take less room
FULL_TALLY = 255
MAX_ROW_FEATURES = 20_000  # keeps every score within 32 bits

Bits: TypeAlias = NDArray[np.uint8]  # one bit a row, lowest first
Counts: TypeAlias = NDArray[np.int32]


class StreamSegment(NamedTuple):
    keys: Keys  # sorted
    directory: NDArray[np.uint32]  # where the keys with each run of leading bits start
    ranks: NDArray[np.uint16]  # for each key
    common_keys: Keys  # by rank
    common_counts: Counts

    # By feature: the gaps between the rows of a dense or a sparse common feature, and a rare feature's rows.
    dense_starts: NDArray[np.uint32]
    dense_gaps: NDArray[np.uint8]
    sparse_starts: NDArray[np.uint32]  # from the rank after the last dense one
    sparse_gaps: NDArray[np.uint16]
    rare_starts: NDArray[np.uint32]
    rare_rows: NDArray[np.uint32]

    # By row: the ranks of its common features, and the places of its rare ones.
    row_common_starts: NDArray[np.uint32]
    row_common: NDArray[np.uint16]
    row_rare_starts: NDArray[np.uint32]
    row_rare: NDArray[np.uint32]

    # A line for each tier, then for each type of rare feature: how many of them each row has.
    tallies: NDArray[np.uint8]
    rare_types: NDArray[np.uint8]
    overflows: NDArray[np.int32]  # (line, row, excess) for the few tallies that a byte cannot hold


class FeatureRows(NamedTuple):
    """Record `i` has the features `keys[offsets[i] : offsets[i + 1]]`."""

    offsets: NDArray[np.int64]
    keys: Keys


def open_stream(file: ArrayFile, stream: Stream) -> StreamSegment:
    return StreamSegment(*(file.arrays[f"{stream}.{name}"] for name in StreamSegment._fields))


def pack_bits(flags: NDArray[np.bool_]) -> Bits:
    return np.packbits(flags, bitorder="little")


def unpack_bits(bits: Bits, rows: int) -> NDArray[np.bool_]:
    return np.unpackbits(bits, count=rows, bitorder="little").view(bool)


@njit(cache=True, nogil=True, inline="always")
def has_bit(bits: Bits, row: int) -> int:
    return (bits[row >> 3] >> (row & 7)) & 1


@njit(cache=True, nogil=True, inline="always")
def directory_shift(directory: NDArray[np.uint32]) -> np.uint64:
    return np.uint64(64 - int(np.log2(len(directory) - 1) + 0.5))


@njit(cache=True, nogil=True)
def locate(
    segment: StreamSegment, keys: Keys
) -> tuple[NDArray[np.uint16], NDArray[np.uint32], NDArray[np.uint32]]:
    """Each key's rank, and where its rare rows start and end. An unknown key is rare and has no rows.

    Every step is a cache miss, so each loop takes one step for all keys and asks for memory early.
    """
    known, directory, rare_starts = segment.keys, segment.directory, segment.rare_starts
    ranks = np.full(len(keys), RARE, np.uint16)
    starts, ends = np.zeros(len(keys), np.uint32), np.zeros(len(keys), np.uint32)
    shift, last = directory_shift(directory), len(keys) - 1
    places = np.empty(len(keys), np.uint32)
    for i in range(len(keys)):
        prefetch(directory, keys[min(i + 2 * AHEAD, last)] >> shift)
        places[i] = directory[keys[i] >> shift]
    for i in range(len(keys)):
        upcoming = places[min(i + AHEAD, last)]
        prefetch(known, upcoming)
        prefetch(known, upcoming + 3)
        prefetch(segment.ranks, upcoming)
        prefetch(rare_starts, upcoming + 1)
        place = int(places[i])
        while place < len(known) and known[place] < keys[i]:
            place += 1
        if place < len(known) and known[place] == keys[i]:
            ranks[i], starts[i], ends[i] = segment.ranks[place], rare_starts[place], rare_starts[place + 1]
    return ranks, starts, ends


@njit(cache=True, nogil=True)
def count_features(segment: StreamSegment, keys: Keys, counted: Bits, common_counts: Counts) -> Counts:
    """How many of the `counted` rows have each key. `common_counts` holds the answers for common ones."""
    ranks, starts, ends = locate(segment, keys)
    rows, counts = segment.rare_rows, np.empty(len(keys), np.int32)
    for i in range(len(keys)):
        prefetch(rows, starts[min(i + AHEAD, len(keys) - 1)])
        count = 0 if ranks[i] == RARE else common_counts[ranks[i]]
        for entry in range(np.uint64(starts[i]), np.uint64(ends[i])):
            count += has_bit(counted, rows[entry])
        counts[i] = count
    return counts


@njit(cache=True, nogil=True)
def count_common(segment: StreamSegment, rows: Rows) -> Counts:
    """How many of `rows` have each common feature."""
    counts = np.zeros(len(segment.common_keys), np.int32)
    for row in rows:
        for entry in range(segment.row_common_starts[row], segment.row_common_starts[row + 1]):
            counts[segment.row_common[entry]] += 1
    return counts


def row_lengths(segment: StreamSegment, rows: Rows) -> NDArray[np.uint32]:
    common, rare = segment.row_common_starts, segment.row_rare_starts
    return common[rows + 1] - common[rows] + rare[rows + 1] - rare[rows]


@njit(cache=True, nogil=True)
def gather_rows(
    segment: StreamSegment,
    rows: Rows,
    common: NDArray,
    rare: NDArray,
    starts: NDArray[np.int64],
    out: NDArray,
) -> None:
    """Write each row's features at its start in `out`, as their values in `common` and `rare`."""
    for i, row in enumerate(rows):
        at = starts[i]
        for entry in range(segment.row_common_starts[row], segment.row_common_starts[row + 1]):
            out[at] = common[segment.row_common[entry]]
            at += 1
        for entry in range(segment.row_rare_starts[row], segment.row_rare_starts[row + 1]):
            out[at] = rare[segment.row_rare[entry]]
            at += 1
