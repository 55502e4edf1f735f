"""Stream entries in an export format, holding one batch of records at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import islice

from indexer.entities.kinds import Entity
from indexer.records.record import Record, is_local
from indexer.search.citations import counts_to_show
from indexer.snapshot.snapshot import Snapshot
from indexer.stores.record_store import decode_record
from indexer.threads import one_ahead
from medsift.references.entry import ExportEntry
from medsift.references.writers import bibtex, json_lines, medline, ris, table

BATCH_SIZE = 500
Named = Callable[[Record], list[Entity]]


@dataclass(frozen=True)
class ExportFormat:
    title: str
    extension: str
    media_type: str
    write: Callable[[ExportEntry, Record], str | bytes] | None  # None where the PMID is all that is written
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
    batches = iter(lambda: list(islice(remaining, BATCH_SIZE)), [])
    if not (write := form.write):
        yield from (
            "".join([f"{e.pmid}\n" for e in batch if not is_local(e.pmid)]).encode() for batch in batches
        )
        return

    def read(batch: list[ExportEntry]) -> tuple[list[ExportEntry], list[bytes]]:
        if form.has_columns:
            for entry, count in zip(batch, counts_to_show(snapshot, [e.pmid for e in batch]), strict=True):
                entry.cited_by = None if is_local(entry.pmid) else count
        return batch, list(snapshot.encoded_records([entry.pmid for entry in batch if not entry.record]))

    for batch, encoded in one_ahead(read, batches):
        written = []
        for entry, record in _with_records(batch, map(decode_record, encoded)):
            entry.entities = named(record) if named and form.has_columns else None
            text = write(entry, record)
            written.append(text if isinstance(text, bytes) else text.encode(errors="replace"))
        yield b"".join(written)


def _with_records(
    batch: list[ExportEntry], records: Iterator[Record]
) -> Iterator[tuple[ExportEntry, Record]]:
    """One at a time, since the garbage collector would scan a whole batch of them again and again."""
    upcoming = next(records, None)
    for entry in batch:
        if not entry.record and upcoming and upcoming.pmid == entry.pmid:
            yield entry, upcoming
            upcoming = next(records, None)
        else:  # an entry outlives its record, so that no judgement is lost from an export
            yield entry, entry.record or Record(entry.pmid, title=entry.title)
