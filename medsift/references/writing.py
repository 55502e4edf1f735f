"""Stream entries in an export format, holding one batch of records at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import islice

from indexer.entities.kinds import Entity
from indexer.records.record import Record, is_local
from indexer.search.citations import counts_to_show
from indexer.snapshot.snapshot import Snapshot
from medsift.references.entry import ExportEntry
from medsift.references.writers import bibtex, json_lines, medline, ris, table

BATCH_SIZE = 500
Named = Callable[[Record], list[Entity]]


@dataclass(frozen=True)
class ExportFormat:
    title: str
    extension: str
    media_type: str
    write: Callable[[ExportEntry, Record], str] | None  # None where the PMID is all that is written
    header: str = ""
    has_columns: bool = False  # and so has one for what a paper names, and for its citations
    packing: Callable[[Iterator[bytes]], Iterator[bytes]] | None = None  # turns the text into a binary file
    needs: str = ""  # a package that only an extra of the same name as the format installs

    @property
    def is_available(self) -> bool:
        return not self.needs or bool(find_spec(self.needs))


def _as_parquet(lines: Iterator[bytes]) -> Iterator[bytes]:
    from medsift.references.writers.parquet import from_json_lines  # pyarrow is optional

    return from_json_lines(lines)


FORMATS = {
    "pmid": ExportFormat("PMIDs", "txt", "text/plain", None),
    "csv": ExportFormat("CSV", "csv", "text/csv", table.csv_entry, table.HEADER, has_columns=True),
    "ris": ExportFormat("RIS", "ris", "application/x-research-info-systems", ris.ris_entry),
    "pubmed": ExportFormat("PubMed format", "nbib", "application/nbib", medline.medline_entry),
    "bibtex": ExportFormat("BibTeX", "bib", "application/x-bibtex", bibtex.bibtex_entry),
    "jsonl": ExportFormat(
        "JSON Lines", "jsonl", "application/x-ndjson", json_lines.json_entry, has_columns=True
    ),
    "parquet": ExportFormat(
        "Parquet",
        "parquet",
        "application/vnd.apache.parquet",
        json_lines.json_entry,
        has_columns=True,
        packing=_as_parquet,
        needs="pyarrow",
    ),
}


def write_entries(
    snapshot: Snapshot, entries: Iterable[ExportEntry], form: ExportFormat, named: Named | None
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
            if form.has_columns:
                counts = counts_to_show(snapshot, [entry.pmid for entry in batch])
                for (entry, record), count in zip(whole, counts, strict=True):
                    entry.cited_by = None if is_local(entry.pmid) else count
                    entry.entities = named(record) if named else None
            texts = [form.write(entry, record) for entry, record in whole]
        yield "".join(texts).encode(errors="replace")
