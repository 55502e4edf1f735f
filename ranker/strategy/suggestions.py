"""Terms that might bring into a block the examples and likely records that it drops."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from indexer.query import Node, Term
from indexer.query.tree import wanted_terms
from indexer.text import patterns
from ranker.strategy.blocks import Blocks, Choice
from ranker.strategy.concepts import DESIGNS, Concept, Concepts, Name
from ranker.strategy.corpus import Corpus
from ranker.strategy.evidence import Evidence, Mask, title_phrases
from ranker.strategy.lexicon import FUNCTION_WORDS, Phrase, is_subject_word, natural_order, stem

_WORD_TAGS = ("", "all", "ti", "ab", "tiab", "tw", "ot")
_HEADING_TAGS = ("mh", "majr", "nm", "pa")
_MOST_TERMS_EXPLAINED = 12  # of one block
_MOST_STAND_INS = 25
_LEAST_RECORDS = 3
_LEAST_CONTRAST = 3
_LEAST_LIFT = 10
_STAND_IN_DISCOUNT = 0.4  # a term with no known tie to the block may well belong to another concept


class Suggester:
    def __init__(self, corpus: Corpus, evidence: Evidence) -> None:
        self._corpus, self._evidence = corpus, evidence
        self._concepts, self._blocks = Concepts(corpus, evidence), Blocks(corpus, evidence)

    def terms_for(
        self, block: Node, passed: Mask, wanted: Mask, others: Sequence[Node], most: int
    ) -> list[Choice]:
        """`passed` match the block. `wanted` would be found but for it. Each term brings in new records."""
        phrases = self._phrases(block)
        if not phrases:  # dates, languages and the like
            return []
        related = list(dict.fromkeys(self._related(phrases)))
        elsewhere = {choice for other in others for choice in self._related(self._phrases(other))}
        strangers = [c for c in self._stand_ins(passed, wanted) if c not in related and c not in elsewhere]
        present = set(wanted_terms(block))
        values = {c: 1 / self._blocks.cost(c) for c in related if c.term not in present}
        values |= {c: _STAND_IN_DISCOUNT / self._blocks.cost(c) for c in strangers}
        chosen: list[Choice] = []
        while values and len(chosen) < most:
            best = max(values, key=lambda c: self._evidence.weight(c.mask & wanted) * values[c])
            if not (best.mask & wanted).any():
                break
            chosen.append(best)
            wanted = wanted & ~best.mask
        return chosen

    def _phrases(self, block: Node) -> list[Phrase]:
        """What its subject terms say, those that the evidence has most often first."""
        phrases = [phrase for term in wanted_terms(block) if (phrase := self._phrase(term))]
        phrases.sort(key=lambda phrase: -self._evidence.weight(self._evidence.with_phrase(phrase)))
        return list(dict.fromkeys(phrases))[:_MOST_TERMS_EXPLAINED]

    def _phrase(self, term: Term) -> Phrase:
        if term.tag in _HEADING_TAGS:
            return natural_order(term.text.partition("/")[0])
        if term.tag not in _WORD_TAGS:
            return ()
        return tuple(self._commonest(pattern) for pattern in patterns(term.text))

    def _commonest(self, pattern: str) -> str:
        start = pattern.partition("*")[0]
        found = self._evidence.expanded(start + "*") if "*" in pattern and start else []
        return max(
            found,
            key=lambda word: self._evidence.with_phrase((word,)).sum(),
            default=start or pattern.strip("*"),
        )

    def _related(self, phrases: list[Phrase]) -> Iterator[Choice]:
        """The block's own terms in their other forms, and the other names and kinds of its concepts."""
        concepts = [
            Concept("", names=[Name(p, f"form of {' '.join(p)} in titles and abstracts") for p in phrases])
        ]
        concepts += [concept for phrase in phrases for concept in self._concepts.around(phrase, levels=0)]
        starts = {stem(phrase[0])[:5] for phrase in phrases}
        concepts += [d for d in DESIGNS if any(name.phrase[0][:5] in starts for name in d.names)]
        for concept in dict.fromkeys(concepts):
            texts = self._blocks.text_options(concept)
            yield from texts
            yield from self._blocks.heading_options([] if concept.is_design else texts)
            if concept.heading:
                yield self._blocks.heading(concept.heading, f"heading for {concept.name}")

    def _stand_ins(self, passed: Mask, wanted: Mask) -> Iterator[Choice]:
        """Names that the dropped records use far more than the found ones, as they would a synonym."""
        evidence, size = self._evidence, self._corpus.snapshot.size
        titles: dict[Phrase, list[int]] = defaultdict(list)
        for number in np.flatnonzero(wanted).tolist():
            for phrase in title_phrases(evidence.texts[number], 3):
                if all(map(is_subject_word, (phrase[0], phrase[-1]))) and not FUNCTION_WORDS.intersection(
                    phrase
                ):
                    titles[phrase].append(number)
        frequent = [
            p
            for p, numbers in titles.items()
            if len(numbers) >= _LEAST_RECORDS or numbers[0] < evidence.examples
        ]
        frequent.sort(key=lambda phrase: (-evidence.weights[titles[phrase]].sum(), phrase))
        for phrase in frequent[:_MOST_STAND_INS]:
            mask = evidence.with_phrase(phrase)
            share = evidence.weight(mask & wanted) / evidence.weight(wanted)
            contrasts = share * evidence.weight(passed) >= _LEAST_CONTRAST * evidence.weight(mask & passed)
            is_rare = share * size >= _LEAST_LIFT * min(map(self._corpus.frequency, phrase))
            if contrasts and is_rare and evidence.is_whole_name(phrase):
                name = Name(
                    phrase, "common in the titles of the missed records; check that it fits the block"
                )
                yield from self._blocks.text_options(Concept("", names=[name]))
