"""Rank a snapshot's records by their likeness to examples."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from indexer.errors import UserError
from indexer.features import FeatureType, Stream
from indexer.pmids import Pmids, PmidsLike, is_member, pmid_set
from indexer.snapshot.snapshot import Snapshot
from ranker.models import background, mscanner
from ranker.models.model import Model
from ranker.models.mscanner import Smoothing
from ranker.scan.top import top_scores

LAST_DATE = 9999_12_31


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

    @property
    def types(self) -> tuple[FeatureType, ...]:
        return self.feature_types or self.model.stream.types


DEFAULT_OPTIONS = RankOptions()


@dataclass(frozen=True)
class Ranking:
    pmids: Pmids
    scores: NDArray[np.float64]
    model: Model
    examples: Pmids  # those in the snapshot
    irrelevant: Pmids
    missing: Pmids  # examples of either kind that the snapshot lacks


def rank(
    snapshot: Snapshot,
    examples: PmidsLike,
    irrelevant: PmidsLike = (),
    options: RankOptions = DEFAULT_OPTIONS,
    within: Pmids | None = None,
    exclude: Pmids | None = None,
) -> Ranking:
    """Examples of either kind are never returned."""
    examples, irrelevant, missing = split_examples(snapshot, examples, irrelevant)
    dated = dated_records(snapshot, options)
    model = train(snapshot, examples, irrelevant, options, dated)
    if dated is not None:
        within = dated if within is None else within[is_member(within, dated)]
    hidden = pmid_set(np.concatenate([examples, irrelevant, *([] if exclude is None else [exclude])]))
    pmids, scores = top_scores(
        snapshot, model.weights, options.limit, within=within, exclude=hidden, min_score=options.min_score
    )
    return Ranking(pmids, scores, model, examples, irrelevant, missing)


def split_examples(
    snapshot: Snapshot, examples: PmidsLike, irrelevant: PmidsLike
) -> tuple[Pmids, Pmids, Pmids]:
    """The relevant and the irrelevant examples that the snapshot has, and those that it lacks."""
    examples, irrelevant = pmid_set(examples), pmid_set(irrelevant)
    if not len(examples):
        raise UserError("Give at least one relevant example.")
    if len(both := examples[is_member(examples, irrelevant)]):
        raise UserError(f"Given as both relevant and irrelevant: {_some(both)}.")
    has_example, has_irrelevant = snapshot.contains(examples), snapshot.contains(irrelevant)
    if not has_example.any():
        raise UserError(
            f"None of the examples is in the index: {_some(examples)}. `medsift fetch` can add them."
        )
    missing = pmid_set(np.concatenate((examples[~has_example], irrelevant[~has_irrelevant])))
    return examples[has_example], irrelevant[has_irrelevant], missing


def dated_records(snapshot: Snapshot, options: RankOptions) -> Pmids | None:
    if options.first_date is None and options.last_date is None:
        return None
    return snapshot.dated(options.first_date or 0, options.last_date or LAST_DATE, options.date_column)


def train(
    snapshot: Snapshot, examples: Pmids, irrelevant: Pmids, options: RankOptions, dated: Pmids | None = None
) -> Model:
    if options.model is ModelName.MSCANNER:
        # Irrelevant examples are part of its background already.
        return mscanner.train(snapshot, examples, options.types, options.smoothing, dated)
    return background.train(snapshot, examples, irrelevant, options.types)


def _some(pmids: Pmids) -> str:
    more = f" and {len(pmids) - 10:,} more" if len(pmids) > 10 else ""
    return ", ".join(map(str, pmids[:10].tolist())) + more
