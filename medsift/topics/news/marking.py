"""Marking what is new as read."""

from dataclasses import dataclass, replace

from indexer.pmids import is_member, pmid_set
from medsift.library import Library
from medsift.tasks import task
from medsift.topics.log.access import writing_topic
from medsift.topics.log.offering import offered
from medsift.topics.log.overview import TopicView, overview
from medsift.topics.news.line import news_of
from medsift.topics.news.requests import MarkReadRequest
from medsift.topics.screening.requests import QueueRequest
from medsift.topics.screening.scope import united
from medsift.topics.store import dismissals
from medsift.topics.store.catalogue import TopicKey


@dataclass(kw_only=True)
class Marked:
    pmids: list[int]
    is_all: bool  # so the topic's mark has moved
    left: int  # still new


@offered("POST /{topic}/mark-read", "mark-read", pmids="--pmid")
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
