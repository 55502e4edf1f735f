"""The workspace: search, tick, rank."""

import re
from collections.abc import Sequence
from functools import partial
from math import ceil
from typing import Annotated, Any

from fastapi import APIRouter, Form, Query, Request, Response

from indexer.errors import NotFoundError, UserError
from indexer.query import QueryError, expand
from indexer.query.edit import add_clause
from indexer.query.limits import MAX_CHARACTERS
from indexer.query.pasting.foreign import looks_like_search
from indexer.query.pasting.prose import is_prose
from medsift.library import Library
from medsift.searching.search import search
from medsift.workspace.dates import listed_dates
from medsift.workspace.example_sets import name_text, name_tray
from medsift.workspace.themes import followed_theme
from medsift.workspace.tray import tray_page, tray_panel
from web.common import CurrentLibrary, redirect
from web.templating import render
from web.workspace.view import MAX_PAGES, PAGE_SIZE, CurrentView, WorkspaceView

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
        view.kind == "search" and not (view.filters or view.naming) and bool(_PLAIN_WORDS.match(view.q))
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
    pages = min(ceil(answer.count / PAGE_SIZE), MAX_PAGES)
    if view.page > max(pages, 1):
        return redirect(request, view.link(page=max(pages, 1)))
    shown = [each.pmid for each in (*answer.results, *closest)]
    dates = listed_dates(library, shown, in_full=view.sort == "date")
    offer = not closest and (prose or (may_be_text and not answer.count))
    return page(shown, answer=answer, pages=pages, dates=dates, offer=offer)


@router.get("/rank")
def rank_by_tray(request: Request, library: CurrentLibrary, view: CurrentView) -> Response:
    """Lead to the ranking by the tray as it is now. Filters go on holding, and so does a theme."""
    if view.kind != "ranking":
        view = WorkspaceView(q="" if is_prose(view.q) else view.q, scope=view.scope, filter=view.filters)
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
        return tray_page(library, view.tray, view.offset, PAGE_SIZE)
    if view.kind == "start":
        return None
    if view.kind == "ranking":
        return view.ranking(library).page(view.offset, PAGE_SIZE, "" if view.scope == "all" else view.q)
    return search(
        library, view.narrowed, offset=view.offset, limit=PAGE_SIZE, sort=view.sort, naming=view.naming
    )


def _page(
    request: Request, library: Library, view: WorkspaceView, shown: Sequence[int] = (), **context: Any
) -> Response:
    return render(
        request, "workspace/page.html", view=view, shown=shown, tray=tray_panel(library, shown), **context
    )


def _history(lines: list[str]) -> dict[int, str]:
    parts = (line.partition(" ") for line in lines)
    return {int(number): query for number, _, query in parts if number.isdecimal() and len(number) < 10}
