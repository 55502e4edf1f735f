"""The options of the tasks on what is new, wherever they are asked for."""

from typing import Annotated, Literal

from pydantic import Field

from medsift.tasks import Limit
from medsift.topics.log.requests import AS_IDS, LIMIT_HELP, TopicRequest

DEFAULT_NEW = 50
DigestFormat = Literal["html", "txt", "atom"]


class NewRequest(TopicRequest):
    limit: Limit = Field(default=DEFAULT_NEW, description=LIMIT_HELP)


class DigestRequest(NewRequest):
    format: DigestFormat = Field(default="html", kw_only=False, description="The digest's format.")


class MarkReadRequest(TopicRequest):
    up_to: int | None = Field(
        default=None,
        kw_only=False,
        description="From the answer that was read, so that later arrivals stay new.",
    )
    pmids: Annotated[list[int] | None, AS_IDS] = Field(
        default=None, description="Mark only these. The other new records stay new."
    )
    back: bool = Field(
        default=False, description="Let the mark move back to `up_to`, or make `pmids` new again."
    )


class DismissRequest(TopicRequest):
    pmids: Annotated[list[int] | None, AS_IDS] = Field(
        default=None, kw_only=False, description="Only the notices about these records."
    )


FEWEST_JUDGED = 20  # of each kind, for a line
MOST_DECIDED = 5_000  # the best so many are triaged
