"""The options of an evaluation, a triage and a measurement of drift, wherever they are asked for."""

import re
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from indexer.errors import UserError
from medsift.examples import ExamplesRequest
from medsift.ranking.requests import ModelOptions, RankingOptions
from medsift.tasks import PmidList, request_of
from ranker.ranking.rank import RankOptions
from ranker.triage.names import COHEN_CLASSIFIERS, DEFAULT_MISS_COST, Classifier, TriageFeatureType

MIN_EXAMPLES = 3  # so that some can be held out
MIN_NEGATIVES = 10
MAX_TRAINING = 30_000


def _names(given: object) -> object:
    """The distinct names in `a,b`, or in a list of such texts."""
    if isinstance(given, list | tuple | set | frozenset):
        given = ",".join(map(str, given))
    return list(dict.fromkeys(re.findall(r"[^\s,]+", given.lower()))) if isinstance(given, str) else given


def _as_share(given: object) -> object:
    """90, `90%` and 0.9 are the same."""
    if not isinstance(given, str | int | float):
        return given
    number = float(str(given).strip().removesuffix("%"))
    return number / 100 if number > 1 else number


Recall = Annotated[Annotated[float, Field(ge=0.1, le=0.999)] | None, BeforeValidator(_as_share)]
RECALL_HELP = "The share of the relevant records to keep, such as 0.9."


class AnalysisRequest(ExamplesRequest):
    seed: int = Field(default=0, ge=0, lt=2**32, description="Decides the folds and the random records.")


class EvaluateRequest(ModelOptions, AnalysisRequest):
    negatives: int | None = Field(
        default=None,
        ge=MIN_NEGATIVES,
        le=200_000,
        description="Measure against this many random records, and not against the irrelevant examples.",
    )
    found_by: Literal["unknown", "review", "top_hits"] = Field(
        default="unknown",
        description="How the examples were found: by a thorough search or screening, or as the top hits.",
    )
    folds: int = Field(default=10, ge=2, le=100, description="With fewer examples, each is a fold.")
    compare: Annotated[
        list[Literal["models", "types", "smoothing", "selection", "all"]], BeforeValidator(_names)
    ] = Field(default=[], description="Cross-validate these variants too.")
    split_date: str | None = Field(default=None, description="Add the retrieval test, split at this date.")
    to_date: str | None = Field(default=None, description="The retrieval test's last date.")
    date_field: Literal["published", "completed"] = Field(
        default="published", description="Which date the retrieval test goes by."
    )
    query: str | None = Field(default=None, description="A query to set beside the retrieval test.")

    @model_validator(mode="after")
    def _test_is_whole(self) -> Self:
        if not self.split_date and ((self.query or "").strip() or self.to_date):
            raise UserError(
                "A query or an end date belongs to the retrieval test: give the date to split at too."
            )
        self.later_period()
        return self

    def ranker_options(self, **more: object) -> RankOptions:
        chosen = {name: getattr(self, name) for name in ModelOptions.model_fields}
        return request_of(RankingOptions, chosen | more).for_ranker()

    def later_period(self) -> RankOptions:
        return self.ranker_options(
            from_date=self.split_date, to_date=self.to_date, date_field=self.date_field
        )


class TriageRequest(AnalysisRequest):
    irrelevant: PmidList = Field(default=(), kw_only=False, description="The irrelevant examples.")
    candidates: PmidList | None = Field(default=None, description="Decide on these records.")
    query: str | None = Field(default=None, description="Decide on this query's hits.")
    arrivals: int | None = Field(
        default=None,
        ge=1,
        le=3_650,
        description="Decide on the arrivals of this many days, up to the latest.",
    )
    miss_cost: float | None = Field(
        default=None, ge=0.01, le=1_000, description="How many false alarms a miss is worth."
    )
    recall: Recall = Field(default=None, description=RECALL_HELP)
    optimise: Literal["f1", "utility", "recall"] | None = Field(
        default=None,
        description="The threshold's aim. It is recall, as in New, for a topic or for arrivals, and else F1.",
    )
    classifier: Classifier = Field(default=Classifier.AUTO, description=f"One of {', '.join(Classifier)}.")
    tune: bool = Field(default=False, description="Choose a published classifier's threshold too.")
    without: Annotated[list[TriageFeatureType], BeforeValidator(_names)] = Field(
        default=[], description=f"Types of feature not to use, from {', '.join(TriageFeatureType)}."
    )
    leave_out: bool = Field(default=False, description="Also validate without each type of feature in turn.")
    full_texts: list[str] = Field(default=[], description="PubMed Central's JATS documents, as text.")

    @model_validator(mode="after")
    def _has_one_aim(self) -> Self:
        if self.optimise == "f1" and self.miss_cost is not None:
            raise UserError("Give a cost of a miss, or optimise F1, but not both.")
        if (self.recall or self.optimise == "recall") and (self.cost_of_a_miss or self.optimise == "f1"):
            raise UserError("Aim for a recall, or for F1 or a cost of a miss, but not both.")
        return self

    @property
    def aims_for_recall(self) -> bool:
        """A published classifier keeps its published threshold unless another is asked for."""
        if self.optimise or self.recall or self.miss_cost:
            return self.optimise == "recall" or bool(self.recall)
        is_weekly = self.topic is not None or self.arrivals is not None
        return is_weekly and self.classifier not in COHEN_CLASSIFIERS

    @property
    def cost_of_a_miss(self) -> float | None:
        return self.miss_cost or (DEFAULT_MISS_COST if self.optimise == "utility" else None)


class DriftRequest(AnalysisRequest):
    split_date: str | None = Field(
        default=None, description="The date that starts the later period; by default the middle example's."
    )
    earlier: str | None = Field(default=None, description="The earlier period, such as 2000:2009.")
    later: str | None = Field(default=None, description="The later period, such as 2015:2020.")
    negatives: int | None = Field(
        default=None,
        ge=MIN_NEGATIVES,
        le=10_000,
        description="Select against this many random records a period, and not the irrelevant examples.",
    )

    @model_validator(mode="after")
    def _periods_are_given_one_way(self) -> Self:
        if (self.earlier or self.later) and (self.split_date or not (self.earlier and self.later)):
            raise UserError("Give a date to split at, or else both the earlier and the later period.")
        return self
