"""From the fields of an entry, in any format, to a reference. This decides which numbers are PMIDs."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass

from medsift.references.annotations import read_annotations
from medsift.references.identifiers import (
    NotAPmidError,
    bare_number,
    find_doi,
    find_pmcids,
    find_year,
    labelled_pmids,
    linked_doi,
    linked_pmids,
    read_pmid,
)
from medsift.references.reference import Reference

MAX_TITLE_LENGTH = 2_000
MAX_NUMBERS = 10

_FROM_PUBMED = re.compile(r"pubmed|medline|\bnlm\b|\b(?:cmedm|mdc|mnh)\b", re.IGNORECASE)  # last: EBSCO's
# These give their own accession numbers even to the records that they take from MEDLINE.
_FROM_ELSEWHERE = re.compile(r"embase|scopus|proquest|cinahl|psyc|cochrane|central\b", re.IGNORECASE)
_OVID_MEDLINE_LINK = re.compile(
    r"ovid\S{0,200}?[?&]D=(?:med|mes|prem|pmnm)\w{0,9}&\S{0,100}?\bAN=(\d{1,9})(?![\w-])", re.IGNORECASE
)
# Elsewhere in a note, a PMID is often that of a comment or an erratum.
_OWN_PMID_NOTE = re.compile(
    r"(?:^(?:<p>)?(?:pubmed )?pmid ?:? ?|\bPMID: NLM|^pubmed id: ?)(\d{1,9}) ?(?:$|[.;,<]|[a-z]+:)",
    re.IGNORECASE | re.MULTILINE,
)
_OWN_PMCID_NOTE = re.compile(r"^(?:pmid: ?\d+\W{1,3})?pmcid: ?(PMC\d+)", re.IGNORECASE | re.MULTILINE)
_OWN_DOI_NOTE = re.compile(r"^doi: ?(\S+)", re.IGNORECASE | re.MULTILINE)
_MARKUP = re.compile(r"</?(?:i|b|u|em|strong|sub|sup|inf|scp|span|italic)(?: [^<>]{0,80})?>", re.IGNORECASE)


@dataclass(slots=True, kw_only=True)
class Fields:
    """The text of an entry's fields, each empty if it has none."""

    pmid: str = ""  # a field that is named as the PMID
    implied_pmid: str = ""  # where the database that wrote the entry keeps the PMID
    accession: str = ""  # the PMID if the entry came from PubMed
    numbers: Sequence[str] = ()  # fields that hold a PMID in some files and a local number in others
    origin: str = ""  # the names of the database and its provider
    doi: str = ""
    pmcid: str = ""
    links: str = ""
    notes: Sequence[str] = ()
    title: str = ""
    date: str = ""
    authors: str = ""
    volume: str = ""


def make_reference(place: str, fields: Fields) -> Reference:
    notes = "\n".join(fields.notes)
    reference = Reference(
        place,
        doi=find_doi(fields.doi) or linked_doi(fields.links) or find_doi(_first(_OWN_DOI_NOTE, notes)),
        pmcid=_pmcid(fields, notes),
        title=" ".join(_MARKUP.sub("", html.unescape(fields.title[:MAX_TITLE_LENGTH])).split()),
        year=find_year(fields.date),
        authors=fields.authors[:MAX_TITLE_LENGTH],
        volume=fields.volume[:40],
    )
    try:
        reference.pmid = read_pmid(fields.pmid)
    except NotAPmidError as error:
        reference.problem = str(error)
    if not reference.pmid:
        _find_pmid(reference, fields, notes)
    read_annotations(fields.notes, reference)
    return reference


def _find_pmid(reference: Reference, fields: Fields, notes: str) -> None:
    linked = linked_pmids(fields.links)
    noted = set(_OWN_PMID_NOTE.findall(notes))
    from_pubmed = _FROM_PUBMED.search(fields.origin) and not _FROM_ELSEWHERE.search(
        f"{fields.origin} {fields.links}"
    )
    implied = (
        bare_number(fields.implied_pmid),
        linked[0] if len(linked) == 1 else 0,
        int(_first(_OVID_MEDLINE_LINK, fields.links) or 0),
        *labelled_pmids(fields.accession.replace("MEDLINE:", "PMID:"))[:1],  # Web of Science's form
        int(noted.pop()) if len(noted) == 1 else 0,
        bare_number(fields.accession) if from_pubmed else 0,
    )
    reference.pmid = next(filter(None, implied), 0)
    reference.implied = bool(reference.pmid)
    numbers = [
        *implied,
        *linked,
        *map(bare_number, (fields.accession, *fields.numbers)),
        *labelled_pmids(notes),
    ]
    reference.numbers = tuple(dict.fromkeys(filter(None, numbers)))[:MAX_NUMBERS]
    if len(linked) > 1 and not reference.pmid:
        reference.problem = f"it links to several PMIDs, such as {linked[0]} and {linked[1]}"


def _pmcid(fields: Fields, notes: str) -> str:
    if number := bare_number(fields.pmcid):
        return f"PMC{number}"
    for text in (fields.pmcid, " ".join(fields.numbers), _first(_OWN_PMCID_NOTE, notes), fields.links):
        if text and len(pmcids := find_pmcids(text)) == 1:
            return pmcids[0]
    return ""


def _first(pattern: re.Pattern[str], text: str) -> str:
    return found[1] if text and (found := pattern.search(text)) else ""
