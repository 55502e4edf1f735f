"""What to read next in a topic: its ranking, what is new, a search's hits or a random sample."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from indexer.errors import UserError
from indexer.pmids import is_member, pmid_set
from indexer.query import Notice
from medsift.library import Library
from medsift.references.entry import ExportEntry
from medsift.references.export import Download, checked_format, export_file
from medsift.searching.summaries import RecordSummary, summarise
from medsift.tasks import task
from medsift.topics.access import writing_topic
from medsift.topics.managing import TopicView, overview
from medsift.topics.news import News, NewsLine, news_of
from medsift.topics.queue import ReadingOrder, reading_order
from medsift.topics.records import identity, records_of
from medsift.topics.requests import ExportQueueRequest, MarkReadRequest, NewRequest, Queue, QueueRequest
from medsift.topics.scope import NO_IDS, united
from medsift.topics.store import dismissals
from medsift.topics.store.catalogue import TopicKey
from medsift.topics.store.database import batches
from medsift.topics.store.topic import Stage
from ranker.ranking.keywords import Keyword, keywords

MAX_LISTED = 100_000  # whole records in one answer; an export has no limit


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


@dataclass(kw_only=True)
class Marked:
    pmids: list[int]
    is_all: bool  # so the topic's mark has moved
    left: int  # still new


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


@task(NewRequest)
def whats_new(library: Library, request: NewRequest) -> ReadingList:
    """Rank the records that have arrived since the topic was last marked read."""
    return next_records(library, request.topic, "new", limit=request.limit, by=request.by)


@task(ExportQueueRequest)
def export_next(library: Library, request: ExportQueueRequest) -> Download:
    """Export the unjudged records in reading order."""
    checked_format(request.format)
    order = _ordered(library, request).order
    name = f"{order.topic.name} {request.source}"
    return export_file(library.snapshot(), _entries(library, order), request.format, name)


@task(MarkReadRequest)
def mark_read(library: Library, request: MarkReadRequest) -> TopicView:
    """Mark new records as read: all up to a stamp, or only some.

    The mark only moves forwards, so that an old tab cannot bring old news back, unless `back`.
    """
    latest = library.snapshot().latest_arrival
    stamp = latest if request.up_to is None else max(0, min(request.up_to, latest))
    with writing_topic(library, request.topic, request.by) as view:
        if request.pmids is None:
            read_up_to = stamp if request.back else max(stamp, view.topic.read_up_to)
            view = replace(view, topic=view.catalogue.update(replace(view.topic, read_up_to=read_up_to)))
        elif request.back:
            dismissals.forget_read(view, request.pmids)
        else:
            dismissals.add(view, ((pmid, "new") for pmid in request.pmids))
        return overview(view)


def mark_delivered(library: Library, topic: TopicKey, shown: list[int], up_to: int, by: str = "") -> Marked:
    """After a page or digest. What it showed is read, as is all below the line. The rest stays new."""
    news = news_of(library, QueueRequest(topic=topic, source="new", limit=0, by=by))
    arrivals = news.order.arrivals
    known = arrivals[library.snapshot().arrival_stamps(arrivals) <= up_to]
    read = known[is_member(known, united(pmid_set(shown), news.unlikely))]
    is_all = len(read) == len(known)
    mark_read(library, topic, up_to, pmids=None if is_all else read.tolist(), by=by)
    return Marked(pmids=read.tolist(), is_all=is_all, left=len(arrivals) - len(read))


def _ordered(library: Library, request: QueueRequest) -> News:
    if request.source == "new" and request.stage == "abstract":
        return news_of(library, request)
    return News(order=reading_order(library, request), likely=NO_IDS, unlikely=NO_IDS)


def _entries(library: Library, order: ReadingOrder) -> Iterator[ExportEntry]:
    for batch in batches(enumerate(map(int, order.ids))):
        records = records_of(library, order.topic.id, (each for _, each in batch))
        yield from (ExportEntry(each, n + 1, order.score(n), record=records[each]) for n, each in batch)
