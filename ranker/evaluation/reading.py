"""What held-out examples' places tell a reader: how much a depth finds, and which examples are strays.

If the examples are a fair sample of the papers wanted, a held-out example lands where an unknown one would.
The share of them within a depth then estimates recall there, with a binomial error.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ranker.evaluation.held_out import DEPTH
from ranker.evaluation.measures import Floats, wilson_interval

DEPTHS = (10, 20, 50, 100, 200, 500, 1_000, 2_000, 5_000, DEPTH)
WANTED_RECALL = 0.8
STRAY_SHARE = 0.02  # a stray has at least this share of all records above it,
STRAY_FACTOR = 10  # and this many times as many as the middle example has


@dataclass
class RecallEstimate:
    depth: int
    recall: float
    low: float  # the 95% interval
    high: float


def recall_estimates(places: Floats, others: int) -> list[RecallEstimate]:
    """At each round depth that the `others` of the snapshot can fill."""
    depths = [depth for depth in DEPTHS if depth < others] or [others]
    shares = [float(np.mean(places <= depth)) for depth in depths]
    return [
        RecallEstimate(depth, share, *wilson_interval(share, len(places)))
        for depth, share in zip(depths, shares, strict=True)
    ]


def advised(estimates: list[RecallEstimate]) -> RecallEstimate:
    """The least reading that finds most, or else as much as any depth finds."""
    wanted = min(WANTED_RECALL, estimates[-1].recall)
    return next(estimate for estimate in estimates if estimate.recall >= wanted) if wanted else estimates[-1]


def strays(places: Floats, others: int) -> NDArray[np.intp]:
    """The examples that the rest do not lead to, the furthest first."""
    far = np.flatnonzero(places > max(STRAY_SHARE * others, STRAY_FACTOR * float(np.median(places))))
    return far[np.argsort(-places[far], kind="stable")]
