"""JSON Lines: an object for each record, with the same keys on every line."""

import orjson

from indexer.records.record import Record
from medsift.references.entry import ExportEntry
from medsift.references.particulars import particulars
from medsift.references.writers import parts


def json_entry(entry: ExportEntry, record: Record) -> str:
    fields = {
        "pmid": parts.pmid_of(record),
        "rank": entry.rank,
        "score": entry.score,
        "judgement": entry.judgement,
        "note": entry.note,
        "tags": list(entry.tags),
        "title": parts.title_of(record),
        "authors": parts.author_names(record),
        "journal": record.journal,
        "year": record.year,
        "volume": record.volume,
        "issue": record.issue,
        "pages": record.pages,
        "doi": record.doi,
        "pmcid": record.pmcid,
        "retracted": record.is_retracted,
        "abstract": record.abstract,
        "mesh": [parts.heading_text(heading) for heading in record.mesh],
        "keywords": record.keywords,
        "publication_types": parts.publication_types(record),
        "languages": record.languages,
        "substances": parts.substances(record),
        "grants": parts.grants(record),
        "data_banks": parts.data_banks(record),
        **entry.review,
        "votes": list(entry.votes),
        "sources": list(entry.sources),
        **{
            kinds: None
            if found is None
            else [{"id": each.id, "name": each.name, "hgnc": each.hgnc} for each in found]
            for kinds, found in entry.named.items()
        },
        "cited_by": entry.cited_by,
        **vars(particulars(record)),
    }
    line = orjson.dumps(fields, option=orjson.OPT_SERIALIZE_NUMPY).decode()
    # JSON allows these three raw, but many readers end a line at them.
    return line.replace("\u2028", r"\u2028").replace("\u2029", r"\u2029").replace("\x85", r"\u0085") + "\n"
