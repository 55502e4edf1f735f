"""Run the kernel over all segments, in threads that share the best results so far."""

import math
import threading
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.pmids import Pmids, is_member
from indexer.snapshot.segment import Segment
from indexer.snapshot.snapshot import Snapshot
from indexer.stores.stream import Bits
from indexer.threads import map_in_threads
from ranker.scan.kernel import LOWEST_RESULT, Results, scan_segment, unpack
from ranker.scan.levels import SlackCost
from ranker.scan.weights import SCALE, Weights, to_fixed

_working_space = threading.local()


class Scored(NamedTuple):
    """By falling score, and by rising PMID among equal scores."""

    pmids: Pmids
    scores: NDArray[np.float64]


def top_scores(
    snapshot: Snapshot,
    weights: Weights,
    limit: int | None,
    *,
    within: Pmids | None = None,
    exclude: Pmids | None = None,
    min_score: float | None = None,
) -> Scored:
    best = _Best(snapshot.size if limit is None else min(limit, snapshot.size), _floor(min_score, weights))
    keys, values, defaults = np.array(weights.keys), to_fixed(weights.values), to_fixed(weights.defaults)
    slack_cost = SlackCost(len(keys))
    if within is not None and exclude is not None:
        within, exclude = within[~is_member(within, exclude)], None

    def scan(job: tuple[Segment, Bits]) -> None:
        segment, eligible = job
        if exclude is not None:
            eligible = _without(segment, eligible, exclude)
        cost, floor = slack_cost.value, best.floor
        results, entries, finished = scan_segment(
            segment.files.streams[weights.stream],
            segment.store.pmids,
            eligible,
            keys,
            values,
            defaults,
            cost,
            floor,
            best.limit,
            _zeros(len(segment.store)),
        )
        best.offer(results)
        if floor != LOWEST_RESULT:  # with no floor yet, many rows are read whatever the levels
            slack_cost.learn(cost, entries, finished, len(segment.store))

    if best.limit:
        jobs = zip(snapshot.segments, snapshot.live_bits(within), strict=True)
        # The largest go first, so that the threads finish together.
        ordered = sorted(jobs, key=lambda job: -len(job[1]))
        map_in_threads(scan, [job for job in ordered if within is None or job[1].any()])
    pmids, sums = unpack(best.in_order())
    return Scored(pmids, sums / SCALE + weights.offset)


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


def _without(segment: Segment, eligible: Bits, pmids: Pmids) -> Bits:
    _, rows = segment.store.find(pmids)
    if len(rows):
        eligible = eligible.copy()
        np.bitwise_and.at(eligible, rows >> 3, ~(1 << (rows & 7)).astype(np.uint8))
    return eligible


def _zeros(rows: int) -> NDArray[np.int32]:
    """Fresh pages would cost more than the scan of a segment, so each thread keeps its own."""
    if len(getattr(_working_space, "sums", ())) < rows:
        _working_space.sums = np.zeros(rows, np.int32)
    return _working_space.sums[:rows]
