"""Words as Ovid can ask for them and PubMed cannot: groups near each other, and wildcards for one letter.

A term holds such a pattern as text, such as `(hip OR knee) ADJ3 tumo?r*`. Its words are folded, so a word
in capitals is an operator. `*` is any letters, `?` is one or none, and `#` is exactly one.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import groupby
from typing import TypeAlias

from indexer.text import fold

MAX_WITHIN = 99  # Ovid's own limit
MAX_NESTING = 20
WILDCARD = re.compile(r"[*?#]")
_WORD = re.compile(r"(?:[^\W_]|[*?#])+")
_TOKEN = re.compile(r"[()]|[^\s()]+")
_ADJ = re.compile(r"ADJ([1-9][0-9]?)?")
# In a phrase, Ovid takes any of these for any other.
STOP_WORDS = ("and", "as", "for", "from", "is", "of", "that", "the", "this", "to", "was", "were")
_EXPRESSIONS = str.maketrans({"*": ".*", "?": ".?", "#": "."})


@dataclass(frozen=True)
class Phrase:
    words: tuple[str, ...]


@dataclass(frozen=True)
class Either:
    options: tuple["Pattern", ...]


@dataclass(frozen=True)
class Near:
    """In either order, with fewer than `within` words between. With 0, `right` directly follows `left`."""

    left: "Pattern"
    right: "Pattern"
    within: int


Pattern: TypeAlias = Phrase | Either | Near


def phrase_of(text: str) -> Phrase:
    return Phrase(tuple(_WORD.findall(re.sub(r"\*{2,}", "*", fold(text)))))


def options(pattern: Pattern) -> tuple[Pattern, ...]:
    return pattern.options if isinstance(pattern, Either) else (pattern,)


def either(patterns: Iterable[Pattern]) -> Pattern:
    flat = tuple(dict.fromkeys(option for pattern in patterns for option in options(pattern)))
    return flat[0] if len(flat) == 1 else Either(flat)


def near(left: Pattern, right: Pattern, within: int) -> Pattern:
    """Raises ValueError if that makes the pattern too deep."""
    if not within and isinstance(left, Phrase) and isinstance(right, Phrase):
        return Phrase(left.words + right.words)
    if max(_nesting(left), _nesting(right)) >= MAX_NESTING:
        raise ValueError(f"There are more than the limit of {MAX_NESTING} adj within each other")
    return Near(left, right, within)


def _nesting(pattern: Pattern) -> int:
    if isinstance(pattern, Near):
        return 1 + max(_nesting(pattern.left), _nesting(pattern.right))
    return max(map(_nesting, pattern.options)) if isinstance(pattern, Either) else 0


def phrases(pattern: Pattern) -> list[Phrase]:
    if isinstance(pattern, Phrase):
        return [pattern]
    parts = pattern.options if isinstance(pattern, Either) else (pattern.left, pattern.right)
    return [phrase for part in parts for phrase in phrases(part)]


def with_any_stop_word(pattern: Pattern) -> Pattern:
    """The pattern as Ovid searches it, so that `risk for falls` also finds `risk of falls`."""
    if isinstance(pattern, Either):
        return Either(tuple(map(with_any_stop_word, pattern.options)))
    if isinstance(pattern, Near):
        return Near(with_any_stop_word(pattern.left), with_any_stop_word(pattern.right), pattern.within)
    if len(pattern.words) <= 1:
        return pattern
    found: list[Pattern] = []
    for is_stop, group in groupby(pattern.words, STOP_WORDS.__contains__):
        run = tuple(group)
        found += list(map(_or_another, run)) if is_stop else [Phrase(run)]
    return reduce(lambda left, right: Near(left, right, 0), found)


def _or_another(stop_word: str) -> Pattern:
    """The one that was typed comes first."""
    return Either(tuple(Phrase((word,)) for word in dict.fromkeys((stop_word, *STOP_WORDS))))


def expression(word: str) -> str:
    """Folded words hold nothing that needs escaping. `\\w*` would be a hundred times slower in Tantivy."""
    return word.translate(_EXPRESSIONS)


def stem(word: str) -> str:
    return WILDCARD.split(word, maxsplit=1)[0]


def written(pattern: Pattern) -> str:
    if isinstance(pattern, Phrase):
        return " ".join(pattern.words)
    if isinstance(pattern, Either):
        return " OR ".join(map(_bracketed, pattern.options))
    return f"{_bracketed(pattern.left)} ADJ{pattern.within or ''} {_bracketed(pattern.right)}"


def _bracketed(pattern: Pattern) -> str:
    return written(pattern) if isinstance(pattern, Phrase) else f"({written(pattern)})"


@lru_cache(maxsize=256)
def read_pattern(text: str) -> Pattern:
    """The reverse of `written`. Raises ValueError with the reason."""
    tokens = [")", *reversed(_TOKEN.findall(text))]
    pattern = _read_group(tokens, 0)
    if tokens:
        raise ValueError("The brackets in the pattern do not match")
    return pattern


def _read_group(tokens: list[str], depth: int) -> Pattern:
    if depth > 2 * MAX_NESTING:
        raise ValueError("The pattern has too many brackets within each other")
    found = [_read_operand(tokens, depth)]
    while tokens and (token := tokens.pop()) != ")":
        if token == "OR":
            found.append(_read_operand(tokens, depth))
        elif adj := _ADJ.fullmatch(token):
            found[-1] = near(found[-1], _read_operand(tokens, depth), int(adj[1] or 0))
        else:
            raise ValueError("The pattern needs OR or ADJ between its parts")
        if not tokens:
            raise ValueError("The brackets in the pattern do not match")
    return either(found)


def _read_operand(tokens: list[str], depth: int) -> Pattern:
    if tokens and tokens[-1] == "(":
        tokens.pop()
        return _read_group(tokens, depth + 1)
    run = []
    while tokens and tokens[-1] not in ("(", ")", "OR") and not _ADJ.fullmatch(tokens[-1]):
        run.append(tokens.pop())
    if not (phrase := phrase_of(" ".join(run))).words:
        raise ValueError("The pattern lacks a word")
    return phrase


Places = set[tuple[int, int]]  # each from a first word up to, but not including, another


def finder(pattern: Pattern) -> Callable[[Sequence[str]], Places]:
    """A function that gives every place in a run of folded words where the pattern stands."""
    if isinstance(pattern, Near):
        return _near_finder(finder(pattern.left), finder(pattern.right), pattern.within)
    listed = options(pattern)
    single = [option.words[0] for option in listed if isinstance(option, Phrase) and len(option.words) == 1]
    finders = [_phrase_finder(["|".join(single)])] if single else []
    finders += [
        _phrase_finder(option.words) if isinstance(option, Phrase) else finder(option)
        for option in listed
        if not isinstance(option, Phrase) or len(option.words) > 1
    ]
    return lambda text: set().union(*(find(text) for find in finders))


def _phrase_finder(words: Sequence[str]) -> Callable[[Sequence[str]], Places]:
    first, *others = [re.compile(expression(word)).fullmatch for word in words]

    def find(text: Sequence[str]) -> Places:
        starts = [n for n, found in enumerate(map(first, text[: len(text) - len(others)])) if found]
        return {
            (n, n + len(words))
            for n in starts
            if n + len(words) <= len(text) and all(fits(text[n + k]) for k, fits in enumerate(others, 1))
        }

    return find


def _near_finder(
    left: Callable[[Sequence[str]], Places], right: Callable[[Sequence[str]], Places], within: int
) -> Callable[[Sequence[str]], Places]:
    def find(text: Sequence[str]) -> Places:
        if not (lefts := left(text)):
            return set()
        rights = right(text)
        orders = ((lefts, rights), (rights, lefts)) if within else ((lefts, rights),)
        return {
            (start, end)
            for earlier, later in orders
            for start, stop in earlier
            for resume, end in later
            if 0 <= resume - stop < max(within, 1)
        }

    return find
