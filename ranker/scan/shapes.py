"""Each row's *shape*: its number of features, above two flags. Worked out once for a segment."""

from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from indexer.features import NO_ABSTRACT_KEY, TYPE_COUNT, FeatureType
from indexer.kernels import kernel
from indexer.snapshot.segment import Segment, SegmentStores
from indexer.stores.stream import DENSE_SKIP, SPARSE_SKIP, StreamSegment, widened
from indexer.stores.stream_rows import row_lengths
from ranker.scan.weights import LONGEST

Shapes = NDArray[np.uint16]

HAS_MESH, NO_ABSTRACT, FLAG_BITS = 1, 2, 2

_NO_ABSTRACT_KEY = np.uint64(NO_ABSTRACT_KEY)
_TYPE_BITS, _MESH = np.uint64(TYPE_COUNT - 1), np.uint64(FeatureType.MESH)
_KNOWN: WeakKeyDictionary[SegmentStores, Shapes] = WeakKeyDictionary()


def shapes_of(segment: Segment) -> Shapes:
    files = segment.files
    if files not in _KNOWN:
        _KNOWN[files] = measure_rows(files.stream())
    return _KNOWN[files]


@kernel
def measure_rows(segment: StreamSegment) -> Shapes:
    lengths = row_lengths(segment, np.arange(len(segment.row_common_starts) - 1))
    shapes = (np.minimum(lengths, LONGEST) << FLAG_BITS).astype(np.uint16)
    dense, sparse = segment.dense_starts, segment.sparse_starts
    first_sparse = len(dense) - 1
    for rank, key in enumerate(segment.common_keys):
        flag = _flag_of(key)
        if flag:
            later = rank - first_sparse
            if later < 0:
                _mark(segment.dense_gaps[dense[rank] : dense[rank + 1]], DENSE_SKIP, flag, shapes)
            else:
                _mark(segment.sparse_gaps[sparse[later] : sparse[later + 1]], SPARSE_SKIP, flag, shapes)
    for place, key in enumerate(segment.keys):
        flag = _flag_of(key)
        if flag:
            for entry in range(segment.rare_starts[place], segment.rare_starts[place + 1]):
                shapes[widened(segment.rare_rows, entry)] |= flag
    return shapes


@kernel
def _flag_of(key: np.uint64) -> int:
    return HAS_MESH * (key & _TYPE_BITS == _MESH) + NO_ABSTRACT * (key == _NO_ABSTRACT_KEY)


@kernel
def _mark(gaps: NDArray[np.unsignedinteger], skip: int, flag: int, shapes: Shapes) -> None:
    row = np.uint64(0)
    for gap in gaps:
        row += gap
        shapes[row] |= flag * (gap != skip)
