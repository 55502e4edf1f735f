"""The tray of examples. Every change answers with the whole panel."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Query, Request, Response, UploadFile

from medsift.library import Library
from medsift.topics.catalogue import TRAY
from medsift.usecases.browse_tray import add_to_tray, tray_panel
from medsift.usecases.topic_judging import judge, undo
from medsift.usecases.topic_tray import clear_tray
from web.common import CurrentLibrary, render
from web.examples import resolve_input

router = APIRouter()

_PMID_LIST = r"^[0-9]{0,9}( [0-9]{1,9}){0,200}$"
Shown = Annotated[str, Form(pattern=_PMID_LIST)]  # the records on the page, whose ticks the answer gives


@router.get("/tray")
def panel(
    request: Request, library: CurrentLibrary, shown: Annotated[str, Query(pattern=_PMID_LIST)] = ""
) -> Response:
    return _panel(request, library, shown)


@router.post("/tray/judgements")
def tick(
    request: Request,
    library: CurrentLibrary,
    pmid: Annotated[list[int], Form()],
    label: Annotated[Literal["relevant", "irrelevant", ""], Form()] = "",
    shown: Shown = "",
) -> Response:
    saved = judge(library, TRAY, pmid, label)
    if len(pmid) > 1:
        return _panel(request, library, shown, verb="Ticked", done=saved, change=saved.change)
    return _panel(request, library, shown)


@router.post("/tray/references")
def add_references(
    request: Request,
    library: CurrentLibrary,
    pasted: Annotated[str, Form()] = "",
    file: UploadFile | None = None,
    label: Annotated[Literal["relevant", "irrelevant"], Form()] = "relevant",
    shown: Shown = "",
) -> Response:
    report = add_to_tray(library, resolve_input(library, pasted, file), label)
    return _panel(request, library, shown, report=report, change=report.change)


@router.post("/tray/clear")
def clear(request: Request, library: CurrentLibrary, shown: Shown = "") -> Response:
    cleared = clear_tray(library)
    return _panel(request, library, shown, verb="Cleared", done=cleared, change=cleared.change)


@router.post("/tray/undo")
def undo_change(
    request: Request, library: CurrentLibrary, change: Annotated[int, Form()], shown: Shown = ""
) -> Response:
    undo(library, TRAY, change)
    return _panel(request, library, shown)


def _panel(request: Request, library: Library, shown: str, **context: Any) -> Response:
    tray = tray_panel(library, map(int, shown.split()))
    return render(request, "workspace/tray_update.html", tray=tray, **context)
