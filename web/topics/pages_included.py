"""The pages about what is included: its studies, and the fields that are filled in for each report."""

from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import APIRouter, Form, Response

from indexer.errors import UserError
from indexer.text import fold
from medsift.topics.reports import studies
from medsift.topics.reports.table import filling_order, listed_rows
from medsift.topics.screening.fields import set_field
from web.common import redirect
from web.topics.common import PAGE_SIZE, FormFlag, FormText, PageNumber, TopicPage, page_count, pmids_in

router = APIRouter(prefix="/topics/{topic}")

STUDIES_SHOWN = 200
SHEETS_SHOWN = 25


@router.get("/studies")
def studies_page(topic_page: TopicPage, text: str = "", page: PageNumber = 1) -> Response:
    listed = topic_page.run(studies.list_studies)
    wanted = [fold(part.strip()) for part in text.split(",")]
    found = [
        study
        for study in listed.studies
        for said in [fold(" ".join([study.name, *(f"{r.title} {r.citation} {r.id}" for r in study.reports)]))]
        if any(part in said for part in wanted)
    ]
    shown, pages = found[(page - 1) * STUDIES_SHOWN :][:STUDIES_SHOWN], -(-len(found) // STUDIES_SHOWN)
    return topic_page.render("studies", listed=listed, shown=shown, text=text, page=page, pages=pages)


@router.post("/studies")
def group(
    page: TopicPage,
    ids: Annotated[Sequence[str], Form()] = (),
    name: FormText = "",
    together: FormFlag = False,
) -> Response:
    if not (chosen := pmids_in(" ".join(ids))):
        raise UserError("Tick the studies that are one.")
    if together:
        page.run(studies.group_reports, ids=chosen, name=name)
    else:
        page.run(studies.ungroup_reports, ids=chosen)
    return Response(status_code=204, headers={"HX-Refresh": "true"})


@router.get("/fields")
def fields_page(page: TopicPage) -> Response:
    return page.render("fields")


@router.post("/fields")
def change_field(
    page: TopicPage,
    name: FormText = "",
    type: FormText = "",
    choices: FormText = "",
    rename: FormText = "",
    remove: FormFlag = False,
) -> Response:
    if (
        not rename
        and not remove
        and name.strip().casefold() in [f.name.casefold() for f in page.topic.fields_in_use]
    ):
        raise UserError(f'There is a field "{name.strip()}" already.')
    page.run(
        set_field, name=name, type=type, choices=[choices] if choices else None, rename=rename, remove=remove
    )
    return redirect(page.request, f"{page.home}/fields")


@router.get("/table")
def table_page(topic_page: TopicPage, page: PageNumber = 1) -> Response:
    count, rows = listed_rows(
        topic_page.library, topic_page.id, topic_page.judge, (page - 1) * PAGE_SIZE, PAGE_SIZE
    )
    return topic_page.render("table", count=count, rows=rows, page=page, pages=page_count(count))


@router.get("/fill")
def fill_page(page: TopicPage, at: int = 0) -> Response:
    """The records from `at` on, one at a time."""
    if page.is_locked or not page.topic.fields_in_use:
        return redirect(page.request, f"{page.home}/table")
    papers = filling_order(page.library, page.id, page.judge)
    start = papers.index(at) if at in papers else 0
    shown, rest = papers[start : start + SHEETS_SHOWN], papers[start + SHEETS_SHOWN :]
    if not shown:
        return redirect(page.request, f"{page.home}/table")
    context: dict[str, Any] = {
        "start": start,
        "count": len(papers),
        "following": rest[:1],
        "stage": page.topic.settings.last_stage,
    }
    return page.render_records("fill", shown, papers=shown, **context)
