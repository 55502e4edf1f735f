"""The options that tasks on topics share, and those of the history."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from indexer.pmids import pmid_array
from medsift.tasks import Count, Limit, Request
from medsift.topics.store.catalogue import TopicKey
from medsift.topics.store.topic import Stage


def as_choice(value: object) -> object:
    return value.strip().lower().replace(" ", "_").replace("-", "_") if isinstance(value, str) else value


AS_CHOICE = BeforeValidator(as_choice)
AS_IDS = BeforeValidator(lambda ids: ids if ids is None else pmid_array(ids).tolist())
AS_PHRASES = BeforeValidator(lambda texts: [texts] if isinstance(texts, str) else texts)
Ids = Annotated[list[int], AS_IDS]
Phrases = Annotated[list[str], AS_PHRASES]
AnyStage = Annotated[Stage, AS_CHOICE]

_BY = "Whose name to judge and read under, unless signed in. The default is $MEDSIFT_JUDGE, or your login."
TOPIC_HELP = "A topic's name or number, or `tray`."
STAGE_HELP = "The stage: by title and abstract, or by full text."
LIMIT_HELP = "How many to give, or `all`."
OFFSET_HELP = "How many to pass over."


class Signed(Request):
    by: str = Field(default="", description=_BY)


class Repeatable(Signed):
    request_id: str = Field(
        default="",
        max_length=200,
        description="Any text. Sent again with it, a request changes nothing more.",
    )


class TopicRequest(Signed):
    topic: TopicKey = Field(kw_only=False, description=TOPIC_HELP)


class TopicChange(TopicRequest, Repeatable):
    pass


class Confirmable(Request):
    confirm: bool = Field(
        default=False, description="Go on, though it alters decisions or takes decided papers out."
    )


class HistoryRequest(TopicRequest):
    pmid: Count | None = Field(
        default=None, description="Only the changes to the record with this PMID or id."
    )
    limit: Limit = Field(default=50, description=LIMIT_HELP)
    offset: Count = Field(default=0, description=OFFSET_HELP)


class UndoRequest(TopicChange, Confirmable):
    change: int | None = Field(
        default=None,
        kw_only=False,
        description="A number from the history. The default is your latest change.",
    )
    redo: bool = Field(default=False, description="Let an undone change stand again.")
