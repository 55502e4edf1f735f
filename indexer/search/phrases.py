"""Words, wildcards and phrases within one field."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import groupby, product
from math import prod

from tantivy import Query

from indexer.documents.schema import SCHEMA
from indexer.documents.searcher import Searcher
from indexer.query.adjacency import WILDCARD, expression, stem
from indexer.records.record import Record
from indexer.search.budget import Cost
from indexer.search.engine import TooComplex, matching, one_of, starting_with

# Tantivy raises if the wildcards of one phrase stand for more than 16,384 terms together.
EXPANSIONS_IN_PHRASE = 16_000
MAX_PIECES = 200
AUTOMATON_BYTES = 2**21
_KEY_BYTES = 100
# These keep the automaton of a piece under Tantivy's limit.
_WILDCARDS_IN_PIECE = 12
_LETTERS_IN_PIECE = 250
_COMMONEST = 30
_MOST_SPELT_OUT = 60  # plain phrases, which run sooner than one with an automaton starts
_LISTED_STEM = 3  # letters before a wildcard inside a word

Slot = tuple[str, ...]  # the words, any of which may stand at one place of a phrase
Layout = Sequence[Slot | None]  # None is a place for any word


@dataclass
class Plan:
    """How to find a term. A record matches if it has one of the words, if any query finds it, or if it is a
    candidate that passes."""

    words: set[str] = field(default_factory=set)  # for the column of terms
    queries: list[Query] = field(default_factory=list)
    candidates: list[Query] = field(default_factory=list)
    passes: Callable[[Record], bool] | None = None
    cost: Cost = field(default_factory=Cost)


class FieldWords:
    """Builds the queries of one term in one field, and adds what they will cost to `cost`."""

    def __init__(self, searcher: Searcher, name: str, cost: Cost) -> None:
        self._searcher, self.name, self._cost = searcher, name, cost
        self._fitting: dict[str, dict[str, int]] = {}

    def fitting(self, word: str) -> dict[str, int]:
        """The field's words that fit this one, each with the number of its records."""
        if word not in self._fitting:
            if WILDCARD.search(word):
                found = dict(self._searcher.terms_with_prefix(self.name, stem(word)))
                if word != stem(word) + "*":
                    found = {
                        term: found[term] for term in filter(re.compile(expression(word)).fullmatch, found)
                    }
                self._fitting[word] = found
            else:
                count = self._searcher.doc_freq(self.name, word)
                self._fitting[word] = {word: count} if count else {}
        return self._fitting[word]

    def is_listable(self, word: str) -> bool:
        """Whether listing the words that fit costs less than an automaton would."""
        return len(start := stem(word)) >= _LISTED_STEM or word in (start, start + "*")

    def spelt_out(self, word: str) -> dict[str, int]:
        """`fitting`, at a cost."""
        found = self.fitting(word)
        self._cost.memory += _KEY_BYTES * len(found)
        self._cost.postings += sum(found.values()) if word != stem(word) else 0
        return found

    def word(self, word: str) -> list[Query]:
        """Empty if the field has no such word."""
        start = stem(word)
        if word != start + "*" and self.is_listable(word):
            found = self.spelt_out(word)
            return [one_of(self.name, list(found))] if found else []
        if not (postings := self._commonest_postings(start)):
            return []
        if word == start + "*":
            self._cost.postings += postings
            return [starting_with(self.name, start)]
        self._cost.memory += AUTOMATON_BYTES
        return [matching(self.name, expression(word))]

    def positions(self, layout: Layout) -> int:
        """About how many Tantivy will read: all those of a wildcard, but of plain words only the rarest's."""
        slots = list(filter(None, layout))
        counts = list(map(self._postings, slots))
        if self.is_spelt_out(slots):
            return min(counts) * len(counts) * prod(map(len, slots))
        return sum(counts) if all(counts) else 0

    @staticmethod
    def is_spelt_out(slots: Sequence[Slot]) -> bool:
        """Whether they make only a few plain phrases."""
        return prod(map(len, slots)) <= _MOST_SPELT_OUT and not any(map(_has_wildcard, slots))

    def phrase(self, layout: Layout, slop: int = 0) -> list[Query]:
        """Any of them may match. Slop is right only for two slots that share no word."""
        slots = {place: slot for place, slot in enumerate(layout) if slot}
        if len(slots) == 1:
            listable = filter(self.is_listable, slots[0])
            self._cost.listed += self._postings(tuple(listable))
            return [query for word in slots[0] for query in self.word(word)]
        plain_first = sorted(slots.values(), key=lambda slot: not _is_plain([slot]))
        if not all(any(map(self.fitting, slot)) for slot in plain_first):
            return []
        self._cost.positions += self.positions(layout)
        second_widest = sorted(self._postings(slot) * _has_wildcard(slot) for slot in slots.values())[-2]
        self._cost.second_wildcard = max(self._cost.second_wildcard, second_widest)
        spelt = [[term for word in slot for term in self.fitting(word)] for slot in slots.values()]
        if prod(map(len, spelt)) <= _MOST_SPELT_OUT:
            phrases = (list(zip(slots, choice, strict=True)) for choice in product(*spelt))
            return [Query.phrase_query(SCHEMA, self.name, phrase, slop) for phrase in phrases]  # type: ignore[arg-type]
        room = (EXPANSIONS_IN_PHRASE - len(slots)) // sum(not _is_plain([slot]) for slot in slots.values())
        choices = [self._pieces(slot, room) for slot in slots.values()]
        if prod(map(len, choices)) > MAX_PIECES:
            raise _too_broad()
        return [
            Query.regex_phrase_query(SCHEMA, self.name, list(zip(slots, choice, strict=True)), slop)
            for choice in product(*choices)
        ]

    def _commonest_postings(self, start: str) -> int:
        """The commonest words under a stem have most of its postings."""
        return sum(count for _, count in self._searcher.terms_with_prefix(self.name, start, _COMMONEST))

    def _postings(self, slot: Slot) -> int:
        return sum(sum(self.fitting(word).values()) for word in slot)

    def _pieces(self, slot: Slot, most: int) -> list[str]:
        """Expressions that together match what the slot does, none of them more than `most` terms."""
        pieces: list[str] = []
        room = 0
        for part, size in (part for word in slot for part in self._parts(word, most)):
            longer = f"{pieces[-1]}|{part}" if pieces else ""
            if size > room or longer.count(".") > _WILDCARDS_IN_PIECE or len(longer) > _LETTERS_IN_PIECE:
                pieces.append(part)
                room = most
            else:
                pieces[-1] = longer
            room -= size
        return pieces

    def _parts(self, word: str, most: int) -> list[tuple[str, int]]:
        terms, start = self.fitting(word), stem(word)
        if word == start + "*":
            return _split(start, sorted(terms), most) if terms else []
        if len(terms) > most:
            raise _too_broad()
        if word != start and len(terms) > _WILDCARDS_IN_PIECE:
            matching(self.name, expression(word))  # a phrase would raise only once it runs
            return [(expression(word), len(terms))]
        return [(term, 1) for term in terms]


def _has_wildcard(slot: Slot) -> bool:
    return bool(WILDCARD.search("".join(slot)))


def _is_plain(slots: Sequence[Slot]) -> bool:
    return all(len(slot) == 1 and not WILDCARD.search(slot[0]) for slot in slots)


def _split(start: str, terms: list[str], most: int) -> list[tuple[str, int]]:
    """Lengthen the stem until each of its branches is small enough."""
    if len(terms) <= most:
        return [(start + ".*", len(terms))]
    parts = []
    for longer, branch in groupby(terms, key=lambda term: term[: len(start) + 1]):
        parts += [(start, 1)] if longer == start else _split(longer, list(branch), most)
    return parts


def _too_broad() -> TooComplex:
    return TooComplex(
        "The wildcards in this phrase stand for too many words", "Put more letters before them."
    )
