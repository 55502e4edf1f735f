"""The Strategy page. Writing or editing a strategy only changes its text, which is then checked."""

from dataclasses import replace
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Form, Request, Response

from indexer.query import QueryError, Syntax, parse
from indexer.query.translation import DATABASES
from medsift.accounts import is_administrator
from medsift.examples import topic_examples
from medsift.library import Library
from medsift.searching.translate import translate
from medsift.strategy.blocks import without_term
from medsift.strategy.check import check_strategy, outline
from medsift.strategy.record import search_record
from medsift.strategy.write import write_strategy
from medsift.tasks import Count
from medsift.topics.keeping.managing import list_topics
from web.common import CurrentLibrary
from web.examples import FormExamples
from web.strategy.api import record_download
from web.strategy.sheet import ChosenExamples, Sheet, find_sheet, keep_sheet, require_sheet
from web.templating import render, url

router = APIRouter(include_in_schema=False)
Text = Annotated[str, Form()]
Texts = Annotated[list[str] | None, Form()]
_MISSED_SHOWN = 100


def filled_sheet(
    library: CurrentLibrary,
    fields: FormExamples,
    sheet: Text = "",
    pasted: Text = "",
    question: Text = "",
    syntax: Annotated[Syntax, Form()] = "auto",
    ticked: Annotated[list[Count] | None, Form()] = None,
) -> Sheet:
    """The sheet on the screen, with the examples and the question that the form now holds."""
    shown, options = find_sheet(library, sheet) or Sheet(), fields.options
    if topic := options.get("topic"):
        chosen = ChosenExamples(topic=topic, name=topic_examples(library, topic).name)
    elif options:
        lists = {key: list(map(int, options[key])) for key in ("examples", "irrelevant")}
        name = "the pasted list" if pasted.strip() else fields.name
        chosen = ChosenExamples(**lists, pasted=pasted.strip(), name=name, notices=fields.notices)  # type: ignore[arg-type]
    else:  # a reload empties the box for a file
        chosen = shown.chosen if shown.chosen.is_file else ChosenExamples()
    if question.strip() != shown.question:  # the ticks and the concepts were those of another question
        shown, ticked = replace(shown, concepts=[], written=None), None
    chosen = replace(chosen, ticked=ticked or [])
    return replace(shown, chosen=chosen, question=question.strip(), syntax=syntax, kept_as=sheet)


def concept_rows(
    concept: Texts = None, role: Texts = None, searched: Annotated[list[int] | None, Form()] = None
) -> list[tuple[str, str, bool]]:
    return [
        (*row, place in (searched or ()))
        for place, row in enumerate(zip(concept or (), role or (), strict=False))
    ]


def typed_query(query: Text = "") -> str:
    return query.replace("\r\n", "\n")


FilledSheet = Annotated[Sheet, Depends(filled_sheet)]
Typed = Annotated[str, Depends(typed_query)]


@router.get("/strategy")
def strategy(
    request: Request, library: CurrentLibrary, topic: str = "", query: str = "", sheet: str = ""
) -> Response:
    topics = list_topics(library).topics
    if kept := find_sheet(library, sheet):
        return render(
            request, "strategy/page.html", topics=topics, start=None, **_outcome(library, kept, sheet)
        )
    has_examples = len(topic_examples(library, topic or "tray").relevant) > 0
    blank = Sheet(chosen=ChosenExamples(topic=topic or ("tray" if has_examples else "")), query=query)
    start = "check" if query.strip() else "write" if topic and has_examples else None
    return render(request, "strategy/page.html", topics=topics, start=start, sheet=blank, is_gone=bool(sheet))


@router.post("/strategy/write")
def write(request: Request, library: CurrentLibrary, sheet: FilledSheet, typed: Typed) -> Response:
    return _written(request, library, replace(sheet, concepts=[]), typed)


@router.post("/strategy/rewrite")
def rewrite(
    request: Request,
    library: CurrentLibrary,
    sheet: FilledSheet,
    typed: Typed,
    rows: Annotated[list[tuple[str, str, bool]], Depends(concept_rows)],
) -> Response:
    """From the concepts and the ticks on the screen. Ticks alone only test a strategy that was edited."""
    changed = sheet.with_concepts(rows)
    if changed is sheet and sheet.written and not sheet.is_written(typed):
        return _shown(request, library, replace(sheet, query=typed))
    return _written(request, library, changed, typed)


def _written(request: Request, library: Library, sheet: Sheet, typed: str) -> Response:
    written = write_strategy(
        library, **sheet.chosen.options, question=sheet.question, concepts=sheet.concepts
    )
    balanced = next(version for version in written.versions if version.width == written.width)
    return _shown(
        request, library, replace(sheet.replaced_by(balanced.numbered, typed), written=written, syntax="auto")
    )


@router.post("/strategy/check")
def check(request: Request, library: CurrentLibrary, sheet: FilledSheet, typed: Typed) -> Response:
    return _shown(request, library, replace(sheet, query=typed))


@router.post("/strategy/{action}")
def edit(
    request: Request,
    library: CurrentLibrary,
    action: Literal["edit", "strike", "replace", "undo"],
    sheet: FilledSheet,
    typed: Typed,
    new: Text = "",
    block: Annotated[int, Form()] = 0,
    term: Annotated[int, Form()] = 0,
) -> Response:
    new = new.replace("\r\n", "\n")
    if action == "undo":
        return _shown(request, library, sheet.undone(library, typed))
    if action == "replace":
        return _shown(request, library, sheet.replaced_by(new, typed))
    if action == "strike":
        new = without_term(parse(sheet.query, syntax=sheet.syntax), block, term)
    return _shown(request, library, sheet.edited(new, typed))


@router.get("/strategy/findings/{name}")
def findings(request: Request, library: CurrentLibrary, name: str) -> Response:
    answer = check_strategy.run(library, require_sheet(library, name).request(limit=_MISSED_SHOWN))
    return render(request, "strategy/findings.html", answer=answer)


@router.get("/strategy/record/{name}")
def record(library: CurrentLibrary, name: str) -> Response:
    return record_download(search_record.run(library, require_sheet(library, name).request()))


@router.get("/strategy/translation/{name}")
def translation(request: Request, library: CurrentLibrary, name: str, to: str) -> Response:
    sheet = require_sheet(library, name)
    examples = sheet.chosen.options if to in ("pubmed", "ovid") else {}
    answer = translate(library, sheet.query, to, syntax=sheet.syntax, **examples)  # type: ignore[arg-type]
    already_shown = {notice.message for notice in parse(sheet.query, syntax=sheet.syntax).notices}
    answer.notices = [notice for notice in answer.notices if notice.message not in already_shown]
    return render(request, "strategy/translation.html", answer=answer)


def _shown(request: Request, library: Library, sheet: Sheet) -> Response:
    outcome = _outcome(library, sheet, keep_sheet(library, sheet))
    response = render(request, "strategy/outcome.html", **outcome)
    response.headers["HX-Replace-Url"] = url("/strategy", sheet=outcome["name"])
    return response


def _outcome(library: Library, sheet: Sheet, name: str) -> dict[str, Any]:
    try:
        return {
            "sheet": sheet,
            "name": name,
            "databases": DATABASES,
            "may_fetch": is_administrator(library),
            "answer": outline(library, sheet.request()),
        }
    except QueryError as error:
        return {"sheet": sheet, "name": name, "error": error}
