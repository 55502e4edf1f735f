"""The default model's two stages, for one theme or for several that share the top."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from indexer.features import FeatureType
from indexer.snapshot.row_sets import RowSet
from indexer.snapshot.snapshot import Snapshot
from ranker.models import first_stage
from ranker.models.examples import ExampleSet
from ranker.models.model import Floats, Model, SharedTop
from ranker.models.second_stage import CANDIDATES, score_candidates
from ranker.scan.top import Scored, top_scores
from ranker.scan.weights import SCALE

SHARE_POWER = 0.8  # a theme's share of the top grows with its examples, but more slowly
MAIN_SHARE = 2 / 3  # of the examples
FEWEST_CANDIDATES = 300  # of a small theme
# A candidate counts as a theme's own if it has this much of a typical example's first score.
OWN_SCORE = 0.4


def reordered(
    snapshot: Snapshot,
    model: Model,
    candidates: Scored,
    examples: ExampleSet,
    irrelevant: ExampleSet,
    types: Sequence[FeatureType],
) -> tuple[Model, Scored]:
    """The model with its second stage, and the candidates in their new order."""
    if len(candidates.pmids) < 2:
        return model, candidates
    second = score_candidates(snapshot, model.weights, candidates, examples, irrelevant, types)
    order = np.argsort(-second.scores, kind="stable")
    return replace(model, second=second), Scored(second.pmids[order], second.scores[order])


def by_one_theme(
    snapshot: Snapshot,
    model: Model,
    examples: ExampleSet,
    irrelevant: ExampleSet,
    types: Sequence[FeatureType],
    eligible: RowSet,
    limit: int | None,
    min_score: float | None,
) -> tuple[Model, Scored]:
    """At least the results asked for. The candidates depend on neither the limit nor the minimum score."""
    most = None if limit is None else max(limit, CANDIDATES)
    pmids, scores = top_scores(snapshot, model.weights, most, eligible, min_score=min_score)
    if len(pmids) < CANDIDATES and min_score is not None:
        pmids, scores = top_scores(snapshot, model.weights, CANDIDATES, eligible)
    candidates = Scored(pmids[:CANDIDATES], scores[:CANDIDATES])
    model, (pmids[:CANDIDATES], scores[:CANDIDATES]) = reordered(
        snapshot, model, candidates, examples, irrelevant, types
    )
    return model, Scored(pmids, scores)


def above_the_rest(
    snapshot: Snapshot,
    model: Model,
    top: SharedTop,
    rest: RowSet,
    limit: int | None,
    min_score: float | None,
) -> tuple[Model, Scored]:
    """The shared top, and then the `rest` of the rows by the model of all the examples together."""
    most = None if limit is None else max(limit - len(top.pmids), 1)
    pmids, scores = top_scores(snapshot, model.weights, most, rest, min_score=min_score)
    highest = (
        scores[:1]
        if len(scores) or min_score is None
        else top_scores(snapshot, model.weights, 1, rest).scores
    )
    if len(highest):
        top = replace(top, scores=top.scores + max(highest[0] - top.scores[-1], 0) + 1 / SCALE)
    return replace(model, shared_top=top), Scored(
        np.concatenate((top.pmids, pmids)), np.concatenate((top.scores, scores))
    )


def shared_top(
    snapshot: Snapshot,
    examples: ExampleSet,
    themes: Sequence[ExampleSet],
    irrelevant: ExampleSet,
    types: Sequence[FeatureType],
    eligible: RowSet,
) -> SharedTop:
    """Rank by each theme alone, and deal the places out as seats are dealt to parties (Sainte-Laguë).

    A theme that has run out of its own records waits until the others have too. The largest must come first.
    If it has most of the examples, its second stage learns from all, and finds what lies between the themes.
    """
    models, lists, turns, are_own = [], [], [], []
    for theme in themes:
        share = (len(theme) / len(themes[0])) ** SHARE_POWER
        model = first_stage.train(snapshot, theme, irrelevant, types)
        candidates = top_scores(
            snapshot, model.weights, max(round(share * CANDIDATES), FEWEST_CANDIDATES), eligible
        )
        own = candidates.pmids[candidates.scores >= OWN_SCORE * _typical_score(snapshot, model)]
        teachers = examples if len(theme) >= MAIN_SHARE * len(examples) else theme
        model, ranked = reordered(snapshot, model, candidates, teachers, irrelevant, types)
        models.append(model)
        lists.append(ranked)
        turns.append((np.arange(len(ranked.pmids)) + 0.5) / share)
        are_own.append(np.arange(len(ranked.pmids)) < len(own))
    pmids, own_scores = (np.concatenate(column) for column in zip(*lists, strict=True))
    order = np.lexsort((np.concatenate(turns), ~np.concatenate(are_own)))
    order = order[np.sort(np.unique(pmids[order], return_index=True)[1])]  # each record at its first turn
    numbers = np.repeat(np.arange(len(themes)), [len(each) for each in turns])
    return SharedTop(
        models, pmids[order], _stretched(lists[0].scores, len(order)), numbers[order], own_scores[order]
    )


def _typical_score(snapshot: Snapshot, model: Model) -> float:
    """What one more example would get, which has each feature as often as an example's fellows do."""
    chances = np.maximum(model.relevant_counts - 1, 0) / (model.relevant - 1)
    factors = model.weights.factors(model.examples.features(snapshot, model.weights.stream))
    return float(model.weights.values @ chances * factors.mean())


def _stretched(scores: Floats, count: int) -> Floats:
    """Scores of different models cannot be compared, so the places take the largest theme's."""
    return np.interp(np.linspace(0, len(scores) - 1, count), range(len(scores)), scores) if count else scores
