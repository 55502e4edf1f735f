"""The options of the tasks on what is new, wherever they are asked for."""

from typing import Annotated, Literal

from pydantic import Field

from medsift.analysis.requests import RECALL_HELP, Recall
from medsift.annotating.requests import NAMING_HELP, Naming
from medsift.tasks import Limit
from medsift.topics.log.requests import AS_IDS, LIMIT_HELP, TopicRequest
from medsift.topics.screening.requests import WEEK_HELP, Day

DEFAULT_NEW = 50
FEWEST_RELEVANT = 5  # for a line
MOST_DECIDED = 5_000  # the best so many are triaged
DigestFormat = Literal["html", "txt", "atom"]


class NewRequest(TopicRequest):
    limit: Limit = Field(default=DEFAULT_NEW, description=LIMIT_HELP)
    week: Day = Field(default=None, description=WEEK_HELP)
    naming: Naming = Field(default=[], description=NAMING_HELP)


class LineRequest(TopicRequest):
    recall: Recall = Field(default=None, description=f"Move the line. {RECALL_HELP}")
    redraw: bool = Field(default=False, description="Learn it again, from the judgements as they are now.")


class DigestRequest(TopicRequest):
    limit: Limit = Field(
        default=DEFAULT_NEW, description=f"{LIMIT_HELP} By default it reaches at least to the line."
    )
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
