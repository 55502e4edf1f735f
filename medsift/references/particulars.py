"""All that is stored of a record beyond its citation and abstract, as `show` and exports give it.

These are made for millions of records in an export, so they are filled by position.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from indexer.records.dates import iso_date
from indexer.records.record import Book, Person, Record

_ORCID = re.compile(r"(?:.*orcid\.org/)?(\d{4})-?(\d{4})-?(\d{4})-?(\d{3}[\dX])/?", re.IGNORECASE)
_iso_date = lru_cache(1 << 15)(iso_date)


@dataclass
class Contributor:
    last: str
    fore: str
    initials: str
    suffix: str
    collective: str  # a group's name, which is then all that it has
    affiliations: list[str]
    orcid: str | None
    identifiers: list[str]  # as NLM has them


@dataclass
class Dates:
    """As YYYY-MM-DD. A missing month or day counts as the first."""

    print: str | None
    electronic: str | None
    created: str | None  # [crdt]
    entered: str | None  # [edat]
    mesh: str | None  # [mhda]
    completed: str | None  # [dcom]
    revised: str | None  # [lr]
    as_cited: str


@dataclass
class Qualifier:
    ui: str
    name: str
    major: bool


@dataclass
class MeshTerm:
    ui: str
    name: str
    major: bool  # its own mark, whatever its qualifiers have
    qualifiers: list[Qualifier]


@dataclass
class Concept:
    ui: str
    name: str
    registry_number: str | None


@dataclass
class Journal:
    title: str
    iso_abbreviation: str
    nlm_id: str
    issn: str
    issn_type: str
    issn_linking: str
    country: str


@dataclass
class SourceBook:
    title: str
    collection: str
    publisher: str
    place: str
    isbns: list[str]
    editors: list[Contributor]


@dataclass
class LinkedRecord:
    type: str  # NLM's RefType, such as CommentIn
    pmid: int | None
    source: str
    note: str


@dataclass
class OtherId:
    type: str
    value: str


@dataclass
class OtherText:
    type: str
    language: str
    text: str


@dataclass
class Particulars:
    version: int
    author_details: list[Contributor]
    investigators: list[Contributor]
    subjects: list[Contributor]  # people whom it is about
    dates: Dates
    headings: list[MeshTerm]
    substance_details: list[Concept]
    supplementary_concepts: list[Concept]
    publication_type_ids: list[str]
    references: list[int]  # those that have a PMID
    linked_records: list[LinkedRecord]
    identifiers: list[OtherId]
    journal_details: Journal
    book: SourceBook | None
    original_title: str
    other_abstracts: list[OtherText]
    copyright: str
    conflict_of_interest: str
    status: str
    publication_status: str
    indexing_method: str
    subsets: list[str]


def particulars(r: Record) -> Particulars:
    dates = (r.print_date, r.electronic_date, r.created, r.entered, r.mesh_date, r.completed, r.revised)
    return Particulars(
        r.version,
        _contributors(r.authors),
        _contributors(r.investigators),
        _contributors(r.subjects),
        Dates(*map(_iso_date, dates), r.date_text),  # type: ignore[call-arg, arg-type]
        [
            MeshTerm(h.ui, h.name, h.starred, [Qualifier(q.ui, q.name, q.major) for q in h.qualifiers])
            for h in r.mesh
        ],
        [Concept(s.ui, s.name, registry_number(s.registry_number)) for s in r.substances],
        [Concept(each.ui, each.name, None) for each in r.supplementary],
        [each.ui for each in r.publication_types],
        list(dict.fromkeys(r.cites)),
        [LinkedRecord(link.type, link.pmid or None, link.source, link.note) for link in r.links],
        [
            OtherId(*each)
            for each in dict.fromkeys(
                [(i.type, i.value) for i in r.article_ids + r.location_ids + r.other_ids]
            )
        ],
        Journal(
            r.journal_title, r.iso_abbreviation, r.nlm_id, r.issn, r.issn_type, r.issn_linking, r.country
        ),
        _book(r.book) if r.book else None,
        r.vernacular_title,
        [OtherText(each.type, each.language, each.text) for each in r.other_abstracts],
        r.copyright,
        r.conflict_of_interest,
        r.status,
        r.publication_status,
        r.indexing_method,
        r.subsets,
    )


def registry_number(given: str) -> str | None:
    """NLM writes 0 where a substance has no number."""
    return None if given in ("", "0") else given


def _contributors(people: list[Person]) -> list[Contributor]:
    return [
        Contributor(
            p.last,
            p.fore,
            p.initials,
            p.suffix,
            p.collective,
            p.affiliations,
            _orcid(p.identifiers) if p.identifiers else None,
            p.identifiers,
        )
        for p in people
    ]


def _orcid(identifiers: list[str]) -> str | None:
    found = next(filter(None, map(_ORCID.fullmatch, identifiers)), None)
    return found and "-".join(found.groups()).upper()


def _book(book: Book) -> SourceBook:
    editors = _contributors(book.editors)
    return SourceBook(book.title, book.collection, book.publisher, book.place, book.isbns, editors)
