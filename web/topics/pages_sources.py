"""The pages that bring records into a topic: files, searches, citations and texts, and their duplicates."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Response, UploadFile

from indexer.query import QueryError
from medsift.topics.keeping import managing
from medsift.topics.log import undoing
from medsift.topics.screening import texts
from medsift.topics.screening.details import details_of
from medsift.topics.sources import duplicates, importing, rounds, searches
from web.common import redirect, streamed
from web.examples import resolve_input
from web.topics.common import FormFlag, FormText, PageNumber, TopicPage, announced, pmids_in

router = APIRouter(prefix="/topics/{topic}")

GROUPS_SHOWN = 20


@router.get("/import")
def import_page(page: TopicPage) -> Response:
    return page.render("import", sources=page.run(rounds.list_sources))


@router.post("/import")
def import_references(
    page: TopicPage,
    pasted: FormText = "",
    file: UploadFile | None = None,
    label: FormText = "",
    label_column: FormText = "",
    source: FormText = "",
    kind: Annotated[Literal["", "database", "register"], Form()] = "",
    overwrite: FormFlag = False,
    step: FormText = "preview",
    request_id: FormText = "",
) -> Response:
    """The browser keeps the file and sends it for each step, so that the server holds nothing in between."""
    resolution = resolve_input(page.library, pasted, file, label_column or None)
    if step == "account":
        return streamed(importing.import_account(resolution))
    if label in ("", "file"):
        label = "" if resolution.label_column else "unscreened" if page.topic.runs_as_review else "relevant"
    report = page.run(
        importing.import_references,
        resolution=resolution,
        label=label,
        source=source if label in ("unscreened", "") else "",
        is_register={"database": False, "register": True}.get(kind),
        overwrite=overwrite,
        dry_run=step != "import",
        request_id=request_id,
    )
    if step == "import":
        return _added(page, "imported", report=report)
    return page.render(
        "preview", report=report, label=label, label_column=label_column, source=source, kind=kind
    )


@router.post("/sources/search")
def add_search(page: TopicPage, query: FormText = "", source: FormText = "") -> Response:
    try:
        return _added(page, "source_added", report=page.run(searches.add_search, query=query, source=source))
    except QueryError as error:
        return page.render("query_error", error=error)


@router.post("/sources/citations")
def chase_citations(page: TopicPage, direction: FormText = "both") -> Response:
    report = page.run(searches.chase_citations, direction=direction)
    return _added(page, "source_added", report=report, chased=True)


@router.post("/sources/remove")
def remove_source(page: TopicPage, change: Annotated[int, Form()], confirm: FormFlag = False) -> Response:
    page.run(undoing.undo, change=change, confirm=confirm)
    return redirect(page.request, f"{page.home}/import")


@router.post("/rerun")
def rerun(page: TopicPage) -> Response:
    return _added(page, "rerun", rerun=page.run(searches.rerun_searches))


@router.post("/rounds")
def start_round(page: TopicPage, first: FormText = "") -> Response:
    page.run(rounds.start_round, source=first)
    return redirect(page.request, f"{page.home}/import")


@router.post("/rounds/join")
def join_round(page: TopicPage, changes: FormText = "") -> Response:
    for change in pmids_in(changes):
        page.run(undoing.undo, change=change)
    return redirect(page.request, f"{page.home}/import")


@router.get("/duplicates")
def duplicates_page(
    topic_page: TopicPage, show: Literal["doubtful", "merged"] = "doubtful", page: PageNumber = 1
) -> Response:
    listed = topic_page.run(duplicates.list_duplicates, limit=GROUPS_SHOWN, offset=(page - 1) * GROUPS_SHOWN)
    paired = [copy.id for pair in listed.uncertain for copy in pair] if show == "doubtful" else []
    count = listed.uncertain_count if show == "doubtful" else listed.merged_count
    return topic_page.render(
        "duplicates",
        listed=listed,
        show=show,
        details=details_of(topic_page.library, topic_page.id, paired),
        page=page,
        pages=-(-count // GROUPS_SHOWN),
    )


@router.post("/duplicates")
def decide_duplicates(
    page: TopicPage, ids: FormText = "", same: FormFlag = False, request_id: FormText = ""
) -> Response:
    decide: Any = duplicates.merge_records if same else duplicates.separate_records
    saved = page.run(decide, ids=pmids_in(ids), request_id=request_id)
    return announced(page.render("decided", same=same, saved=saved, change=saved.change))


@router.post("/duplicates/undo")
def undo_duplicates(page: TopicPage, change: Annotated[int, Form()]) -> Response:
    page.run(undoing.undo, change=change)
    return announced(Response())


@router.get("/texts")
def texts_page(page: TopicPage) -> Response:
    return page.render("texts", texts=page.run(texts.list_texts).texts)


@router.post("/texts")
def add_text(page: TopicPage, text: FormText = "", request_id: FormText = "") -> Response:
    page.run(texts.add_texts, texts=[text], request_id=request_id)
    return redirect(page.request, f"{page.home}/texts")


@router.post("/texts/remove")
def remove_text(page: TopicPage, ids: FormText = "") -> Response:
    page.run(texts.remove_texts, ids=pmids_in(ids))
    return redirect(page.request, f"{page.home}/texts")


def _added(page: TopicPage, template: str, **context: Any) -> Response:
    listed = page.run(rounds.list_sources)
    on_sources_page = (
        page.request.headers.get("hx-current-url", "/import").partition("?")[0].endswith("/import")
    )
    return announced(
        page.render(
            template,
            topic=page.run(managing.get_topic),
            sources=listed,
            on_sources_page=on_sources_page,
            **context,
        )
    )
