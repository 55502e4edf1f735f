"""Choose the blocks of a strategy, in three widths.

A draft is worth the share of the evidence that it finds, less a price for each doubling of its hits. That
trade is the same in a corpus of any size.
"""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from itertools import combinations
from math import log2
from typing import TypeAlias

import numpy as np

from indexer.query import Node, Operator
from indexer.query.tree import joined
from ranker.strategy.blocks import Block, Blocks
from ranker.strategy.body_sites import SITE_WORDS
from ranker.strategy.concepts import DESIGNS, Concepts
from ranker.strategy.corpus import Corpus
from ranker.strategy.evidence import Evidence, Mask
from ranker.strategy.lexicon import covers, roots

Draft: TypeAlias = tuple[Block, ...]


class Width(StrEnum):
    NARROW = "narrow"
    BALANCED = "balanced"
    BROAD = "broad"


MOST_TERMS = 40  # in the balanced strategy
_TERMS_IN_BLOCK = 16
_TERMS_IN_FULL_BLOCK = 22  # once its synonyms and kinds are added
_TERMS_IN_BROAD_BLOCK = 28
_FINALISTS = 7  # at each step, only this many are searched for

# Shares of the evidence.
_PRICES = {Width.NARROW: 0.12, Width.BALANCED: 0.018, Width.BROAD: 0.008}  # of a doubling of the hits
_LEAST_GAIN = 0.003  # for a term
_LEAST_WIDENING = 0.05  # what a broader concept must find beyond its best kind
_LEAST_IN_TITLES = 0.3  # a subject that titles do not name is only mentioned
_MOST_LOST = 0.08  # to the balanced version's further blocks
_LEAST_KEPT_BY_NARROW = 0.7
_MOST_SHARED = 0.4  # by the terms of two different concepts
_BLOCK_DOUBT = 0.015
_TITLE_DOUBT = 0.1
_LONE_DOUBT = 0.04

# Hits.
_FEW_HITS = 200  # below about this many, fewer are hardly quicker to read
_RARITY_SHARE = 0.3
_LEAST_CUT = 0.95  # what a further block may leave of them
_MOST_GROWTH = 10  # when the broad version drops a concept

# Anchors.
_LEAST_FOR_ANCHORS = 5  # examples
_ANCHOR_FOUND = 0.9
_ANCHOR_IN_TITLES = 0.6
_LEAST_TRUST = 0.05
_BY_CHANCE = 0.002  # that all examples have a concept; a few dozen concepts are tried

# Branches of MeSH.
_DIAGNOSTIC = ("E01",)
_NO_QUESTIONS = ("A", *_DIAGNOSTIC)  # with anatomy
_BROADENED = ("C", "E", "F03")  # diseases and techniques; what is above a drug is another question


def tree_of(draft: Sequence[Block]) -> Node:
    return joined(Operator.AND, [block.tree for block in draft])


class Drafter:
    def __init__(self, corpus: Corpus, evidence: Evidence) -> None:
        self._corpus, self._evidence = corpus, evidence
        self._blocks = Blocks(corpus, evidence)
        concepts = [*Concepts(corpus, evidence).candidates(), *DESIGNS]
        built = (self._blocks.build(concept, _TERMS_IN_BLOCK, _LEAST_GAIN) for concept in concepts)
        self._all = list(filter(None, built))
        for anchor in self._anchors():
            untitled = 1 - evidence.share_of_examples(self._titles(anchor))
            evidence.doubt(~anchor.mask, max(untitled / (1 - _ANCHOR_IN_TITLES), _LEAST_TRUST))
        self._doubt_neighbours()
        self._all.sort(key=lambda block: -self._recall([block]))
        self._candidates = [block for block in self._all if self._is_sound(block)]

    def drafts(self) -> dict[Width, Draft] | None:
        """Each finds all that the one before it finds. None if the evidence names no subject."""
        subjects = [block for block in self._candidates if not block.concept.is_design]
        subjects = subjects or [block for block in self._all if not block.concept.is_design]
        if not subjects:
            return None
        balanced = self._completed(self._balanced(subjects[:_FINALISTS]))
        return {
            Width.NARROW: self._narrow(balanced),
            Width.BALANCED: balanced,
            Width.BROAD: self._broad(balanced),
        }

    def _balanced(self, subjects: list[Block]) -> Draft:
        """The best one or two concepts, then a third if it pays."""
        least = self._recall(subjects[:1]) - _MOST_LOST
        designs = [block for block in self._candidates if block.concept.is_design]
        pairs: list[Draft] = [
            pair
            for pair in combinations([*subjects, *designs], 2)
            if not pair[0].concept.is_design and self._recall(pair) >= least and not self._overlap(*pair)
        ]
        pairs.sort(key=lambda pair: -self._recall(pair) - _PRICES[Width.BALANCED] * self._rarity(pair) / 2)
        draft = self._best([*((block,) for block in subjects), *pairs[:_FINALISTS]], Width.BALANCED)
        longer = [option for option in self._longer(draft, least) if _size(option) <= MOST_TERMS]
        return self._best([draft, *longer], Width.BALANCED)

    def _completed(self, draft: Draft) -> Draft:
        blocks = list(draft)
        for number, block in enumerate(blocks):
            room = (MOST_TERMS - _size(blocks)) // (len(blocks) - number)
            blocks[number] = self._blocks.completed(
                block, min(len(block.choices) + room, _TERMS_IN_FULL_BLOCK)
            )
        return tuple(blocks)

    def _narrow(self, balanced: Draft) -> Draft:
        """One more concept, or failing that only the main terms of each block."""
        longer = self._longer(balanced, _LEAST_KEPT_BY_NARROW * self._recall(balanced))
        return self._best(longer, Width.NARROW) if longer else tuple(map(self._core, balanced))

    def _core(self, block: Block) -> Block:
        texts = sorted((c for c in block.choices if c.phrase), key=lambda c: -self._evidence.weight(c.mask))
        kept = [*block.choices[:1], *texts[: max(len(texts) // 2, 1)]]
        return replace(block, choices=tuple(choice for choice in block.choices if choice in kept))

    def _broad(self, balanced: Draft) -> Draft:
        """One concept fewer or one made broader, and every term that finds any more of the evidence."""
        options = [tuple(block for block in balanced if block is not dropped) for dropped in balanced]
        options = [draft for draft in options if not all(block.concept.is_design for block in draft)]
        most = _MOST_GROWTH * (self._corpus.count(tree_of(balanced)) + _FEW_HITS)
        options = [draft for draft in options if self._corpus.count(tree_of(draft)) <= most]
        for old in balanced:
            if (new := self._broader(old)) and not any(
                self._overlap(new, b) for b in balanced if b is not old
            ):
                options.append(tuple(new if block is old else block for block in balanced))
        draft = self._best(options or [balanced], Width.BROAD)
        widened = (self._blocks.extended(block, _TERMS_IN_BROAD_BLOCK, 0) for block in draft)
        return tuple(self._blocks.completed(block, _TERMS_IN_BROAD_BLOCK) for block in widened)

    def _broader(self, block: Block) -> Block | None:
        """The block with the terms of the nearest concept above it that finds more."""
        above = [other for other in self._all if _is_kind(block, other) and self._is_under(other, _BROADENED)]
        above = [other for other in above if self._evidence.weight(other.mask & ~block.mask) > _LEAST_GAIN]
        nearest = min(above, key=lambda other: len(other.concept.kinds), default=None)
        return nearest and nearest.with_choices(block.choices)

    def _is_under(self, block: Block, branches: tuple[str, ...]) -> bool:
        descriptor = self._corpus.heading(block.concept.heading or "")
        return bool(descriptor and any(place.startswith(branches) for place in descriptor.tree_numbers))

    def _longer(self, draft: Draft, least_recall: float) -> list[Draft]:
        """The draft with each of the most promising other concepts that makes a difference."""
        others = [b for b in self._candidates if not any(self._overlap(b, chosen) for chosen in draft)]
        longer = [(*draft, block) for block in others if self._recall([*draft, block]) >= least_recall]
        most = _LEAST_CUT * self._corpus.count(tree_of(draft))
        return [option for option in longer[:_FINALISTS] if self._corpus.count(tree_of(option)) <= most]

    def _anchors(self) -> list[Block]:
        """The concepts that the examples have, and mostly in their titles, each at its most specific.

        Below the few relevant records of a small topic, a ranking fills up with neighbouring topics. Those
        that lack such a concept must not outvote the examples.
        """
        share, anchors = self._evidence.share_of_examples, list[Block]()
        firm = [b for b in self._all if share(b.mask) >= _ANCHOR_FOUND and not b.concept.is_design]
        for block in sorted(firm, key=lambda b: (-share(b.mask), -share(self._titles(b)), b.mask.sum())):
            if share(self._titles(block)) >= _ANCHOR_IN_TITLES and not any(
                self._overlap(block, a) for a in anchors
            ):
                anchors.append(block)
        return anchors if self._evidence.examples >= _LEAST_FOR_ANCHORS else []

    def _doubt_neighbours(self) -> None:
        """If every example has a concept that most likely records lack, those are of neighbouring topics.

        They keep only the weight that the examples leave room for, by Laplace's rule of succession.
        """
        evidence, room = self._evidence, 1 / (self._evidence.examples + 2)
        for block in sorted(self._all, key=lambda block: -block.mask.sum()):
            share = evidence.share_of_likely(block.mask)
            is_named = evidence.share_of_examples(self._titles(block)) >= _LEAST_IN_TITLES
            is_firm = evidence.share_of_examples(block.mask) == 1 and is_named and not block.concept.is_design
            if is_firm and share**evidence.examples < _BY_CHANCE and share < 1 - room:
                evidence.doubt(~block.mask, share / (1 - share) * room / (1 - room))

    def _is_sound(self, block: Block) -> bool:
        """Whether the records are about the concept, and it is no mere wrapper round one of its kinds."""
        if block.concept.is_design:
            return True
        kinds = (other for other in self._all if _is_kind(other, block))
        return self._in_titles(block) >= _LEAST_IN_TITLES and all(
            self._recall([block]) >= self._recall([kind]) + _LEAST_WIDENING for kind in kinds
        )

    def _titles(self, block: Block) -> Mask:
        return np.logical_or.reduce([self._evidence.with_title(phrase) for phrase in block.phrases])

    def _in_titles(self, block: Block) -> float:
        return self._evidence.weight(self._titles(block))

    def _overlap(self, block: Block, other: Block) -> bool:
        """Whether the two are largely one concept."""

        def shared(one: Block, two: Block) -> float:
            masks = [
                choice.mask
                for choice in one.choices
                if any(covers(p, choice.phrase) or roots(p) == roots(choice.phrase) for p in two.phrases)
            ]
            return self._evidence.weight(np.logical_or.reduce(masks)) / self._recall([one]) if masks else 0

        is_related = _is_kind(block, other) or _is_kind(other, block)
        is_same = block.concept.heading is not None and block.concept.heading == other.concept.heading
        return is_related or is_same or max(shared(block, other), shared(other, block)) > _MOST_SHARED

    def _recall(self, draft: Sequence[Block]) -> float:
        return self._evidence.weight(np.logical_and.reduce([block.mask for block in draft]))

    def _best(self, drafts: Sequence[Draft], width: Width) -> Draft:
        self._corpus.counts([tree_of(draft) for draft in drafts])  # side by side
        return max(drafts, key=lambda draft: self._worth(draft, width))

    def _worth(self, draft: Draft, width: Width) -> float:
        doublings = log2(self._corpus.count(tree_of(draft)) + _FEW_HITS) - _RARITY_SHARE * self._rarity(draft)
        doubt = sum(map(self._doubt, draft)) + (self._lone_doubt(draft[0]) if self._is_lone(draft) else 0)
        return self._recall(draft) - _PRICES[width] * doublings - doubt

    def _rarity(self, draft: Draft) -> float:
        """The halvings of the corpus that the blocks would make if they had nothing to do with each other.

        The strategy is for all of PubMed. A part of it may hold little about one concept that is not about
        the other too, and then the hits alone would undervalue the second.
        """
        size = self._corpus.snapshot.size
        return sum(log2((size + 1) / (self._corpus.count(block.tree) + 1)) for block in draft)

    def _is_lone(self, draft: Draft) -> bool:
        """A diagnostic technique AND diagnosis still does not say of what."""
        first, *others = draft
        return not others or (self._is_under(first, _DIAGNOSTIC) and all(b.concept.is_design for b in others))

    def _lone_doubt(self, block: Block) -> float:
        """One concept is seldom a whole question, least of all a part of the body or a way to examine it."""
        concept = block.concept
        return _LONE_DOUBT * (2 if concept.name in SITE_WORDS or self._is_under(block, _NO_QUESTIONS) else 1)

    def _doubt(self, block: Block) -> float:
        """How much more of the unseen records a block will miss than of the evidence."""
        if block.concept.is_design:
            return _BLOCK_DOUBT
        return _BLOCK_DOUBT + _TITLE_DOUBT * (1 - self._in_titles(block))


def _is_kind(block: Block, other: Block) -> bool:
    """By MeSH's tree, or by name: macular edema is a kind of edema."""
    name, other_name = block.concept.names[0].phrase, other.concept.names[0].phrase
    by_name = len(name) > len(other_name) and roots(name[-len(other_name) :]) == roots(other_name)
    return not (block.concept.is_design or other.concept.is_design) and (
        by_name or block.concept.heading in other.concept.kinds
    )


def _size(draft: Sequence[Block]) -> int:
    return sum(len(block.choices) for block in draft)
