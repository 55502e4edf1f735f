"""Find the abbreviations that a text defines in brackets, after Schwartz and Hearst (2003)."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from indexer.stop_words import STOP_WORDS
from indexer.text import fold, words

LONGEST_SHORT_FORM = 10
_BRACKETED = re.compile(rf" [(\[]([^\W_][\w‐‑-]{{1,{LONGEST_SHORT_FORM - 1}}})[)\];,]")
_CLAUSE_END = re.compile(r"[.,;:?!] |[()\[\]\n]")
_WORD_START = re.compile(r"(?<![^\W_])[^\W_]")
_NO_FIRST_WORDS = STOP_WORDS - {"non"}
_LOOKING_BACK = 150  # characters


class Definition(NamedTuple):
    """`text[start:end]` is the long form, and the short form follows it."""

    short: str  # as written
    long: str
    start: int
    end: int


def definitions(text: str, starts: tuple[str, ...] = ("",), capitals: int = 2) -> list[Definition]:
    """Of the short forms that begin with one of the folded `starts`, and have `capitals` or a digit."""
    found = []
    for bracketed in _BRACKETED.finditer(text):
        short, end = bracketed[1], bracketed.start()
        if fold(short).startswith(starts) and sum(map(str.isupper, short)) >= (
            capitals if short.isalpha() else 1
        ):
            clause = _CLAUSE_END.split(text[max(end - _LOOKING_BACK, 0) : end])[-1]
            if long := _long_form("".join(words(short.removesuffix("s"))), clause):
                found.append(Definition(short, long, end - len(long), end))
    return found


def uses(short: str, text: str) -> Iterator[tuple[int, int]]:
    """Where a short form stands, in the singular or the plural. A pattern would need compiling each time."""
    short, end = short.removesuffix("s"), 0
    while (start := text.find(short, end)) >= 0:
        end = start + len(short) + text.startswith("s", start + len(short))
        if not (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()):
            yield start, end


def _long_form(letters: str, clause: str) -> str | None:
    """The last words of the clause that have the letters as initials, or else the fewest that hold them."""
    starts = [word.start() for word in _WORD_START.finditer(clause)]
    fitting = []
    for start in reversed(starts[-min(len(letters) + 5, 2 * len(letters)) :]):
        long, plain = clause[start:], fold(clause[start:])
        parts = words(long)
        if not parts or parts[0] in _NO_FIRST_WORDS or letters in parts or plain[0] != letters[0]:
            continue
        if "".join(part[0] for part in parts if part not in STOP_WORDS) == letters:
            return long
        rest = iter(plain)
        if all(letter in rest for letter in letters) and len(plain) > len(letters) + 1:
            fitting.append(long)
    return fitting[0] if fitting else None
