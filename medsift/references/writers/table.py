"""CSV, with the column names that ASReview reads."""

from indexer.entities.kinds import listing
from indexer.records.record import Record
from medsift.files import csv_line
from medsift.references.entry import ExportEntry
from medsift.references.writers import parts

COLUMNS = (
    *("pmid", "rank", "score", "judgement", "included", "note", "tags", "title", "authors", "journal"),
    *("year", "volume", "issue", "pages", "doi", "pmcid", "url", "retracted", "abstract"),
    *("mesh", "keywords", "publication_types", "substances", "grants", "data_banks", *ExportEntry(0).review),
    *ExportEntry(0).named,
    "cited_by",
)
_INCLUDED: dict[str | None, int] = {"relevant": 1, "irrelevant": 0}


# Without the byte-order mark, Excel reads UTF-8 as the local code page.
HEADER = "\N{BYTE ORDER MARK}" + csv_line(COLUMNS)


def csv_entry(entry: ExportEntry, record: Record) -> str:
    lists = (
        *(map(parts.heading_text, record.mesh), record.keywords, parts.publication_types(record)),
        *(parts.substances(record), parts.grants(record), parts.data_banks(record)),
    )
    return csv_line(
        (
            *(
                parts.pmid_of(record),
                entry.rank,
                entry.score,
                entry.judgement,
                _INCLUDED.get(entry.judgement),
            ),
            *(entry.note, "; ".join(entry.tags), parts.title_of(record)),
            *("; ".join(parts.author_names(record)), record.journal, record.year),
            *(record.volume, record.issue, record.pages, record.doi, record.pmcid, parts.url_of(record)),
            *("yes" if record.is_retracted else "", record.abstract, *map("; ".join, lists)),
            *entry.review.values(),
            *(listing(found or []) for found in entry.named.values()),
            entry.cited_by,
        )
    )
