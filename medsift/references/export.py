"""Take records out: as a file in one of the field's formats, or as links to PubMed."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Protocol

from indexer.errors import UserError
from indexer.pmids import pmid_array
from indexer.query import Syntax
from indexer.query.lines import parse
from indexer.query.translation import to_pubmed
from indexer.records.record import LOCAL_IDS, is_local
from indexer.search.index_lookups import index_lookups
from indexer.snapshot.snapshot import Snapshot
from indexer.text import fold
from medsift.library import Library
from medsift.references.entry import ExportEntry
from medsift.references.pubmed_links import PubmedLink, batch_links, query_url
from medsift.references.resolution import Resolution
from medsift.references.writing import FORMATS, ExportFormat, Named, write_entries

MAX_LINKED_PMIDS = 10_000
ORDER_NOTICE = "PubMed applies its own order."


class HasScore(Protocol):
    pmid: int
    score: float


@dataclass(kw_only=True)
class Download:
    """A file that is written as `chunks` is consumed. Its name is safe in a header or a folder."""

    filename: str
    media_type: str
    chunks: Iterator[bytes]
    remarks: list[str] = field(default_factory=list)  # in ASCII, about what the file holds or lacks
    is_empty: bool = False  # it is known to hold no record

    @property
    def headers(self) -> dict[str, str]:
        notice = {"Medsift-Notice": " ".join(self.remarks)} if self.remarks else {}
        return {"Content-Disposition": f'attachment; filename="{self.filename}"'} | notice


@dataclass(kw_only=True)
class PubmedLinks:
    links: list[PubmedLink]
    notice: str = ORDER_NOTICE


def export_file(
    snapshot: Snapshot,
    entries: Iterable[ExportEntry],
    format: str,
    name: str = "medsift",
    named: Named | None = None,
) -> Download:
    """Export `entries`, which may be lazy, in their order. An entry whose record is missing is kept."""
    form = checked_format(format)
    chunks = write_entries(snapshot, entries, form, named)
    return Download(
        filename=f"{file_stem(name)}.{form.extension}",
        media_type=form.media_type if form.packing else f"{form.media_type}; charset=utf-8",
        chunks=form.packing(chunks) if form.packing else chunks,
    )


def file_stem(name: str) -> str:
    """Any name as one that is safe in a header or a folder."""
    return "-".join(re.findall(r"[a-z0-9]+", fold(name)))[:60] or "medsift"


def checked_format(format: str) -> ExportFormat:
    if format not in FORMATS:
        raise UserError(f"There is no export format {format[:30]!r}. Choose from {', '.join(FORMATS)}.")
    if not FORMATS[format].is_available:
        raise UserError(f"This format needs an extra. Install medsift as '/path/to/medsift[{format}]'.")
    return FORMATS[format]


def format_of(path: Path) -> str:
    """The format that a file's name asks for."""
    for format, form in FORMATS.items():
        if path.suffix.lower() == f".{form.extension}":
            return format
    extensions = ", ".join(f".{form.extension}" for form in FORMATS.values())
    raise UserError(f"Choose a format for {path.name}, or end its name in one of {extensions}.")


def resolved(resolution: Resolution) -> Iterator[ExportEntry]:
    """Each paper once, with what the file says of it. One that the index lacks is written as it was read."""
    for entry in resolution.entries:
        if entry.status != "repeated" and (entry.pmid or entry.paper.is_identifiable):
            pmid = entry.pmid or LOCAL_IDS[entry.number - 1]
            record = None if entry.status == "matched" else entry.paper.record(pmid)
            yield ExportEntry(pmid, judgement=entry.label, note=entry.note, tags=entry.tags, record=record)


def listed(pmids: Iterable[int]) -> Iterator[ExportEntry]:
    return (ExportEntry(int(pmid)) for pmid in pmids)


def ranked(results: Iterable[HasScore]) -> Iterator[ExportEntry]:
    return (ExportEntry(result.pmid, rank, result.score) for rank, result in enumerate(results, 1))


def pubmed_links(pmids: Iterable[int]) -> PubmedLinks:
    """Links that together open `pmids` at PubMed, earlier records in earlier links."""
    pmids = pmid_array(islice(pmids, MAX_LINKED_PMIDS + 1)).tolist()
    if len(pmids) > MAX_LINKED_PMIDS:
        raise UserError(f"Links hold at most {MAX_LINKED_PMIDS:,} records. Export a longer list as PMIDs.")
    linked = [pmid for pmid in pmids if not is_local(pmid)]
    left_out = f" References with no PMID ({len(pmids) - len(linked):,}) are left out." * (linked != pmids)
    return PubmedLinks(links=batch_links(list(dict.fromkeys(linked))), notice=ORDER_NOTICE + left_out)


def pubmed_query_link(library: Library, query: str, syntax: Syntax = "auto") -> str | None:
    """A link that runs `query` at PubMed, or None if it is too long for one.

    Numbered lines are written out in full, since PubMed's search history cannot travel in a link.
    """
    return query_url(to_pubmed(parse(query, syntax=syntax).tree, index_lookups(library.snapshot())))
