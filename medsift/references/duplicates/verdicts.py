"""Whether two references are one paper."""

from enum import IntEnum
from typing import NamedTuple

from medsift.references.duplicates import likeness
from medsift.references.duplicates.likeness import FEWEST_TITLE_LETTERS, Titles, same
from medsift.references.duplicates.profile import Profile

_PAGES_OF_A_PAPER = range(3, 30)
_MOST_COLUMNISTS = 2


class Certainty(IntEnum):
    """From the surest."""

    PMID = 0
    IDENTIFIER = 1
    PLACE = 2  # the same pages of the same volume
    DESCRIPTION = 3
    DOUBTFUL = 4


class PairVerdict(NamedTuple):
    tie: Certainty
    reason: str = ""  # for the doubt


def verdict(a: Profile, b: Profile) -> PairVerdict | None:
    """None for two papers."""
    if a.pmid and b.pmid:
        return PairVerdict(Certainty.PMID) if a.pmid == b.pmid else None
    titles, authors = likeness.titles(a, b), likeness.same_authors(a, b)
    if a.trial or b.trial:
        return _with_a_registration(a, b, titles)
    if same(a.doi, b.doi) or same(a.pmcid, b.pmcid):
        return _with_one_identifier(a, b, titles, authors)
    if a.notices != b.notices and titles is not Titles.MISSING:
        is_in_one_place = authors and same(a.volume, b.volume) and likeness.same_pages(a, b)
        return _doubt(_notice(a, b)) if is_in_one_place and titles >= Titles.ALIKE else None
    if titles is Titles.SAME:
        return _with_one_title(a, b, authors)
    return _with_other_titles(a, b, titles, authors)


def objection(a: Profile, b: Profile) -> str:
    """Why two references cannot both be copies of a third."""
    if same(a.pmid, b.pmid) is not None:
        return "" if a.pmid == b.pmid else "different PMIDs"
    if a.trial or b.trial:
        return "" if a.trial == b.trial else "different trial numbers"
    if same(a.doi, b.doi):
        is_one = likeness.titles(a, b) is not Titles.UNLIKE or likeness.same_authors(a, b)
        return "" if is_one else "different titles"
    if same(a.doi, b.doi) is False or same(a.pmcid, b.pmcid) is False:
        return "different DOIs" if same(a.doi, b.doi) is False else "different PMCIDs"
    volume, pages = same(a.volume, b.volume), likeness.same_pages(a, b)
    if volume is False or pages is False:
        return "different volumes" if volume is False else "different pages"
    if a.year and b.year and abs(a.year - b.year) > 1:
        return "different years"
    # A column may have one title and page in every issue.
    if likeness.same_issue(a, b) is False and not (pages and _is_no_column(a, b)):
        return "different issues"
    if not (volume and pages):
        if likeness.have_other_abstracts(a, b):
            return "different abstracts"
        if likeness.same_journal(a, b) is False:
            return "different journals"
        if a.is_meeting_abstract != b.is_meeting_abstract and not pages:
            return "only one is a conference abstract"
    return ""


def _is_no_column(a: Profile, b: Profile) -> bool:
    if not _has_telling_title(a, b) or likeness.have_other_abstracts(a, b):
        return False
    is_by_a_team = min(len(a.authors), len(b.authors)) > _MOST_COLUMNISTS
    return is_by_a_team or bool(likeness.same_abstract(a, b)) or _fill_the_same_pages(a, b)


def _with_a_registration(a: Profile, b: Profile, titles: Titles) -> PairVerdict | None:
    """A registration is never its trial's paper. One trial may stand in two registers, under two numbers."""
    if a.trial == b.trial:  # its public and its scientific title may have no word in common
        return PairVerdict(Certainty.IDENTIFIER)
    is_registered_twice = a.trial and b.trial and a.trial[:3] != b.trial[:3]
    if is_registered_twice and titles is Titles.SAME and _has_telling_title(a, b):
        return _doubt("the same title, in two trial registers")
    return None


def _with_one_identifier(a: Profile, b: Profile, titles: Titles, authors: bool | None) -> PairVerdict | None:
    """A DOI is not enough: a meeting's abstracts share one, as can a letter and its reply."""
    if titles is Titles.UNLIKE:
        if not authors:
            return None
        if not (_fill_the_same_pages(a, b) or likeness.same_abstract(a, b)):
            return _doubt("the same DOI, but different titles")
    if (
        a.notices != b.notices
        and titles is not Titles.MISSING
        and not (titles >= Titles.EXTENDED and likeness.same_pages(a, b) and authors is not False)
    ):
        return _doubt(_notice(a, b))
    if authors is False and not (titles is Titles.SAME and _has_telling_title(a, b) and not a.notices):
        return _doubt("the same DOI, but different authors")
    if titles in (Titles.ALIKE, Titles.EXTENDED) and _may_be_neighbours(a, b):
        return _doubt("the same DOI, but the titles differ")
    return PairVerdict(Certainty.IDENTIFIER)


def _may_be_neighbours(a: Profile, b: Profile) -> bool:
    if likeness.have_other_numbers(a, b) or likeness.same_pages(a, b) is False:
        return True
    return (a.is_meeting_abstract or b.is_meeting_abstract) and not likeness.same_abstract(a, b)


def _with_one_title(a: Profile, b: Profile, authors: bool | None) -> PairVerdict | None:
    is_telling = _has_telling_title(a, b)
    volume, pages, journal = same(a.volume, b.volume), likeness.same_pages(a, b), likeness.same_journal(a, b)
    year = same(a.year, b.year)
    is_in_one_place = pages and (volume or (journal and year))
    if authors is False:
        if is_telling and _fill_the_same_pages(a, b) and not objection(a, b):
            return PairVerdict(Certainty.PLACE)
        may_be_one = is_telling and (is_in_one_place or likeness.same_abstract(a, b))
        return _doubt("the same title, but different authors") if may_be_one else None
    if reason := objection(a, b):
        # One difference may be a slip. With two, it is another report, even if of the same study.
        is_elsewhere = [volume, likeness.same_issue(a, b), pages, year].count(False) > 1
        is_nameless = not (is_telling and authors) and not is_in_one_place
        return None if is_elsewhere or is_nameless else _doubt(f"the same title, but {reason}")
    if is_in_one_place and (authors or (is_telling and journal is not False)):
        return PairVerdict(Certainty.PLACE)
    if is_telling and authors and ((journal and (year or volume)) or (year and (volume or pages))):
        return PairVerdict(Certainty.DESCRIPTION)
    if is_telling and journal and likeness.same_abstract(a, b):
        return PairVerdict(Certainty.DESCRIPTION)
    return _doubt("the same title, but too little else to compare") if is_telling or authors else None


def _with_other_titles(a: Profile, b: Profile, titles: Titles, authors: bool | None) -> PairVerdict | None:
    if authors is False or objection(a, b):
        return None
    is_in_one_place = same(a.volume, b.volume) and likeness.same_pages(a, b)
    if titles is Titles.MISSING:
        return (
            _doubt("the same authors and pages, but one has no title")
            if authors and is_in_one_place
            else None
        )
    if authors and not likeness.have_other_numbers(a, b):
        is_translated = a.is_translated or b.is_translated
        is_reworded = is_translated or (titles >= Titles.ALIKE and not likeness.have_other_words(a, b))
        if (is_reworded and _fill_the_same_pages(a, b)) or (is_in_one_place and titles is Titles.EXTENDED):
            return PairVerdict(Certainty.PLACE)
        if titles is Titles.EXTENDED or (
            titles is Titles.ALIKE and (is_in_one_place or likeness.same_journal(a, b))
        ):
            return _doubt("the same authors, and similar titles")
    if (authors or titles >= Titles.ALIKE) and (_fill_the_same_pages(a, b) or likeness.same_abstract(a, b)):
        return _doubt("the same pages or abstract, but different titles")
    return None


def _fill_the_same_pages(a: Profile, b: Profile) -> bool:
    """Letters and abstracts share a page or two, or cite a whole supplement, but two papers share no more."""
    if not (same(a.volume, b.volume) and a.first_page and b.first_page and same(a.last_page, b.last_page)):
        return False
    lengths = (int(each.last_page) - int(each.first_page) + 1 for each in (a, b))
    return a.first_page != "1" and all(length in _PAGES_OF_A_PAPER for length in lengths)


def _has_telling_title(a: Profile, b: Profile) -> bool:
    return min(len("".join(a.title)), len("".join(b.title))) >= FEWEST_TITLE_LETTERS


def _notice(a: Profile, b: Profile) -> str:
    return f"one may be a {min(set(a.notices) ^ set(b.notices))}"


def _doubt(reason: str) -> PairVerdict:
    return PairVerdict(Certainty.DOUBTFUL, reason)
