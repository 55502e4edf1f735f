"""The options of the tasks on sources and duplicates, wherever they are asked for."""

from typing import Annotated, Literal

from pydantic import Field, InstanceOf

from medsift.references.reference import Label
from medsift.references.resolution import Resolution
from medsift.tasks import Count, Limit
from medsift.topics.log.requests import AS_CHOICE, OFFSET_HELP, Ids, TopicChange, TopicRequest


class ImportOptions(TopicChange):
    label: Annotated[Literal[Label, "unscreened"] | None, AS_CHOICE] = Field(
        default=None, description="How to judge every entry. The default is the file's own labels."
    )
    source: str = Field(
        default="", description="The database that it came from. The default is the file's name."
    )
    is_register: bool | None = Field(
        default=None, description="It is a register of trials, not a database. By default its entries tell."
    )
    overwrite: bool = Field(default=False, description="Let the file win conflicts with earlier judgements.")
    dry_run: bool = Field(default=False, description="Only say what would happen.")


class ImportRequest(ImportOptions):
    resolution: InstanceOf[Resolution] = Field(
        kw_only=False, description="From `resolve` or `read_examples`."
    )


class RerunRequest(TopicChange):
    round: Annotated[Literal["auto", "new", "same"], AS_CHOICE] = Field(
        default="auto",
        description="By default, a search that is run again after screening has begun starts a new round.",
    )


class NewRoundRequest(TopicChange):
    source: int | None = Field(
        default=None, description="The `change` of its first source. The default is the next one added."
    )


class AddSearchRequest(RerunRequest):
    query: str = Field(kw_only=False, description="The query whose hits of today are to be screened.")
    source: str = Field(default="PubMed", description="The source's name in the flow diagram.")


class ChaseCitationsRequest(TopicChange):
    direction: Literal["backward", "forward", "both"] = Field(
        default="both", description="What the included studies cite, what cites them, or both."
    )
    source: str = Field(default="Citation searching", description="The source's name in the flow diagram.")


class DuplicatesRequest(TopicRequest):
    limit: Limit = Field(default=None, description="How many groups of each kind to give, or `all`.")
    offset: Count = Field(default=0, description=OFFSET_HELP)


class MergeRequest(TopicChange):
    ids: Ids = Field(kw_only=False, min_length=2, description="The `id` of records that are one paper.")


class SeparateRequest(TopicChange):
    ids: Ids = Field(
        kw_only=False,
        min_length=1,
        description="The `id` of a record to take out of its merge, or of both records of a doubtful pair.",
    )
