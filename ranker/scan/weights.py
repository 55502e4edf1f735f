"""What the scan scores with. Sums are taken in fixed point, so that no score depends on the order of rows."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from indexer.features import NO_ABSTRACT_KEY, TYPE_COUNT, FeatureType, Keys, Stream, key_types
from indexer.stores.stream import FeatureRows

SCALE = 4_096  # fixed-point units in one unit of score
MAX_WEIGHT = 25.0  # with the limit on a record's features, keeps every sum within 32 bits
# Added to each record's number of features. With less, bare titles crowd the top; with more, long records do.
LENGTH_PIVOT = 100
LONGEST = (1 << 14) - 1  # a record with more features counts as this long, so that its shape fits 16 bits


def _slots(keys: Keys, count: int) -> NDArray[np.int64]:
    """Each key's slot in a table whose size is a power of two. The bits that hold its type are no hash."""
    return (keys // np.uint64(TYPE_COUNT) & np.uint64(count - 1)).view(np.int64)


def to_fixed(weights: NDArray[np.floating]) -> NDArray[np.int32]:
    return np.rint(np.clip(weights, -MAX_WEIGHT, MAX_WEIGHT) * SCALE).astype(np.int32)


def has_mesh(rows: FeatureRows) -> NDArray[np.bool_]:
    return _has_any(rows, key_types(rows.keys) == FeatureType.MESH)


def has_abstract(rows: FeatureRows) -> NDArray[np.bool_]:
    return ~_has_any(rows, rows.keys == np.uint64(NO_ABSTRACT_KEY))


def _has_any(rows: FeatureRows, chosen: NDArray[np.bool_]) -> NDArray[np.bool_]:
    return np.diff(np.searchsorted(np.flatnonzero(chosen), rows.offsets)) > 0


@dataclass(frozen=True)
class Weights:
    """A record's score is `offset` plus the weight of each of its features, times the record's factor.

    The factor is 1, unless the score goes `by_length`. Then it is one over the root of the record's number of
    features plus the pivot, times `without_mesh` and `without_abstract` for a record that lacks those.
    """

    stream: Stream
    keys: Keys  # sorted; any other feature weighs nothing
    values: NDArray[np.float64]
    offset: float = 0.0
    by_length: bool = False
    without_mesh: float = 1.0
    without_abstract: float = 1.0

    def of(self, keys: Keys) -> NDArray[np.float64]:
        if not len(self.keys):
            return np.zeros(len(keys))
        # Keys are hashes, so a table places most of them, and only collisions need the slower search.
        slots = 8 << min(len(keys), len(self.keys)).bit_length()
        table = np.full(slots, -1, np.int32)
        table[_slots(self.keys, slots)] = np.arange(len(self.keys))
        places = table[_slots(keys, slots)]
        collided = np.flatnonzero((places >= 0) & (self.keys[places] != keys))
        places[collided] = np.minimum(np.searchsorted(self.keys, keys[collided]), len(self.keys) - 1)
        return np.where(self.keys[places] == keys, self.values[places], 0.0)

    def factors(self, rows: FeatureRows) -> NDArray[np.float64]:
        lengths = np.minimum(np.diff(rows.offsets), LONGEST)
        if not self.by_length:
            return np.ones(len(lengths))
        for_mesh = np.where(has_mesh(rows), 1, self.without_mesh)
        for_abstract = np.where(has_abstract(rows), 1, self.without_abstract)
        return for_mesh * for_abstract / np.sqrt(lengths + LENGTH_PIVOT)

    def score(self, rows: FeatureRows) -> NDArray[np.float64]:
        """Score a few records, to the same digit as the scan."""
        running = np.concatenate(([0], np.cumsum(to_fixed(self.of(rows.keys)), dtype=np.int64)))
        return np.floor(np.diff(running[rows.offsets]) * self.factors(rows)) / SCALE + self.offset
