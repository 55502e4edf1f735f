"""Each row's *shape*: twice its number of features, plus 1 if it has MeSH. Worked out once for a segment."""

from weakref import WeakKeyDictionary

import numpy as np
from numba import njit
from numpy.typing import NDArray

from indexer.features import TYPE_COUNT, FeatureType, Stream
from indexer.snapshot.segment import Segment, SegmentStores
from indexer.stores.stream import DENSE_SKIP, MAX_ROW_FEATURES, SPARSE_SKIP, StreamSegment, widened
from indexer.stores.stream_rows import row_lengths

Shapes = NDArray[np.uint16]

_TYPE_BITS, _MESH = np.uint64(TYPE_COUNT - 1), np.uint64(FeatureType.MESH)
_KNOWN: WeakKeyDictionary[SegmentStores, Shapes] = WeakKeyDictionary()


def shapes_of(segment: Segment) -> Shapes:
    files = segment.files
    if files not in _KNOWN:
        _KNOWN[files] = measure_rows(files.streams[Stream.DEFAULT])
    return _KNOWN[files]


@njit(cache=True, nogil=True)
def measure_rows(segment: StreamSegment) -> Shapes:
    lengths = row_lengths(segment, np.arange(len(segment.row_common_starts) - 1))
    shapes = (2 * np.minimum(lengths, MAX_ROW_FEATURES)).astype(np.uint16)
    dense, sparse = segment.dense_starts, segment.sparse_starts
    first_sparse = len(dense) - 1
    for rank, key in enumerate(segment.common_keys):
        if key & _TYPE_BITS == _MESH:
            later = rank - first_sparse
            if later < 0:
                _mark(segment.dense_gaps[dense[rank] : dense[rank + 1]], DENSE_SKIP, shapes)
            else:
                _mark(segment.sparse_gaps[sparse[later] : sparse[later + 1]], SPARSE_SKIP, shapes)
    for place, key in enumerate(segment.keys):
        if key & _TYPE_BITS == _MESH:
            for entry in range(segment.rare_starts[place], segment.rare_starts[place + 1]):
                shapes[widened(segment.rare_rows, entry)] |= 1
    return shapes


@njit(cache=True, nogil=True)
def _mark(gaps: NDArray[np.unsignedinteger], skip: int, shapes: Shapes) -> None:
    row = np.uint64(0)
    for gap in gaps:
        row += gap
        shapes[row] |= gap != skip
