"""Choose the levels that the kernel bounds scores with. They decide its speed, never its answer.

A high level means few entries to read but loose bounds, and so many rows to read in full. The *slack cost*
sets the balance: how many entries are worth reading to tighten one row's bound by one unit of log odds.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ranker.scan.weights import MAX_WEIGHT, SCALE

Fixed = NDArray[np.int32]

_STEP = SCALE // 8
_ORIGIN = int(MAX_WEIGHT * SCALE)
_STEPS = 2 * _ORIGIN // _STEP + 1
_FEW_FEATURES = 2_000  # with weights of their own; bounds then need less tightening
_ENTRIES_A_ROW = 200  # reading one row in full takes about as long as this many entries


class SlackCost:
    """Learns the balance from each segment that it scans, since it depends on how far the best stand out."""

    def __init__(self, features: int) -> None:
        self.value = 0.15 if features < _FEW_FEATURES else 0.3
        self._too_low = 0.01

    def learn(self, used: float, entries: int, finished: int, rows: int) -> None:
        share = finished * _ENTRIES_A_ROW / (entries + rows)
        if share > 0.7:
            self._too_low = max(self._too_low, used)
            self.value = max(self.value, 1.4 * used)
        elif share < 0.05:
            self.value = max(min(self.value, used / 1.4), 1.3 * self._too_low)


@njit(cache=True, nogil=True)
def cheapest_level(weights: Fixed, counts: NDArray[np.int32], slack_cost: float) -> int:
    """The level that minimises the entries above it plus the cost of overstating those below."""
    entries, totals = np.zeros(_STEPS, np.int64), np.zeros(_STEPS, np.int64)
    highest = np.full(_STEPS, -_ORIGIN, np.int32)
    above = run = 0
    for i in range(len(weights)):
        run += counts[i]
        # Most neighbours share the default weight, and are counted together.
        if i + 1 == len(weights) or weights[i + 1] != weights[i]:
            step = np.uint64(weights[i] + _ORIGIN) // np.uint64(_STEP)
            entries[step] += run
            totals[step] += run * weights[i]
            highest[step] = max(highest[step], weights[i])
            above, run = above + run, 0
    below = total_below = best_level = 0
    best_cost = np.inf
    for place in range(_STEPS):
        below += entries[place]
        total_below += totals[place]
        cost = above - below + slack_cost * (below * highest[place] - total_below) / SCALE
        if entries[place] and cost < best_cost:
            best_level, best_cost = highest[place], cost
    return best_level
