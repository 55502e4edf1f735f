"""Put the words that a model weighs back into the whole names that a record uses."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

from indexer.concepts.general_words import is_general
from indexer.concepts.labels import UNITS
from indexer.concepts.reader import ConceptReader, word_orders
from indexer.features import Feature, FeatureType
from indexer.query.english import other_number
from indexer.text import words

WORD_TYPES = (FeatureType.WORD, FeatureType.TITLE, FeatureType.W)
_FILLERS = """
ci sd sem avg ii iii iv vi vii viii ix xi xii bid tid qid qd objective objectives background conclusion
conclusions methods results copyright elsevier wiley gmbh
"""
_JUNK = re.compile(
    rf"""[\d.,-]* (?:{"|".join(UNITS)}) \d?   # 10mg, cm2
    | \d[\d.,-]* (?:st|nd|rd|th|[dghlmnswxy])?   # 12th, 24h
    | \d[\d.,-]* - (?:year|month|week|day|hour|minute|fold|{"|".join(UNITS)}) (?:s?-.*|s)?
    | [pnr]\d? | q\d+h | x\d+ | {"|".join(_FILLERS.split())}""",
    re.IGNORECASE | re.VERBOSE,
)
_PAUSE, _BREAK = re.compile(r"[.,;:?!] |[()\[\]\n]"), "00"  # a word that no name has
_CAPITALISED = re.compile(r"\b[A-Z][a-z]+\b|\b[A-Z]{6,}\b")


def is_junk(feature: Feature) -> bool:
    """Quantities, units and the fittings of an abstract may help to rank, but name no subject."""
    return feature.type in WORD_TYPES and bool(_JUNK.fullmatch(feature.name))


def is_telling(name: str) -> bool:
    """Whether some folded words name anything. Those of any study, such as `effect` or `group 2`, do not."""
    parts = [word for word in name.split() if len(word) > 1 and not _JUNK.fullmatch(word)]
    return not all(map(is_general, parts))


def meaning(reader: ConceptReader, name: str) -> str:
    """One key for the numbers of a name, and for all the names that MeSH gives one concept."""
    return (len(name) > 2 and reader.ui_of(name)) or _singular(name)


def heading_meaning(reader: ConceptReader, heading: str) -> str:
    return reader.ui_of(" ".join(words(heading))) or _singular(next(iter(word_orders(heading)), heading))


@lru_cache(maxsize=20_000)
def _singular(name: str) -> str:
    before, gap, last = name.rpartition(" ")
    return before + gap + (other_number(last) or [last])[0] if len(last) > 3 and last[-1] == "s" else name


class RecordNames:
    """The names of several words in one record's text. All are folded words.

    Any of the `known` names counts too, wherever the reader finds no other.
    """

    def __init__(self, reader: ConceptReader, text: str, known: Iterable[str] = ()) -> None:
        self.words = words(_PAUSE.sub(f" {_BREAK} ", text))
        self._counts = Counter(self.words)
        self._padded = f" {' '.join(self.words)} "
        self._within: dict[str, Counter[str]] = defaultdict(Counter)  # the names that each part stands in
        self._written: dict[str, str] = {}
        for mention in reader.read(text):
            if " " in mention.name:
                written = text[mention.start : mention.end]
                self._note(mention.name, parts := words(written))
                if " ".join(parts) == mention.name:
                    self._written.setdefault(mention.name, written)
        for name in known:
            inside = {each for part in name.split() for each in self._within.get(part, ())}
            if self.has(name) and all(f" {each} " in f" {name} " for each in inside):
                self._note(name, name.split(), 2 * self._padded.count(f" {name} "))

    def _note(self, name: str, parts: list[str], uses: int = 1) -> None:
        for part in dict.fromkeys([*parts, *map(" ".join, pairwise(parts)), " ".join(parts)]):
            self._within[part][name] += uses

    def has(self, name: str) -> bool:
        return f" {name} " in self._padded

    def whole(self, part: str) -> str:
        """The name in which a word or a pair of words mostly stands, or else the part itself."""
        if (names := self._within.get(part)) and 2 * names.total() >= self._counts[part]:
            return names.most_common(1)[0][0]
        return part

    def as_written(self, name: str) -> str:
        """With its hyphens, and with the capitals of its labels and abbreviations: `hepatitis C`, `IL-6`."""
        written = self._written.get(name) if " " in name else None
        return _CAPITALISED.sub(lambda word: word[0].lower(), written) if written else name

    def names_with(self, part: str) -> list[str]:
        return list(self._within.get(part, ()))
