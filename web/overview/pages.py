"""The overview of whatever the workspace can show. Its parts load one after another."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Request, Response

from indexer.errors import NotFoundError, UserError
from indexer.query import QueryError, parse
from indexer.search.compile import compile_query
from medsift.annotating.annotator import Annotator, missing_vocabularies
from medsift.library import Library
from medsift.overview.field import Field, sample_of
from medsift.overview.growth import rising_terms_of, years_of
from medsift.overview.key_papers import key_papers_of
from medsift.overview.leaders import authors_of, journals_of, named_in
from medsift.overview.overview import coverage, left_out_of_topic, sampling
from medsift.overview.plots import map_plot, share_plot, svg_file, trend_bars, years_plot
from medsift.overview.subtopics import profiles_of, subtopics_of
from medsift.references.export import file_stem, pubmed_links
from medsift.searching.suggestions import corrected_query
from medsift.summaries import summarise
from medsift.topics.keeping.managing import list_topics
from medsift.topics.log.undoing import undo
from medsift.topics.screening.judging import judge
from medsift.topics.store.catalogue import TRAY
from medsift.workspace.subtopics import StoredSubtopics, name_subtopics
from web.common import CurrentLibrary, attachment, redirect
from web.templating import render
from web.topics.common import Judge
from web.workspace.view import CurrentView, WorkspaceView, view_labels

router = APIRouter()

TICKED = 10  # of a subtopic's most typical records


@router.get("/overview")
def overview_page(request: Request, library: CurrentLibrary, view: CurrentView) -> Response:
    if not library.snapshot().size:
        return redirect(request, "/data")
    if view.tray:  # the list of the tray takes no filters, but a search of it does
        return redirect(request, WorkspaceView(topic=TRAY).link("/overview"))
    context: dict[str, Any] = {"view": view, "topics": list_topics(library).topics}
    try:
        context |= _heading(library, view) if view.kind != "start" else {}
    except UserError as error:
        mistake = error if isinstance(error, QueryError) else None
        context |= {"error": error, "mistake": mistake}
        context["status_code"] = 404 if isinstance(error, NotFoundError) else 400
    return render(request, "overview/page.html", **context)


@router.get("/overview/papers")
def papers_part(request: Request, library: CurrentLibrary, view: CurrentView) -> Response:
    papers = key_papers_of(field := _field(library, view))
    lacking = [paper.pmid for paper in papers.key_papers if not paper.is_indexed]
    context: dict[str, Any] = {"coverage": coverage(field, papers), "links": pubmed_links(lacking)}
    return render(request, "overview/papers.html", papers=papers, lacking=lacking, **context)


@router.get("/overview/subtopics")
def subtopics_part(request: Request, library: CurrentLibrary, view: CurrentView) -> Response:
    field = _field(library, view)
    subtopics, filters = subtopics_of(field), []
    if profiles := profiles_of(field):
        names = tuple(each.name for each in subtopics)
        filters = name_subtopics(library, StoredSubtopics(names, *(array.tobytes() for array in profiles)))
    typical = field.snapshot.records([pmid for each in subtopics for pmid in each.pmids[:1]])
    return render(
        request,
        "overview/subtopics.html",
        view=view,
        subtopics=subtopics,
        filters=filters,
        typical={record.pmid: summarise(record) for record in typical},
        trends=trend_bars(subtopics),
        plot=map_plot(subtopics),
        is_sampled=field.is_sampled,
        recent_from=sample_of(field).recent_from,
        ticked=TICKED,
    )


@router.get("/overview/growth")
def growth_part(request: Request, library: CurrentLibrary, view: CurrentView) -> Response:
    years = years_of(field := _field(library, view))
    return render(
        request,
        "overview/growth.html",
        view=view,
        plots=list(filter(None, (years_plot(years), share_plot(years)))),
        rising=rising_terms_of(field),
        recent_from=sample_of(field).recent_from,
    )


@router.get("/overview/leaders")
def leaders_part(request: Request, library: CurrentLibrary, view: CurrentView) -> Response:
    field = _field(library, view)
    return render(
        request,
        "overview/leaders.html",
        view=view,
        count=len(field.rows),
        authors=authors_of(field),
        journals=journals_of(field),
        named=named_in(field, Annotator(library)),
        missing=missing_vocabularies(library),
    )


@router.get("/overview/{chart}.svg")
def plot_file(
    library: CurrentLibrary, view: CurrentView, chart: Literal["years", "share", "map"]
) -> Response:
    field, of_years = _field(library, view), years_plot if chart == "years" else share_plot
    if not (plot := map_plot(subtopics_of(field)) if chart == "map" else of_years(years_of(field))):
        raise NotFoundError("These records have no such plot.")
    labels = view_labels(library, view)
    narrowing = [labels["topic_name"], *(each.label for each in labels["subtopics"]), *view.naming]
    asked = ["The top of a ranking" if view.like else view.q, *(label for _, label in view.filter_labels())]
    subject = "; ".join(filter(None, asked + narrowing))
    return Response(
        svg_file(plot, subject, len(field.rows)),
        media_type="image/svg+xml",
        headers=attachment(f"{file_stem(subject)}-{chart}.svg"),
    )


@router.post("/overview/tick")
def tick(
    request: Request, library: CurrentLibrary, by: Judge, pmid: Annotated[list[int], Form()]
) -> Response:
    return render(request, "overview/ticked.html", saved=judge(library, TRAY, pmid, "relevant", by=by))


@router.post("/overview/undo")
def undo_ticks(
    request: Request, library: CurrentLibrary, by: Judge, change: Annotated[int, Form()]
) -> Response:
    undo(library, TRAY, change, by=by)
    return render(request, "overview/ticked.html")


def _heading(library: Library, view: WorkspaceView) -> dict[str, Any]:
    field = _field(library, view)
    notices = left_out_of_topic(library, view.topic) if view.topic and view.kind == "search" else []
    compiled = (
        compile_query(field.snapshot, view.q, check_hits=True) if view.q and view.kind == "search" else None
    )
    return view_labels(library, view) | {
        "count": len(field.rows),
        "remarks": notices + [sampling(field)] * field.is_sampled,
        "suggestion": compiled and corrected_query(field.snapshot, parse(view.q)),
        "notices": compiled.notices if compiled else [],
    }


def _field(library: Library, view: WorkspaceView) -> Field:
    return Field(library.snapshot(), view.rows(library))
