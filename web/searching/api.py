"""Searches and single records. A long strategy, a history or examples go in the body of a POST."""

from typing import Annotated

from fastapi import APIRouter, Path, Query
from fastapi.responses import StreamingResponse

from medsift.json_stream import json_chunks
from medsift.searching.complete import Completions, complete
from medsift.searching.count import CountAnswer, count
from medsift.searching.facets import FacetAnswer, facets
from medsift.searching.requests import (
    CompleteRequest,
    CountRequest,
    FacetOptions,
    FacetsRequest,
    SearchOptions,
    SearchRequest,
    ShowManyRequest,
    ShowRequest,
    TranslateRequest,
)
from medsift.searching.search import SearchAnswer, streamed_search
from medsift.searching.show import RecordDetail, ShownRecords, show, show_many
from medsift.searching.translate import TranslateAnswer, translate
from medsift.tasks import request_of
from web.common import CurrentLibrary

router = APIRouter(tags=["search"])


@router.get("/api/search", response_model=SearchAnswer)
def search_records(library: CurrentLibrary, options: Annotated[SearchOptions, Query()]) -> StreamingResponse:
    """Search in the query language of PubMed or Ovid."""
    return search_with_examples(library, request_of(SearchRequest, options.model_dump()))


@router.post("/api/search", response_model=SearchAnswer)
def search_with_examples(library: CurrentLibrary, request: SearchRequest) -> StreamingResponse:
    """Search with a long strategy, a history, or examples that put the hits in order."""
    return StreamingResponse(json_chunks(*streamed_search(library, request)), media_type="application/json")


@router.post("/api/translate")
def translate_strategy(library: CurrentLibrary, request: TranslateRequest) -> TranslateAnswer:
    """Write a strategy for another database, and mark whatever cannot carry over exactly."""
    return translate.run(library, request)


@router.get("/api/facets")
def facets_of_query(library: CurrentLibrary, options: Annotated[FacetOptions, Query()]) -> FacetAnswer:
    """Count a query's hits by year, article type, language, species, journal, MeSH and substance."""
    return facets(library, **options.model_dump())


@router.post("/api/facets")
def facets_of_records(library: CurrentLibrary, request: FacetsRequest) -> FacetAnswer:
    """Count the facets of a list of PMIDs, such as a ranking, or of those of them that a query finds."""
    return facets.run(library, request)


@router.get("/api/complete")
def complete_name(library: CurrentLibrary, request: Annotated[CompleteRequest, Query()]) -> Completions:
    """Suggest the MeSH headings, journals and authors that start with `q`."""
    return complete.run(library, request)


@router.get("/api/records/{pmid}")
def show_record(library: CurrentLibrary, request: Annotated[ShowRequest, Path()]) -> RecordDetail:
    """Read one record in full."""
    return show.run(library, request)


@router.post("/api/records")
def show_records(library: CurrentLibrary, request: ShowManyRequest) -> ShownRecords:
    """Read many records in full."""
    return show_many.run(library, request)


@router.post("/api/count")
def count_queries(library: CurrentLibrary, request: CountRequest) -> CountAnswer:
    """Count the records that each row's query shares with each column's, or that it has in each year."""
    return count.run(library, request)
