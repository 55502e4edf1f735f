"""Where a query's words stand in a text, as spans of plain text. Markup is the page's business."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from indexer.query import Node, Term
from indexer.query.adjacency import expression, phrases, read_pattern, stem
from indexer.query.tree import wanted_terms
from indexer.search.fields import TAG_FIELDS
from indexer.search.proximity import windows
from indexer.text import located_words, patterns

SNIPPET_CHARACTERS = 260
_LEAD_CHARACTERS = 60
_NAME_TAGS = ("mh", "majr", "nm")

Spans = list[tuple[int, int]]


@dataclass(frozen=True)
class Snippet:
    text: str
    matches: Spans


class Highlighter:
    def __init__(self, tree: Node) -> None:
        """Takes an explicit tree. Terms after a NOT are left out, and a heading counts as a phrase."""
        self._terms = [
            term for term in dict.fromkeys(wanted_terms(tree)) if term.tag in (*TAG_FIELDS, *_NAME_TAGS)
        ]
        self._fields: dict[str, _Matcher] = {}

    def spans(self, text: str, field: str = "abstract") -> Spans:
        """Sorted and apart, in characters. `field` is `title`, `abstract`, `keyword` or `indexing`."""
        if field not in self._fields:
            wanted = [term for term in self._terms if field in TAG_FIELDS.get(term.tag, TAG_FIELDS["tw"])]
            self._fields[field] = _Matcher([sought for term in wanted for sought in _sought(term)])
        folded, bounds = located_words(text)
        merged: Spans = []
        for start, end in sorted(
            (bounds[2 * a], bounds[2 * b + 1]) for a, b in self._fields[field].find(folded)
        ):
            if merged and start <= merged[-1][1] + (text[start - 1] == " "):
                merged[-1] = merged[-1][0], max(end, merged[-1][1])
            else:
                merged.append((start, end))
        return merged

    def snippet(self, text: str) -> Snippet:
        """The stretch of an abstract with the most different matches, or else its start."""
        text = text.replace("\n", " ")
        spans = self.spans(text)

        def within(start: int) -> Spans:
            return [(a, b) for a, b in spans if start <= a and b <= start + SNIPPET_CHARACTERS]

        starts = [0, *(_opening(text, start) for start, _ in spans[:30])]
        start = max(starts, key=lambda start: len({text[a:b].lower() for a, b in within(start)}))
        end = start + SNIPPET_CHARACTERS
        if end < len(text) and (space := text.rfind(" ", start + 1, end + 1)) > 0:
            end = space
        before, after = "…" if start else "", "…" if end < len(text) else ""
        shift = len(before) - start
        matches = [(a + shift, min(b, end) + shift) for a, b in spans if start <= a < end]
        return Snippet(before + text[start:end] + after, matches)


def _sought(term: Term) -> list[tuple[Sequence[str], int | None]]:
    """Phrases, each with its distance. Ovid's `adj` has its words marked wherever they stand."""
    if term.ovid and term.tag in TAG_FIELDS:
        return [(phrase.words, None) for phrase in phrases(read_pattern(term.text))]
    return [(patterns(term.text), term.distance)]


def _opening(text: str, match: int) -> int:
    """The start of the sentence if that is near, and otherwise of a word a little before the match."""
    earliest = match - _LEAD_CHARACTERS
    if (stop := text.rfind(". ", max(earliest, 0), match)) >= 0:
        return stop + 2
    return 0 if earliest <= 0 else text.find(" ", earliest, match) + 1 or match


class _Matcher:
    def __init__(self, wanted: list[tuple[Sequence[str], int | None]]) -> None:
        self._close = [(phrase, distance) for phrase, distance in wanted if distance is not None]
        # By their first letters, so that a strategy of 500 terms costs little more than one.
        self._phrases: dict[str, list[Sequence[Callable[[str], object]]]] = defaultdict(list)
        for phrase, distance in wanted:
            if distance is None:
                tests = [
                    word.__eq__ if word == stem(word) else re.compile(expression(word)).fullmatch
                    for word in phrase
                ]
                self._phrases[stem(phrase[0])[:4]].append(tests)
        self._lengths = {len(start) for start in self._phrases}

    def find(self, text: list[str]) -> Spans:
        """The first and last word of each match."""
        found = [
            (n, n)
            for phrase, distance in self._close
            for near in windows(text, phrase, distance)
            for n in near
        ]
        for length in self._lengths:
            for first in [n for n, word in enumerate(text) if word[:length] in self._phrases]:
                for tests in self._phrases[text[first][:length]]:
                    run = text[first : first + len(tests)]
                    if len(run) == len(tests) and all(
                        test(word) for test, word in zip(tests, run, strict=True)
                    ):
                        found.append((first, first + len(tests) - 1))
        return found
