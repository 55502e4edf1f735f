"""Whether what an entry says agrees with a record. What either leaves out never disagrees."""

import re

from indexer.records.record import Record
from indexer.text import words
from medsift.references.reference import Reference

MIN_TITLE_WORDS = 5  # a shorter title, such as "Letter to the editor", needs an author as well
MIN_TITLE_LETTERS = 12
MIN_SHARED_WORDS = 0.5


def _titles(record: Record) -> list[list[str]]:
    return [found for title in (record.title, record.vernacular_title) if (found := words(title))]


def same_title(reference: Reference, record: Record) -> bool:
    return "".join(words(reference.title)) in map("".join, _titles(record))


def another_title(reference: Reference, record: Record) -> bool:
    """True if the titles share few words. Databases cut, translate and add to titles."""
    given = {word for word in words(reference.title) if len(word) > 3}
    known = [{word for word in title if len(word) > 3} for title in _titles(record)]
    if not given or not known or same_title(reference, record):
        return False
    return all(len(given & title) < MIN_SHARED_WORDS * max(1, min(len(given), len(title))) for title in known)


def other_authors(reference: Reference, record: Record) -> bool:
    return bool(reference.authors.strip() and record.authors) and not _shares_author(reference, record)


def _shares_author(reference: Reference, record: Record) -> bool:
    given = set(words(reference.authors))
    names = (words(person.last or person.collective) for person in record.authors[:3])
    return any(max(name, key=len) in given for name in names if name)


def title_match_objection(reference: Reference, record: Record) -> str:
    """Why a record with the entry's title may be another paper: a preprint, abstract, reprint or namesake."""
    if not reference.year:
        return "the entry has no year to confirm it"
    if reference.year not in (record.print_date // 10_000, record.electronic_date // 10_000):
        return f"is from {record.year}" if record.year else "has no year"
    if reference.doi and record.doi and reference.doi.lower() != record.doi.lower():
        return "has another DOI"
    if reference.pmcid and record.pmcid and reference.pmcid != record.pmcid:
        return "has another PMCID"
    if other_authors(reference, record):
        return "has other authors"
    volumes = [re.findall(r"\d+", volume)[:1] for volume in (reference.volume, record.volume)]
    if all(volumes) and volumes[0] != volumes[1]:
        return f"is in volume {record.volume}"
    title = words(reference.title or record.display_title)
    if len(title) < MIN_TITLE_WORDS and (
        len("".join(title)) < MIN_TITLE_LETTERS or not _shares_author(reference, record)
    ):
        return "the title is too short to be sure"
    return ""
