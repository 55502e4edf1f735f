"""The options of a ranking, wherever it is asked for."""

import re
from collections.abc import Sequence
from typing import Literal, Self

from pydantic import Field, model_validator

from indexer.errors import UserError
from indexer.features import FeatureType
from medsift.examples import TextExamplesRequest
from medsift.tasks import Count, Limit, PmidList, Request
from ranker.models.mscanner import Smoothing
from ranker.ranking.rank import ModelName, RankOptions

DEFAULT_LIMIT = 1_000
_DATE = re.compile(r"(\d{4})(?:[-/](0?[1-9]|1[0-2])(?:[-/](0?[1-9]|[12]\d|3[01]))?)?")


class ModelOptions(Request):
    model: Literal["default", "mscanner"] = Field(default="default", description="The model to rank by.")
    feature_types: str | Sequence[str] | None = Field(
        default=None, description="Some of word,title,mesh; for mscanner, some of WMQIA."
    )
    smoothing: Literal["split-laplace", "background", "laplace"] | None = Field(
        default=None, description="For mscanner: how it smooths its counts."
    )
    second_stage: bool = Field(default=True, description="Let the default model reorder its best records.")


class RankingOptions(ModelOptions):
    limit: Limit = Field(default=DEFAULT_LIMIT, description="How many results to give, or `all`.")
    theme: int | None = Field(
        default=None, ge=1, description="Rank by one of the examples' themes alone, counting from 1."
    )
    min_score: float | None = Field(
        default=None, allow_inf_nan=False, description="Keep the records that score at least this."
    )
    from_date: str | None = Field(default=None, description="The first date, such as 2020 or 2020-06-30.")
    to_date: str | None = Field(default=None, description="The last date, inclusive.")
    date_field: Literal["published", "completed"] = Field(
        default="published", description="Which date counts: publication, or the end of NLM's indexing."
    )

    @model_validator(mode="after")
    def _options_agree(self) -> Self:
        self.for_ranker()
        return self

    def for_ranker(self) -> RankOptions:
        model = ModelName(self.model)
        if self.smoothing and model is not ModelName.MSCANNER:
            raise UserError("Only the mscanner model has a choice of smoothing.")
        first, last = date_number(self.from_date, 1, 1), date_number(self.to_date, 12, 31)
        if first and last and first > last:
            raise UserError(f"The date range ends ({self.to_date}) before it starts ({self.from_date}).")
        return RankOptions(
            model=model,
            limit=self.limit,
            min_score=self.min_score,
            first_date=first,
            last_date=last,
            date_column="date" if self.date_field == "published" else "completed",
            feature_types=_feature_types(model, self.feature_types),
            smoothing=Smoothing(self.smoothing or Smoothing.SPLIT_LAPLACE),
            second_stage=self.second_stage,
            theme=self.theme,
        )


class RankRequest(RankingOptions, TextExamplesRequest):
    query: str | None = Field(default=None, description="Rank only this query's hits.")
    outside: str | None = Field(default=None, description="Rank only what this query misses.")
    among: PmidList | None = Field(default=None, description="Rank only these records.")
    exclude: PmidList = Field(default=(), description="Records to hide without learning from them.")


class _OneRecord(Request):
    pmid: Count = Field(kw_only=False, description="The record to explain.")


class ExplainRequest(RankRequest, _OneRecord):
    pass


def date_number(text: str | None, month: int, day: int) -> int | None:
    """As YYYYMMDD, with this month and day where the text gives none."""
    if not (text := (text or "").strip()):
        return None
    if not (date := _DATE.fullmatch(text)):
        raise UserError(f"{text[:40]!r} is not a date; write 2020, 2020-06 or 2020-06-30.")
    return int(date[1]) * 10_000 + int(date[2] or month) * 100 + int(date[3] or day)


def _feature_types(model: ModelName, given: str | Sequence[str] | None) -> tuple[FeatureType, ...] | None:
    """`word,mesh` for the default model; `MQI` or `M,Q,I` for MScanner."""
    text = (given if isinstance(given, str) else ",".join(given or ())).lower()
    labels = re.findall(r"[^\s,]" if model is ModelName.MSCANNER else r"[^\s,]+", text)
    known = model.stream.types
    if set(labels) - {kind.label.lower() for kind in known}:
        choices = ", ".join(kind.label for kind in known)
        raise UserError(f"The feature types of the {model} model are {choices}; {text[:40]!r} has others.")
    return tuple(kind for kind in known if kind.label.lower() in labels) or None


DEFAULT_CITATIONS = 10_000
Direction = Literal["backward", "forward", "both"]


class CitationsRequest(TextExamplesRequest):
    direction: Direction = Field(
        default="both", description="`backward` for what the examples cite, `forward` for what cites them."
    )
    limit: Limit = Field(default=DEFAULT_CITATIONS, description="How many results to give, or `all`.")
