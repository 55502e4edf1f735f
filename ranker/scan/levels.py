"""Choose the levels that the kernel bounds scores with. They decide its speed, never its answer.

A high level means few entries to read but loose bounds, and so many rows to read in full. The *slack cost*
sets the balance: how many entries are worth reading to tighten one row's bound by one unit of weight.
"""

import numpy as np
from numpy.typing import NDArray

from indexer.kernels import kernel
from ranker.scan.weights import SCALE

Fixed = NDArray[np.int32]

_STEPS = 256
_ENTRIES_A_ROW = 100  # reading one row in full takes about as long as this many entries


class SlackCost:
    """Learns the balance from each segment that it scans, since it depends on how far the best stand out."""

    def __init__(self) -> None:
        self.value = 2.5
        self._too_low = 0.01

    def learn(self, used: float, entries: int, finished: int, rows: int) -> None:
        share = finished * _ENTRIES_A_ROW / (entries + rows)
        if share > 0.3:
            self._too_low = max(self._too_low, used)
            self.value = max(self.value, 1.4 * used)
        elif share < 0.03:
            self.value = max(min(self.value, used / 1.4), 1.3 * self._too_low)


@kernel
def cheapest_level(weights: Fixed, counts: NDArray[np.int32], tier_entries: int, slack_cost: float) -> int:
    """The level, from 0 up, that minimises the entries above it plus the cost of overstating all others.

    `weights` and `counts` are those of the tier's features that weigh more than nothing.
    """
    entries, totals = np.zeros(_STEPS, np.int64), np.zeros(_STEPS, np.int64)
    highest = np.zeros(_STEPS, np.int64)
    above = 0
    for weight, count in zip(weights, counts):  # noqa: B905
        step = min(int(16 * np.log2(np.float32(weight))), _STEPS - 1)
        entries[step] += count
        totals[step] += np.int64(count) * weight
        highest[step] = max(highest[step], weight)
        above += count
    best_level, best_cost, total_below = 0, float(above), 0
    for step in range(_STEPS):
        above -= entries[step]
        total_below += totals[step]
        cost = above + slack_cost * ((tier_entries - above) * highest[step] - total_below) / SCALE
        if entries[step] and cost < best_cost:
            best_level, best_cost = highest[step], cost
    return best_level
