"""Whether what an entry says agrees with a record. What either leaves out never disagrees."""

import re

from indexer.records.record import Record
from indexer.text import words
from medsift.references.identifiers import doi_spellings
from medsift.references.reference import Reference

MIN_TITLE_WORDS = 5  # a shorter title, such as "Letter to the editor", needs an author as well
MIN_TITLE_LETTERS = 12
MIN_SHARED_WORDS = 0.5


def _titles(record: Record) -> list[list[str]]:
    return [found for title in (record.title, record.vernacular_title) if (found := words(title))]


def same_title(reference: Reference, record: Record) -> bool:
    return "".join(words(reference.stated_title)) in map("".join, _titles(record))


def another_title(reference: Reference, record: Record) -> bool:
    """True if the titles share few words. Databases cut, translate and add to titles.

    A record with only its original title cannot be compared, since the entry may give a translation.
    """
    given = {word for word in words(reference.stated_title) if len(word) > 3}
    known = [{word for word in title if len(word) > 3} for title in _titles(record)]
    if not given or not record.title or same_title(reference, record):
        return False
    return all(len(given & title) < MIN_SHARED_WORDS * max(1, min(len(given), len(title))) for title in known)


def same_doi(reference: Reference, record: Record) -> bool:
    return record.doi.lower() in doi_spellings(reference.paper.doi)


def same_author_and_year(reference: Reference, record: Record) -> bool:
    return reference.paper.year == record.year and _shares_author(reference, record)


def other_authors(reference: Reference, record: Record) -> bool:
    return bool((reference.citation or reference.paper.authors) and record.authors) and not _shares_author(
        reference, record
    )


def names_its_author(reference: Reference, record: Record) -> bool:
    """Among its authors, or in a title such as `Smith 2019`."""
    return _shares_author(reference, record, reference.stated_title)


def _shares_author(reference: Reference, record: Record, beside: str = "") -> bool:
    given = set(words(reference.citation or " ".join([*reference.paper.authors[:100], beside])))
    names = (words(person.last or person.collective) for person in record.authors[:3])
    return any(max(name, key=len) in given for name in names if name)


def title_match_objection(reference: Reference, record: Record) -> str:
    """Why a record with the entry's title may be another paper: a preprint, abstract, reprint or namesake."""
    if not reference.paper.year:
        return "the entry needs its year to confirm it"
    if reference.paper.year not in (record.print_date // 10_000, record.electronic_date // 10_000):
        return f"is from {record.year}" if record.year else "has no year"
    if reference.paper.doi and record.doi and not same_doi(reference, record):
        return "has another DOI"
    if reference.paper.pmcid and record.pmcid and reference.paper.pmcid != record.pmcid:
        return "has another PMCID"
    if other_authors(reference, record):
        return "has other authors"
    volumes = [re.findall(r"\d+", volume)[:1] for volume in (reference.paper.volume, record.volume)]
    if all(volumes) and volumes[0] != volumes[1]:
        return f"is in volume {record.volume}"
    title = words(reference.stated_title or record.display_title)
    if len(title) < MIN_TITLE_WORDS and (
        len("".join(title)) < MIN_TITLE_LETTERS or not _shares_author(reference, record)
    ):
        return "the title is too short to be sure"
    return ""
