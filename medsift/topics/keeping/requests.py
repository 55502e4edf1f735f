"""The options of the tasks that keep topics, wherever they are asked for."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from medsift.tasks import Request
from medsift.topics.log.requests import (
    AS_CHOICE,
    Confirmable,
    Phrases,
    Repeatable,
    Signed,
    TopicChange,
    TopicRequest,
)
from medsift.topics.store.topic import Blind, Role

_AS_NUMBER = BeforeValidator(lambda value: int(value) if value in ("1", "2") else value)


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


class SettingsRequest(TopicRequest, Confirmable):
    """A setting that is left out stays as it is."""

    name: str | None = Field(default=None, description="A new name for the topic.")
    query: str | None = Field(default=None, description="Rank only its hits. An empty text clears it.")
    query_narrows: bool | None = Field(
        default=None,
        description="The query only narrows the sources. That is the default if they came before it.",
    )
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
        default=None,
        description="Reasons for exclusion, separated by commas, or by semicolons if one has a comma.",
    )
    stages: Annotated[Literal[1, 2] | None, _AS_NUMBER] = Field(
        default=None,
        description="With 2, what is relevant by title and abstract is judged again by full text.",
    )
    screeners: Annotated[Literal[1, 2] | None, _AS_NUMBER] = Field(
        default=None, description="How many judgements each record needs. What is decided stays so."
    )
    blind: Annotated[Blind | None, AS_CHOICE] = Field(
        default=None,
        description="From which stage on conflicts stay shut until the owner unblinds them. "
        "With none, a record is blind until its own votes are in.",
    )
    living: bool | None = Field(
        default=None, description="Rerun its searches after each update of the index."
    )
    based_on: dict[str, Any] = Field(
        default={}, description="The settings as you last saw them. Only what differs from these is changed."
    )


class MembersRequest(TopicRequest):
    add: Phrases = Field(default=[], description="An account to let in, or to give another role.")
    remove: Phrases = Field(default=[], description="An account to shut out. Its judgements stay.")
    role: Annotated[Role | None, AS_CHOICE] = Field(
        default=None,
        description="For those in `add`. An arbiter also settles conflicts, and a reader only looks.",
    )
    owner: str | None = Field(
        default=None, description="The member who chooses the members, plan and sources."
    )


class UnpackOptions(Repeatable):
    name: str = Field(default="", description="The topic's name here. The default is the one that it had.")


class UnpackRequest(UnpackOptions):
    data: bytes = Field(kw_only=False, repr=False, description="What `pack_topic` wrote.")
    file_name: str = Field(default="the file", kw_only=False, description="For messages.")


class BackupRequest(Request):
    target: Path | None = Field(default=None, kw_only=False, description="A new file, or a folder.")


class VocabularyOptions(TopicRequest):
    kind: Literal["gene", "chemical", "disease", "variant"] = Field(
        default="gene", description="What the entries are, unless the table has a column `kind`."
    )


class LoadVocabularyRequest(VocabularyOptions):
    data: bytes = Field(kw_only=False, description="A table with the columns id, name and synonyms.")
    file_name: str = Field(default="the file", kw_only=False, description="Its name, for messages.")


class StrikeRequest(TopicRequest):
    name: str = Field(kw_only=False, description="The name, as a paper writes it.")
    back: bool = Field(default=False, description="Mark it again.")
