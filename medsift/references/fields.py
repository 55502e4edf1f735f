"""From the fields of an entry, in any format, to a reference. This decides which numbers are PMIDs."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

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
    without_entities,
)
from medsift.references.names import split_names
from medsift.references.paper import Paper, page_range
from medsift.references.reference import Reference
from medsift.references.registrations import REGISTRATION, first_registration, is_register
from medsift.references.source import JournalSource, read_source
from medsift.references.stated_pmids import ABOUT_ANOTHER, lone_pmids, noted_pmids

MAX_TITLE_LENGTH = 2_000
MAX_ABSTRACT_LENGTH = 50_000
MAX_NAME_LENGTH = 500
MAX_LISTED = 5_000  # authors or keywords
MAX_NUMBERS = 10

_FROM_PUBMED = re.compile(r"pubmed|medline|\bnlm\b|\b(?:cmedm|mdc|mnh)\b", re.IGNORECASE)  # last: EBSCO's
# These give their own accession numbers even to the records that they take from MEDLINE.
_FROM_ELSEWHERE = re.compile(r"embase|scopus|proquest|cinahl|psyc|cochrane|central\b", re.IGNORECASE)
_OVID_MEDLINE_LINK = re.compile(
    r"ovid\S{0,200}?[?&]D=(?:med|mes|prem|pmnm)\w{0,9}&\S{0,100}?\bAN=(\d{1,9})(?![\w-])", re.IGNORECASE
)
_PMCID_NOTE = re.compile(r"\bpmcid: ?(PMC\d+)", re.IGNORECASE)
_DOI_NOTE = re.compile(r"^doi: ?(\S+)", re.IGNORECASE | re.MULTILINE)
_ATTRIBUTES = r"(?: [\w:-]{1,20}=[^<>]{0,200})? ?/?>"
_INLINE_MARKUP = re.compile(
    rf"</?(?:jats:|ovid:)?(?:i|b|u|em|strong|sub|sup|inf|scp?|span|italic|bold){_ATTRIBUTES}", re.IGNORECASE
)
_BLOCK_MARKUP = re.compile(
    rf"</?(?:jats:[\w-]+|p|br|div|h\d|sec|title|abstract(?:text)?|copyrightinformation){_ATTRIBUTES}",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"\W{0,3}(?:n/?a|null|undefined|untitled|anon(?:ymous)?|et al|others|no pagination(?: specified)?|n\.pag"
    r"|(?:title |abstract )?not available"
    r"|no (?:title|abstract|authors?)(?: name)?(?: available| listed)?)?\W{0,3}",
    re.IGNORECASE,
)
_CONTROL = re.compile(r"\x1b\[[\d;]*m|[\x00-\x1f\x7f]")
_ISSN = re.compile(r"\d{4}-\d{3}[\dX]\b")


@dataclass(slots=True, kw_only=True)
class Fields:
    """An entry's values for each role, best first."""

    pmid: Sequence[str] = ()  # a field that is named as the PMID
    implied_pmid: Sequence[str] = ()  # where the database that wrote the entry keeps the PMID
    accession: Sequence[str] = ()  # the PMID if the entry came from PubMed
    numbers: Sequence[str] = ()  # fields that hold a PMID in some files and a local number in others
    others: Sequence[str] = ()  # fields with no role, which may yet say that they hold a PMID
    origin: Sequence[str] = ()  # the names of the database and its provider
    doi: Sequence[str] = ()
    pmcid: Sequence[str] = ()
    trial: Sequence[str] = ()  # a registration's own number
    links: Sequence[str] = ()
    notes: Sequence[str] = ()  # a database's or a tool's
    note: Sequence[str] = ()  # the user's own
    title: Sequence[str] = ()
    abstract: Sequence[str] = ()
    authors: Sequence[str] = ()  # a name in each
    author_list: Sequence[str] = ()  # all the names in one
    journal: Sequence[str] = ()
    source: Sequence[str] = ()  # the journal, date, volume and pages in one
    date: Sequence[str] = ()
    volume: Sequence[str] = ()
    issue: Sequence[str] = ()
    pages: Sequence[str] = ()
    last_page: Sequence[str] = ()
    keywords: Sequence[str] = ()
    types: Sequence[str] = ()


def gather(roles: Mapping[str, Iterable[str]], values: Callable[[str], Iterable[str]]) -> Fields:
    """`roles` gives a format's names for each role, and `values` what an entry has under a name."""
    return Fields(
        **{
            role: [value for name in names for value in values(name) if value]
            for role, names in roles.items()
        }
    )


def role_names(**roles: str) -> dict[str, list[str]]:
    return {role: names.split() for role, names in roles.items()}


def make_reference(place: str, fields: Fields) -> Reference:
    notes = [line.strip() for note in fields.notes for line in note.split("\n")]
    reference = Reference(place, paper=describe(fields))
    for value in fields.pmid:
        try:
            reference.pmid = reference.pmid or read_pmid(value)
        except NotAPmidError as error:
            reference.problem = reference.problem or str(error)
    if reference.pmid:
        reference.problem = ""
    elif registration := _as_registration(reference.paper, fields):
        reference.paper = registration  # any PMID in it is that of a paper about the trial
    else:
        _find_pmid(reference, fields, notes)
    read_annotations(notes, reference)
    reference.note = next(iter(fields.note), reference.note)
    return reference


def describe(fields: Fields) -> Paper:
    links, notes = " ".join(fields.links), "\n".join(fields.notes)
    source = read_source(fields.source[0]) if fields.source else JournalSource()
    names = fields.authors or next(filter(None, map(split_names, fields.author_list)), ())
    return Paper(
        title=_first(fields.title, MAX_TITLE_LENGTH),
        abstract=_first(fields.abstract, MAX_ABSTRACT_LENGTH),
        authors=tuple(filter(None, map(_plain, names[:MAX_LISTED]))),
        journal=_first(fields.journal) or _plain(source.journal),
        year=find_year(" ".join(fields.date)) or source.year,
        volume=_number(fields.volume) or source.volume,
        issue=_number([issue for issue in fields.issue if not _ISSN.match(issue)]) or source.issue,
        pages=_pages(_number(fields.pages) or source.pages, _number(fields.last_page)),
        doi=find_doi(" ".join(fields.doi))
        or linked_doi(links)
        or find_doi(_found(_DOI_NOTE, notes))
        or find_doi(" ".join(re.findall(r"\bdoi: ?\S+", " ".join(fields.source), re.IGNORECASE))),
        pmcid=_pmcid(fields, notes, links),
        keywords=_items(fields.keywords),
        publication_types=_items(fields.types),
    )


def _as_registration(paper: Paper, fields: Fields) -> Paper | None:
    """None for what appeared in a journal, whatever trial it names."""
    if paper.volume or paper.pages or paper.pmcid or (paper.journal and not is_register(paper.journal)):
        return None
    links = fields.links if is_register(" ".join([paper.journal, *fields.origin])) else ()
    places = (*fields.trial, *fields.accession, paper.journal, *paper.authors[:1], *links)
    if not (found := first_registration(places)) or (paper.doi and not first_registration([paper.doi])):
        return None
    return replace(
        paper,
        trial=found.number,
        journal=" ".join(found),  # so that every list shows the number, and every format keeps it
        authors=tuple(name for name in paper.authors if not first_registration([name])),
        publication_types=tuple(dict.fromkeys((REGISTRATION, *paper.publication_types))),
    )


def _plain(text: str, most: int = MAX_NAME_LENGTH) -> str:
    text = without_entities(text[:most])
    if "<" in text:
        text = _BLOCK_MARKUP.sub(" ", _INLINE_MARKUP.sub("", text))
    text = " ".join((text if text.isprintable() else _CONTROL.sub(" ", text)).split())
    return "" if _PLACEHOLDER.fullmatch(text) else text


def _first(values: Sequence[str], most: int = MAX_NAME_LENGTH) -> str:
    for value in values:
        if text := _plain(value, most):
            return text
    return ""


def _number(values: Sequence[str]) -> str:
    """Spreadsheets and data frames write 12 as `12.0` or `="12"`."""
    text = _first(values)
    return found[found.lastindex or 0] if (found := re.fullmatch(r'(\d+)\.0|="(.*)"', text)) else text


def _items(values: Sequence[str]) -> tuple[str, ...]:
    items = re.split(r"[;|\n]", without_entities("\n".join(values)))[:MAX_LISTED] if values else ()
    return tuple(dict.fromkeys(filter(None, map(_plain, items))))


def _pages(first: str, last: str) -> str:
    pages = re.sub(r" ?[-‐–—]+ ?", "-", first).removeprefix("pp. ").removeprefix("p. ").strip("-")
    pages = f"{pages}-{last}" if pages and last and "-" not in pages else pages or last
    return "-".join(dict.fromkeys(filter(None, page_range(pages))))


def _find_pmid(reference: Reference, fields: Fields, notes: list[str]) -> None:
    links, origin = " ".join(fields.links), " ".join(fields.origin)
    linked = linked_pmids(links)
    from_pubmed = _FROM_PUBMED.search(origin) and not _FROM_ELSEWHERE.search(f"{origin} {links}")
    own_notes = [note for note in notes if not ABOUT_ANOTHER.search(note)]
    implied = (
        *map(bare_number, fields.implied_pmid),
        _only(linked),
        int(_found(_OVID_MEDLINE_LINK, links) or 0),
        _only(lone_pmids([*fields.accession, *fields.numbers, *fields.links])),
        _only(noted_pmids(notes)),
        *(map(bare_number, fields.accession) if from_pubmed else ()),
        *(map(bare_number, fields.numbers) if "MED" in fields.source else ()),  # Europe PMC's name for PubMed
        _only(lone_pmids(fields.others)),
        # A link in a note is as likely to lead to another paper.
        _only(lone_pmids([*own_notes, *fields.keywords, *fields.types], links=False)),
    )
    reference.pmid = next(filter(None, implied), 0)
    reference.implied = bool(reference.pmid)
    numbers = [
        *implied,
        *linked,
        *map(bare_number, (*fields.accession, *fields.numbers)),
        *labelled_pmids("\n".join(notes)),
    ]
    reference.numbers = tuple(dict.fromkeys(filter(None, numbers)))[:MAX_NUMBERS]
    if len(linked) > 1 and not reference.pmid:
        reference.problem = f"it links to several PMIDs, such as {linked[0]} and {linked[1]}"


def _only(pmids: Iterable[int]) -> int:
    first, *others = list(pmids) or [0]
    return 0 if others else first


def _pmcid(fields: Fields, notes: str, links: str) -> str:
    if fields.pmcid and (number := bare_number(fields.pmcid[0])):
        return f"PMC{number}"
    for text in (" ".join(fields.pmcid), " ".join(fields.numbers), _found(_PMCID_NOTE, notes), links):
        if text and len(pmcids := find_pmcids(text)) == 1:
            return pmcids[0]
    return ""


def _found(pattern: re.Pattern[str], text: str) -> str:
    return found[1] if text and (found := pattern.search(text)) else ""
