"""Measures of scores against labels. Tied scores share a threshold, so their order counts for nothing."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Labels = NDArray[np.bool_]

Z_95 = 1.959964


@dataclass(frozen=True)
class Sweep:
    """The records kept at each distinct threshold, from the highest down. Both classes must occur."""

    thresholds: Floats
    true_positives: Floats
    false_positives: Floats

    @classmethod
    def of(cls, labels: Labels, scores: Floats, weights: Floats | None = None) -> "Sweep":
        weights = np.ones(len(labels)) if weights is None else weights
        order = np.argsort(-scores, kind="stable")
        last_of_tie = np.flatnonzero(np.append(np.diff(scores[order]) != 0, True))
        found, mistaken = (np.cumsum((rows * weights)[order])[last_of_tie] for rows in (labels, ~labels))
        return cls(scores[order][last_of_tie], found, mistaken)

    @property
    def relevant(self) -> float:
        return float(self.true_positives[-1])

    @property
    def irrelevant(self) -> float:
        return float(self.false_positives[-1])

    @property
    def recall(self) -> Floats:
        return self.true_positives / self.relevant

    @property
    def precision(self) -> Floats:
        return self.true_positives / (self.true_positives + self.false_positives)

    @property
    def false_positive_rate(self) -> Floats:
        return self.false_positives / self.irrelevant

    def roc_area(self) -> float:
        return float(np.trapezoid(np.append(0, self.recall), np.append(0, self.false_positive_rate)))

    def roc_standard_error(self) -> float:
        """Hanley and McNeil's (1982) error, with their Q1 and Q2 counted from the scores (their Table II)."""
        area = self.roc_area()
        relevant_at = np.diff(self.true_positives, prepend=0) / self.relevant
        irrelevant_at = np.diff(self.false_positives, prepend=0) / self.irrelevant
        above, below = self.recall - relevant_at, 1 - self.false_positive_rate
        q1 = irrelevant_at @ (above**2 + above * relevant_at + relevant_at**2 / 3)
        q2 = relevant_at @ (below**2 + below * irrelevant_at + irrelevant_at**2 / 3)
        spread = (
            area * (1 - area) + (self.relevant - 1) * (q1 - area**2) + (self.irrelevant - 1) * (q2 - area**2)
        )
        return math.sqrt(max(float(spread), 0) / (self.relevant * self.irrelevant))

    def average_precision(self) -> float:
        return float(np.diff(self.recall, prepend=0) @ self.precision)

    def break_even(self) -> tuple[float, float]:
        """The value and the threshold where precision equals recall: as many are kept as are relevant."""
        kept = self.true_positives + self.false_positives
        found = np.interp(self.relevant, np.append(0, kept), np.append(0, self.true_positives))
        return float(found / self.relevant), float(self.thresholds[np.searchsorted(kept, self.relevant)])

    def interpolated_precision(self) -> list[float]:
        """The best precision at or beyond recall 0, 0.1, ... 1."""
        best_beyond = np.maximum.accumulate(self.precision[::-1])[::-1]
        return best_beyond[np.searchsorted(self.true_positives * 10, np.arange(11) * self.relevant)].tolist()


@dataclass(frozen=True)
class Confusion:
    """The outcome of keep-or-drop decisions. Counts may be weighted, so they need not be whole."""

    true_positives: float
    false_positives: float
    false_negatives: float

    @classmethod
    def of(cls, labels: Labels, kept: Labels, weights: Floats | None = None) -> "Confusion":
        weights = np.ones(len(labels)) if weights is None else weights
        return cls(*(float(weights @ cell) for cell in (labels & kept, ~labels & kept, labels & ~kept)))

    @property
    def precision(self) -> float:
        return _share(self.true_positives, self.true_positives + self.false_positives)

    @property
    def recall(self) -> float:
        return _share(self.true_positives, self.true_positives + self.false_negatives)

    @property
    def f1(self) -> float:
        return _share(2 * self.precision * self.recall, self.precision + self.recall)

    def utility(self, miss_cost: float) -> float:
        """TREC's normalised utility: 1 when perfect, 0 for keeping nothing."""
        best = miss_cost * (self.true_positives + self.false_negatives)
        return _share(miss_cost * self.true_positives - self.false_positives, best)


def wilson_interval(share: float, count: float) -> tuple[float, float]:
    """The 95% interval of a share that was seen in `count` trials."""
    if count <= 0:
        return 0.0, 1.0
    pull = Z_95**2 / count
    centre = (share + pull / 2) / (1 + pull)
    margin = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return max(0.0, min(share, centre - margin)), min(1.0, max(share, centre + margin))


def stratified_folds(labels: Labels, folds: int, seed: int) -> NDArray[np.intp]:
    """Each record's fold, with both classes dealt evenly."""
    random = np.random.default_rng(seed)
    fold_of = np.empty(len(labels), dtype=np.intp)
    for members in (np.flatnonzero(labels), np.flatnonzero(~labels)):
        fold_of[random.permutation(members)] = np.arange(len(members)) % folds
    return fold_of


def _share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
