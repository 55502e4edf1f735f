"""The workspace: search, tick, rank."""

import re
from collections.abc import Sequence
from functools import partial
from math import ceil
from typing import Annotated, Any

from fastapi import APIRouter, Form, Query, Request, Response
from markupsafe import Markup

from indexer.errors import NotFoundError, UserError
from indexer.query import QueryError, expand
from indexer.query.edit import add_clause
from indexer.query.limits import MAX_CHARACTERS
from indexer.query.pasting.foreign import looks_like_search
from indexer.query.pasting.prose import is_prose
from medsift.library import Library
from medsift.searching.search import highlighter_for, search
from medsift.topics.log.records import topic_snapshot
from medsift.topics.store.catalogue import TRAY
from medsift.workspace.dates import listed_dates
from medsift.workspace.example_sets import name_text, name_tray
from medsift.workspace.themes import followed_theme
from medsift.workspace.tray import tray_page, tray_panel
from web.common import CurrentLibrary, redirect
from web.marks import highlighting
from web.templating import render
from web.workspace.view import PAGE_SIZES, CurrentView, WorkspaceView, view_labels

router = APIRouter()

Year = Annotated[str, Query(pattern=r"^([0-9]{4})?$")]
_PLAIN_WORDS = re.compile(r"(?!.*(?:#|\bNOT\b))(?:\S+\s+){2}", re.DOTALL)  # three or more


@router.get("/")
def workspace(
    request: Request,
    library: CurrentLibrary,
    view: CurrentView,
    line: Annotated[list[str] | None, Query()] = None,
    similar: int | None = None,
) -> Response:
    """Each `line` is a number and a query from the browser's search history."""
    if not library.snapshot().size:
        return redirect(request, "/data")
    if similar:
        return redirect(request, WorkspaceView(like=str(similar)).link())
    prose = view.kind == "search" and is_prose(view.q)
    has_words = (
        view.kind == "search" and not (view.filters or view.is_thinned) and bool(_PLAIN_WORDS.match(view.q))
    )
    may_be_text = has_words and not looks_like_search(view.q[:MAX_CHARACTERS])
    page = partial(_page, request, library, view, is_prose=prose)
    try:
        if line:
            return redirect(request, view.link(q=expand(view.q, _history(line))))
        answer = _answer(library, view)
    except UserError as error:
        if prose:
            return page(offer=True)
        mistake = error if isinstance(error, QueryError) else None
        status = 404 if isinstance(error, NotFoundError) else 400
        return page(status_code=status, error=error, mistake=mistake, lines=line, offer=may_be_text)
    closest = answer.closest if view.kind == "search" else []
    if answer is None or (prose and not answer.count and not closest):
        return page(offer=prose)
    pages = min(ceil(answer.count / view.size), view.last_page)
    if view.page > max(pages, 1):
        return redirect(request, view.link(page=max(pages, 1)))
    shown = [each.pmid for each in (*answer.results, *closest)]
    dates = listed_dates(library, shown, in_full=view.sort == "date")
    offer = not closest and (prose or (may_be_text and not answer.count))
    listing = {
        "pages": pages,
        "sizes": PAGE_SIZES,
        "dates": dates,
        "abstracts": _abstracts(library, view, shown),
    }
    return page(shown, answer=answer, offer=offer, **listing, **view_labels(library, view))


@router.get("/rank")
def rank_by_tray(request: Request, library: CurrentLibrary, view: CurrentView) -> Response:
    """Lead to the ranking by the tray as it is now. Filters go on holding, and so does a theme."""
    if view.kind != "ranking":
        query = "" if is_prose(view.q) else view.q
        view = WorkspaceView(
            q=query, scope=view.scope, filter=view.filters, subtopic=view.subtopic, **view.display
        )
    like = name_tray(library)
    theme = followed_theme(library, view.like, view.options.get("theme", ""), like)
    return redirect(request, view.with_theme(theme).filtering_first().link(like=like))


@router.post("/like-text")
def rank_by_text(request: Request, library: CurrentLibrary, text: Annotated[str, Form()]) -> Response:
    return redirect(request, WorkspaceView(like=name_text(library, text)).link())


@router.get("/refine")
def refine(
    request: Request,
    view: CurrentView,
    add: str = "",
    exclude: str = "",
    year: Year = "",
    first_year: Year = "",
    last_year: Year = "",
) -> Response:
    """Lead to the view with a keyword in its query, or with other years."""
    if clause := add or exclude:
        outside = view.scope == "outside"
        query = add_clause(view.q, clause, exclude=not add, widen=outside)
        return redirect(request, view.link(q=query, scope="outside" if outside else "within"))
    return redirect(request, view.in_years(year or first_year, year or last_year).link())


@router.get("/help")
def help_page(request: Request) -> Response:
    return render(request, "workspace/help.html")


def _answer(library: Library, view: WorkspaceView) -> Any:
    if view.tray:
        return tray_page(library, view.tray, view.offset, view.size)
    if view.kind == "start":
        return None
    if view.kind == "ranking":
        return view.ranking(library).page(view.offset, view.size, "" if view.scope == "all" else view.q)
    return search(
        library,
        view.narrowed,
        offset=view.offset,
        limit=view.size,
        sort=view.sort,
        naming=view.naming,
        among=view.among(library),
    )


def _abstracts(library: Library, view: WorkspaceView, shown: Sequence[int]) -> dict[int, Markup]:
    if not view.abstracts:
        return {}
    mark = (
        highlighting(highlighter_for(library, view.q).spans) if view.q and not view.like else highlighting()
    )
    snapshot = topic_snapshot(library, TRAY) if view.tray else library.snapshot()
    return {record.pmid: mark(record.abstract or "No abstract.") for record in snapshot.records(shown)}


def _page(
    request: Request, library: Library, view: WorkspaceView, shown: Sequence[int] = (), **context: Any
) -> Response:
    return render(
        request, "workspace/page.html", view=view, shown=shown, tray=tray_panel(library, shown), **context
    )


def _history(lines: list[str]) -> dict[int, str]:
    parts = (line.partition(" ") for line in lines)
    return {int(number): query for number, _, query in parts if number.isdecimal() and len(number) < 10}
