"""Hold examples out, rank the whole snapshot from the rest, and see where they land."""

from dataclasses import dataclass, replace

import numpy as np

from indexer.pmids import Pmids, is_member
from indexer.progress import Progress
from indexer.snapshot.snapshot import Snapshot
from ranker.evaluation.measures import Floats, Labels, stratified_folds
from ranker.ranking.rank import RankOptions, rank

DEPTH = 10_000  # places down to here are exact
_YARDSTICK = 5_000  # random records, whose scores give the places beyond
_SEED_APART = 1_000_003  # from the seeds of the ranking's own samples, which it trains on


@dataclass(frozen=True)
class Study:
    """The examples, then the records that they are told from, each with its fold."""

    pmids: Pmids
    labels: Labels
    folds: np.ndarray
    irrelevant: Pmids  # all that the user gave, whether or not they are the negatives
    seed: int

    @classmethod
    def of(cls, examples: Pmids, negatives: Pmids, irrelevant: Pmids, folds: int, seed: int) -> "Study":
        labels = np.arange(len(examples) + len(negatives)) < len(examples)
        fold_of = stratified_folds(labels, min(folds, len(examples)), seed)
        return cls(np.concatenate([examples, negatives]), labels, fold_of, irrelevant, seed)

    @property
    def examples(self) -> Pmids:
        return self.pmids[self.labels]

    @property
    def fold_count(self) -> int:
        return int(self.folds.max()) + 1


@dataclass(frozen=True)
class HeldOut:
    scores: Floats  # of each record of the study
    places: Floats  # of each example among the records that are not examples, from 1; estimated beyond DEPTH


def random_others(
    snapshot: Snapshot, count: int, seed: int, known: Pmids, among: Pmids | None = None
) -> Pmids:
    """A random sample of the records that are not `known`."""
    drawn = snapshot.sample(count + len(known), seed + _SEED_APART, among)
    return snapshot.sample(count, seed + _SEED_APART, drawn[~is_member(drawn, known)])


def hold_out(
    snapshot: Snapshot, study: Study, options: RankOptions, progress: Progress, note: str
) -> HeldOut:
    stream, examples = options.model.stream, study.examples
    yardstick = snapshot.features(stream, random_others(snapshot, _YARDSTICK, study.seed, examples))
    others = snapshot.size - len(examples)
    scores, places = np.zeros(len(study.pmids)), np.zeros(len(study.pmids))
    for fold in range(study.fold_count):
        progress.update(fold, study.fold_count, note)
        inside = study.folds == fold
        hidden = study.pmids[inside]
        irrelevant = study.irrelevant[~is_member(study.irrelevant, np.sort(hidden))]
        limit = DEPTH + int(study.labels[inside].sum())
        ranking = rank(
            snapshot, study.pmids[study.labels & ~inside], irrelevant, replace(options, limit=limit)
        )

        weights = ranking.model.weights
        fold_scores = weights.score(snapshot.features(stream, hidden))
        chance = np.sort(weights.score(yardstick))
        share_above = 1 - np.searchsorted(chance, fold_scores) / len(chance)
        fold_places = np.maximum(share_above * others, DEPTH + 1)

        _, listed, position = np.intersect1d(hidden, ranking.pmids, assume_unique=True, return_indices=True)
        fold_scores[listed] = ranking.scores[position]
        is_other = ~is_member(ranking.pmids, examples)
        fold_places[listed] = np.cumsum(is_other)[position] + 1
        scores[inside], places[inside] = fold_scores, fold_places
    return HeldOut(scores, places[study.labels])
