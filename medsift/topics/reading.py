"""What to read next in a topic: its ranking, what is new, a search's hits or a random sample."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from indexer.errors import UserError
from indexer.pmids import Pmids, is_member, pmid_set
from indexer.query import Notice
from medsift.annotating.annotator import Annotator
from medsift.annotating.requests import MOST_READ
from medsift.library import Library
from medsift.references.entry import ExportEntry
from medsift.references.export import Download, checked_format, export_file
from medsift.summaries import RecordSummary, summarise
from medsift.tasks import task
from medsift.topics.log.offering import offered
from medsift.topics.log.records import identity, records_of
from medsift.topics.news.line import News, NewsLine, news_of
from medsift.topics.news.requests import NewRequest
from medsift.topics.screening.queues import (
    ReadingOrder,
    full_text_queue,
    ranking_queue,
    sample_queue,
    search_queue,
)
from medsift.topics.screening.requests import ExportQueueRequest, Queue, QueueRequest
from medsift.topics.screening.scope import NO_IDS
from medsift.topics.store.database import batches
from medsift.topics.store.topic import Stage
from ranker.ranking.keywords import Keyword, keywords

MAX_LISTED = 100_000  # whole records in one answer; an export has no limit
_QUEUES: dict[Queue, Callable[[Library, QueueRequest], ReadingOrder]] = {
    "ranking": ranking_queue,
    "search": search_queue,
    "sample": sample_queue,
}


@dataclass(kw_only=True)
class Unread(RecordSummary):
    id: int
    pmid: int | None  # type: ignore[assignment]
    rank: int
    score: float | None  # none where the order is no ranking
    below_line: bool  # new, and unlikely to be relevant


@dataclass(kw_only=True)
class ReadingList:
    topic: str
    source: Queue
    stage: Stage
    count: int  # of all the source's records that wait for this judge
    ranked: bool
    line: NewsLine | None  # through what is new, once the topic has enough judgements
    results: list[Unread]
    keywords: list[Keyword]
    notices: list[Notice]  # about the query
    up_to: int  # pass it to `mark_read`, so that records that arrive meanwhile stay new


@offered("GET /{topic}/ranking")
@task(QueueRequest)
def next_records(library: Library, request: QueueRequest) -> ReadingList:
    """List the unjudged records in reading order. Those that another screener has judged come first."""
    most = MAX_LISTED + 1 if request.limit is None else min(request.limit, MAX_LISTED + 1)
    news = _ordered(library, request.model_copy(update={"limit": most}))
    order = news.order
    is_below = ~is_member(order.ids, news.likely) & bool(news.line)
    if len(order.ids) > MAX_LISTED:
        raise UserError(f"An answer holds at most {MAX_LISTED:,} records. Export a longer list.")
    if not order.count and not order.snapshot.size and not len(order.examples.all):
        library.require_records()
    ranking, records = order.ranking, records_of(library, order.topic.id, order.ids)
    return ReadingList(
        topic=order.topic.name,
        source=request.source,
        stage=request.stage,
        count=order.count,
        ranked=ranking is not None,
        line=news.line,
        results=[
            Unread(
                **vars(summarise(records[each])) | identity(each),
                rank=place + 1,
                score=order.score(place),
                below_line=bool(is_below[place]),
            )
            for place, each in enumerate(order.ids.tolist())
        ],
        keywords=keywords(order.snapshot, ranking.model) if ranking else [],
        notices=order.notices,
        up_to=library.snapshot().latest_arrival,
    )


@offered("GET /{topic}/new")
@task(NewRequest)
def whats_new(library: Library, request: NewRequest) -> ReadingList:
    """Rank the records that have arrived since the topic was last marked read."""
    return next_records(
        library,
        request.topic,
        "new",
        limit=request.limit,
        by=request.by,
        week=request.week,
        naming=request.naming,
    )


@offered("GET /{topic}/ranking/export")
@task(ExportQueueRequest)
def export_next(library: Library, request: ExportQueueRequest) -> Download:
    """Export the unjudged records in reading order."""
    checked_format(request.format)
    order = _ordered(library, request).order
    name = f"{order.topic.name} {request.source}"
    return export_file(
        library.snapshot(),
        _entries(library, order),
        request.format,
        name,
        Annotator(library, order.topic.id).entities,
    )


def _ordered(library: Library, request: QueueRequest) -> News:
    if request.source == "new" and request.stage == "abstract":
        return news_of(library, request)
    queue = full_text_queue if request.stage == "full_text" else _QUEUES[request.source]
    order = queue(
        library, request.model_copy(update={"limit": MOST_READ, "skip": []}) if request.naming else request
    )
    if request.naming:
        wanted = pmid_set(Annotator(library, order.topic.id).naming(order.ids, request.naming))
        places = np.flatnonzero(is_member(order.ids, wanted) & ~is_member(order.ids, pmid_set(request.skip)))
        order = replace(order.at(places[: request.limit]), count=len(wanted))
    return News(order=order, likely=NO_IDS, unlikely=NO_IDS)


def first_ids(library: Library, request: QueueRequest) -> Pmids:
    """As many of the queue as are read for what they name."""
    return _ordered(library, request.model_copy(update={"limit": MOST_READ})).order.ids


def _entries(library: Library, order: ReadingOrder) -> Iterator[ExportEntry]:
    for batch in batches(enumerate(map(int, order.ids))):
        records = records_of(library, order.topic.id, (each for _, each in batch))
        yield from (ExportEntry(each, n + 1, order.score(n), record=records[each]) for n, each in batch)
