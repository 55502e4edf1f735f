"""An open-addressing table for kernels. It holds numbers into an array of hashes, and -1 in empty slots."""

import numpy as np
from numpy.typing import NDArray

from indexer.kernels import inline_kernel, kernel


@inline_kernel
def find_slot(table: NDArray[np.int32], hashes: NDArray[np.uint64], hashed: np.uint64) -> np.int64:
    slot = np.int64(hashed >> np.uint64(32)) & (len(table) - 1)
    while table[slot] >= 0 and hashes[table[slot]] != hashed:
        slot = (slot + 1) & (len(table) - 1)
    return slot


@kernel
def with_room(table: NDArray[np.int32], hashes: NDArray[np.uint64], count: int) -> NDArray[np.int32]:
    """The table, or a larger one if its `count` entries crowd it."""
    return table if 3 * count <= len(table) else _filled(4 * len(table), hashes, count)


def table_of(hashes: NDArray[np.uint64]) -> NDArray[np.int32]:
    """For distinct hashes."""
    return _filled(8 << len(hashes).bit_length(), hashes, len(hashes))


@kernel
def _filled(size: int, hashes: NDArray[np.uint64], count: int) -> NDArray[np.int32]:
    table = np.full(size, -1, np.int32)
    for number in range(count):
        table[find_slot(table, hashes, hashes[number])] = number
    return table


@kernel
def first_places(hashes: NDArray[np.uint64]) -> NDArray[np.int32]:
    """For each hash, the place where it first stands."""
    distinct, firsts, known = np.empty_like(hashes), np.empty(len(hashes), np.int32), 0
    table, places = np.full(1 << 10, -1, np.int32), np.empty(len(hashes), np.int32)
    for place, hashed in enumerate(hashes):
        slot = find_slot(table, distinct, hashed)
        if table[slot] >= 0:
            places[place] = firsts[table[slot]]
        else:
            table[slot], distinct[known], firsts[known], places[place] = known, hashed, place, place
            known += 1
            table = with_room(table, distinct, known)
    return places
