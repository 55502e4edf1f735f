"""Export a search, a ranking or a list of records."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import cast

from indexer.pmids import PmidsLike
from indexer.query import Syntax
from indexer.query.lines import parse
from indexer.search import hits
from indexer.snapshot.snapshot import Snapshot
from medsift.annotating.annotator import Annotator
from medsift.exporting.requests import MOST_MARKED_BY_DEFAULT, ExportRequest
from medsift.library import Library
from medsift.ranking.rank import ranking_in_pages
from medsift.ranking.requests import RankRequest
from medsift.references.entry import ExportEntry
from medsift.references.export import Download, export_file, file_stem, listed, pubmed_links
from medsift.searching.best_match import OrderedHits
from medsift.searching.search import compiled_among
from medsift.tasks import task

MOST_SORTED_BY_DEFAULT = 100_000
_UNMARKED = (
    f"With over {MOST_MARKED_BY_DEFAULT:,} records, genes, chemicals, diseases and variants are left null. "
    "The option `entities` fills them in."
)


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
        annotator = Annotator(library, request.topic)
        return records_file(
            library.snapshot(), entries, request.format, request.name, annotator, request.entities
        )
    lines = (f"{link.url}\n".encode() for link in pubmed_links(entry.pmid for entry in entries).links)
    return Download(filename=f"{file_stem(request.name)}.txt", media_type="text/plain", chunks=lines)


def records_file(
    snapshot: Snapshot,
    entries: Iterable[ExportEntry],
    format: str,
    name: str,
    annotator: Annotator,
    with_entities: bool | None = None,
) -> Download:
    """Finding what papers name takes ten times as long as the rest, so a bulk export must ask for it."""
    remarks = []
    if with_entities is None and format in ("jsonl", "parquet"):
        first = list(islice(entries := iter(entries), MOST_MARKED_BY_DEFAULT + 1))
        entries, with_entities = chain(first, entries), len(first) <= MOST_MARKED_BY_DEFAULT
        remarks = [_UNMARKED] * (not with_entities)
    named = None if with_entities is False else annotator.entities
    return replace(export_file(snapshot, entries, format, name, named), remarks=remarks)


def search_entries(
    library: Library,
    query: str,
    *,
    order: str | None = None,
    limit: int | None = None,
    syntax: Syntax = "auto",
    among: PmidsLike | None = None,
) -> Iterator[ExportEntry]:
    """The hits of `query`. It runs at once, so that its errors come before any output.

    With no `order`, they come by best match or, if they are too many to sort cheaply, highest PMID first.
    """
    snapshot, parsed = library.require_records(), parse(query, syntax=syntax)
    compiled = compiled_among(snapshot, parsed, among)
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
