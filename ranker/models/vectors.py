"""Records as TF-IDF vectors. The stream is binary, so the counts of words come from the text."""

from collections.abc import Collection, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from indexer.bulk_features import feature_rows
from indexer.features import TYPE_COUNT, FeatureType, Keys, Stream, key_types
from indexer.kernels import kernel
from indexer.records.record import Record
from indexer.snapshot.snapshot import Snapshot
from indexer.stores.hash_table import find_slot
from indexer.stores.record_store import offsets_of
from ranker.models.examples import ExampleSet
from ranker.models.model import Floats, type_flags
from ranker.models.row_memory import RECENT_RECORDS, RowMemory, StoredRow, stored_rows

MESH_TYPES = (FeatureType.MESH, FeatureType.Q)
PART_LENGTHS = {FeatureType.WORD: 1, FeatureType.TITLE: 0.4, FeatureType.MESH: 0.6, FeatureType.Q: 0.35}
REMEMBERED_BYTES = 64 << 20  # some 40,000 records; judging and ranking again meets mostly the same ones

_COUNTED = np.dtype([("key", np.uint64), ("count", np.uint32)])
_WORD = int(FeatureType.WORD)


class Vectors(NamedTuple):
    """A row for each record. Each type's part of a row has about the same length in all records."""

    rows: csr_array
    keys: Keys  # of the columns


def tfidf_vectors(
    snapshot: Snapshot, groups: Sequence[ExampleSet], types: Collection[FeatureType], pivot: float
) -> Vectors:
    """The rows of each group in turn. Qualifiers count as MeSH. `pivot` adds to the words' squared length."""
    indexed = iter(_remembered.of(stored_rows(snapshot, np.concatenate([group.pmids for group in groups]))))
    rows = [row for group in groups for row in (*islice(indexed, len(group.pmids)), *_count(group.texts))]
    entries = np.frombuffer(b"".join(rows), _COUNTED)
    offsets = (offsets_of([len(row) for row in rows]) // _COUNTED.itemsize).astype(np.int32)
    keys, columns = number_keys(entries["key"].copy())

    # The root keeps a rare word that two records share by chance from outweighing their subject.
    rarity = np.sqrt(1 + np.log(snapshot.prior_size / np.maximum(snapshot.prior_counts(keys), 1)))
    lengths = np.array([PART_LENGTHS.get(kind, 0) for kind in FeatureType])
    lengths *= type_flags([*types, *(MESH_TYPES if FeatureType.MESH in types else ())])
    values = _weigh(offsets, columns, entries["count"].copy(), rarity, key_types(keys), lengths, pivot)
    return Vectors(csr_array((values, columns, offsets), shape=(len(rows), len(keys))), keys)


def _count_stored(rows: list[StoredRow]) -> list[tuple[bytes, int]]:
    return [(counted, len(counted)) for counted in _count(RECENT_RECORDS.of(rows))]


_remembered = RowMemory(REMEMBERED_BYTES, _count_stored)


def _count(records: Sequence[Record]) -> list[bytes]:
    """Each record's distinct keys, as first met, with their counts."""
    if not records:
        return []
    offsets, occurrences = feature_rows(records, Stream.DEFAULT, with_qualifiers=True)
    keys, columns = number_keys(occurrences)
    offsets, columns, counts = _tally(offsets, columns, len(keys))
    entries = np.empty(len(columns), _COUNTED)
    entries["key"], entries["count"] = keys[columns], counts
    packed = entries.tobytes()
    return [packed[start:end] for start, end in pairwise((offsets * _COUNTED.itemsize).tolist())]


@kernel
def _tally(
    offsets: NDArray[np.int64], columns: NDArray[np.int32], size: int
) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.uint32]]:
    starts, distinct = np.zeros_like(offsets), np.empty_like(columns)
    counts, latest = np.zeros(len(columns), np.uint32), np.full(size, -1)
    written = 0
    for row in range(len(offsets) - 1):
        for column in columns[offsets[row] : offsets[row + 1]]:
            if latest[column] < starts[row]:
                latest[column], distinct[written] = written, column
                written += 1
            counts[latest[column]] += 1
        starts[row + 1] = written
    return starts, distinct[:written], counts[:written]


@kernel
def _weigh(
    offsets: NDArray[np.int32],
    columns: NDArray[np.int32],
    counts: NDArray[np.uint32],
    rarity: Floats,
    kinds: NDArray[np.uint8],
    lengths: Floats,
    pivot: float,
) -> Floats:
    values, parts = np.empty(len(columns)), np.empty(TYPE_COUNT)
    for row in range(len(offsets) - 1):
        parts[:] = 0
        parts[_WORD] = pivot
        for at in range(offsets[row], offsets[row + 1]):
            values[at] = rarity[columns[at]] * (1 + np.log(counts[at]) if counts[at] > 1 else 1)
            parts[kinds[columns[at]]] += values[at] ** 2
        for kind in range(TYPE_COUNT):
            parts[kind] = lengths[kind] / np.sqrt(parts[kind]) if parts[kind] else 0
        for at in range(offsets[row], offsets[row + 1]):
            values[at] *= parts[kinds[columns[at]]]
    return values


@kernel
def number_keys(keys: Keys) -> tuple[Keys, NDArray[np.int32]]:
    """The distinct keys as first met, and each key's place among them. Keys are hashes already, so a
    table does this ten times as fast as a sort."""
    size = 16
    while size < 2 * len(keys):
        size *= 2
    table = np.full(size, -1, np.int32)
    distinct, places, known = np.empty_like(keys), np.empty(len(keys), np.int32), 0
    for at, key in enumerate(keys):
        slot = find_slot(table, distinct, key)
        if table[slot] < 0:
            table[slot], distinct[known] = known, key
            known += 1
        places[at] = table[slot]
    return distinct[:known].copy(), places
