"""How the records on a subject write: their words, phrases, abbreviations and headings."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from indexer.concepts.abbreviations import definitions
from indexer.concepts.labels import label_spellings
from indexer.records.record import Record
from indexer.text import fold, words
from ranker.strategy.lexicon import Phrase, hyphenations, sense

_TOKEN = re.compile(r"[^\W_]+|[.,;:()]")
_MOST_CHARACTERS = 10_000  # of one abstract


class Usage:
    """Each text is folded words and punctuation marks, with a space on both sides of each."""

    def __init__(self, examples: Sequence[Record], others: Sequence[Record]) -> None:
        self.examples, records = examples, [*examples, *others]
        self._typed = [
            f"{r.title}. {r.abstract_body[:_MOST_CHARACTERS]} . {'; '.join(r.keywords)}" for r in records
        ]
        self.headings = Counter(heading.name for record in records for heading in record.mesh)
        self.texts: list[str] = []
        self._holders: dict[str, set[int]] = defaultdict(set)
        self._pairs: set[tuple[str, str]] = set()
        for number, typed in enumerate(self._typed):
            tokens = _TOKEN.findall(fold(typed))
            self.texts.append(f" {' '.join(tokens)} ")
            self._pairs.update(pairwise(tokens))
            for token in set(tokens):
                self._holders[token].add(number)
        self.words = sorted(self._holders, key=lambda word: (-len(self._holders[word]), word))
        self._by_sense: dict[str, list[str]] = defaultdict(list)
        for word in self.words:
            self._by_sense[sense(word)].append(word)

    def holders(self, phrase: Phrase) -> list[int]:
        """The places of the records that have it, examples first."""
        having = set.intersection(*(self._holders.get(word, set()) for word in phrase))
        wanted = f" {' '.join(phrase)} "
        return sorted(number for number in having if len(phrase) == 1 or wanted in self.texts[number])

    def weight(self, phrase: Phrase) -> tuple[int, int]:
        """How many examples have it, and how many records."""
        holders = self.holders(phrase)
        return sum(number < len(self.examples) for number in holders), len(holders)

    def wordings(self, phrase: Phrase) -> list[Phrase]:
        """How the records write it, with any form or equivalent of each word, and any hyphens."""
        spelt = (label_spellings(" ".join(each)) for each in dict.fromkeys([phrase, *hyphenations(phrase)]))
        return list(dict.fromkeys(w for texts in spelt for text in texts for w in self._forms(text.split())))

    def _forms(self, phrase: list[str]) -> list[Phrase]:
        found: list[Phrase] = [()]
        for word in phrase:
            forms = self._by_sense.get(sense(word), ())
            found = [(*s, form) for s in found for form in forms if not s or (s[-1], form) in self._pairs]
        return [each for each in found if each and self.holders(each)]

    @cached_property
    def abbreviations(self) -> list[tuple[Phrase, Phrase, int]]:
        """Each with what it stands for, and the number of records that say so. Commonest first."""
        defined = Counter(
            pair
            for typed in self._typed
            for pair in dict.fromkeys(
                (tuple(words(each.short.removesuffix("s"))), tuple(words(each.long)))
                for each in definitions(typed)
            )
        )
        return [(short, long, count) for (short, long), count in defined.most_common()]
