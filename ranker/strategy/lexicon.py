"""What a strategy needs to know of words: which name no subject, and which are forms of one another."""

import re
from functools import lru_cache
from os.path import commonprefix
from typing import TypeAlias

from indexer.concepts.equivalents import EQUIVALENTS
from indexer.concepts.general_words import is_general
from indexer.query import english
from indexer.stop_words import STOP_WORDS
from indexer.text import words

Phrase: TypeAlias = tuple[str, ...]  # folded words; the last may end in a wildcard
Senses: TypeAlias = frozenset[str]

FUNCTION_WORDS = STOP_WORDS | english.STOP_WORDS

_ENDING_LIST = """
a ae al ally ance ancy ant ants ar ated ation ations e ed ence ent es ia ial ias iasis ic ical ically ics ies
ing ion ions is ive oses osis otic ous s tic um us y
"""
_ENDINGS = frozenset(_ENDING_LIST.split())
_PREFIXES = r"\b(non|anti|multi|post|peri|pre)"
_LOOSE_PREFIX, _CLOSED_PREFIX = (re.compile(rf"{_PREFIXES}{gap}(?=[a-z]{{5}})") for gap in (" ", ""))
_SHORTEST_STEM = 6  # shorter ones join strangers: organ and organic, fibre and fibrosis


def is_word(token: str) -> bool:
    return token.isalnum() and not token.isdigit() and token not in FUNCTION_WORDS


def is_subject_word(token: str) -> bool:
    return len(token) > 1 and is_word(token) and not is_general(token)


@lru_cache(maxsize=65_536)
def stem(word: str) -> str:
    """The word without its ending: `aspergill` for aspergillosis and aspergillus."""
    cuts = range(max(_SHORTEST_STEM, len(word) - 6), len(word))
    found = next((word[:cut] for cut in cuts if word[cut:] in _ENDINGS), word)
    return stem(found) if found != word and found.endswith(("ant", "ent")) else found  # transplant-ation


@lru_cache(maxsize=65_536)
def root(word: str) -> str:
    """One key for a word's numbers, spellings and derived forms."""
    return min((stem(form) for form in english.forms(word.rstrip("*"))), key=lambda key: (len(key), key))


_SENSES = {root(word): root(row[0]) for row in EQUIVALENTS for word in row}
_ROW_OF = {root(word): row for row in EQUIVALENTS for word in row}


@lru_cache(maxsize=65_536)
def sense(word: str) -> str:
    """One key for a word's forms and its equivalents."""
    return _SENSES.get(root(word), root(word))


def equivalents(word: str) -> list[str]:
    """The word in its numbers and spellings, and then the words that stand for it."""
    return list(
        dict.fromkeys(form for each in [word, *_ROW_OF.get(root(word), ())] for form in english.forms(each))
    )


def senses(phrase: Phrase) -> Senses:
    """The same for `ovarian carcinoma` as for `cancer of the ovary`. The A of vitamin A counts."""
    return frozenset(
        sense(w) for w in hyphenations(phrase)[0] if len(w) == 1 or w not in english.STOP_WORDS
    ) - {"s"}


@lru_cache(maxsize=65_536)
def hyphenations(phrase: Phrase) -> list[Phrase]:
    """With its prefixes closed up, as in `posttraumatic`, and then standing apart, if it has any."""
    closed = _LOOSE_PREFIX.sub(r"\1", " ".join(phrase))
    return [tuple(text.split()) for text in dict.fromkeys([closed, _CLOSED_PREFIX.sub(r"\1 ", closed)])]


def natural_order(name: str) -> Phrase:
    """MeSH files `Leishmaniasis, Visceral` under its noun; authors write it the other way round."""
    return tuple(word for part in reversed(name.split(", ")) for word in words(part))


def written(phrase: Phrase) -> str:
    """With the apostrophe that splitting took out of `wilson's disease`."""
    return " ".join(phrase).replace(" s ", "'s ")


def spellings(word: str) -> list[str]:
    """The word in British and American spelling, in the same number."""
    others = [form for form in english.forms(word) if form not in numbers(word)]
    return [word, *others[:: len(numbers(word))]]


def numbers(word: str) -> list[str]:
    return [word, *english.other_number(word)] if len(english.forms(word)) > 1 else [word]


def covers(pattern: Phrase, phrase: Phrase) -> bool:
    """Whether every text with `phrase` has `pattern` too."""
    return f" {' '.join(pattern)} ".replace("* ", "") in f" {' '.join(phrase)} "


def shared_start(forms: list[str]) -> str:
    return commonprefix(forms)  # noqa: RUF071 (by character is what is wanted)
