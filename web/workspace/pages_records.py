"""One record, opened in a list or on a page of its own."""

from functools import partial
from typing import Any

from fastapi import APIRouter, Request, Response

from medsift.annotating.annotator import Annotator
from medsift.library import Library
from medsift.ranking.citations import record_citations
from medsift.references.export import pubmed_links
from medsift.references.styles import in_each_style
from medsift.searching.search import highlighter_for
from medsift.searching.show import show
from medsift.workspace.tray import listed_record
from web.common import CurrentLibrary
from web.marks import highlighting
from web.named import RecordNames
from web.templating import render
from web.workspace.view import CurrentView

router = APIRouter()


@router.get("/records/{pmid}")
def record_page(request: Request, library: CurrentLibrary, pmid: int) -> Response:
    return render(request, "workspace/record_page.html", **_opened(library, pmid), mark=highlighting())


@router.get("/records/{pmid}/citations")
def citation_lists(request: Request, library: CurrentLibrary, pmid: int) -> Response:
    citations = record_citations(library.snapshot(), show(library, pmid).pmid)
    return render(request, "workspace/citations.html", citations=citations, links_to=pubmed_links)


@router.get("/records/{pmid}/cite")
def cite(request: Request, library: CurrentLibrary, pmid: int) -> Response:
    record = library.snapshot().record(show(library, pmid).pmid)
    return render(request, "workspace/cite.html", pmid=pmid, styles=record and in_each_style(record))


@router.get("/records/{pmid}/detail")
def record_detail(request: Request, library: CurrentLibrary, pmid: int, view: CurrentView) -> Response:
    """Highlights the words that count in a ranking, or that match a search."""
    page = partial(render, request, "workspace/record_detail.html", **_opened(library, pmid))
    if view.kind == "ranking":
        weighing = view.ranking(library).weigh(pmid)
        return page(weighing=weighing, mark=highlighting(weighing.spans))
    if view.kind == "search" and view.q:
        return page(mark=highlighting(highlighter_for(library, view.q).spans))
    return page(mark=highlighting())


def _opened(library: Library, pmid: int) -> dict[str, Any]:
    record = listed_record(library, pmid)
    return {"record": record, "names": RecordNames(Annotator(library), record)}
