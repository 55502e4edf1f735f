"""The pages on which records are judged: a topic's ranking, news, searches, sample and judged records."""

from collections.abc import Sequence
from typing import Any, Literal

from fastapi import APIRouter, Response

from indexer.errors import NotFoundError
from indexer.query import QueryError
from medsift.references.export import pubmed_links
from medsift.searching.facets import MAX_PMIDS, facets
from medsift.tasks import request_of
from medsift.topics import reading
from medsift.topics.news import marking
from medsift.topics.news.digest import digest
from medsift.topics.news.line import move_line, news_of
from medsift.topics.news.marking import mark_delivered, mark_everything
from medsift.topics.news.weeks import list_weeks
from medsift.topics.reading import ReadingList
from medsift.topics.reports.handing_on import earlier_exports
from medsift.topics.screening.details import details_of
from medsift.topics.screening.judging import list_judgements
from medsift.topics.screening.queues import arrivals_queue
from medsift.topics.screening.requests import Queue, QueueRequest
from medsift.topics.store.topic import Stage
from web.common import redirect
from web.templating import feed_url
from web.topics.common import (
    PAGE_SIZE,
    CurrentJudgedFilters,
    CurrentNarrowing,
    Filters,
    FormText,
    PageNumber,
    TopicPage,
    all_of,
    announced,
    page_count,
    pmids_in,
)

router = APIRouter(prefix="/topics/{topic}")

Layout = Literal["list", "read"]
KEYWORDS_MARKED = 10


@router.get("")
def ranking_page(page: TopicPage, narrowing: CurrentNarrowing, view: Layout = "list") -> Response:
    return _desk(page, "ranking", narrowing, view)


@router.get("/full-text")
def full_text_page(page: TopicPage, narrowing: CurrentNarrowing, view: Layout = "read") -> Response:
    if page.topic.settings.stages == 1:
        return redirect(page.request, f"{page.home}/review")
    if (
        page.topic.settings.shuts("abstract")
        and not page.run(reading.next_records, stage="full_text", limit=0).count
    ):
        return page.render("blind", tab="full_text", left=page.run(reading.next_records, limit=0).count)
    return _desk(page, "ranking", narrowing, view, stage="full_text")


@router.get("/new")
def news_page(
    page: TopicPage, filters: Filters, narrowing: CurrentNarrowing, view: Layout = "list"
) -> Response:
    return _desk(page, "new", narrowing, view, all_of(filters), filters=filters)


@router.get("/new/facets")
def news_facets(page: TopicPage, filters: Filters, narrowing: CurrentNarrowing) -> Response:
    options = {"topic": page.id, "by": page.judge, "source": "new", "limit": 0, **narrowing}
    request = request_of(QueueRequest, options)
    order = news_of(page.library, request).order if request.naming else arrivals_queue(page.library, request)
    answer = facets(page.library, query=all_of(filters), pmids=order.arrivals[-MAX_PMIDS:])
    return page.render("facets", answer=answer, filters=filters, narrowing=narrowing)


@router.post("/line")
def place_line(page: TopicPage, recall: str = "", redraw: bool = False) -> Response:
    page.run(move_line, recall=recall, redraw=redraw)
    return Response(status_code=204, headers={"HX-Refresh": "true"})


@router.get("/weeks")
def weeks_page(page: TopicPage) -> Response:
    return page.render("weeks", weeks=page.run(list_weeks).results)


@router.get("/search")
def search_page(page: TopicPage, narrowing: CurrentNarrowing, q: str = "", view: Layout = "list") -> Response:
    return _desk(page, "search", narrowing, view, q) if q.strip() else redirect(page.request, page.home)


@router.get("/sample")
def sample_page(page: TopicPage, narrowing: CurrentNarrowing, view: Layout = "read") -> Response:
    return _desk(page, "sample", narrowing, view)


@router.post("/more")
def more(
    page: TopicPage,
    source: Queue,
    narrowing: CurrentNarrowing,
    view: Layout,
    q: str = "",
    stage: Stage = "abstract",
    skip: FormText = "",
) -> Response:
    """The best records that are not on screen yet, by the judgements as they are now."""
    listed = _listed(page, source, narrowing, q, stage, pmids_in(skip))
    pmids = [result.id for result in listed.results]
    return page.render_records(
        "more", pmids, _marked_keywords(listed, view), listed=listed, view=view, stage=stage
    )


@router.get("/records/{pmid}")
def opened_record(page: TopicPage, pmid: int) -> Response:
    if not (record := details_of(page.library, page.id, pmids_in(str(pmid))).get(pmid)):
        raise NotFoundError(f"Neither the index nor the topic has record {pmid}.")
    return page.render_records("opened", [], record=record)


@router.get("/new.atom")
def feed(page: TopicPage) -> Response:
    made = page.run(
        digest,
        format="atom",
        page_url=f"{str(page.request.base_url).rstrip('/')}{page.home}/new",
        feed_url=feed_url(page.request, page.request.url.path),
    )
    return Response(b"".join(made.chunks), media_type=made.media_type)


@router.post("/mark-read")
def mark_shown_read(page: TopicPage, up_to: int, shown: FormText = "") -> Response:
    marked = mark_delivered(page.library, page.id, pmids_in(shown), up_to, page.judge)
    return announced(page.render("marked", marked=marked))


@router.post("/mark-all-read")
def mark_all_read(page: TopicPage, up_to: int) -> Response:
    return announced(page.render("marked", marked=mark_everything(page.library, page.id, up_to, page.judge)))


@router.post("/mark-unread")
def mark_unread(page: TopicPage, up_to: int, pmids: FormText = "") -> Response:
    """Takes back both kinds of mark: of some records, and of all after `up_to`."""
    page.run(marking.mark_read, up_to=up_to, back=True)
    page.run(marking.mark_read, pmids=pmids_in(pmids), back=True)
    return redirect(page.request, f"{page.home}/new")


@router.get("/judged")
def judged_page(topic_page: TopicPage, chosen: CurrentJudgedFilters, page: PageNumber = 1) -> Response:
    offset = (page - 1) * PAGE_SIZE
    listed = topic_page.run(list_judgements, **chosen, limit=PAGE_SIZE, offset=offset)
    pmids = [judgement.id for judgement in listed.results]
    return topic_page.render_records(
        "judged",
        pmids,
        listed=listed,
        chosen=chosen,
        stage=chosen["stage"],
        exports=earlier_exports(topic_page.library, topic_page.id),
        links=pubmed_links(pmids),
        page=page,
        pages=page_count(listed.count),
    )


def _desk(
    page: TopicPage,
    source: Queue,
    narrowing: dict[str, Any],
    view: Layout,
    q: str = "",
    stage: Stage = "abstract",
    filters: Sequence[str] = (),
) -> Response:
    if page.is_locked:
        return redirect(page.request, f"{page.home}/judged")
    context: dict[str, Any] = {"source": source, "view": view, "q": q, "stage": stage, "filters": filters}
    context["narrowing"] = narrowing
    if not (page.library.snapshot().size or page.topic.runs_as_review or page.topic.counts.total):
        return page.render("desk", listed=None, **context)
    try:
        listed = _listed(page, source, narrowing, q, stage)
    except QueryError as error:
        return page.render("desk", listed=None, error=error, **context)
    pmids = [result.id for result in listed.results]
    return page.render_records(
        "desk", pmids, _marked_keywords(listed, view), listed=listed, links=pubmed_links(pmids), **context
    )


def _listed(
    page: TopicPage, source: Queue, narrowing: dict[str, Any], q: str, stage: Stage, skip: Sequence[int] = ()
) -> ReadingList:
    """A review's search box looks among its sources. Other hits would be screened with no source to name."""
    options = {"source": source, "query": q, "stage": stage, "in_sources": page.topic.is_review}
    return page.run(reading.next_records, **options, **narrowing, skip=skip)


def _marked_keywords(listed: ReadingList, view: Layout) -> list[str]:
    """They help the eye through an abstract, but would be noise on every title of a list."""
    return [keyword.term for keyword in listed.keywords[:KEYWORDS_MARKED]] if view == "read" else []
