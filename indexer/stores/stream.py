"""One segment of a feature stream: which rows have which features, stored both by feature and by row.

A segment's 32,768 most frequent features are *common*, and are numbered by rank. They make up nearly all
entries, and take a byte or two each. The others are *rare*, and go by their place among the keys.

MScanner weighs nearly every common feature, so its scan could skip little. Its stream saves the space, and
keeps them by row alone. It keeps its rare features by feature alone, which is how a scan reads them.
"""

from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from indexer.features import Keys
from indexer.kernels import inline_kernel, kernel
from indexer.stores.array_file import ArrayFile, write_arrays
from indexer.stores.intrinsics import AHEAD, prefetch

# The ranks at which each tier of common features ends. The scan bounds each tier's share of a score.
TIER_ENDS = (64, 256, 1_024, 4_096, 32_768)
RARE = 0xFFFF  # in `ranks`
NEAR_END = 4_096  # below this rank, a row's features lie so near each other that gaps take less room
# The largest gap of each width means: move on this far, and list nothing.
DENSE_SKIP, SPARSE_SKIP = 0xFF, 0xFFFF
DENSE_SHARE = 1 / 300  # of the rows; from here up, one-byte gaps take less room
FULL_TALLY = 255
MAX_ROW_FEATURES = 20_000  # keeps every score within 32 bits
_PREFIX = "default."  # files of formats 1 to 3 hold MScanner's stream too

Bits: TypeAlias = NDArray[np.uint8]  # one bit a row, lowest first
Counts: TypeAlias = NDArray[np.int32]
Narrow: TypeAlias = NDArray[np.uint8]  # a line of three or four bytes for each number, lowest first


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
    rare_rows: Narrow

    # By row: the gaps between its near ranks, its other ranks, and the places of its rare features.
    row_near_starts: NDArray[np.uint32]
    row_near: NDArray[np.uint8]
    row_common_starts: NDArray[np.uint32]
    row_common: NDArray[np.uint16]
    row_rare_starts: NDArray[np.uint32]
    row_rare: Narrow

    tallies: NDArray[np.uint8]  # a line for each tier: how many of its features each row has
    overflows: NDArray[np.int32]  # (line, row, excess) for the few tallies that a byte cannot hold

    @property
    def rows(self) -> int:
        return len(self.row_common_starts) - 1


class FeatureRows(NamedTuple):
    """Record `i` has the features `keys[offsets[i] : offsets[i + 1]]`."""

    offsets: NDArray[np.int64]
    keys: Keys


def write_stream(path: Path, stream: StreamSegment) -> None:
    with write_arrays(path) as out:
        out.add(stream._asdict(), prefix=_PREFIX)


def open_stream(file: ArrayFile) -> StreamSegment:
    arrays = {name.removeprefix(_PREFIX): a for name, a in file.arrays.items() if name.startswith(_PREFIX)}
    if "row_near" not in arrays:  # formats 1 and 2 have no near ranks, and four bytes for each number
        starts = np.zeros(len(arrays["row_common_starts"]), np.uint32)
        starts.flags.writeable = False
        arrays |= {"row_near_starts": starts, "row_near": arrays["dense_gaps"][:0]}
        arrays |= {name: arrays[name].view(np.uint8).reshape(-1, 4) for name in ("rare_rows", "row_rare")}
    return StreamSegment(*(arrays[name] for name in StreamSegment._fields))


def narrowed(numbers: NDArray[np.uint32]) -> Narrow:
    width = 3 if numbers.max(initial=0) < 1 << 24 else 4
    return numbers.view(np.uint8).reshape(-1, 4)[:, :width].copy()


@inline_kernel
def widened(numbers: Narrow, at: int) -> np.uint64:
    last = numbers.shape[1] - 1
    highest = np.uint64(numbers[at, last]) << np.uint64(8 * last)  # of three, the third again
    low = np.uint64(numbers[at, 0]) | np.uint64(numbers[at, 1]) << np.uint64(8)
    return low | np.uint64(numbers[at, 2]) << np.uint64(16) | highest


def pack_bits(flags: NDArray[np.bool_]) -> Bits:
    return np.packbits(flags, bitorder="little")


def unpack_bits(bits: Bits, rows: int) -> NDArray[np.bool_]:
    return np.unpackbits(bits, count=rows, bitorder="little").view(bool)


@inline_kernel
def has_bit(bits: Bits, row: int | np.int64) -> int:
    return (bits[row >> 3] >> (row & 7)) & 1


@inline_kernel
def directory_shift(directory: NDArray[np.uint32]) -> np.uint64:
    return np.uint64(64 - int(np.log2(len(directory) - 1) + 0.5))


@kernel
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


@kernel
def count_features(segment: StreamSegment, keys: Keys, counted: Bits, common_counts: Counts) -> Counts:
    """How many of the `counted` rows have each key. `common_counts` holds the answers for common ones."""
    ranks, starts, ends = locate(segment, keys)
    rows, counts = segment.rare_rows, np.empty(len(keys), np.int32)
    for i in range(len(keys)):
        prefetch(rows, starts[min(i + AHEAD, len(keys) - 1)] * rows.shape[1])
        count = 0 if ranks[i] == RARE else common_counts[ranks[i]]
        for entry in range(np.uint64(starts[i]), np.uint64(ends[i])):
            count += has_bit(counted, np.int64(widened(rows, entry)))
        counts[i] = count
    return counts
