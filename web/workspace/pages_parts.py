"""Parts of the workspace that load after its results, and ways to take the results away."""

from fastapi import APIRouter, Request, Response

from medsift.annotating.annotator import Annotator, missing_vocabularies
from medsift.annotating.requests import MOST_READ
from medsift.exporting.export import records_file, search_entries
from medsift.references.entry import ExportEntry
from medsift.references.export import listed, pubmed_links, pubmed_query_link
from medsift.searching.complete import complete
from medsift.searching.facets import HUMANS, HUMANS_OR_UNINDEXED, facets_of, unindexed_without_humans
from medsift.topics.log.records import topic_snapshot
from medsift.topics.store.catalogue import TRAY
from medsift.workspace.tray import tray_pmids
from web.common import CurrentLibrary, streamed
from web.templating import render
from web.workspace.view import CurrentView

router = APIRouter()

SUGGESTIONS = 8
FACET_VALUES = 20
MOST_LINKED = 1_000
MOST_TICKED_LINKED = 10_000


@router.get("/completions")
def completions(request: Request, library: CurrentLibrary, text: str = "") -> Response:
    suggestions = complete(library, text, limit=SUGGESTIONS).suggestions
    return render(request, "workspace/completions.html", suggestions=suggestions)


@router.get("/facets")
def facet_panel(request: Request, library: CurrentLibrary, view: CurrentView) -> Response:
    snapshot, rows = library.snapshot(), view.rows(library)
    unfiltered = view.without(HUMANS).rows(library) if HUMANS in view.filters else rows
    return render(
        request,
        "workspace/facets.html",
        view=view,
        answer=facets_of(snapshot, rows, FACET_VALUES),
        unindexed=unindexed_without_humans(snapshot, unfiltered),
        humans=HUMANS,
        humans_or_unindexed=HUMANS_OR_UNINDEXED,
    )


@router.get("/commonest")
def commonest_panel(request: Request, library: CurrentLibrary, view: CurrentView) -> Response:
    pmids = view.first_pmids(library, MOST_READ)
    return render(
        request,
        "workspace/commonest.html",
        view=view,
        found=Annotator(library).commonest(pmids),
        read=len(pmids),
        most=MOST_READ,
        missing=missing_vocabularies(library),
    )


@router.get("/pubmed-links")
def pubmed_menu(request: Request, library: CurrentLibrary, view: CurrentView) -> Response:
    top, query_link = [], None
    if view.kind in ("ranking", "search"):
        top = view.first_pmids(library, MOST_LINKED).tolist()
    if view.kind == "search" and not view.is_thinned:
        query_link = pubmed_query_link(library, view.narrowed)
    return render(
        request,
        "workspace/pubmed_links.html",
        view=view,
        ticked=pubmed_links(tray_pmids(library, view.tray or "relevant", limit=MOST_TICKED_LINKED)),
        top=pubmed_links(top),
        query_link=query_link,
    )


@router.get("/download")
def download(library: CurrentLibrary, view: CurrentView, format: str = "pmid") -> Response:
    snapshot = topic_snapshot(library, TRAY) if view.tray else library.snapshot()
    if view.kind == "ranking":
        entries = view.ranking(library).entries()
    elif view.tray:
        entries = (ExportEntry(pmid, judgement=view.tray) for pmid in tray_pmids(library, view.tray))
    elif view.naming:
        entries = listed(view.first_pmids(library, MOST_READ))
    else:
        order = None if view.sort == "best_match" else view.sort
        entries = search_entries(library, view.narrowed, order=order, among=view.among(library))
    name = f"medsift {view.tray or view.kind}"
    return streamed(records_file(snapshot, entries, format, name, Annotator(library)))
