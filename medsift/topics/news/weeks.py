"""A topic's arrivals as dated batches, one for each week."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from indexer.pmids import is_member
from medsift.library import Library
from medsift.tasks import task
from medsift.topics.log.access import reading_topic
from medsift.topics.log.offering import offered
from medsift.topics.log.requests import TopicRequest
from medsift.topics.news.line import new_pmids
from medsift.topics.screening.arrivals import monday_of, since_creation
from medsift.topics.store import judgements


@dataclass(kw_only=True)
class Week:
    week: str  # its Monday, which opens it again
    arrived: int
    relevant: int
    irrelevant: int
    new: int  # neither judged nor marked read


@dataclass(kw_only=True)
class Weeks:
    results: list[Week]  # the latest first


@offered("GET /{topic}/weeks", "weeks")
@task(TopicRequest)
def list_weeks(library: Library, request: TopicRequest) -> Weeks:
    """List the weeks in which records arrived for a topic. Any of them can be opened again."""
    index = library.snapshot()
    with reading_topic(library, request.topic, request.by, at_length=True) as view:
        judged = judgements.examples(view)
    arrived = since_creation(index, view.topic)
    stamps, stamp_of = np.unique(index.arrival_stamps(arrived), return_inverse=True)
    mondays = [monday_of(date.fromtimestamp(stamp / 1000)).isoformat() for stamp in stamps.tolist()]
    weeks, week_of = np.unique(mondays, return_inverse=True)
    counts = {
        name: np.bincount(week_of[stamp_of[is_member(arrived, ids)]], minlength=len(weeks)).tolist()
        for name, ids in (
            ("arrived", arrived),
            ("relevant", judged.relevant),
            ("irrelevant", judged.irrelevant),
            ("new", new_pmids(library, view.id, request.by)),
        )
    }
    return Weeks(
        results=[
            Week(week=str(weeks[number]), **{name: each[number] for name, each in counts.items()})
            for number in reversed(range(len(weeks)))
        ]
    )
