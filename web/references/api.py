"""References in, exports and links out, and citations."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from pydantic import BaseModel

from indexer.errors import UserError
from medsift.exporting.export import export
from medsift.exporting.requests import ExportRequest, LinksRequest, QueryLinkRequest, SearchExportOptions
from medsift.ranking.citations import CitationsAnswer, citations
from medsift.ranking.requests import CitationsRequest
from medsift.references.export import PubmedLinks, pubmed_links, pubmed_query_link
from medsift.references.requests import PASTED, ResolveOptions
from medsift.references.resolution import Resolution
from medsift.references.resolve import resolve
from web.common import CurrentLibrary, streamed

router = APIRouter(tags=["references"])

_FILE = {"type": "string", "format": "binary"}
_RESOLVE_BODY = {
    "required": True,
    "content": {
        "application/octet-stream": {"schema": _FILE},
        "multipart/form-data": {"schema": {"type": "object", "properties": {"file": _FILE}}},
    },
}


class QueryLink(BaseModel):
    url: str | None


@router.post("/api/resolve", openapi_extra={"requestBody": _RESOLVE_BODY})
async def resolve_references(
    request: Request, library: CurrentLibrary, options: Annotated[ResolveOptions, Query()]
) -> Resolution:
    """Identify each reference in a file or pasted text, sent as the body or as the form field `file`."""
    name = PASTED
    if request.headers.get("content-type", "").startswith("multipart/form-data"):
        async with request.form() as form:
            if list(form) != ["file"]:
                raise UserError(
                    "Send the references as the form field `file`, and any option in the address."
                )
            if not isinstance(file := form["file"], str):
                name = file.filename or name
            data = file if isinstance(file, str) else await file.read()
    else:
        data = await request.body()
    return await run_in_threadpool(resolve, library, data, name, **dict(options))


@router.get("/api/export")
def export_search(
    library: CurrentLibrary, options: Annotated[SearchExportOptions, Query()]
) -> StreamingResponse:
    """Download the hits of a query."""
    return export_records(library, ExportRequest.model_validate(dict(options)))


@router.post("/api/export")
def export_records(library: CurrentLibrary, request: ExportRequest) -> StreamingResponse:
    """Download a query's hits, a list of records, or a ranking."""
    return streamed(export.run(library, request))


@router.post("/api/pubmed-links")
def link_records_to_pubmed(request: LinksRequest) -> PubmedLinks:
    """Give links that together open the records at PubMed."""
    return pubmed_links(request.pmids)


@router.get("/api/pubmed-links")
def link_query_to_pubmed(library: CurrentLibrary, request: Annotated[QueryLinkRequest, Query()]) -> QueryLink:
    """Give a link that runs a query at PubMed, or null if the query is too long for one."""
    return QueryLink(url=pubmed_query_link(library, request.query, request.syntax))


@router.post("/api/citations")
def find_citations(library: CurrentLibrary, request: CitationsRequest) -> CitationsAnswer:
    """Find what the examples cite and what cites them, ranked by likeness to the examples."""
    return citations.run(library, request)
