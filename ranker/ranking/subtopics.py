"""Split a field into subtopics: the themes' grouping, cut further, and then fitted to all the records."""

from math import inf, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from indexer.features import FeatureType, Keys, Stream, key_types
from indexer.kernels import kernel
from indexer.pmids import Pmids, lowest_hashes
from indexer.snapshot.snapshot import Snapshot
from indexer.stores.hash_table import find_slot, table_of
from indexer.threads import map_in_threads
from ranker.models.examples import ExampleSet
from ranker.models.model import Floats
from ranker.models.vectors import number_keys
from ranker.ranking.themes import FEWEST_EXAMPLES, Cut, cosines_of, group
from ranker.scan.weights import LENGTH_PIVOT

MOST_SUBTOPICS = 10
_MOST_GROUPED = 600
_ROUNDS = 6
_FEATURES_EACH = 300
_LABELLED_AT_ONCE = 10_000
_TYPE_WEIGHTS = {FeatureType.WORD: 1, FeatureType.TITLE: 1.5, FeatureType.MESH: 1}

Labels = NDArray[np.int8]


class Profiles(NamedTuple):
    """What each subtopic's records have in common. A record belongs to the one that scores it highest."""

    keys: Keys
    weights: NDArray[np.float32]  # a row for each key, and a column for each subtopic

    def assign(self, snapshot: Snapshot, pmids: Pmids) -> tuple[Labels, Floats]:
        """Each record's subtopic, and how typical of it the record is. One that fits none has -1."""
        table = table_of(self.keys)

        def assign(part: Pmids) -> tuple[Labels, Floats]:
            return _best(*snapshot.features(Stream.DEFAULT, part), table, *self)

        parts = map_in_threads(assign, np.array_split(pmids, 1 + len(pmids) // _LABELLED_AT_ONCE))
        return np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])


def subtopic_profiles(snapshot: Snapshot, pmids: Pmids) -> Profiles | None:
    """Of some thousands of sorted PMIDs at most, largest first. None if they do not split."""
    if len(pmids) < 2 * FEWEST_EXAMPLES:
        return None
    grouped = lowest_hashes(pmids, _MOST_GROUPED, seed=0)
    # A field always has parts, however close they are.
    cut = Cut(min(4 + int(sqrt(len(pmids)) / 4), MOST_SUBTOPICS), apart=inf, beyond_chance=0)
    groups = group(cosines_of(snapshot, ExampleSet(grouped)), cut)
    labels = np.full(len(pmids), -1)
    for number, places in enumerate(groups):
        labels[np.searchsorted(pmids, grouped[places])] = number
    rows, keys, rarity = _vectors(snapshot, pmids)
    for _ in range(_ROUNDS):
        if labels.max() < 0:  # nothing tells the records apart
            return None
        weights = _centres(rows, labels)
        scores = rows @ weights
        labels = np.where(scores.any(axis=1), scores.argmax(axis=1), -1)
    sizes = np.bincount(labels[labels >= 0], minlength=weights.shape[1])
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes >= FEWEST_EXAMPLES)]
    weights = weights[:, order] * rarity[:, None]
    is_used = weights.any(axis=1)
    return (
        Profiles(keys[is_used], np.array(weights[is_used], np.float32, order="C")) if len(order) > 1 else None
    )


def _vectors(snapshot: Snapshot, pmids: Pmids) -> tuple[csr_array, Keys, Floats]:
    """Rows of length 1, and their columns' keys and weights."""
    offsets, occurrences = snapshot.features(Stream.DEFAULT, pmids)
    keys, columns = number_keys(occurrences)
    counts = np.bincount(columns, minlength=len(keys))
    shared = np.flatnonzero(counts > max(1, len(pmids) // 1_000))
    shared = shared[np.argsort(keys[shared])]
    keys, share = keys[shared], counts[shared] / len(pmids)
    # What the whole field has tells no subtopic from another, and nor do the words of any paper.
    usual = np.maximum(snapshot.prior_counts(keys), 1) / snapshot.prior_size
    rarity = np.sqrt(np.log(share) * np.log(usual))
    rarity *= np.array([_TYPE_WEIGHTS.get(kind, 0) for kind in FeatureType])[key_types(keys)]
    rows = csr_array((np.ones(len(columns)), columns, offsets), shape=(len(pmids), len(counts)))[:, shared]
    rows.data *= rarity[rows.indices]
    lengths = np.sqrt((rows * rows).sum(axis=1))
    rows.data /= np.repeat(np.maximum(lengths, 1e-9), np.diff(rows.indptr))
    return rows, keys, rarity


def _centres(rows: csr_array, labels: NDArray[np.integer]) -> Floats:
    """A column for each label in use, with what its records have more than the field does."""
    members = labels[:, None] == np.unique(labels[labels >= 0])
    centres = np.maximum(rows.T @ members / members.sum(axis=0) - rows.mean(axis=0)[:, None], 0)
    if len(centres) > _FEATURES_EACH:
        centres *= centres >= np.partition(centres, -_FEATURES_EACH, axis=0)[-_FEATURES_EACH]
    return centres / np.maximum(np.linalg.norm(centres, axis=0), 1e-9)


@kernel
def _best(
    offsets: NDArray[np.int64],
    features: Keys,
    table: NDArray[np.int32],
    keys: Keys,
    weights: NDArray[np.float32],
) -> tuple[Labels, Floats]:
    labels, likeness = np.empty(len(offsets) - 1, np.int8), np.empty(len(offsets) - 1)
    scores = np.empty(weights.shape[1])
    for row in range(len(labels)):
        scores[:] = 0
        for key in features[offsets[row] : offsets[row + 1]]:
            number = table[find_slot(table, keys, key)]
            if number >= 0:
                for subtopic in range(len(scores)):
                    scores[subtopic] += weights[number, subtopic]
        labels[row] = scores.argmax() if scores.max() > 0 else -1
        likeness[row] = scores.max() / np.sqrt(offsets[row + 1] - offsets[row] + LENGTH_PIVOT)
    return labels, likeness
