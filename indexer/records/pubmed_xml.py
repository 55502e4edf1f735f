"""Read NLM's bulk files and EFetch replies."""

from collections.abc import Callable, Iterator
from pathlib import Path

from indexer.errors import BadFileError
from indexer.records.citation import read_citation, read_deletions
from indexer.records.record import Deletion, Record
from indexer.records.xml_stream import stream_entries

_ROOTS = ("PubmedArticleSet", "MedlineCitationSet", "PubmedBookArticleSet")
_CITATIONS = {"PubmedArticle", "PubmedBookArticle", "MedlineCitation"}
_DELETIONS = {"DeleteCitation", "DeleteDocument"}


def read_pubmed_xml(
    path: Path, on_progress: Callable[[int], None] | None = None
) -> Iterator[Record | Deletion]:
    """Yield the file's records and deletions in its own order. Raises BadFileError."""
    for entry in stream_entries(path, _ROOTS, _CITATIONS | _DELETIONS, on_progress):
        try:
            if entry.tag in _DELETIONS:
                yield from read_deletions(entry)
            else:
                yield read_citation(entry)
        except ValueError as error:
            raise BadFileError(f"{path}: line {entry.sourceline}: {error}") from None
