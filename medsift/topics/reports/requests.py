"""The options of the tasks that report on a topic, wherever they are asked for."""

import re
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from medsift.tasks import Count, Limit
from medsift.topics.log.requests import (
    AS_CHOICE,
    LIMIT_HELP,
    OFFSET_HELP,
    AnyStage,
    Ids,
    TopicChange,
    TopicRequest,
)
from medsift.topics.screening.requests import DEFAULT_RUN_RESULTS, JudgementFilters, as_day
from medsift.topics.store.judgements import AnyLabel

MAX_RUN_RESULTS = 100_000
_RUN = "A run's number."


class SampleRequest(TopicChange):
    size: Count | None = Field(
        default=None, kw_only=False, description="How many to draw. The default can show 95% recall."
    )
    based_on: Count | None = Field(
        default=None, description="How many samples you knew of. If another has been drawn since, none is."
    )


class FlowDiagramRequest(TopicRequest):
    format: Annotated[Literal["svg", "png"], AS_CHOICE] = Field(
        default="svg", kw_only=False, description="The picture's format."
    )
    round: Annotated[Count | Literal["all"] | None, AS_CHOICE] = Field(
        default=None,
        description="The round of searches. The default is the latest, and `all` draws them as one.",
    )


class UngroupRequest(TopicChange):
    ids: Ids = Field(kw_only=False, min_length=1, description="The PMID or `id` of each report.")


class GroupRequest(UngroupRequest):
    name: str = Field(default="", description="The study's name. The default is its first author and year.")


class TableRequest(TopicRequest):
    format: Annotated[Literal["csv", "xlsx"], AS_CHOICE] = Field(
        default="csv", kw_only=False, description="The file's format."
    )
    rows: Annotated[Literal["study", "record"] | None, AS_CHOICE] = Field(
        default=None, description="What a row is. The default is a study in a review, and otherwise a record."
    )


class SaveRunRequest(TopicChange):
    name: str = Field(default="", kw_only=False, description="What to call the run.")
    limit: int = Field(default=DEFAULT_RUN_RESULTS, ge=1, le=MAX_RUN_RESULTS, description="Results to keep.")


class _OfRun(TopicRequest):
    number: int = Field(kw_only=False, description=_RUN)


class RunRequest(_OfRun):
    limit: Limit = Field(default=None, description=LIMIT_HELP)
    offset: Count = Field(default=0, description=OFFSET_HELP)


class DownloadRunRequest(_OfRun):
    format: str = Field(
        default="zip", kw_only=False, description="`zip` for everything, or an export format for the results."
    )


class CompareRunsRequest(TopicRequest):
    earlier: int = Field(kw_only=False, description=_RUN)
    later: int | None = Field(
        default=None, kw_only=False, description="The default is the ranking as it is now."
    )
    limit: Limit = Field(default=50, description="How many records of each kind to list, or `all`.")


def _as_since(given: object) -> object:
    word = str(given).strip().lower()
    if given is None or re.fullmatch(r"|last|export-[0-9]{1,9}", word):
        return "" if given is None else word
    try:
        return str(as_day(given))
    except ValueError:
        raise ValueError("write a date such as 2027-01-04, or last") from None


class ExportTopicRequest(JudgementFilters):
    format: str = Field(
        default="csv", kw_only=False, description="pmid, csv, ris, pubmed, bibtex, jsonl or parquet."
    )
    label: Annotated[AnyLabel | None, AS_CHOICE] = Field(
        default=None, description="Only the records judged so."
    )
    stage: AnyStage | None = Field(
        default=None, description="Give this stage's judgements. The default is each record's latest stage."
    )
    since: Annotated[str, BeforeValidator(_as_since)] = Field(
        default="",
        description="Only what was accepted since this date, since the `last` export, or since `export-3`.",
    )
