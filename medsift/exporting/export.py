"""Export a search, a ranking or a list of records."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import cast

from indexer.query import Syntax
from indexer.query.lines import parse
from indexer.search import hits
from indexer.search.compile import compile_query
from medsift.annotating.annotator import Annotator
from medsift.exporting.requests import ExportRequest
from medsift.library import Library
from medsift.ranking.rank import ranking_in_pages
from medsift.ranking.requests import RankRequest
from medsift.references.entry import ExportEntry
from medsift.references.export import Download, export_file, file_stem, listed, pubmed_links
from medsift.searching.best_match import OrderedHits
from medsift.tasks import task

MOST_SORTED_BY_DEFAULT = 100_000


@task(ExportRequest)
def export(library: Library, request: ExportRequest) -> Download:
    """Write a search, a ranking or a list of records in one of the field's formats."""
    entries: Iterable[ExportEntry]
    if ranking := request.requested_ranking:
        entries = ranking_entries(library, ranking)
    elif request.query is not None:
        entries = search_entries(
            library, request.query, order=request.sort, limit=request.limit, syntax=request.syntax
        )
    else:
        entries = cast(Iterable[ExportEntry], request.pmids)
    entries = islice(entries, request.limit)
    if request.format != "links":
        return export_file(
            library.snapshot(),
            entries,
            request.format,
            request.name,
            Annotator(library, request.topic).entities,
        )
    lines = (f"{link.url}\n".encode() for link in pubmed_links(entry.pmid for entry in entries).links)
    return Download(filename=f"{file_stem(request.name)}.txt", media_type="text/plain", chunks=lines)


def search_entries(
    library: Library,
    query: str,
    *,
    order: str | None = None,
    limit: int | None = None,
    syntax: Syntax = "auto",
) -> Iterator[ExportEntry]:
    """The hits of `query`. It runs at once, so that its errors come before any output.

    With no `order`, they come by best match or, if they are too many to sort cheaply, highest PMID first.
    """
    snapshot, parsed = library.require_records(), parse(query, syntax=syntax)
    compiled = compile_query(snapshot, parsed)
    if (limit is None or limit > MOST_SORTED_BY_DEFAULT) and (
        hits.count(snapshot, compiled) > MOST_SORTED_BY_DEFAULT
    ):
        blocks = OrderedHits(snapshot, parsed, compiled, order).blocks()
        return islice(map(ExportEntry, chain.from_iterable(block.tolist() for block in blocks)), limit)
    return listed(
        OrderedHits(snapshot, parsed, compiled, order or hits.Order.BEST_MATCH).page(0, limit).pmids
    )


def ranking_entries(library: Library, request: RankRequest) -> Iterator[ExportEntry]:
    """A ranking with no record read until it is exported."""
    _, pages = ranking_in_pages(library, request)
    pairs = (pair for page in pages for pair in zip(page.pmids, page.scores, strict=True))
    return (ExportEntry(int(pmid), rank, float(score)) for rank, (pmid, score) in enumerate(pairs, 1))
