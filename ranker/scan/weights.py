"""What the scan scores with. Sums are taken in fixed point, so that no score depends on the order of rows."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from indexer.features import Keys, Stream, key_types
from indexer.stores.stream import FeatureRows

SCALE = 4_096  # fixed-point units in one unit of log odds
MAX_WEIGHT = 25.0  # with the limit on a record's features, keeps every sum within 32 bits


def to_fixed(weights: NDArray[np.floating]) -> NDArray[np.int32]:
    return np.rint(np.clip(weights, -MAX_WEIGHT, MAX_WEIGHT) * SCALE).astype(np.int32)


@dataclass(frozen=True)
class Weights:
    """A record's score is `offset` plus the weight of each of its features."""

    stream: Stream
    keys: Keys  # sorted
    values: NDArray[np.float64]
    defaults: NDArray[np.float64]  # by feature type, for every feature that is not among the keys
    offset: float = 0.0

    def of(self, keys: Keys) -> NDArray[np.float64]:
        weights = self.defaults[key_types(keys)]
        if len(self.keys):
            places = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
            weights = np.where(self.keys[places] == keys, self.values[places], weights)
        return weights

    def score(self, rows: FeatureRows) -> NDArray[np.float64]:
        """Score a few records, to the same digit as the scan."""
        running = np.concatenate(([0], np.cumsum(to_fixed(self.of(rows.keys)), dtype=np.int64)))
        return np.diff(running[rows.offsets]) / SCALE + self.offset
