"""Marking what is new as read."""

from dataclasses import dataclass, replace

from indexer.pmids import is_member, pmid_set
from medsift.library import Library
from medsift.tasks import task
from medsift.topics.log.access import reading_topic, writing_topic
from medsift.topics.log.offering import offered
from medsift.topics.log.overview import TopicView, overview
from medsift.topics.news.line import new_pmids, news_of
from medsift.topics.news.requests import MarkReadRequest
from medsift.topics.screening.arrivals import matched_late, watch_after_mark
from medsift.topics.screening.requests import QueueRequest
from medsift.topics.screening.scope import NO_IDS, united, without
from medsift.topics.store import dismissals, documents
from medsift.topics.store.catalogue import TopicKey
from medsift.topics.store.documents import Watch

MOST_UNDONE = 50_000


@dataclass(kw_only=True)
class Marked:
    pmids: list[int]  # those marked one by one, and not by moving the topic's mark
    left: int  # still new


@offered("POST /{topic}/mark-read", "mark-read", pmids="--pmid")
@task(MarkReadRequest)
def mark_read(library: Library, request: MarkReadRequest) -> TopicView:
    """Mark new records as read: all up to a stamp, or only some.

    The mark only moves forwards, so that an old tab cannot bring old news back, unless `back`.
    """
    if request.pmids is None and not request.back:
        mark_everything(library, request.topic, request.up_to, request.by)
    with writing_topic(library, request.topic, request.by) as view:
        if request.pmids is not None and request.back:
            dismissals.forget_read(view, request.pmids)
        elif request.pmids is not None:
            dismissals.add(view, ((pmid, "new") for pmid in request.pmids))
        elif request.back:
            moved = replace(view.topic, read_up_to=_stamp(library, request.up_to))
            view = replace(view, topic=view.catalogue.update(moved))
        return overview(view)


def mark_everything(library: Library, topic: TopicKey, up_to: int | None, by: str = "") -> Marked:
    """Move the mark. What matched the query late is read too, unless an update has come since `up_to`."""
    index, stamp = library.snapshot(), _stamp(library, up_to)
    with reading_topic(library, topic, by) as view:  # the query runs before the write lock is taken
        found, watch, read = view.topic, documents.get(view, Watch), dismissals.read_arrivals(view)
    late = matched_late(index, found, watch)
    # A few are marked one by one, so that an undo can bring them back.
    is_current, is_few = stamp == index.latest_arrival, len(late) <= MOST_UNDONE
    watch = watch_after_mark(index, found, watch, stamp, late if is_few or not is_current else NO_IDS)
    listed = without(late, read).tolist() if is_current and is_few else []
    with writing_topic(library, found.id, by) as view:
        if stamp >= view.topic.read_up_to:
            view.catalogue.update(replace(view.topic, read_up_to=stamp))
            documents.put(view, watch)
        dismissals.add(view, ((pmid, "new") for pmid in listed))
    return Marked(pmids=listed, left=len(new_pmids(library, found.id, by)))


def mark_delivered(library: Library, topic: TopicKey, shown: list[int], up_to: int, by: str = "") -> Marked:
    """After a page or digest. What it showed is read, as is all below the line. The rest stays new."""
    news = news_of(library, QueueRequest(topic=topic, source="new", limit=0, by=by))
    arrivals = news.order.arrivals
    known = arrivals[library.snapshot().arrival_stamps(arrivals) <= up_to]
    read = known[is_member(known, united(pmid_set(shown), news.unlikely))]
    if len(read) == len(known):
        return mark_everything(library, topic, up_to, by)
    mark_read(library, topic, pmids=read.tolist(), by=by)
    return Marked(pmids=read.tolist(), left=len(arrivals) - len(read))


def _stamp(library: Library, up_to: int | None) -> int:
    latest = library.snapshot().latest_arrival
    return latest if up_to is None else max(0, min(up_to, latest))
