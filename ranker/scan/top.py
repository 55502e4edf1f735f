"""Run the kernel over all segments, in threads that share the best results so far."""

import math
import threading
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.pmids import Pmids
from indexer.snapshot.row_sets import RowSet
from indexer.snapshot.segment import Segment
from indexer.snapshot.snapshot import Snapshot
from indexer.stores.stream import Bits, StreamSegment
from indexer.threads import map_in_threads
from ranker.scan.kernel import HIGHEST_RESULT, LOWEST_RESULT, Results, Scorer, pack, scan_segment, unpack
from ranker.scan.levels import SlackCost
from ranker.scan.shapes import shapes_of
from ranker.scan.weights import LENGTH_PIVOT, SCALE, Weights, to_fixed

_working_space = threading.local()


class Scored(NamedTuple):
    """By falling score, and by rising PMID among equal scores."""

    pmids: Pmids
    scores: NDArray[np.float64]


def eligible_rows(
    snapshot: Snapshot, within: Iterable[Pmids] = (), hidden: Iterable[Pmids] = (), hits: RowSet | None = None
) -> RowSet:
    """The live rows, or the `hits`, that are in every set of `within` and in none of `hidden`."""
    eligible = snapshot.live if hits is None else hits
    for pmids in within:
        eligible &= snapshot.layout.holding(pmids)
    for pmids in filter(len, hidden):
        eligible -= snapshot.layout.holding(pmids)
    return eligible


def top_scores(
    snapshot: Snapshot,
    weights: Weights,
    limit: int | None,
    eligible: RowSet | None = None,
    *,
    min_score: float | None = None,
    after: tuple[int, float] | None = None,
) -> Scored:
    """`after` is the PMID and score of a result that these are to follow."""
    best = _Best(snapshot.size if limit is None else min(limit, snapshot.size), _floor(min_score, weights))
    ceiling = pack(after[0], round((after[1] - weights.offset) * SCALE)) if after else HIGHEST_RESULT
    scorer, slack_cost = scorer_of(weights), SlackCost()

    def scan(job: tuple[Segment, StreamSegment, Bits]) -> None:
        segment, stream, bits = job
        cost, floor, rows = slack_cost.value, best.floor, len(segment.store)
        results, entries, finished = scan_segment(
            stream,
            segment.store.pmids,
            bits,
            shapes_of(segment) if weights.by_length else np.zeros(rows, np.uint16),
            scorer,
            cost,
            floor,
            ceiling,
            best.limit,
            _zeros(rows),
        )
        best.offer(results)
        if floor != LOWEST_RESULT:  # with no floor yet, many rows are read whatever the levels
            slack_cost.learn(cost, entries, finished, rows)

    if best.limit:
        rows = snapshot.live if eligible is None else eligible
        jobs = zip(snapshot.segments, snapshot.streams(weights.stream), rows.bits, strict=True)
        # The largest go first, so that the threads finish together.
        map_in_threads(scan, sorted((job for job in jobs if job[2].any()), key=lambda job: -len(job[2])))
    pmids, sums = unpack(best.in_order())
    return Scored(pmids, sums / SCALE + weights.offset)


def scorer_of(weights: Weights) -> Scorer:
    values = to_fixed(weights.values)
    pivot = LENGTH_PIVOT if weights.by_length else 1
    lifts = float(weights.without_mesh), float(weights.without_abstract)
    return Scorer(weights.keys[values != 0], values[values != 0], pivot, *lifts)


class _Best:
    def __init__(self, limit: int, floor: int) -> None:
        self.limit = limit
        self.floor = floor
        self._results: list[Results] = [np.empty(0, np.int64)]
        self._lock = threading.Lock()

    def offer(self, results: Results) -> None:
        with self._lock:
            self._results.append(results)
            if (count := sum(map(len, self._results))) > self.limit:
                kept = np.partition(np.concatenate(self._results), count - self.limit)[count - self.limit :]
                self._results, self.floor = [kept], int(kept[0])

    def in_order(self) -> Results:
        return np.sort(np.concatenate(self._results))[::-1]


def _floor(min_score: float | None, weights: Weights) -> int:
    if min_score is None:
        return LOWEST_RESULT
    # The allowance keeps a record whose own reported score is given back as the minimum.
    lowest = (min_score - weights.offset) * SCALE - 1e-6
    return math.ceil(min(max(lowest, -(2**31)), 2**31 - 1)) << 32


def _zeros(rows: int) -> NDArray[np.int32]:
    """Fresh pages would cost more than the scan of a segment, so each thread keeps its own."""
    if len(getattr(_working_space, "sums", ())) < rows:
        _working_space.sums = np.zeros(rows, np.int32)
    return _working_space.sums[:rows]
