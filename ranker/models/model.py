"""What training gives, whichever the model."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from indexer.features import TYPE_COUNT, FeatureType, Keys, Stream, key_types
from indexer.pmids import Pmids
from indexer.snapshot.snapshot import Snapshot
from ranker.scan.weights import Weights

Counts = NDArray[np.int64]


@dataclass(frozen=True)
class Model:
    """The counts line up with `weights.keys`."""

    weights: Weights
    relevant: int  # examples
    background: int  # the other records that they were compared with
    relevant_counts: Counts
    background_counts: Counts


def type_flags(types: Collection[FeatureType]) -> NDArray[np.bool_]:
    return np.isin(np.arange(TYPE_COUNT), list(types))


def feature_counts(
    snapshot: Snapshot, stream: Stream, pmids: Pmids, types: Collection[FeatureType]
) -> tuple[Keys, Counts]:
    """The sorted features of these records, and how many of them have each."""
    keys, counts = np.unique(snapshot.features(stream, pmids).keys, return_counts=True)
    chosen = type_flags(types)[key_types(keys)]
    return keys[chosen], counts[chosen]


def spread(keys: Keys, counts: Counts, over: Keys) -> Counts:
    """The counts of `keys` in their places among `over`, which holds them all."""
    spread_out = np.zeros(len(over), np.int64)
    spread_out[np.searchsorted(over, keys)] = counts
    return spread_out
