"""Join the two stages into one order."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.features import FeatureType, key_types
from indexer.pmids import Pmids, is_member, pmid_set
from indexer.snapshot.snapshot import Snapshot
from ranker.scan.top import Scored, top_scores
from ranker.scan.weights import Weights


class Scope(NamedTuple):
    """The records that a ranking may return."""

    snapshot: Snapshot
    within: Pmids | None
    exclude: Pmids

    def best(self, weights: Weights, limit: int | None, min_score: float | None = None) -> Scored:
        return top_scores(
            self.snapshot, weights, limit, within=self.within, exclude=self.exclude, min_score=min_score
        )


def best_by_title(scope: Scope, weights: Weights, limit: int) -> Pmids:
    """In a large corpus full records fill the first stage's top, so a bare title needs its own way in."""
    is_title = (key_types(weights.keys) == FeatureType.TITLE) & (weights.values > 0)
    titles = replace(
        weights,
        keys=weights.keys[is_title],
        values=weights.values[is_title],
        defaults=np.zeros_like(
            weights.defaults
        ),  # with nothing against a word, the scan is four times as fast
    )
    pmids, scores = scope.best(titles, limit)
    return pmids[scores > 0]


def led_by(leaders: Pmids, first: Scored) -> tuple[Pmids, NDArray[np.float64]]:
    """The leaders, then the rest in the first stage's order. Each place keeps the first stage's score for it.

    Scores therefore fall with rank, on one scale from top to bottom.
    """
    rest = first.pmids[~is_member(first.pmids, pmid_set(leaders))]
    return np.concatenate((leaders, rest))[: len(first.scores)], first.scores
