"""The options of each task on topics, wherever it is asked for."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, InstanceOf

from indexer.pmids import pmid_array
from medsift.references.reference import Label
from medsift.references.resolution import Resolution
from medsift.tasks import Count, Limit, Request
from medsift.topics.store.catalogue import TRAY, TopicKey
from medsift.topics.store.judgements import AnyLabel
from medsift.topics.store.topic import Blind, Stage
from medsift.topics.store.user_text import phrases

DEFAULT_LISTED = 25
DEFAULT_NEW = 50
DEFAULT_RUN_RESULTS = 1_000
MAX_RUN_RESULTS = 100_000

Queue = Literal["ranking", "new", "search", "sample"]
DigestFormat = Literal["html", "txt", "atom"]


def _choice(value: object) -> object:
    return value.strip().lower().replace(" ", "_").replace("-", "_") if isinstance(value, str) else value


def _label_or_none(value: object) -> object:
    return None if _choice(value) in ("", "none") else _choice(value)


_AS_CHOICE = BeforeValidator(_choice)
_AS_NUMBER = BeforeValidator(lambda value: int(value) if value in ("1", "2") else value)
_AS_IDS = BeforeValidator(lambda ids: ids if ids is None else pmid_array(ids).tolist())
_AS_PHRASES = BeforeValidator(lambda texts: [texts] if isinstance(texts, str) else texts)
Ids = Annotated[list[int], _AS_IDS]
Phrases = Annotated[list[str], _AS_PHRASES]
AnyStage = Annotated[Stage, _AS_CHOICE]

_BY = "Whose name to judge and read under, unless signed in. The default is $MEDSIFT_JUDGE, or your login."
_TOPIC = "A topic's name or number, or `tray`."
_STAGE = "The stage: by title and abstract, or by full text."
_LIMIT = "How many to give, or `all`."
_OFFSET = "How many to pass over."
_RUN = "A run's number."


class Signed(Request):
    by: str = Field(default="", description=_BY)


class Repeatable(Signed):
    request_id: str = Field(
        default="",
        max_length=200,
        description="Any text. Sent again with it, a request changes nothing more.",
    )


class TopicRequest(Signed):
    topic: TopicKey = Field(kw_only=False, description=_TOPIC)


class TopicChange(TopicRequest, Repeatable):
    pass


# Keeping topics


class ListTopicsRequest(Signed):
    archived: bool = Field(default=False, description="List the archived topics instead.")


class CreateTopicRequest(Repeatable):
    name: str = Field(default="", kw_only=False, description="The new topic's name.")
    from_tray: bool = Field(
        default=False, description="Move the tray's examples in. They can supply the name."
    )


class RenameTopicRequest(TopicRequest):
    name: str = Field(kw_only=False, description="The new name.")


class CopyTopicRequest(TopicChange):
    name: str = Field(default="", kw_only=False, description="The copy's name.")


class SettingsRequest(TopicRequest):
    """A setting that is left out stays as it is."""

    name: str | None = Field(default=None, description="A new name for the topic.")
    query: str | None = Field(default=None, description="Rank only its hits. An empty text clears it.")
    model: Literal["default", "mscanner"] | None = Field(default=None, description="The model to rank by.")
    from_date: str | None = Field(default=None, description="The first date, such as 2020 or 2020-06-30.")
    to_date: str | None = Field(default=None, description="The last date, inclusive.")
    highlight_for: str | list[str] | None = Field(
        default=None, description="Words to mark in favour, separated by commas."
    )
    highlight_against: str | list[str] | None = Field(default=None, description="Words to mark as against.")
    tags: str | list[str] | None = Field(default=None, description="Tags to offer, separated by commas.")
    criteria: str | None = Field(default=None, description="The criteria, to stand beside each record.")
    reasons: str | list[str] | None = Field(
        default=None, description="Reasons for exclusion to offer, separated by commas."
    )
    stages: Annotated[Literal[1, 2] | None, _AS_NUMBER] = Field(
        default=None,
        description="With 2, what is relevant by title and abstract is judged again by full text.",
    )
    screeners: Annotated[Literal[1, 2] | None, _AS_NUMBER] = Field(
        default=None, description="How many judgements each record needs. Two screeners start blind."
    )
    blind: Annotated[Blind | None, _AS_CHOICE] = Field(
        default=None, description="From which stage on a screener sees no other's work."
    )
    based_on: dict[str, Any] = Field(
        default={}, description="The settings as you last saw them. Only what differs from these is changed."
    )


class MembersRequest(TopicRequest):
    add: Phrases = Field(default=[], description="An account to let in.")
    remove: Phrases = Field(default=[], description="An account to shut out. Its judgements stay.")
    owner: str | None = Field(default=None, description="The member who chooses members and may unblind.")


# Judging


class _Remarks(TopicChange):
    note: str | None = Field(default=None, description="Replaces the record's note.")
    note_was: str | None = Field(
        default=None, description="The note as you last saw it. If it has changed since, both texts are kept."
    )
    tags: Annotated[list[str] | None, _AS_PHRASES] = Field(
        default=None, description="Replaces the record's tags."
    )
    add_tags: Phrases = Field(default=[], description="A tag to put on.")
    remove_tags: Phrases = Field(default=[], description="A tag to take off.")

    def cleaned_tags(self) -> tuple[list[str] | None, list[str], list[str]]:
        whole = None if self.tags is None else phrases(self.tags, "tags")
        return whole, phrases(self.add_tags, "tags"), phrases(self.remove_tags, "tags")


class JudgeRequest(_Remarks):
    pmids: Ids = Field(kw_only=False, description="PMIDs, or the `id` of records that have none.")
    label: Annotated[AnyLabel | None, BeforeValidator(_label_or_none)] = Field(
        kw_only=False, description="The judgement, or `none` to take it back."
    )
    stage: AnyStage = Field(default="abstract", description=_STAGE)
    reason: str | None = Field(default=None, description="Why an irrelevant record is excluded.")
    agreed: bool = Field(default=False, description="Settle a conflict: this is the screeners' decision.")
    imported: bool = Field(default=False, description="The records come from a list, and were not read here.")

    @classmethod
    def _is_blank(cls, name: str, value: object) -> bool:
        """An empty label takes the judgement back, where a missing one is a mistake."""
        return name != "label" and super()._is_blank(name, value)


class AnnotateRequest(_Remarks):
    pmid: Count = Field(kw_only=False, description="A PMID, or the `id` of a record that has none.")


class JudgedRequest(TopicRequest):
    topic: TopicKey = Field(default=TRAY, kw_only=False, description=_TOPIC)


class ListJudgementsRequest(JudgedRequest):
    label: Annotated[AnyLabel | None, _AS_CHOICE] = Field(
        default=None, description="Only the records judged so."
    )
    stage: AnyStage = Field(default="abstract", description=_STAGE)
    tag: str = Field(default="", description="Only the records with this tag.")
    text: str = Field(default="", description="Only the records with this in their title or note.")
    limit: Limit = Field(default=None, description=_LIMIT)
    offset: Count = Field(default=0, description=_OFFSET)


class HistoryRequest(TopicRequest):
    pmid: Count | None = Field(
        default=None, description="Only the changes to the record with this PMID or id."
    )
    limit: Limit = Field(default=50, description=_LIMIT)
    offset: Count = Field(default=0, description=_OFFSET)


class UndoRequest(TopicChange):
    change: int | None = Field(
        default=None,
        kw_only=False,
        description="A number from the history. The default is your latest change.",
    )
    redo: bool = Field(default=False, description="Let an undone change stand again.")


class ConflictsRequest(TopicRequest):
    stage: AnyStage = Field(default="abstract", description=_STAGE)
    limit: Limit = Field(default=None, description=_LIMIT)
    offset: Count = Field(default=0, description=_OFFSET)


class AddTextsRequest(TopicChange):
    texts: Phrases = Field(kw_only=False, description="Texts to rank by, such as a question or an abstract.")


class RemoveTextsRequest(TopicChange):
    ids: Ids = Field(kw_only=False, description="The `id` of each text.")


# Sources and duplicates


class ImportOptions(TopicChange):
    label: Annotated[Literal[Label, "unscreened"] | None, _AS_CHOICE] = Field(
        default=None, description="How to judge every entry. The default is the file's own labels."
    )
    source: str = Field(
        default="", description="The database that it came from. The default is the file's name."
    )
    overwrite: bool = Field(default=False, description="Let the file win conflicts with earlier judgements.")
    dry_run: bool = Field(default=False, description="Only say what would happen.")


class ImportRequest(ImportOptions):
    resolution: InstanceOf[Resolution] = Field(
        kw_only=False, description="From `resolve` or `read_examples`."
    )


class AddSearchRequest(TopicChange):
    query: str = Field(kw_only=False, description="The query whose hits of today are to be screened.")
    source: str = Field(default="PubMed", description="The source's name in the flow diagram.")


class ChaseCitationsRequest(TopicChange):
    direction: Literal["backward", "forward", "both"] = Field(
        default="both", description="What the included studies cite, what cites them, or both."
    )
    source: str = Field(default="Citation searching", description="The source's name in the flow diagram.")


class DuplicatesRequest(TopicRequest):
    limit: Limit = Field(default=None, description="How many groups of each kind to give, or `all`.")
    offset: Count = Field(default=0, description=_OFFSET)


class MergeRequest(TopicChange):
    ids: Ids = Field(kw_only=False, min_length=2, description="The `id` of records that are one paper.")


class SeparateRequest(TopicChange):
    ids: Ids = Field(
        kw_only=False,
        min_length=1,
        description="The `id` of a record to take out of its merge, or of both records of a doubtful pair.",
    )


# Reading


class QueueRequest(TopicRequest):
    source: Queue = Field(default="ranking", kw_only=False, description="Which unjudged records to list.")
    query: str = Field(
        default="", validation_alias="q", description="The query of a search, or one to narrow what is new."
    )
    in_sources: bool = Field(default=False, description="Search only what is waiting to be screened.")
    stage: AnyStage = Field(default="abstract", description=_STAGE)
    limit: Limit = Field(default=DEFAULT_LISTED, description=_LIMIT)
    skip: Ids = Field(default=[], description="Records to leave out, such as those already on screen.")


class ExportQueueRequest(QueueRequest):
    format: str = Field(default="csv", description="pmid, csv, ris, pubmed, bibtex or jsonl.")
    limit: Limit = Field(default=DEFAULT_RUN_RESULTS, description=_LIMIT)


class NewRequest(TopicRequest):
    limit: Limit = Field(default=DEFAULT_NEW, description=_LIMIT)


class DigestRequest(NewRequest):
    format: DigestFormat = Field(default="html", kw_only=False, description="The digest's format.")


class MarkReadRequest(TopicRequest):
    up_to: int | None = Field(
        default=None,
        kw_only=False,
        description="From the answer that was read, so that later arrivals stay new.",
    )
    pmids: Annotated[list[int] | None, _AS_IDS] = Field(
        default=None, description="Mark only these. The other new records stay new."
    )
    back: bool = Field(
        default=False, description="Let the mark move back to `up_to`, or make `pmids` new again."
    )


class DismissRequest(TopicRequest):
    pmids: Annotated[list[int] | None, _AS_IDS] = Field(
        default=None, kw_only=False, description="Only the notices about these records."
    )


class SampleRequest(TopicChange):
    size: Count | None = Field(
        default=None, kw_only=False, description="How many to draw. The default can show 95% recall."
    )


class FlowDiagramRequest(TopicRequest):
    format: Annotated[Literal["svg", "png"], _AS_CHOICE] = Field(
        default="svg", kw_only=False, description="The picture's format."
    )


# Runs


class SaveRunRequest(TopicChange):
    name: str = Field(default="", kw_only=False, description="What to call the run.")
    limit: int = Field(default=DEFAULT_RUN_RESULTS, ge=1, le=MAX_RUN_RESULTS, description="Results to keep.")


class _OfRun(TopicRequest):
    number: int = Field(kw_only=False, description=_RUN)


class RunRequest(_OfRun):
    limit: Limit = Field(default=None, description=_LIMIT)
    offset: Count = Field(default=0, description=_OFFSET)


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


# Taking out and bringing back


class ExportTopicRequest(TopicRequest):
    format: str = Field(default="csv", kw_only=False, description="pmid, csv, ris, pubmed, bibtex or jsonl.")
    label: Annotated[AnyLabel | None, _AS_CHOICE] = Field(
        default=None, description="Only the records judged so."
    )
    stage: AnyStage | None = Field(
        default=None, description="Give this stage's judgements. The default is each record's latest stage."
    )


class UnpackOptions(Repeatable):
    name: str = Field(default="", description="The topic's name here. The default is the one that it had.")


class UnpackRequest(UnpackOptions):
    data: bytes = Field(kw_only=False, repr=False, description="What `pack_topic` wrote.")
    file_name: str = Field(default="the file", kw_only=False, description="For messages.")


class BackupRequest(Request):
    target: Path | None = Field(default=None, kw_only=False, description="A new file, or a folder.")
