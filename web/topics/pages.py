"""The list of topics, and the pages that keep one: settings, import, history and upkeep."""

from collections.abc import Sequence
from typing import Annotated, Any
from urllib.parse import quote

import orjson
from fastapi import APIRouter, BackgroundTasks, Depends, Form, Query, Request, Response, UploadFile

from indexer.errors import UserError
from indexer.query import QueryError
from medsift.accounts import is_administrator
from medsift.topics.keeping import managing, settings, transfer, tray
from medsift.topics.log import undoing
from medsift.topics.log.access import judge_name
from medsift.topics.news import upkeep
from medsift.topics.news.line import new_pmids, prepare_line
from medsift.topics.screening import conflicts
from medsift.topics.sources import duplicates
from medsift.topics.store.catalogue import TRAY
from web.common import CurrentLibrary, redirect
from web.templating import render, url
from web.topics.common import (
    JUDGE_COOKIE,
    PAGE_SIZE,
    FormFlag,
    FormText,
    Judge,
    PageNumber,
    TopicPage,
    new_request_id,
    page_count,
    pmids_in,
)

router = APIRouter()

_YEAR_SECONDS = 365 * 24 * 3600


async def _form_fields(request: Request) -> dict[str, Any]:
    return dict(await request.form())


@router.get("/topics")
def topics_page(request: Request, library: CurrentLibrary, judge: Judge, left: int = 0) -> Response:
    """`left` counts the examples that stayed in the tray when it was just moved."""
    return render(
        request,
        "topics/index.html",
        **vars(managing.list_topics(library, by=judge)),
        archived=managing.list_topics(library, archived=True, by=judge).topics,
        tray=managing.get_topic(library, TRAY),
        left=left,
        may_back_up=is_administrator(library),
        request_id=new_request_id(),
    )


@router.post("/topics")
def create(
    request: Request, library: CurrentLibrary, name: FormText = "", request_id: FormText = ""
) -> Response:
    return redirect(request, f"/topics/{managing.create_topic(library, name, request_id=request_id).id}")


@router.post("/topics/review")
def start_review(
    request: Request, library: CurrentLibrary, name: FormText = "", request_id: FormText = ""
) -> Response:
    made = managing.create_topic(library, name, request_id=request_id)
    return redirect(request, f"/topics/{made.id}/review")


@router.post("/topics/from-tray")
def save_tray(
    request: Request, library: CurrentLibrary, judge: Judge, name: FormText = "", request_id: FormText = ""
) -> Response:
    made = managing.create_topic(library, name, from_tray=True, by=judge, request_id=request_id)
    return redirect(request, f"/topics/{made.id}")


@router.post("/topics/unpack")
def unpack(
    request: Request, library: CurrentLibrary, file: UploadFile, request_id: FormText = ""
) -> Response:
    made = transfer.unpack_topic(
        library, file.file.read(), file.filename or "the file", request_id=request_id
    )
    return redirect(request, f"/topics/{made.id}")


@router.post("/topics/judge")
def name_the_judge(library: CurrentLibrary, name: FormText = "") -> Response:
    response = Response(status_code=204, headers={"HX-Refresh": "true"})
    response.set_cookie(JUDGE_COOKIE, quote(judge_name(library, name)), _YEAR_SECONDS, httponly=True)
    return response


@router.post("/topics/{topic}/add-tray")
def add_tray(page: TopicPage) -> Response:
    left = page.run(tray.add_tray).left
    return redirect(page.request, url("/topics", left=left) if left else page.home)


@router.get("/topics/{topic}/alerts")
def alert_counts(
    page: TopicPage,
    later: BackgroundTasks,
    badge: Annotated[Sequence[str], Query()] = (),
    links: bool = False,
) -> Response:
    """Counts that take a moment, so a page asks for its badges after it has loaded."""
    notices, plan = page.run(upkeep.check_upkeep).open, page.topic.settings
    counts = {"new": len(new_pmids(page.library, page.id, page.judge)), "upkeep": len(notices)}
    if counts["new"] and not (links or page.topic.runs_as_review):
        later.add_task(prepare_line, page.library, page.id, page.judge)
    counts["duplicates"] = page.run(duplicates.list_duplicates, limit=0).uncertain_count
    for stage, count in conflicts.conflict_counts(page.library, page.id, page.judge).items():
        counts[f"{stage}-conflicts"] = count * (stage == "abstract" or plan.stages == 2)
    return page.render("alerts", counts=counts, badges=badge, links=links, notices=notices)


@router.get("/topics/{topic}/settings")
def settings_page(page: TopicPage) -> Response:
    return page.render("settings", based_on=page.settings_as_shown())


@router.post("/topics/{topic}/settings")
def change_settings(page: TopicPage, fields: Annotated[dict[str, Any], Depends(_form_fields)]) -> Response:
    """The form's fields are those of the request, and `based_on` is what the page first showed."""
    try:
        based_on = orjson.loads(str(fields.get("based_on", "{}")))
    except orjson.JSONDecodeError:
        raise UserError("The form is damaged. Reload the page.") from None
    options: dict[str, Any] = fields | {"based_on": based_on, "topic": page.id, "by": page.judge}
    if "reasons" in fields:  # one on each line, though there is only one and it has a comma
        options["reasons"] = [fields["reasons"]]
    try:
        topic = settings.change_settings(page.library, **options)
    except QueryError as error:
        return page.render("query_error", error=error)
    needs_sources = "living" in fields or (
        "stages" in fields and not (topic.is_review or topic.settings.query)
    )
    return redirect(page.request, page.home + "/import" * needs_sources)


@router.post("/topics/{topic}/copy")
def copy(page: TopicPage, request_id: FormText = "") -> Response:
    return redirect(
        page.request, f"/topics/{page.run(transfer.copy_topic, request_id=request_id).id}/settings"
    )


@router.post("/topics/{topic}/archive")
def archive(page: TopicPage) -> Response:
    page.run(managing.archive_topic)
    return redirect(page.request, "/topics")


@router.post("/topics/{topic}/restore")
def restore(page: TopicPage) -> Response:
    page.run(managing.restore_topic)
    return redirect(page.request, page.home)


@router.get("/topics/{topic}/history")
def history_page(topic_page: TopicPage, pmid: int | None = None, page: PageNumber = 1) -> Response:
    history = topic_page.run(undoing.topic_history, pmid=pmid, limit=PAGE_SIZE, offset=(page - 1) * PAGE_SIZE)
    return topic_page.render(
        "history", history=history, pmid=pmid, page=page, pages=page_count(history.count)
    )


@router.post("/topics/{topic}/undo")
def undo(
    page: TopicPage,
    change: Annotated[int, Form()],
    redo: FormFlag = False,
    row: FormFlag = False,
    confirm: FormFlag = False,
) -> Response:
    """`row` asks for the change's row of the history, in place of the whole page."""
    undone = page.run(undoing.undo, change=change, redo=redo, confirm=confirm)
    if row:
        return page.render("undone", undone=undone, topic=page.run(managing.get_topic))
    return redirect(page.request, f"{page.home}/history")


@router.get("/topics/{topic}/upkeep")
def upkeep_page(page: TopicPage) -> Response:
    found = page.run(upkeep.check_upkeep)
    return page.render_records("upkeep", [notice.pmid for notice in found.notices], upkeep=found)


@router.post("/topics/{topic}/upkeep")
def dismiss(page: TopicPage, pmids: FormText = "") -> Response:
    """Only the notices that the page showed."""
    page.run(upkeep.dismiss_notices, pmids=pmids_in(pmids))
    return redirect(page.request, f"{page.home}/upkeep")
