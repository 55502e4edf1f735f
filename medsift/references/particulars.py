"""All that is stored of a record beyond its citation and abstract, as `show` and exports give it."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import msgspec
from msgspec.structs import asdict

from indexer.records.dates import iso_date
from indexer.records.record import Person, Record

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
    text: str
    type: str
    language: str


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


def particulars(record: Record) -> Particulars:
    return msgspec.convert(plain_particulars(record), Particulars)


def plain_particulars(r: Record) -> dict[str, Any]:
    """As dictionaries, which an export makes and writes in half the time."""
    identifiers = dict.fromkeys(
        [(each.type, each.value) for each in r.article_ids + r.location_ids + r.other_ids]
    )
    return {
        "version": r.version,
        "author_details": _contributors(r.authors),
        "investigators": r.investigators and _contributors(r.investigators),
        "subjects": r.subjects and _contributors(r.subjects),
        "dates": {
            "print": _iso_date(r.print_date),
            "electronic": _iso_date(r.electronic_date),
            "created": _iso_date(r.created),
            "entered": _iso_date(r.entered),
            "mesh": _iso_date(r.mesh_date),
            "completed": _iso_date(r.completed),
            "revised": _iso_date(r.revised),
            "as_cited": r.date_text,
        },
        "headings": [
            {
                "ui": h.ui,
                "name": h.name,
                "major": h.starred,
                "qualifiers": h.qualifiers
                and [{"ui": q.ui, "name": q.name, "major": q.major} for q in h.qualifiers],
            }
            for h in r.mesh
        ],
        "substance_details": [
            {"ui": s.ui, "name": s.name, "registry_number": registry_number(s.registry_number)}
            for s in r.substances
        ],
        "supplementary_concepts": [
            {"ui": s.ui, "name": s.name, "registry_number": None} for s in r.supplementary
        ],
        "publication_type_ids": [each.ui for each in r.publication_types],
        "references": r.cites and list(dict.fromkeys(r.cites)),
        "linked_records": [asdict(link) | {"pmid": link.pmid or None} for link in r.links],
        "identifiers": [{"type": kind, "value": value} for kind, value in identifiers],
        "journal_details": {
            "title": r.journal_title,
            "iso_abbreviation": r.iso_abbreviation,
            "nlm_id": r.nlm_id,
            "issn": r.issn,
            "issn_type": r.issn_type,
            "issn_linking": r.issn_linking,
            "country": r.country,
        },
        "book": r.book and asdict(r.book) | {"editors": _contributors(r.book.editors)},
        "original_title": r.vernacular_title,
        "other_abstracts": list(map(asdict, r.other_abstracts)),
        "copyright": r.copyright,
        "conflict_of_interest": r.conflict_of_interest,
        "status": r.status,
        "publication_status": r.publication_status,
        "indexing_method": r.indexing_method,
        "subsets": r.subsets,
    }


def registry_number(given: str) -> str | None:
    """NLM writes 0 where a substance has no number."""
    return None if given in ("", "0") else given


def _contributors(people: list[Person]) -> list[dict[str, Any]]:
    return [
        {
            "last": p.last,
            "fore": p.fore,
            "initials": p.initials,
            "suffix": p.suffix,
            "collective": p.collective,
            "affiliations": p.affiliations,
            "orcid": _orcid(p.identifiers) if p.identifiers else None,
            "identifiers": p.identifiers,
        }
        for p in people
    ]


def _orcid(identifiers: list[str]) -> str | None:
    found = next(filter(None, map(_ORCID.fullmatch, identifiers)), None)
    return found and "-".join(found.groups()).upper()
