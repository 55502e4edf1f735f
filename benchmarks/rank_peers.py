"""The scans that medsift's is timed against, run a segment at a time on the same live records and weights.

Only the scoring and the choice of the best are timed. Columns are numbered within a segment with the common
features first, which keeps the peers' weight vectors small and in cache.
"""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import sparse

from indexer.pmids import Pmids, is_member
from indexer.snapshot.snapshot import Snapshot
from indexer.stores.record_store import offsets_of
from indexer.stores.stream import gather_rows, row_lengths
from ranker.scan.weights import Weights, to_fixed

Vector = NDArray[np.float32]  # fixed-point weights sum exactly in it
Scorer = Callable[[Vector], Vector]


class Task(NamedTuple):
    weights: Weights
    examples: Pmids


class PeerResult(NamedTuple):
    seconds: float
    pmids: Pmids


def csr_scorer(matrix: sparse.csr_array) -> Scorer:
    return lambda vector: matrix @ vector


def variable_byte_scorer(matrix: sparse.csr_array) -> Scorer:
    """MScanner's way: one thread reads each row as gaps between feature numbers, seven bits to the byte."""
    matrix.sort_indices()
    ends, packed = _encode(matrix.indptr, matrix.indices)
    _decode_and_sum(ends[:0], packed, np.zeros(1, np.float32))  # compile before the clock starts
    return lambda vector: _decode_and_sum(ends, packed, vector)


def run_peer(
    snapshot: Snapshot, tasks: Sequence[Task], limit: int, make_scorer: Callable[[sparse.csr_array], Scorer]
) -> list[PeerResult]:
    seconds = np.zeros(len(tasks))
    best: list[list[tuple[Vector, Pmids]]] = [[] for _ in tasks]
    for segment in snapshot.segments:
        stream, rows = segment.files.streams[tasks[0].weights.stream], np.flatnonzero(segment.live())
        keys = np.concatenate((stream.common_keys, stream.keys))
        numbers, offsets = np.arange(len(keys), dtype=np.int32), offsets_of(row_lengths(stream, rows))
        columns = np.empty(offsets[-1], np.int32)
        gather_rows(stream, rows, numbers, numbers[len(stream.common_keys) :], offsets, columns)
        ones = np.ones(len(columns), np.float32)
        score = make_scorer(
            sparse.csr_array((ones, columns, offsets.astype(np.int32)), (len(rows), len(keys)))
        )
        pmids = segment.store.pmids[rows]
        for number, task in enumerate(tasks):
            vector, hidden = (
                to_fixed(task.weights.of(keys)).astype(np.float32),
                is_member(pmids, task.examples),
            )
            cut = max(len(rows) - limit, 0)
            start = time.perf_counter()
            scores = score(vector)
            scores[hidden] = -np.inf
            lowest = scores[np.argpartition(scores, cut)[cut]]
            seconds[number] += time.perf_counter() - start
            best[number].append((scores[scores >= lowest], pmids[scores >= lowest]))
    results = []
    for taken, parts in zip(seconds, best, strict=True):
        scores, pmids = (np.concatenate(column) for column in zip(*parts, strict=True))
        results.append(PeerResult(taken, pmids[np.lexsort((pmids, -scores))[:limit]]))
    return results


@njit(cache=True)
def _encode(
    starts: NDArray[np.int32], columns: NDArray[np.int32]
) -> tuple[NDArray[np.int64], NDArray[np.uint8]]:
    ends, packed = np.empty(len(starts) - 1, np.int64), np.empty(4 * len(columns), np.uint8)
    at = 0
    for row in range(len(ends)):
        previous = 0
        for column in columns[starts[row] : starts[row + 1]]:
            gap, previous = column - previous, column
            while gap >= 128:
                packed[at] = gap & 127 | 128
                gap >>= 7
                at += 1
            packed[at] = gap
            at += 1
        ends[row] = at
    return ends, packed[:at]


@njit(cache=True)
def _decode_and_sum(ends: NDArray[np.int64], packed: NDArray[np.uint8], vector: Vector) -> Vector:
    scores = np.empty(len(ends), np.float32)
    start = 0
    for row, end in enumerate(ends):
        total, column, shift = np.float32(0), np.uint64(0), np.uint64(0)
        for byte in packed[start:end]:
            column += np.uint64(byte & 127) << shift
            shift += np.uint64(7)
            if byte < 128:
                total += vector[column]
                shift = np.uint64(0)
        scores[row], start = total, end
    return scores
