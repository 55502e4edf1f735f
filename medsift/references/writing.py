"""Stream entries in an export format, holding one batch of records at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Protocol

from indexer.entities.kinds import Entity
from indexer.records.record import Record, is_local
from medsift.references.entry import ExportEntry
from medsift.references.writers import bibtex, json_lines, medline, ris, table

BATCH_SIZE = 500
Named = Callable[[Record], list[Entity]]


class HasRecords(Protocol):
    def records(self, pmids: list[int], /) -> Iterable[Record]: ...


@dataclass(frozen=True)
class ExportFormat:
    title: str
    extension: str
    media_type: str
    write: Callable[[ExportEntry, Record], str] | None  # None where the PMID is all that is written
    header: str = ""
    lists_entities: bool = False


FORMATS = {
    "pmid": ExportFormat("PMIDs", "txt", "text/plain", None),
    "csv": ExportFormat("CSV", "csv", "text/csv", table.csv_entry, table.HEADER, lists_entities=True),
    "ris": ExportFormat("RIS", "ris", "application/x-research-info-systems", ris.ris_entry),
    "pubmed": ExportFormat("PubMed format", "nbib", "application/nbib", medline.medline_entry),
    "bibtex": ExportFormat("BibTeX", "bib", "application/x-bibtex", bibtex.bibtex_entry),
    "jsonl": ExportFormat(
        "JSON Lines", "jsonl", "application/x-ndjson", json_lines.json_entry, lists_entities=True
    ),
}


def write_entries(
    snapshot: HasRecords, entries: Iterable[ExportEntry], form: ExportFormat, named: Named | None
) -> Iterator[bytes]:
    if form.header:
        yield form.header.encode()
    remaining = iter(entries)
    while batch := list(islice(remaining, BATCH_SIZE)):
        if form.write is None:
            texts = [f"{entry.pmid}\n" for entry in batch if not is_local(entry.pmid)]
        else:
            records = {
                record.pmid: record for record in snapshot.records([e.pmid for e in batch if not e.record])
            }
            # An entry outlives its record, so that no judgement is lost from an export.
            whole = [(e, e.record or records.get(e.pmid) or Record(e.pmid, title=e.title)) for e in batch]
            if named and form.lists_entities:
                whole = [(replace(entry, entities=named(record)), record) for entry, record in whole]
            texts = [form.write(entry, record) for entry, record in whole]
        yield "".join(texts).encode(errors="replace")
