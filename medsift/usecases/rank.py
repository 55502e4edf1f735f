"""Rank every record by its likeness to examples, and explain the result."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from indexer.errors import NotFoundError, UserError
from indexer.features import FeatureType
from indexer.pmids import Pmids, PmidsLike, is_member, pmid_set
from indexer.snapshot.snapshot import Snapshot
from medsift.library import Library
from medsift.usecases.choices import choice
from medsift.usecases.views import RecordSummary, summarise
from ranker.models.model import Model
from ranker.models.mscanner import FEWEST_RECORDS, MIN_GAIN_RATIO, MScannerModel, Smoothing
from ranker.models.settings import DEFAULT_SETTINGS
from ranker.ranking import rank as ranker
from ranker.ranking.keywords import Keyword, keywords
from ranker.ranking.rank import ModelName, Ranking, RankOptions
from ranker.ranking.reasons import Reason, reasons

DEFAULT_LIMIT = 1_000
MAX_EXAMPLES = 200_000
_SCOPE_ARGUMENTS = ("irrelevant", "exclude", "query", "outside", "among")
_DATE = re.compile(r"(\d{4})(?:[-/](0?[1-9]|1[0-2])(?:[-/](0?[1-9]|[12]\d|3[01]))?)?")


@dataclass(kw_only=True)
class RankedRecord(RecordSummary):
    rank: int
    score: float  # for ordering only: not a probability


@dataclass(kw_only=True)
class MScannerSummary:
    smoothing: str
    min_gain_ratio: float
    base: float
    prior: float
    features_selected: int
    features_occurring: int
    features_occurring_is_exact: bool


@dataclass(kw_only=True)
class RunSummary:
    model: str
    snapshot: str
    examples: int
    irrelevant: int
    background: int
    feature_types: list[str]
    limit: int | None
    min_score: float | None
    candidates: int  # that the second stage weighed
    mscanner: MScannerSummary | None


@dataclass(kw_only=True)
class RankAnswer:
    results: list[RankedRecord]
    keywords: list[Keyword]
    missing: list[int]  # examples that the index lacks
    summary: RunSummary


@dataclass(kw_only=True)
class Explanation:
    pmid: int
    first_stage_score: float  # what a minimum score is compared with
    stage: int  # whose reasons these are: 2 for a candidate of the second stage, else 1
    reasons: list[Reason]  # from the strongest for the record to the strongest against


def rank_options(
    *,
    limit: int | None = DEFAULT_LIMIT,
    model: str = "default",
    min_score: float | None = None,
    from_date: str | None = None,
    to_date: str | None = None,
    date_field: str = "published",
    feature_types: str | Iterable[str] | None = None,
    smoothing: str | None = None,
    second_stage: bool = True,
) -> RankOptions:
    """Check options as users give them. Dates are `2020`, `2020-06` or `2020/06/30`, and inclusive."""
    name = choice(ModelName, model, "model")
    if limit is not None and limit < 0:
        raise UserError("The limit cannot be negative.")
    if min_score is not None and not math.isfinite(min_score):
        raise UserError("The minimum score must be a number.")
    if date_field not in ("published", "completed"):
        raise UserError("The date field is published or completed.")
    if smoothing and name is not ModelName.MSCANNER:
        raise UserError("Only the mscanner model has a choice of smoothing.")
    first, last = _date(from_date, 1, 1), _date(to_date, 12, 31)
    if first and last and first > last:
        raise UserError(f"The date range ends ({to_date}) before it starts ({from_date}).")
    return RankOptions(
        model=name,
        limit=limit,
        min_score=min_score,
        first_date=first,
        last_date=last,
        date_column="date" if date_field == "published" else "completed",
        feature_types=_feature_types(name, feature_types),
        smoothing=choice(Smoothing, smoothing or Smoothing.SPLIT_LAPLACE, "smoothing"),
        second_stage=DEFAULT_SETTINGS if second_stage else None,
    )


def rank(
    library: Library,
    examples: PmidsLike,
    *,
    irrelevant: PmidsLike = (),
    exclude: PmidsLike = (),
    query: str | None = None,
    outside: str | None = None,
    among: PmidsLike | None = None,
    **options: object,
) -> RankAnswer:
    """Rank within `query` and `among`, and outside `outside`. `options` are those of `rank_options`."""
    snapshot, settings = library.require_records(), rank_options(**options)  # type: ignore[arg-type]
    ranking = run_ranking(
        snapshot,
        examples,
        settings,
        irrelevant=irrelevant,
        exclude=exclude,
        query=query,
        outside=outside,
        among=among,
    )
    return RankAnswer(
        results=ranked_records(snapshot, ranking),
        keywords=keywords(snapshot, ranking.model, ranking.examples),
        missing=ranking.missing.tolist(),
        summary=run_summary(snapshot, ranking, settings),
    )


def run_ranking(
    snapshot: Snapshot,
    examples: PmidsLike,
    options: RankOptions = ranker.DEFAULT_OPTIONS,
    *,
    irrelevant: PmidsLike = (),
    exclude: PmidsLike = (),
    query: str | None = None,
    outside: str | None = None,
    among: PmidsLike | None = None,
) -> Ranking:
    """The ranking as arrays, with no record read. For callers that page, stream or hold a snapshot."""
    examples, irrelevant, hidden = pmid_set(examples), pmid_set(irrelevant), pmid_set(exclude)
    if len(examples) + len(irrelevant) > MAX_EXAMPLES:
        raise UserError(f"A ranking takes at most {MAX_EXAMPLES:,} examples.")
    within: Pmids | None = None if among is None else pmid_set(among)
    if query and query.strip():
        from indexer.search.hits import matching_pmids

        hits = matching_pmids(snapshot, query)
        within = hits if within is None else within[is_member(within, hits)]
    if outside and outside.strip():
        from indexer.search.hits import matching_pmids

        hidden = np.concatenate((hidden, matching_pmids(snapshot, outside)))
    return ranker.rank(snapshot, examples, irrelevant, options, within, hidden)


def ranked_records(
    snapshot: Snapshot, ranking: Ranking, start: int = 0, stop: int | None = None
) -> list[RankedRecord]:
    records, scores = snapshot.records(ranking.pmids[start:stop]), ranking.scores[start:stop].tolist()
    return [
        RankedRecord(**vars(summarise(record)), rank=place, score=score)
        for place, (record, score) in enumerate(zip(records, scores, strict=True), start + 1)
    ]


def run_summary(snapshot: Snapshot, ranking: Ranking, options: RankOptions) -> RunSummary:
    return RunSummary(
        model=options.model.value,
        snapshot=snapshot.name,
        examples=len(ranking.examples),
        irrelevant=len(ranking.irrelevant),
        background=ranking.model.background,
        feature_types=[kind.label for kind in options.types],
        limit=options.limit,
        min_score=options.min_score,
        candidates=len(ranking.model.second.pmids) if ranking.model.second else 0,
        mscanner=_mscanner_summary(snapshot, ranking.model, options),
    )


def explain(library: Library, pmid: int, examples: PmidsLike, **arguments: Any) -> Explanation:
    """What counts for and against one record in the ranking that `rank` makes from the same arguments."""
    snapshot = library.require_records()
    if not (record := snapshot.record(pmid)):
        raise NotFoundError(f"PMID {pmid} is not in the index.")
    scope = {name: arguments.pop(name) for name in _SCOPE_ARGUMENTS if name in arguments}
    model = run_ranking(snapshot, examples, replace(rank_options(**arguments), limit=0), **scope).model
    return Explanation(
        pmid=pmid,
        first_stage_score=float(model.weights.score(snapshot.features(model.weights.stream, [pmid]))[0]),
        stage=2 if model.second and model.second.row_of(pmid) is not None else 1,
        reasons=reasons(model, record),
    )


def warm_up(library: Library) -> None:
    """Compile or load every kernel, so that the first real ranking does not wait for that."""
    snapshot = library.snapshot()
    if snapshot.size:
        rank(library, snapshot.sample(2), limit=1)


def _mscanner_summary(snapshot: Snapshot, model: Model, options: RankOptions) -> MScannerSummary | None:
    if not isinstance(model, MScannerModel):
        return None
    occurring, is_exact = snapshot.cached(
        ("vocabulary", options.types, options.first_date, options.last_date, options.date_column),
        lambda: snapshot.census(
            model.weights.stream, ranker.dated_records(snapshot, options)
        ).vocabulary_size(options.types, FEWEST_RECORDS),
    )
    return MScannerSummary(
        smoothing=model.smoothing.value,
        min_gain_ratio=MIN_GAIN_RATIO,
        base=model.base,
        prior=model.prior,
        features_selected=int(model.selected.sum()),
        features_occurring=occurring,
        features_occurring_is_exact=is_exact,
    )


def _date(text: str | None, month: int, day: int) -> int | None:
    if text is None or not (text := str(text).strip()):
        return None
    if not (date := _DATE.fullmatch(text)):
        raise UserError(f"{text[:40]!r} is not a date; write 2020, 2020-06 or 2020-06-30.")
    return int(date[1]) * 10_000 + int(date[2] or month) * 100 + int(date[3] or day)


def _feature_types(model: ModelName, given: str | Iterable[str] | None) -> tuple[FeatureType, ...] | None:
    """`word,mesh` for the default model; `MQI` or `M,Q,I` for MScanner."""
    text = (given if isinstance(given, str) else ",".join(given or ())).lower()
    labels = re.findall(r"[^\s,]" if model is ModelName.MSCANNER else r"[^\s,]+", text)
    known = model.stream.types
    if set(labels) - {kind.label.lower() for kind in known}:
        choices = ", ".join(kind.label for kind in known)
        raise UserError(f"The feature types of the {model} model are {choices}; {text[:40]!r} has others.")
    return tuple(kind for kind in known if kind.label.lower() in labels) or None
