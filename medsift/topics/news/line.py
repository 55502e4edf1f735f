"""What is new in a topic, with triage's keep-or-drop line through it."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from indexer.errors import UserError
from indexer.pmids import Pmids, is_member, pmid_array, pmid_set
from indexer.search import hits
from medsift.annotating.annotator import Annotator
from medsift.annotating.requests import MOST_READ
from medsift.library import Library
from medsift.tasks import task
from medsift.topics.log.access import writing_topic
from medsift.topics.log.offering import offered
from medsift.topics.news.keep_line import Occasion, current_line
from medsift.topics.news.requests import FEWEST_RELEVANT, MOST_DECIDED, LineRequest
from medsift.topics.screening.queues import ReadingOrder, arrivals_queue
from medsift.topics.screening.requests import QueueRequest
from medsift.topics.screening.scope import NO_IDS, without
from medsift.topics.store import documents
from medsift.topics.store.documents import Line
from ranker.evaluation.measures import wilson_interval

# What ranks lower still is unlikely too, once the line keeps under this share of the last fifth of those.
DRIED_UP = 0.05
RECALLS_OFFERED = (0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99)


@dataclass(kw_only=True)
class LinePlace:
    recall: float  # the share of the relevant arrivals to expect above the line
    above: int  # unjudged new records


@dataclass(kw_only=True)
class NewsLine(LinePlace):
    recall_interval: tuple[float, float]  # 95%
    advised: float  # the recall at which it was drawn
    places: list[LinePlace]  # where it can be moved to
    relevant: int  # these two are the judgements that the topic had when it was drawn
    irrelevant: int
    judged_since: int


@dataclass(kw_only=True)
class News:
    order: ReadingOrder  # those above the line first
    line: NewsLine | None = None
    likely: Pmids  # these two are sets
    unlikely: Pmids


def news_of(library: Library, request: QueueRequest, occasion: Occasion = Occasion.SHOWING) -> News:
    """A query narrows the list after the line is drawn, so that no filter can move the line."""
    skipped = pmid_set(request.skip)
    wanted = (
        None if request.limit is None or request.query or request.naming else request.limit + len(skipped)
    )
    whole = request.model_copy(update={"skip": [], "query": "", "limit": 0})
    order = arrivals_queue(library, whole)
    has_line = not request.week and order.count > 0 and len(order.examples.relevant) >= FEWEST_RELEVANT
    depth = max(wanted, MOST_DECIDED) if has_line and wanted is not None else wanted
    order = arrivals_queue(library, whole.model_copy(update={"limit": depth}))
    news = News(order=order, likely=NO_IDS, unlikely=NO_IDS)
    if line := current_line(library, order, request.by, occasion) if has_line else None:
        news.likely, news.unlikely = _parted(line, order)
        if not is_member(news.likely, pmid_set(order.ids)).all():  # some have sunk in the ranking since
            news.order = order = arrivals_queue(library, whole.model_copy(update={"limit": None}))
    if request.query:
        order.arrivals = hits.matching_pmids(library.snapshot(), request.query, order.arrivals)
    places = np.argsort(~is_member(order.ids, news.likely), kind="stable")
    if request.naming:
        first = order.ids[places[is_member(order.ids, order.arrivals)[places]]][:MOST_READ]
        order.arrivals = pmid_set(Annotator(library, order.topic.id).naming(first, request.naming))
    order.count = len(order.arrivals)
    news.line = _described(line, order) if line else None
    listed = is_member(order.ids, order.arrivals) & ~is_member(order.ids, skipped)
    news.order = order.at(places[listed[places]][: request.limit])
    return news


@offered("POST /{topic}/line", "line")
@task(LineRequest)
def move_line(library: Library, request: LineRequest) -> NewsLine:
    """Show the line through what is new, move it, or draw it again from today's judgements."""
    queue = QueueRequest(topic=request.topic, source="new", limit=0, by=request.by)
    if request.redraw:
        with writing_topic(library, request.topic, request.by):  # it refuses a reader
            pass
    news = news_of(library, queue, Occasion.REDRAWING if request.redraw else Occasion.SHOWING)
    if news.line and request.recall:
        with writing_topic(library, request.topic, request.by) as view:
            line = documents.get(view, Line)
            documents.put(
                view, replace(line, chosen=None if request.recall == line.advised else request.recall)
            )
        news = news_of(library, queue)
    if not news.line:
        raise UserError(
            f"A line needs {FEWEST_RELEVANT} relevant records that are in the index."
            if news.order.count
            else "Nothing is new, so there is no line."
        )
    return news.line


def prepare_line(library: Library, topic: int, by: str = "") -> None:
    """Once after each update, so that New opens at once."""
    request = QueueRequest(topic=topic, source="new", limit=0, by=by)
    with suppress(UserError):  # New itself will say what is wrong
        library.snapshot().cached(
            ("line prepared", topic, by), lambda: bool(news_of(library, request, Occasion.PREPARING))
        )


def new_pmids(library: Library, topic: int, by: str = "") -> Pmids:
    """In no order, and so without the cost of a ranking."""
    request = QueueRequest(topic=topic, source="new", limit=0, by=by)
    return arrivals_queue(library, request).arrivals


def _places(line: Line, among: Pmids) -> tuple[Pmids, np.ndarray]:
    pmids, places = pmid_array(line.places), np.array(list(line.places.values()))
    is_wanted = is_member(pmids, among)
    return pmids[is_wanted], places[is_wanted]


def _parted(line: Line, order: ReadingOrder) -> tuple[Pmids, Pmids]:
    pmids, places = _places(line, order.arrivals)
    likely = pmid_set(pmids[places < line.recall])
    if is_member(order.ids[MOST_DECIDED * 4 // 5 : MOST_DECIDED], likely).sum() < DRIED_UP * MOST_DECIDED / 5:
        return likely, without(order.arrivals, likely)
    return likely, pmid_set(pmids[places >= line.recall])


def _described(line: Line, order: ReadingOrder) -> NewsLine:
    _, places = _places(line, order.arrivals)
    return NewsLine(
        recall=line.recall,
        above=int((places < line.recall).sum()),
        recall_interval=wilson_interval(line.recall, len(line.relevant)),
        advised=line.advised,
        places=[
            LinePlace(recall=recall, above=int((places < recall).sum()))
            for recall in sorted({*RECALLS_OFFERED, line.advised, line.recall})
        ],
        relevant=line.judged[0],
        irrelevant=line.judged[1],
        judged_since=abs(len(order.examples.relevant) - line.judged[0])
        + abs(len(order.examples.irrelevant) - line.judged[1]),
    )
