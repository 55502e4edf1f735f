"""What is new in a topic, with triage's keep-or-drop line through it."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from indexer.errors import UserError
from indexer.pmids import Pmids, is_member, pmid_set
from indexer.search import hits
from medsift.examples import Examples
from medsift.library import Library
from medsift.topics.news.requests import FEWEST_JUDGED, MOST_DECIDED
from medsift.topics.screening.queues import ReadingOrder, arrivals_queue
from medsift.topics.screening.requests import QueueRequest
from medsift.topics.screening.scope import NO_IDS, count_among, without

# What ranks lower still is unlikely too, once the line keeps under this share of the last fifth of those.
DRIED_UP = 0.05


@dataclass(kw_only=True)
class NewsLine:
    above: int  # new records that are likely to be relevant
    recall: float  # the share of the relevant arrivals to expect above the line
    recall_interval: tuple[float, float]


@dataclass(kw_only=True)
class News:
    order: ReadingOrder  # those above the line first
    line: NewsLine | None = None
    likely: Pmids  # these two are sets
    unlikely: Pmids


def news_of(library: Library, request: QueueRequest) -> News:
    """A query narrows the list after the line is drawn, so that no filter can move the line."""
    skipped = pmid_set(request.skip)
    wanted = None if request.limit is None or request.query else request.limit + len(skipped)
    whole = request.model_copy(update={"skip": [], "query": "", "limit": 0})
    order = arrivals_queue(library, whole)
    snapshot, judged = library.snapshot(), order.examples
    relevant, irrelevant = (ids[snapshot.contains(ids)] for ids in (judged.relevant, judged.irrelevant))
    has_line = order.count > 0 and min(len(relevant), len(irrelevant)) >= FEWEST_JUDGED
    depth = max(wanted, MOST_DECIDED) if has_line and wanted is not None else wanted
    order = arrivals_queue(library, whole.model_copy(update={"limit": depth}))
    news = News(order=order, likely=NO_IDS, unlikely=NO_IDS)
    if has_line:
        from medsift.topics.news.keep_line import keep_line  # scikit-learn is slow to import

        examples = Examples(name=order.topic.name, relevant=relevant, irrelevant=irrelevant, missing=NO_IDS)
        if drawn := keep_line(library, examples, order.ids[:MOST_DECIDED]):
            news.likely, news.unlikely = pmid_set(drawn.above), pmid_set(drawn.below)
            if (
                is_member(order.ids[MOST_DECIDED * 4 // 5 : MOST_DECIDED], news.likely).sum()
                < DRIED_UP * MOST_DECIDED / 5
            ):
                news.unlikely = without(order.arrivals, news.likely)
            news.line = NewsLine(
                above=len(drawn.above), recall=drawn.recall, recall_interval=drawn.recall_interval
            )
    if request.query:
        order.arrivals = hits.matching_pmids(snapshot, request.query, order.arrivals)
        order.count = len(order.arrivals)
        if news.line:
            news.line.above = count_among(news.likely, order.arrivals)
    places = np.argsort(~is_member(order.ids, news.likely), kind="stable")
    listed = is_member(order.ids, order.arrivals) & ~is_member(order.ids, skipped)
    places = places[listed[places]][: request.limit]
    order.ids = order.ids[places]
    if order.ranking:
        order.ranking = replace(order.ranking, pmids=order.ids, scores=order.ranking.scores[places])
    return news


def prepare_line(library: Library, topic: int, by: str = "") -> None:
    """Once after each update, so that New opens at once."""
    request = QueueRequest(topic=topic, source="new", limit=0, by=by)
    with suppress(UserError):  # New itself will say what is wrong
        library.snapshot().cached(("line prepared", topic, by), lambda: bool(news_of(library, request)))


def new_pmids(library: Library, topic: int, by: str = "") -> Pmids:
    """In no order, and so without the cost of a ranking."""
    return arrivals_queue(library, QueueRequest(topic=topic, source="new", limit=0, by=by)).arrivals
