"""The scans that medsift's is timed against, run on the same live records and weights.

Only the scoring and the choice of the best are timed. Columns are numbered within a segment with the common
features first, which keeps the peers' weight vectors small and in cache.
"""

import operator
import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import sparse

from indexer.features import NO_ABSTRACT_KEY, FeatureType, Stream, key_types
from indexer.pmids import Pmids, is_member
from indexer.snapshot.segment import Segment
from indexer.snapshot.snapshot import Snapshot
from indexer.stores.record_store import offsets_of
from indexer.stores.stream_rows import gather_rows, row_lengths, with_rare_by_row
from indexer.threads import CORES, map_in_threads
from ranker.scan.weights import LENGTH_PIVOT, Weights, to_fixed

Vector = NDArray[np.float32]  # fixed-point weights sum exactly in it
Summer = Callable[[Vector], Callable[[], Vector]]  # from the weights to the timed work that sums each row

_ROWS_AT_ONCE = 2_000_000  # in memory as matrices
_RUNS = 3


class Peer(NamedTuple):
    prepare: Callable[[sparse.csr_array], Summer]
    map: Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]]


class Task(NamedTuple):
    weights: Weights
    examples: Pmids


class PeerResult(NamedTuple):
    seconds: float
    pmids: Pmids


def _by_columns(matrix: sparse.csr_array) -> Summer:
    by_column = matrix.tocsc()

    def summer(vector: Vector) -> Callable[[], Vector]:
        used = np.flatnonzero(vector).astype(np.int32)
        return lambda: by_column[:, used] @ vector[used]

    return summer


def _by_variable_bytes(matrix: sparse.csr_array) -> Summer:
    """MScanner's way: each row is read as gaps between feature numbers, seven bits to the byte."""
    matrix.sort_indices()
    ends, packed = _encode(matrix.indptr, matrix.indices)
    return lambda vector: partial(_decode_and_sum, ends, packed, vector)


SCIPY, VARIABLE_BYTE = Peer(_by_columns, map_in_threads), Peer(_by_variable_bytes, map)


class _Slice:
    """A segment's live rows, in the peer's own form."""

    def __init__(self, segment: Segment, stream: Stream, peer: Peer) -> None:
        rows = np.flatnonzero(segment.live())
        stored = with_rare_by_row(segment.files.stream(stream), rows)
        self._keys = np.concatenate((stored.common_keys, stored.keys))
        numbers, offsets = np.arange(len(self._keys), dtype=np.int32), offsets_of(row_lengths(stored, rows))
        columns = np.empty(offsets[-1], np.int32)
        gather_rows(stored, rows, numbers, numbers[len(stored.common_keys) :], offsets, columns)
        ones = np.ones(len(columns), np.float32)
        matrix = sparse.csr_array((ones, columns, offsets.astype(np.int32)), (len(rows), len(self._keys)))
        self._lengths = np.diff(offsets)
        self._has_mesh = matrix @ (key_types(self._keys) == FeatureType.MESH) > 0
        self._is_bare = matrix @ (self._keys == NO_ABSTRACT_KEY) > 0
        self._summer, self._pmids = peer.prepare(matrix), segment.store.pmids[rows]

    def work(self, task: Task, limit: int) -> Callable[[], tuple[NDArray[np.float64], Pmids]]:
        """The timed part. It gives the scores and PMIDs of the best, with those that rounding could hide."""
        weights, hidden = task.weights, np.flatnonzero(is_member(self._pmids, task.examples))
        sum_rows = self._summer(to_fixed(weights.of(self._keys)).astype(np.float32))
        factors = np.ones(len(self._pmids))
        if weights.by_length:
            lifts = np.where(self._has_mesh, 1, weights.without_mesh)
            lifts *= np.where(self._is_bare, weights.without_abstract, 1)
            factors = lifts / np.sqrt(self._lengths + LENGTH_PIVOT)
        quick_factors, cut = factors.astype(np.float32), max(len(self._pmids) - limit, 0)

        def best() -> tuple[NDArray[np.float64], Pmids]:
            sums = sum_rows()
            sums[hidden] = -np.inf
            scores = sums * quick_factors if weights.by_length else sums
            rows = np.flatnonzero(scores >= np.partition(scores, cut)[cut] - 2)
            return np.floor(sums[rows] * factors[rows]), self._pmids[rows]

        return best


def run_peer(snapshot: Snapshot, tasks: Sequence[Task], limit: int, peer: Peer) -> list[PeerResult]:
    seconds = np.zeros(len(tasks))
    best: list[list[tuple[NDArray[np.float64], Pmids]]] = [[] for _ in tasks]
    segments = sorted((s for s in snapshot.segments if s.live_count), key=lambda s: -s.live_count)
    # A multiple of the number of cores, so that the threads finish together.
    step = CORES * max(_ROWS_AT_ONCE // (CORES * segments[0].live_count), 1)
    for start in range(0, len(segments), step):
        slices = [
            _Slice(segment, tasks[0].weights.stream, peer) for segment in segments[start : start + step]
        ]
        for number, task in enumerate(tasks):
            jobs, times = [each.work(task, limit) for each in slices], []
            for _ in range(_RUNS):
                began = time.perf_counter()
                found = list(peer.map(operator.call, jobs))
                times.append(time.perf_counter() - began)
            seconds[number] += statistics.median(times)
            best[number] += found
        del slices, jobs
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
