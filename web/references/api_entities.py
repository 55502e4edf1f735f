"""What records name: genes, chemicals, diseases and variants."""

from typing import Literal

from fastapi import APIRouter
from fastapi.responses import StreamingResponse

from medsift.exporting import mentions
from medsift.exporting.mentions import EntitiesAnswer
from medsift.exporting.requests import EntitiesRequest
from medsift.library import Library
from medsift.references.export import Download
from web.common import CurrentLibrary, streamed

router = APIRouter(tags=["entities"])

FileFormat = Literal["csv", "pubtator"]


@router.post("/api/entities")
def entities(library: CurrentLibrary, request: EntitiesRequest) -> EntitiesAnswer:
    """Find the genes, chemicals, diseases and variants in records' titles and abstracts."""
    return mentions.entities.run(library, request)


@router.post("/api/entities/download")
def download_entities(
    library: CurrentLibrary, request: EntitiesRequest, format: FileFormat = "csv"
) -> StreamingResponse:
    """Give every mention as a row of a table, or in PubTator's format."""
    return mentions_file(library, request, format)


def mentions_file(library: Library, request: EntitiesRequest, format: FileFormat) -> StreamingResponse:
    answer = mentions.entities.run(library, request)
    chunks = mentions.table_chunks(answer) if format == "csv" else mentions.pubtator_chunks(answer)
    media_type = f"text/{'csv' if format == 'csv' else 'plain'}; charset=utf-8"
    return streamed(Download(filename=f"mentions.{format}", media_type=media_type, chunks=chunks))
