"""Take records out: as a file in one of the field's formats, or as links to PubMed."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol

from indexer.errors import UserError
from indexer.text import fold
from medsift.library import Library
from medsift.references.entry import ExportEntry
from medsift.references.pubmed_links import PubmedLink, batch_links, query_url
from medsift.references.writing import FORMATS, write_entries

MAX_LINKED_PMIDS = 10_000
ORDER_NOTICE = "PubMed applies its own order."


class Scored(Protocol):
    pmid: int
    score: float


@dataclass(kw_only=True)
class Download:
    """A file that is written as `chunks` is consumed. Its name is safe in a header or a folder."""

    filename: str
    media_type: str
    chunks: Iterator[bytes]

    @property
    def headers(self) -> dict[str, str]:
        return {"Content-Disposition": f'attachment; filename="{self.filename}"'}


@dataclass(kw_only=True)
class PubmedLinks:
    links: list[PubmedLink]
    notice: str = ORDER_NOTICE


def export(library: Library, entries: Iterable[ExportEntry], format: str, name: str = "medsift") -> Download:
    """Export `entries`, which may be lazy, in their order. An entry whose record is missing is kept."""
    if format not in FORMATS:
        raise UserError(f"There is no export format {format[:30]!r}. Choose from {', '.join(FORMATS)}.")
    form = FORMATS[format]
    stem = "-".join(re.findall(r"[a-z0-9]+", fold(name)))[:60] or "medsift"
    return Download(
        filename=f"{stem}.{form.extension}",
        media_type=f"{form.media_type}; charset=utf-8",
        chunks=write_entries(library.snapshot(), entries, form),
    )


def listed(pmids: Iterable[int]) -> Iterator[ExportEntry]:
    return (ExportEntry(int(pmid)) for pmid in pmids)


def ranked(results: Iterable[Scored]) -> Iterator[ExportEntry]:
    return (ExportEntry(result.pmid, rank, result.score) for rank, result in enumerate(results, 1))


def pubmed_links(pmids: Iterable[int]) -> PubmedLinks:
    """Links that together open `pmids` at PubMed, earlier records in earlier links."""
    distinct = list(dict.fromkeys(map(int, pmids)))
    if len(distinct) > MAX_LINKED_PMIDS:
        raise UserError(f"Links hold at most {MAX_LINKED_PMIDS:,} records. Export a longer list as PMIDs.")
    return PubmedLinks(links=batch_links(distinct))


def pubmed_query_link(query: str) -> str | None:
    """A link that runs `query` at PubMed, or None if it is too long for one."""
    return query_url(query)
