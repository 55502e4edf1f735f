"""From held-out scores to a classifier, a threshold and the results to expect of them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from ranker.evaluation.curves import bandwidth
from ranker.evaluation.measures import Floats, Labels
from ranker.triage.names import DEFAULT_MISS_COST, Classifier

_THRESHOLDS = 200
_BLUR = 0.5  # of Scott's bandwidth


@dataclass(frozen=True)
class Goal:
    """What the threshold maximises: utility if a miss has a cost, else F1."""

    miss_cost: float | None = None

    @property
    def utility_cost(self) -> float:
        """The cost at which utility is reported and the published classifiers are trained."""
        return self.miss_cost or DEFAULT_MISS_COST

    def worth(self, true_positives: Floats, false_positives: Floats, relevant: float) -> Floats:
        if self.miss_cost:
            return (true_positives - false_positives / self.miss_cost) / relevant
        return 2 * true_positives / (true_positives + false_positives + relevant)


@dataclass(frozen=True)
class HeldOutScores:
    """Training records, each scored by classifiers that did not see it."""

    labels: Labels
    weights: Floats
    folds: NDArray[np.intp]
    scores: Mapping[Classifier, Floats]

    def among(self, rows: Labels) -> "HeldOutScores":
        scores = {name: values[rows] for name, values in self.scores.items()}
        return HeldOutScores(self.labels[rows], self.weights[rows], self.folds[rows], scores)

    def only(self, name: Classifier) -> "HeldOutScores":
        return HeldOutScores(self.labels, self.weights, self.folds, {name: self.scores[name]})

    def choose(self, goal: Goal) -> tuple[Classifier, float]:
        """The classifier and threshold that serve the goal best; of equals, the first classifier."""
        best = {name: self._best_threshold(scores, goal) for name, scores in self.scores.items()}
        name = max(best, key=lambda name: round(best[name][1], 3))
        return name, best[name][0]

    def decisions(self, goal: Goal) -> Labels:
        """Each fold decided by a choice made on the other folds, so that choosing flatters nothing."""
        kept = np.zeros(len(self.labels), bool)
        for fold in np.unique(self.folds):
            inside = self.folds == fold
            others = self.among(~inside)
            name, threshold = (others if 0 < others.labels.sum() < len(others.labels) else self).choose(goal)
            kept[inside] = self.scores[name][inside] > threshold
        return kept

    def _best_threshold(self, scores: Floats, goal: Goal) -> tuple[float, float]:
        """Scores are blurred a little, so that the threshold does not rest on a lucky gap between two."""
        margin = 3 * bandwidth(scores)
        thresholds = np.linspace(scores.min() - margin, scores.max() + margin, _THRESHOLDS)
        true_positives, false_positives = (
            ndtr((scores[rows] - thresholds[:, None]) / (_BLUR * bandwidth(scores[rows])))
            @ self.weights[rows]
            for rows in (self.labels, ~self.labels)
        )
        worth = goal.worth(true_positives, false_positives, self.weights[self.labels].sum())
        level = np.flatnonzero(worth >= worth.max() - 1e-4)  # a clean gap is level: take its middle
        return float(thresholds[level[len(level) // 2]]), float(worth.max())
