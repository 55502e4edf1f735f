"""Rank a snapshot's records by their likeness to examples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from indexer.errors import UserError
from indexer.features import FeatureType, Stream
from indexer.pmids import Pmids, PmidsLike, is_member, pmid_set, some
from indexer.records.record import Record
from indexer.snapshot.row_sets import RowSet
from indexer.snapshot.snapshot import Snapshot
from ranker.models import first_stage, mscanner
from ranker.models.examples import ExampleSet
from ranker.models.model import Model
from ranker.models.mscanner import Smoothing
from ranker.scan.top import Scored, eligible_rows, top_scores

LAST_DATE = 9999_12_31
PAGE = 1_000_000  # results held at once by `pages`; more than the second stage has candidates


class ModelName(StrEnum):
    DEFAULT = "default"
    MSCANNER = "mscanner"

    @property
    def stream(self) -> Stream:
        return Stream(self.value)


@dataclass(frozen=True)
class RankOptions:
    model: ModelName = ModelName.DEFAULT
    limit: int | None = 1_000
    min_score: float | None = None
    first_date: int | None = None  # YYYYMMDD
    last_date: int | None = None
    date_column: Literal["date", "completed"] = "date"
    feature_types: tuple[FeatureType, ...] | None = None
    smoothing: Smoothing = Smoothing.SPLIT_LAPLACE  # MScanner's alone
    second_stage: bool = True  # the default model's alone; without it the examples are one theme
    theme: int | None = None  # rank by this one alone, counting from 1

    @property
    def types(self) -> tuple[FeatureType, ...]:
        return self.feature_types or self.model.stream.types

    @property
    def first_page(self) -> "RankOptions":
        return replace(self, limit=PAGE if self.limit is None else min(self.limit, PAGE))


DEFAULT_OPTIONS = RankOptions()


@dataclass(frozen=True)
class Ranking:
    pmids: Pmids
    scores: NDArray[np.float64]  # each record's own, and falling
    model: Model
    examples: Pmids  # those in the snapshot that the model learnt from
    irrelevant: Pmids
    missing: Pmids  # examples of either kind that the snapshot lacks
    eligible: RowSet  # the rows that the model's weights put in order
    themes: Sequence[ExampleSet]  # of all the examples, largest first


def rank(
    snapshot: Snapshot,
    examples: PmidsLike,
    irrelevant: PmidsLike = (),
    options: RankOptions = DEFAULT_OPTIONS,
    within: Pmids | None = None,
    exclude: Pmids | None = None,
    *,
    texts: Sequence[Record] = (),
    irrelevant_texts: Sequence[Record] = (),
    hits: RowSet | None = None,
) -> Ranking:
    """Rank every record, or the `hits`, but never an example. Texts are examples that the snapshot lacks."""
    from ranker.ranking import stages  # scipy is slow to import, and most commands do not rank
    from ranker.ranking.themes import themes_of

    examples, irrelevant, missing = split_examples(snapshot, examples, irrelevant, has_texts=bool(texts))
    wanted, unwanted = ExampleSet(examples, texts), ExampleSet(irrelevant, irrelevant_texts)
    has_all_types = options.types == Stream.DEFAULT.types
    wanted = wanted.with_questions_read(snapshot) if has_all_types else wanted
    themes = themes_of(snapshot, wanted) if has_all_types and options.second_stage else [wanted]
    if options.theme is not None:
        if not 1 <= options.theme <= len(themes):
            has = "one theme" if len(themes) == 1 else f"{len(themes)} themes"
            raise UserError(f"There is no theme {options.theme}: these examples have {has}.")
        wanted = themes[options.theme - 1]
    dated = dated_records(snapshot, options)
    model = _train(snapshot, wanted, unwanted, options, dated)
    eligible = eligible_rows(
        snapshot,
        [pmids for pmids in (within, dated) if pmids is not None],
        [np.concatenate((examples, irrelevant)), *([] if exclude is None else [exclude])],
        hits,
    )
    limit, min_score = options.limit, options.min_score
    if options.model is ModelName.MSCANNER or not options.second_stage:
        best = top_scores(snapshot, model.weights, limit, eligible, min_score=min_score)
        return Ranking(*best, model, wanted.pmids, irrelevant, missing, eligible, themes)
    if len(themes) == 1 or options.theme:
        model, (pmids, scores) = stages.by_one_theme(
            snapshot, model, wanted, unwanted, options.types, eligible, limit, min_score
        )
    else:
        top = stages.shared_top(snapshot, wanted, themes, unwanted, options.types, eligible)
        eligible -= snapshot.rows(top.pmids)
        model, (pmids, scores) = stages.above_the_rest(snapshot, model, top, eligible, limit, min_score)
    kept = slice(limit) if min_score is None else np.flatnonzero(scores >= min_score)[:limit]
    return Ranking(pmids[kept], scores[kept], model, wanted.pmids, irrelevant, missing, eligible, themes)


def pages(snapshot: Snapshot, ranking: Ranking, options: RankOptions) -> Iterator[Scored]:
    """All the results that `options` ask for, in bounded memory, from a `ranking` of their `first_page`."""
    page, left = Scored(ranking.pmids, ranking.scores), options.limit or snapshot.size
    yield page
    while len(page.pmids) == PAGE and (left := left - PAGE):
        last, weights = (int(page.pmids[-1]), float(page.scores[-1])), ranking.model.weights
        page = top_scores(
            snapshot, weights, min(left, PAGE), ranking.eligible, min_score=options.min_score, after=last
        )
        yield page


def split_examples(
    snapshot: Snapshot, examples: PmidsLike, irrelevant: PmidsLike, *, has_texts: bool = False
) -> tuple[Pmids, Pmids, Pmids]:
    """The relevant and the irrelevant examples that the snapshot has, and those that it lacks."""
    examples, irrelevant = pmid_set(examples), pmid_set(irrelevant)
    if not len(examples) and not has_texts:
        raise UserError("Give at least one relevant example.")
    if len(both := examples[is_member(examples, irrelevant)]):
        raise UserError(f"Given as both relevant and irrelevant: {some(both)}.")
    has_example, has_irrelevant = snapshot.contains(examples), snapshot.contains(irrelevant)
    if not has_example.any() and not has_texts:
        raise UserError(
            f"None of the examples is in the index: {some(examples)}. `medsift fetch` can add them."
        )
    missing = pmid_set(np.concatenate((examples[~has_example], irrelevant[~has_irrelevant])))
    return examples[has_example], irrelevant[has_irrelevant], missing


def dated_records(snapshot: Snapshot, options: RankOptions) -> Pmids | None:
    if options.first_date is None and options.last_date is None:
        return None
    return snapshot.dated(options.first_date or 0, options.last_date or LAST_DATE, options.date_column)


def train(snapshot: Snapshot, examples: Pmids, irrelevant: Pmids, options: RankOptions) -> Model:
    """The model that scans the corpus: for the default, its first stage."""
    return _train(snapshot, ExampleSet(examples), ExampleSet(irrelevant), options, None)


def _train(
    snapshot: Snapshot,
    examples: ExampleSet,
    irrelevant: ExampleSet,
    options: RankOptions,
    dated: Pmids | None,
) -> Model:
    if options.model is ModelName.MSCANNER:
        # Irrelevant examples are part of its background already.
        return mscanner.train(snapshot, examples, options.types, options.smoothing, dated)
    return first_stage.train(snapshot, examples, irrelevant, options.types)
