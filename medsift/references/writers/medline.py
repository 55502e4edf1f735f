"""PubMed's own tagged format, which reference managers import as `.nbib`."""

import re
from collections.abc import Iterator

from indexer.records.dates import iso_date
from indexer.records.record import Person, Record, is_local
from medsift.references.annotations import annotation_lines
from medsift.references.entry import ExportEntry
from medsift.references.kinds import kind_of
from medsift.references.writers.parts import data_banks, full_name, grants, heading_text, one_line, pmid_of

Field = tuple[str, object]

_WIDTH = 80
_LINE = re.compile(rf"\S.{{0,{_WIDTH - 1}}}(?= |$)|\S+")  # many times quicker than textwrap
# Readers take each line of any other field for a value of its own.
_WRAPPED = {"TI", "TT", "AB", "AD", "JT", "SO"}
_LINK_TAGS = {
    "CommentIn": "CIN",
    "CommentOn": "CON",
    "ErratumIn": "EIN",
    "ErratumFor": "EFR",
    "RetractionIn": "RIN",
    "RetractionOf": "ROF",
    "ExpressionOfConcernIn": "ECI",
    "ExpressionOfConcernFor": "ECF",
    "UpdateIn": "UIN",
    "UpdateOf": "UOF",
}


def medline_entry(entry: ExportEntry, record: Record) -> str:
    lines = [] if pmid_of(record) else ["PMID- "]  # Zotero knows the format by this line
    for tag, value in (*_citation(record), *_indexing(record)):
        if value:
            text = one_line(value)
            lines.append(f"{tag:<4}- " + ("\n      ".join(_LINE.findall(text)) if tag in _WRAPPED else text))
    lines += [f"GN  - {note}" for note in annotation_lines(entry)]
    return "\n".join(lines) + "\n\n"


def _citation(record: Record) -> Iterator[Field]:
    yield "PMID", pmid_of(record)
    yield "OWN", "NOTNLM" if is_local(record.pmid) else "NLM"
    yield from (("STAT", record.status), ("DCOM", record.completed), ("LR", record.revised))
    yield "IS", record.issn and f"{record.issn} ({record.issn_type or 'Undetermined'})"
    yield "IS", record.issn_linking and f"{record.issn_linking} (Linking)"
    yield from (("VI", record.volume), ("IP", record.issue), ("DP", record.date_text or record.year))
    yield from (("TI", record.title), ("PG", record.pages))
    yield from (("LID", f"{location.value} [{location.type}]") for location in record.location_ids)
    yield from (("AB", record.abstract), ("CI", record.copyright))
    for author in record.authors:
        yield from _person(author, "FAU", "AU")
    if book := record.book:
        yield from (("BTI", book.title), ("CTI", book.collection), ("PB", book.publisher))
        yield from (("ISBN", isbn) for isbn in book.isbns)
        for editor in book.editors:
            yield from _person(editor, "FED", "ED")
    yield from (("LA", language) for language in record.languages)
    yield from (("SI", bank) for bank in data_banks(record))
    yield from (("GR", grant) for grant in grants(record))
    yield from (("PT", term.name) for term in record.publication_types)
    yield "PT", book and kind_of(record).name  # or Zotero takes it for an article
    yield from (("TT", record.vernacular_title), ("DEP", record.electronic_date), ("PL", record.country))
    yield from (("TA", record.journal_abbreviation), ("JT", record.journal_title), ("JID", record.nlm_id))


def _person(person: Person, full_tag: str, short_tag: str) -> Iterator[Field]:
    if person.collective:
        yield "CN", person.collective
    else:
        yield from ((full_tag, f"{full_name(person)} {person.suffix}"), (short_tag, person.name))
    yield from (("AD", affiliation) for affiliation in person.affiliations)


def _indexing(record: Record) -> Iterator[Field]:
    yield from (("RN", f"{s.registry_number or 0} ({s.name})") for s in record.substances)
    yield from (("SB", subset) for subset in record.subsets)
    for link in record.links:
        if link.type in _LINK_TAGS:
            yield _LINK_TAGS[link.type], f"{link.source} PMID: {link.pmid}" if link.pmid else link.source
    yield from (("MH", heading_text(heading)) for heading in record.mesh)
    yield "PMC", record.pmcid
    yield from (("OT", keyword) for keyword in record.keywords)
    yield "COIS", record.conflict_of_interest
    for tag, date in (("EDAT", record.entered), ("MHDA", record.mesh_date), ("CRDT", record.created)):
        yield tag, (iso_date(date) or "").replace("-", "/")
    yield from (("AID", f"{i.value} [pii]") for i in record.article_ids if i.type == "pii")
    yield "AID", record.doi and f"{record.doi} [doi]"
    yield from (("PST", record.publication_status), ("SO", _source(record)))


def _source(record: Record) -> str:
    return " ".join(f"{part}." for part in (record.citation, record.doi and f"doi: {record.doi}") if part)
