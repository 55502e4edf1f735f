"""RIS, with the PMID where EndNote keeps it and the judgement where ASReview reads it."""

from indexer.records.record import Record
from medsift.references.annotations import ASREVIEW_NOTES, annotation_lines
from medsift.references.entry import ExportEntry
from medsift.references.pubmed_links import record_url
from medsift.references.writers.parts import full_name, heading_text, one_line, page_range, title_of


def ris_entry(entry: ExportEntry, record: Record) -> str:
    first_page, last_page = page_range(record.pages)
    book = record.book
    fields: list[tuple[str, object]] = [
        ("TY", "JOUR" if not book else "BOOK" if book.title == record.title else "CHAP"),
        ("TI", title_of(record)),
        # A final comma keeps reference managers from splitting a group's name.
        *(
            ("AU", f"{p.collective}," if p.collective else ", ".join(filter(None, (full_name(p), p.suffix))))
            for p in record.authors
        ),
        ("T2", book.title if book else record.journal_title or record.journal),
        ("J2", record.journal_abbreviation),
        ("PY", record.year),
        ("VL", record.volume),
        ("IS", record.issue),
        ("SP", first_page),
        ("EP", last_page),
        ("PB", book and book.publisher),
        ("SN", record.issn),
        ("AB", record.abstract),
        *(("KW", keyword) for keyword in [*map(heading_text, record.mesh), *record.keywords]),
        ("LA", "; ".join(record.languages)),
        ("DO", record.doi),
        ("AN", record.pmid),
        ("C2", record.pmcid),
        ("DB", "PubMed"),
        ("UR", record_url(record.pmid)),
    ]
    lines = [f"{tag}  - {one_line(value)}" for tag, value in fields if value]
    notes = ["Retracted"] * record.is_retracted + annotation_lines(entry)
    if entry.judgement or entry.note or entry.tags:
        notes.insert(0, ASREVIEW_NOTES.get(entry.judgement, "ASReview_not_seen"))
    return "\r\n".join([*lines, *(f"N1  - {note}" for note in notes), "ER  - ", "", ""])
