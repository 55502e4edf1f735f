"""How far two references agree in one of their parts. None means that one of them does not say."""

import re
from collections.abc import Sequence
from enum import IntEnum
from itertools import product

from medsift.references.duplicates.profile import Profile

ALIKE = 0.7  # the share of words in common
FEWEST_TITLE_LETTERS = 20  # a shorter title, such as `Case report`, says little


class Titles(IntEnum):
    UNLIKE = 0
    MISSING = 1
    ALIKE = 2
    EXTENDED = 3  # one adds a subtitle, or the other was cut
    SAME = 4  # but for spelling


def titles(a: Profile, b: Profile) -> Titles:
    if not (a.title and b.title):
        return Titles.MISSING
    pairs = product(filter(None, (a.title, a.other_title)), filter(None, (b.title, b.other_title)))
    return max(_two_titles(*pair) for pair in pairs)


def _two_titles(a: Sequence[str], b: Sequence[str]) -> Titles:
    short, long = sorted(("".join(a), "".join(b)), key=len)
    if short == long:
        return Titles.SAME
    if len(a) == len(b) and all(map(_same_word, a, b)):
        return Titles.SAME
    if len(short) >= FEWEST_TITLE_LETTERS and short in long:
        return Titles.EXTENDED
    stems = [{word[:5] for word in title} for title in (a, b)]
    return Titles.ALIKE if _share(*stems) >= ALIKE else Titles.UNLIKE


def _same_word(a: str, b: str) -> bool:
    """Equal, or a slip or a British spelling apart. A short word or a code, such as `IL6`, must be equal."""
    if a == b:
        return True
    if min(len(a), len(b)) < 5 or not (a + b).isalpha() or a[0] != b[0]:
        return False
    start = next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
    return a[start + 1 :] in (b[start + 1 :], b[start:]) or a[start:] == b[start + 1 :]


def _share(a: set[str], b: set[str]) -> float:
    return 2 * len(a & b) / (len(a) + len(b))


def have_other_numbers(a: Profile, b: Profile) -> bool:
    """Each title has a number or letter that the other lacks, as types 1 and 2 do, or names another part."""
    first, second = ({word for word in each.title if len(word) == 1 or not word.isalpha()} for each in (a, b))
    first, second = (
        {mark for word in marks for mark in re.findall(r"\d+|^[a-z]$", word)} for marks in (first, second)
    )
    parts = [set(re.findall(r"\b(?:part|pt) (\w{1,2})\b", " ".join(each.title))) for each in (a, b)]
    return bool(first - second and second - first) or parts[0] != parts[1]


def have_other_words(a: Profile, b: Profile) -> bool:
    """Each title has a word that the other lacks, as `in children` and `in adults` do."""
    return all(
        any(len(word) > 2 and word[:5] not in "".join(other.title) for word in own.title)
        for own, other in ((a, b), (b, a))
    )


def same_authors(a: Profile, b: Profile) -> bool | None:
    """Most of the shorter list is in the longer, since databases cut lists and misspell names."""
    if not (a.authors and b.authors):
        return None
    short, long = sorted((a.authors, b.authors), key=lambda names: (len(names), names))
    shared = sum(name in long or any(_same_name(name, other) for other in long) for name in short)
    return 2 * shared > len(short) or (2 * shared == len(short) and _same_name(short[0], long[0]))


def _same_name(a: str, b: str) -> bool:
    return _same_word(a, b) or (min(len(a), len(b)) > 3 and (a in b or b in a))


def same_journal(a: Profile, b: Profile) -> bool | None:
    if not (a.journals and b.journals):
        return None
    return any(_abbreviates(x, y) or _abbreviates(y, x) for x, y in product(a.journals, b.journals))


def _abbreviates(short: Sequence[str], long: Sequence[str]) -> bool:
    """`N Engl J Med` and `NEJM` both stand for `New England Journal of Medicine`."""
    if "".join(short) in ("".join(long), "".join(word[0] for word in long)):
        return True
    return len(short) == len(long) and all(map(_shortens, short, long))


def _shortens(short: str, long: str) -> bool:
    letters = iter(long)
    return short[0] == long[0] and all(letter in letters for letter in short)


def same_pages(a: Profile, b: Profile) -> bool | None:
    if not (a.first_page and b.first_page):
        return None
    if a.first_page == b.first_page:
        return True
    if any(_has_no_real_pages(*pair) for pair in ((a, b), (b, a))):
        return None
    if not (a.last_page and b.last_page):
        return False
    shared = min(int(a.last_page), int(b.last_page)) - max(int(a.first_page), int(b.first_page)) + 1
    return a.last_page == b.last_page or shared >= 3  # a slip in the first page


def _has_no_real_pages(a: Profile, other: Profile) -> bool:
    """Pages count from 1 ahead of print and where papers have numbers, and an import may shift the fields."""
    if a.first_page == "1" and a.last_page:
        length = int(other.last_page or 0) - int(other.first_page) + 1
        return not (a.volume and other.last_page) or abs(int(a.last_page) - length) <= 1
    return not a.volume and (a.issue, a.first_page) == (other.volume, other.issue)


def same_issue(a: Profile, b: Profile) -> bool | None:
    return same(a.issue, b.issue) if bool(a.volume) == bool(b.volume) else None


def same_abstract(a: Profile, b: Profile) -> bool | None:
    if min(len(a.abstract), len(b.abstract)) < 20:
        return None
    return _share(set(a.abstract), set(b.abstract)) >= ALIKE


def have_other_abstracts(a: Profile, b: Profile) -> bool:
    """One may be cut short or translated, so this asks for two of a kind with few long words in common."""
    first, second = ({word for word in each.abstract if len(word) > 3} for each in (a, b))
    shortest = min(len(first), len(second))
    return shortest > 2 and 5 * len(first & second) < shortest and not (a.is_translated or b.is_translated)


def same(a: object, b: object) -> bool | None:
    return a == b if a and b else None
