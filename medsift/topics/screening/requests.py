"""The options of the tasks of screening, wherever they are asked for."""

import re
from datetime import date
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from medsift.annotating.requests import NAMING_HELP, Naming
from medsift.tasks import Count, Limit
from medsift.topics.log.requests import (
    AS_CHOICE,
    AS_PHRASES,
    LIMIT_HELP,
    OFFSET_HELP,
    STAGE_HELP,
    TOPIC_HELP,
    AnyStage,
    Confirmable,
    Ids,
    Phrases,
    TopicChange,
    TopicRequest,
    as_choice,
)
from medsift.topics.store.catalogue import TRAY, TopicKey
from medsift.topics.store.judgements import AnyLabel
from medsift.topics.store.topic import FieldType
from medsift.topics.store.user_text import one_line, phrases

DEFAULT_LISTED = 25
DEFAULT_RUN_RESULTS = 1_000
Queue = Literal["ranking", "new", "search", "sample"]


def as_day(value: object) -> object:
    """Pydantic would take a number, such as a year, for seconds since 1970."""
    if value is None or isinstance(value, date):
        return value
    try:
        day = date(*map(int, re.split("[-/]", str(value).strip())))
    except (TypeError, ValueError, OverflowError):
        day = date.min
    if not 1971 <= day.year <= 2999:
        raise ValueError("write the date as year-month-day, such as 2027-01-04")
    return day


Day = Annotated[date | None, BeforeValidator(as_day)]
WEEK_HELP = "Only what arrived in the week of this day, read or not."


def _as_type(value: object) -> object:
    return "yes_no" if as_choice(value) in ("yes_or_no", "yes/no") else as_choice(value)


def _label_or_none(value: object) -> object:
    return None if as_choice(value) in ("", "none") else as_choice(value)


class _Remarks(TopicChange):
    note: str | None = Field(default=None, description="Replaces the record's note.")
    note_was: str | None = Field(
        default=None, description="The note as you last saw it. If it has changed since, both texts are kept."
    )
    tags: Annotated[list[str] | None, AS_PHRASES] = Field(
        default=None, description="Replaces the record's tags."
    )
    add_tags: Phrases = Field(default=[], description="A tag to put on.")
    remove_tags: Phrases = Field(default=[], description="A tag to take off.")

    def cleaned_tags(self) -> tuple[list[str] | None, list[str], list[str]]:
        whole = None if self.tags is None else phrases(self.tags, "tags")
        return whole, phrases(self.add_tags, "tags"), phrases(self.remove_tags, "tags")


class JudgeRequest(_Remarks, Confirmable):
    pmids: Ids = Field(kw_only=False, description="PMIDs, or the `id` of records that have none.")
    label: Annotated[AnyLabel | None, BeforeValidator(_label_or_none)] = Field(
        kw_only=False, description="The judgement, or `none` to take it back."
    )
    stage: AnyStage = Field(default="abstract", description=STAGE_HELP)
    reason: str | None = Field(default=None, description="Why an irrelevant record is excluded.")
    agreed: bool = Field(default=False, description="Settle a conflict: this is the screeners' decision.")
    unless_decided: bool = Field(
        default=False, description="With two screeners, pass over a record that others have decided."
    )
    imported: bool = Field(default=False, description="The records come from a list, and were not read here.")

    @classmethod
    def _is_blank(cls, name: str, value: object) -> bool:
        """An empty label takes the judgement back, where a missing one is a mistake."""
        return name != "label" and super()._is_blank(name, value)


class _OfOneRecord(TopicChange):
    pmid: Count = Field(kw_only=False, description="A PMID, or the `id` of a record that has none.")
    stage: AnyStage | None = Field(
        default=None,
        description="The stage that this tells of. The default is the one that the record is at.",
    )


class AnnotateRequest(_OfOneRecord, _Remarks):
    pass


def _as_values(given: object) -> object:
    """The command line gives each as NAME=VALUE."""
    if not isinstance(given, list | tuple):
        return given
    if not all(isinstance(each, str) and "=" in each for each in given):
        raise ValueError("write each as NAME=VALUE")
    return dict(each.split("=", 1) for each in given)


class FillRequest(_OfOneRecord):
    values: Annotated[dict[str, str | bool | float | None] | list[str], BeforeValidator(_as_values)] = Field(
        kw_only=False, description="Each field's name with its value, as NAME=VALUE. An empty one clears it."
    )
    based_on: dict[str, str] = Field(
        default={}, description="The values as you last saw them, so that nobody's later one is lost."
    )


class SetFieldRequest(TopicRequest):
    name: str = Field(kw_only=False, description="The field to add or change.")
    type: Annotated[FieldType | None, BeforeValidator(_as_type)] = Field(
        default=None, description="What it holds. A new field holds text, or a choice if it has choices."
    )
    choices: str | list[str] | None = Field(
        default=None, description="Its choices, separated by commas, or by semicolons if one has a comma."
    )
    rename: str = Field(default="", description="A new name for it. Its values stay.")
    remove: bool = Field(default=False, description="Put it away. Adding it again brings its values back.")


class JudgedRequest(TopicRequest):
    topic: TopicKey = Field(default=TRAY, kw_only=False, description=TOPIC_HELP)


class JudgementFilters(TopicRequest):
    tag: str = Field(default="", description="Only the records with this tag.")
    text: str = Field(default="", description="Only the records with this in their title or note.")
    week: Day = Field(default=None, description=WEEK_HELP)
    naming: Naming = Field(default=[], description=NAMING_HELP)

    @property
    def tag_and_text(self) -> tuple[str, str]:
        return one_line(self.tag, "A tag"), one_line(self.text, "The text to find")


class ListJudgementsRequest(JudgedRequest, JudgementFilters):
    label: Annotated[AnyLabel | None, AS_CHOICE] = Field(
        default=None, description="Only the records judged so."
    )
    stage: AnyStage = Field(default="abstract", description=STAGE_HELP)
    limit: Limit = Field(default=None, description=LIMIT_HELP)
    offset: Count = Field(default=0, description=OFFSET_HELP)


class ConflictsRequest(TopicRequest):
    stage: AnyStage = Field(default="abstract", description=STAGE_HELP)
    limit: Limit = Field(default=None, description=LIMIT_HELP)
    offset: Count = Field(default=0, description=OFFSET_HELP)
    after: Count = Field(default=0, description="Only the records whose `id` is higher than this.")


class AddTextsRequest(TopicChange):
    texts: Phrases = Field(kw_only=False, description="Texts to rank by, such as a question or an abstract.")


class RemoveTextsRequest(TopicChange):
    ids: Ids = Field(kw_only=False, description="The `id` of each text.")


class QueueRequest(TopicRequest):
    source: Queue = Field(default="ranking", kw_only=False, description="Which unjudged records to list.")
    query: str = Field(
        default="", validation_alias="q", description="The query of a search, or one to narrow what is new."
    )
    in_sources: bool = Field(default=False, description="Search only what is waiting to be screened.")
    stage: AnyStage = Field(default="abstract", description=STAGE_HELP)
    limit: Limit = Field(default=DEFAULT_LISTED, description=LIMIT_HELP)
    skip: Ids = Field(default=[], description="Records to leave out, such as those already on screen.")
    week: Day = Field(default=None, description=WEEK_HELP)
    naming: Naming = Field(default=[], description=NAMING_HELP)


class ExportQueueRequest(QueueRequest):
    format: str = Field(default="csv", description="pmid, csv, ris, pubmed, bibtex, jsonl or parquet.")
    limit: Limit = Field(default=DEFAULT_RUN_RESULTS, description=LIMIT_HELP)
