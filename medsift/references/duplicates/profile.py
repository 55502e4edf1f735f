"""A reference reduced to what databases agree on."""

import re
from collections.abc import Iterator
from itertools import pairwise
from sys import intern
from typing import NamedTuple

from indexer.records.record import Person, Record, is_local
from indexer.text import words
from medsift.references.identifiers import doi_spellings
from medsift.references.paper import page_range
from medsift.references.registrations import trial_of

MOST_AUTHORS = 12
MOST_TITLE_WORDS = 80
ABSTRACT_WORDS = 60

# What databases add to a title: `[Review] [45 refs]`, `[German]`, or a note of the paper's own erratum.
_ADDED = re.compile(
    r"\[(?:review|\d+ refs|abstract|letter|editorial|see comments?|references|(?:article )?in \w+"
    r"|\w+(?:ese|ish|ian)|german|french|dutch|czech|greek|hebrew|korean|slovak)\]"
    r"|(?<=\w{3})\W{0,3}\[(?:published )?(?:erratum|correction|retraction|comment)s? (?:appears? )?in\b.*"
    r"|\[abstract no\b.*|\W+(?:with )?discussion\W*$",
    re.IGNORECASE,
)
# Web of Science and Embase mark an erratum only by citing its paper: `(vol 3, pg 5, 2009)`.
_CORRECTED_PAPER = re.compile(r"\((?:vol \d+, |[^()]{3,120}\((?:\w+ )?\d{4}\),? \d).*")
_CORRECTION_OF = re.compile(
    r"^\W*(?:errat\w+|corrigend\w+|(?:\w+ )?correction(?= to\b|:))(?: to\b| for\b)?", re.IGNORECASE
)
_DATE = re.compile(r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\b", re.IGNORECASE)
_TRANSLATED = re.compile(r"(.{20,}?)(?: \[(.{20,})\]\W*| (?:=|TO:) (.{20,}))")
_NOTICES = {
    "correction": r"^(?:\w+ )?(?:errat|corrigend)|^(?:author |publisher )?correction(?: to\b|:|$)"
    r"|\b(?:erratum|corrigendum)\b|\bcorrection\W*$",
    "retraction": r"^retraction\b|\bretraction (?:of|notice|note)\b|expression of concern",
    "reply": r"\b(?:reply|replies|rejoinder|respond)\b|^(?:authors?\W*s? |in )?response\b|\bresponse\W*$",
    "comment": r"^re\b[:.]|\bcomment(?:s|ary)?\b|\bletter\b",
}
_NOTICE = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _NOTICES.items()), re.IGNORECASE)
_MEETING = re.compile(r"(?:conference|meeting) abstract", re.IGNORECASE)
_NUMERALS = {
    word: str(number)
    for series in ("i ii iii iv v vi vii viii ix x", "one two three four five six seven eight nine ten")
    for number, word in enumerate(series.split(), 1)
}
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100}
_SMALL_WORDS = frozenset(
    ["the", "a", "an", "of", "and", "in", "for", "on", "de", "et", "la", "und", "fur", "s"]
)


class Profile(NamedTuple):
    """Profiles sort, which is what makes the result independent of the order of the input."""

    title: tuple[str, ...]
    other_title: tuple[str, ...]  # a translation, or the original
    is_translated: bool
    notices: tuple[str, ...]  # such as `correction`: these repeat the title of the paper that they are about
    authors: tuple[str, ...]
    year: int
    journals: tuple[tuple[str, ...], ...]
    volume: str
    issue: str
    first_page: str
    last_page: str
    doi: str
    pmcid: str
    pmid: int
    trial: str  # only a registration has one
    abstract: tuple[str, ...]
    is_meeting_abstract: bool


def profile_of(record: Record) -> Profile:
    title = _ADDED.sub("", (record.title or record.vernacular_title)[:1_000])
    other_title = record.vernacular_title[:1_000] if record.title else ""
    notices = {str(found.lastgroup) for found in _NOTICE.finditer(title.strip("[ "))}
    if cited := _CORRECTED_PAPER.search(title):
        title, notices = title[: cited.start()], notices | {"correction"}
    if not notices and (both := _TRANSLATED.fullmatch(title)):
        title, other_title = both[1], both[2] or both[3]
    types = " ".join(term.name for term in record.publication_types).lower()
    if "erratum" in types or "correction" in types:
        notices.add("correction")
    names = (record.journal_title, record.journal_abbreviation, record.book.title if record.book else "")
    pages = "" if _DATE.search(record.pages) else record.pages  # a spreadsheet made a date of them
    first_page, last_page = page_range(re.split(r"[,;+ ]", pages.strip(' "'))[0])
    return Profile(
        title=_title_words(_CORRECTION_OF.sub("", title) or title),
        other_title=_title_words(other_title),
        is_translated=title.startswith("[") or bool(other_title),
        notices=tuple(sorted(notices)),
        authors=tuple(filter(None, map(_surname, record.authors[:MOST_AUTHORS]))),
        year=record.year or 0,
        journals=tuple(sorted({journal for name in names for journal in _journal_names(name) if journal})),
        volume=_number(record.volume),
        issue=issue
        if len(issue := _number(record.issue)) < 3
        else "",  # some count on from issue 1 of volume 1
        first_page=_number(first_page),
        last_page=_number(last_page),
        doi=next(iter(doi_spellings(record.doi)), ""),
        pmcid=record.pmcid,
        pmid=0 if is_local(record.pmid) else record.pmid,
        trial=trial_of(record),
        abstract=tuple(map(intern, words(record.abstract_body[:1_000])[:ABSTRACT_WORDS])),
        is_meeting_abstract=bool(_MEETING.search(types)),
    )


def _title_words(title: str) -> tuple[str, ...]:
    return tuple(
        intern(_NUMERALS.get(word, word)) for word in words(title)[:MOST_TITLE_WORDS] if word != "the"
    )


def _surname(person: Person) -> str:
    """The longest word, since databases split and order `van der Berg` and `García López` differently."""
    name = person.last or ("" if " " in person.collective else person.collective)  # `Smith,` is no group
    return max(words(name.replace("'", "").replace("’", "")), key=len, default="")


def _journal_names(name: str) -> Iterator[tuple[str, ...]]:
    """The whole name, and each of its parts: `Chest (London) : the official journal of…`."""
    for part in (name, *re.split(r"[:=\[(/]| - |\. ?Conference\b:?", name)[:2]):
        yield tuple(word for word in words(part)[:20] if word not in _SMALL_WORDS)


def _number(text: str) -> str:
    """`S12`, `12 Suppl 3`, `012` and `xii` are all 12."""
    if re.fullmatch("[ivxlc]+", text := text.lower()):
        values = [_ROMAN[letter] for letter in text]
        return str(sum(-a if a < b else a for a, b in pairwise([*values, 0])))
    return found[0] if (found := re.search(r"[1-9]\d{0,11}", text)) else ""
