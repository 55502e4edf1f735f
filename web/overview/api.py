"""The overview of a search, a list, a topic or a ranking."""

from typing import Annotated

from fastapi import APIRouter, Query

from medsift.overview.overview import Overview, overview
from medsift.overview.requests import OverviewRequest
from web.common import CurrentLibrary

router = APIRouter(tags=["overview"])


@router.get("/api/overview")
def overview_of_query(
    library: CurrentLibrary, q: Annotated[str, Query(description="The query.")]
) -> Overview:
    """Describe a query's hits: their key papers, subtopics, growth and leaders."""
    return overview(library, q)


@router.post("/api/overview")
def overview_of_records(library: CurrentLibrary, request: OverviewRequest) -> Overview:
    """Describe a search, a list of records, a topic or a ranking."""
    return overview.run(library, request)
