"""JSON Lines: an object for each record, with the same keys on every line."""

import orjson

from indexer.records.record import Record
from medsift.references.entry import ExportEntry
from medsift.references.particulars import plain_particulars
from medsift.references.writers import parts

# JSON allows these three raw, but many readers end a line at them.
_LINE_BREAKS = [(chr(code).encode(), b"\\u%04x" % code) for code in (0x2028, 0x2029, 0x85)]


def json_entry(entry: ExportEntry, record: Record) -> bytes:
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
        **plain_particulars(record),
    }
    line = orjson.dumps(fields, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE)
    for raw, escaped in _LINE_BREAKS:
        at = line.find(raw[-1])  # one byte is found far sooner than three
        while at >= 0 and not line.endswith(raw, 0, at + 1):
            at = line.find(raw[-1], at + 1)
        if at >= 0:
            line = line.replace(raw, escaped)
    return line
