"""The tray of examples. Every change answers with the whole panel."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Query, Request, Response, UploadFile

from indexer.errors import UserError
from medsift.library import Library
from medsift.references.requests import PASTED
from medsift.references.resolve import resolve
from medsift.topics.keeping.tray import clear_tray
from medsift.topics.log.editing import Saved
from medsift.topics.log.undoing import undo
from medsift.topics.screening.judging import judge
from medsift.topics.screening.texts import add_texts, remove_texts
from medsift.topics.store.catalogue import TRAY
from medsift.workspace.additions import (
    TrayInput,
    add_references,
    needs_preview,
    preview_addition,
    previewed_addition,
    references_in,
)
from medsift.workspace.tray import tray_panel
from web.common import CurrentLibrary
from web.templating import render
from web.topics.common import Judge

router = APIRouter()

MOST_FILES = 50
_ID_LIST = r"^[0-9]{0,10}( [0-9]{1,10}){0,200}$"
Shown = Annotated[str, Form(pattern=_ID_LIST)]  # the records on the page, whose ticks the answer gives
Text = Annotated[str, Form()]


@router.get("/tray")
def panel(
    request: Request, library: CurrentLibrary, shown: Annotated[str, Query(pattern=_ID_LIST)] = ""
) -> Response:
    return _panel(request, library, shown)


@router.post("/tray/judgements")
def tick(
    request: Request,
    library: CurrentLibrary,
    by: Judge,
    pmid: Annotated[list[int], Form()],
    label: Annotated[Literal["relevant", "irrelevant", ""], Form()] = "",
    shown: Shown = "",
) -> Response:
    saved = judge(library, TRAY, pmid, label or None, by=by)
    if label and len(pmid) == 1:
        return _panel(request, library, shown)
    return _told(request, library, shown, "Ticked" if label else "Removed", saved)


@router.post("/tray/references")
def add_examples(
    request: Request,
    library: CurrentLibrary,
    by: Judge,
    pasted: Text = "",
    file: list[UploadFile] | None = None,
    label: Annotated[Literal["relevant", "irrelevant"], Form()] = "relevant",
    shown: Shown = "",
) -> Response:
    """Texts and plain PMIDs go in at once. Other references are shown first."""
    given = [TrayInput(PASTED, pasted.encode(errors="replace"), label)] if pasted.strip() else []
    given += [TrayInput(each.filename, each.file.read(), label) for each in file or () if each.filename]
    if not 1 <= len(given) <= MOST_FILES:
        raise UserError(f"Paste some PMIDs or a text, or choose up to {MOST_FILES} files.")
    lists = [found for addition in given if (found := references_in(library, addition))]
    if not lists:
        return _add_texts(request, library, shown, given, by)
    if len(given) > 1:
        raise UserError("Add one list of references at a time, and nothing else with it.")
    if needs_preview(lists[0]) or not pasted.strip():
        return _panel(request, library, shown, preview=preview_addition(library, given[0], lists[0]))
    report = add_references(library, given[0], lists[0], by=by)
    return _added(_panel(request, library, shown, report=report, change=report.change))


@router.post("/tray/previewed")
def add_previewed(
    request: Request,
    library: CurrentLibrary,
    by: Judge,
    name: Text,
    as_text: Annotated[bool, Form()] = False,
    shown: Shown = "",
) -> Response:
    addition = previewed_addition(library, name)
    if as_text:
        return _add_texts(request, library, shown, [addition], by)
    report = add_references(library, addition, resolve(library, addition.data, addition.name), by=by)
    return _added(_panel(request, library, shown, report=report, change=report.change))


@router.post("/tray/texts")
def add_text(request: Request, library: CurrentLibrary, by: Judge, text: Text, shown: Shown = "") -> Response:
    return _told(request, library, shown, "Added", add_texts(library, TRAY, [text], by=by), "text")


@router.post("/tray/texts/remove")
def remove_text(
    request: Request, library: CurrentLibrary, by: Judge, id: Annotated[int, Form()], shown: Shown = ""
) -> Response:
    return _told(request, library, shown, "Removed", remove_texts(library, TRAY, [id], by=by), "text")


@router.post("/tray/clear")
def clear(request: Request, library: CurrentLibrary, by: Judge, shown: Shown = "") -> Response:
    return _told(request, library, shown, "Cleared", clear_tray(library, by=by))


@router.post("/tray/undo")
def undo_change(
    request: Request, library: CurrentLibrary, by: Judge, change: Annotated[int, Form()], shown: Shown = ""
) -> Response:
    undo(library, TRAY, change, by=by)
    return _panel(request, library, shown)


def _add_texts(request: Request, library: Library, shown: str, given: list[TrayInput], by: str) -> Response:
    if given[0].label == "irrelevant":
        raise UserError("The tray takes a text only as a relevant example.")
    saved = add_texts(library, TRAY, [addition.text() for addition in given], by=by)
    return _added(_told(request, library, shown, "Added", saved, "text"))


def _added(response: Response) -> Response:
    response.headers["HX-Trigger"] = "examples-added"
    return response


def _told(
    request: Request, library: Library, shown: str, verb: str, saved: Saved, noun: str = "example"
) -> Response:
    return _panel(request, library, shown, verb=verb, noun=noun, done=saved, change=saved.change)


def _panel(request: Request, library: Library, shown: str, **context: Any) -> Response:
    tray = tray_panel(library, map(int, shown.split()))
    return render(request, "workspace/tray_update.html", tray=tray, **context)
