"""Choose the blocks of a strategy, in three widths, and say why any concept has none.

The Cochrane Handbook (chapter 4) advises searching on the population and the intervention, since comparators
and outcomes are often missing from abstracts. Sizes are shares of PubMed, so that a part of PubMed gives the
same advice as the whole.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum, StrEnum
from itertools import permutations
from typing import TypeAlias

import numpy as np

from indexer.pmids import Pmids, lowest_hashes
from indexer.query import Node, Operator
from indexer.query.tree import joined
from ranker.strategy.blocks import Block, Blocks
from ranker.strategy.corpus import PUBMED_SIZE, Corpus
from ranker.strategy.likely import answering_records, digest, likely_records
from ranker.strategy.names import MOSTLY, Sort, is_under
from ranker.strategy.proposing import proposed_concepts
from ranker.strategy.question import Concept, Role, read_concepts
from ranker.strategy.structure import Matches, in_titles
from ranker.strategy.terms import Reach
from ranker.strategy.usage import Usage

Draft: TypeAlias = tuple[Block, ...]

MOST_EXAMPLES_READ = 200
LEAST_KEPT = 0.9  # of the examples, by a block
FEW_HITS, MANY_HITS = 10_000, 20_000  # in PubMed
_OTHERS_READ = 300
_MOST_REMEMBERED = 4
_SEARCHED = (Role.POPULATION, Role.INTERVENTION)
_NOT_SEARCHED = {
    Role.COMPARATOR: "Abstracts often leave the comparator out.",
    Role.OUTCOME: "Abstracts often leave outcomes out.",
    Role.DESIGN: "A block for the design loses studies. Use a published filter if your protocol names one.",
}


class Width(StrEnum):
    NARROW = "narrow"
    BALANCED = "balanced"
    BROAD = "broad"


class _Rank(IntEnum):
    MAIN = 0
    SECOND = 1  # where the question has only one main concept
    DOUBTFUL = 2  # these two are searched for only if examples show that it is safe
    DESIGN = 3


@dataclass(eq=False)
class Placed:
    """A concept, with what became of it in the balanced version."""

    concept: Concept
    block: Block | None  # at the least reach that the examples need
    kept: float  # of the examples
    is_searched: bool = False
    reason: str = ""


def tree_of(draft: Sequence[Block]) -> Node:
    return joined(Operator.AND, [block.tree for block in draft])


def blocks_for(corpus: Corpus, examples: Pmids, irrelevant: Pmids, text: str) -> Blocks:
    """The last few are kept with the snapshot, since every edit of a strategy asks again."""
    snapshot = corpus.snapshot
    kept: dict[Hashable, Blocks] = snapshot.cached("strategy blocks", dict)
    key = digest(examples, irrelevant), text, corpus.vocabulary
    if not (blocks := kept.get(key)):
        near = [answering_records(snapshot, text)]
        near += (
            [likely_records(snapshot, examples, irrelevant).thinned(_OTHERS_READ).pmids]
            if len(examples)
            else []
        )
        read = lowest_hashes(examples, MOST_EXAMPLES_READ, 0)
        others = np.setdiff1d(np.concatenate(near), read)
        blocks = kept[key] = Blocks(
            corpus, Usage(list(snapshot.records(read)), list(snapshot.records(others)))
        )
        for old in list(kept)[:-_MOST_REMEMBERED]:
            kept.pop(old, None)
    return blocks


class Drafter:
    """Given concepts win over a question, and a question over the examples."""

    def __init__(
        self, corpus: Corpus, examples: Pmids, irrelevant: Pmids, question: str, given: Sequence[Concept] = ()
    ) -> None:
        self._corpus, self._examples = corpus, Matches(corpus.snapshot, examples)
        retyped = (each.text for each in given if each.text not in question)
        self.subject = ", ".join(filter(None, [question, *retyped]))
        self.blocks = blocks_for(corpus, examples, irrelevant, self.subject)
        concepts = list(given) or read_concepts(self.blocks.names, question)
        self.is_proposed = not concepts and len(examples) > 0
        if self.is_proposed:
            concepts = proposed_concepts(self.blocks, self._examples, LEAST_KEPT)
        self.placed = list(map(self._fitted, concepts))
        fits = (each.kept for each in self.placed if each.block and not each.block.is_vague)
        self.examples_fit = self.is_proposed or max(fits, default=1) >= MOSTLY
        if not self.examples_fit:
            self._examples = Matches(corpus.snapshot, examples[:0])
            self.placed = list(map(self._fitted, concepts))
        self._choose()

    def drafts(self) -> dict[Width, Draft] | None:
        """Each finds all that the one before it finds. None if nothing is searched for."""
        if not (searched := [each for each in self.placed if each.is_searched]):
            return None
        balanced = _widened(searched, self._reach)
        needed = [each for each in searched if each is not self._third]
        return {
            Width.NARROW: self._narrow(balanced),
            Width.BALANCED: balanced,
            Width.BROAD: _widened(needed, Reach.CORE),
        }

    def _kept(self, *blocks: Block) -> float:
        return float(self._examples.of(tree_of(blocks)).mean()) if len(self._examples.pmids) else 1.0

    def _fitted(self, concept: Concept) -> Placed:
        """A block reaches further if that finds more examples, but to a broader subject only if it must."""
        if not (block := self.blocks.of(concept.text)):
            return Placed(concept, None, 0.0, reason="It has no word to search for.")
        best = max(map(block.at, (Reach.NAMES, Reach.APART, Reach.CORE)), key=self._kept)
        if MOSTLY <= self._kept(best) < 1 and concept.role in _SEARCHED:
            missed = self._examples.pmids[~self._examples.of(best.tree)]
            best = best.with_choices(self.blocks.stand_ins(best, missed))
        if self._kept(best) < LEAST_KEPT <= self._kept(best.at(Reach.ABOVE)):
            best = self._just_wide_enough(best)
        return Placed(concept, best, self._kept(best))

    def _just_wide_enough(self, block: Block) -> Block:
        """With only those terms of a broader subject that find an example which it misses."""
        kept, found = (
            [c for c in block.options if c.reach < Reach.ABOVE],
            self._examples.of(block.at(Reach.CORE).tree),
        )
        for choice in (each for each in block.options if each.reach is Reach.ABOVE):
            if (self._examples.of(choice.term) & ~found).any():
                kept.append(choice)
                found = found | self._examples.of(choice.term)
        return replace(block, options=tuple(kept), reach=Reach.ABOVE)

    def _choose(self) -> None:
        """One concept for each of the two roles. Another is added only to make two, or to cut many hits."""
        offered = sorted((each for each in self.placed if each.block), key=self._priority)
        fitting = [each for each in offered if each.kept >= LEAST_KEPT or each.concept.use]
        fitting = fitting or sorted(offered, key=lambda each: -each.kept)[:1]
        main = [each for each in fitting if self._priority(each)[0] is _Rank.MAIN]
        has_both = {*_SEARCHED} <= {each.concept.role for each in offered}
        if self.is_proposed:  # only a guess, so the second must lose nothing or be needed
            chosen = main[:1] + [each for each in main[1:2] if each.kept == 1]
        elif has_both:
            chosen = list({each.concept.role: each for each in reversed(main)}.values())
        else:
            chosen = [each for each in fitting if self._priority(each)[0] <= _Rank.SECOND][:2]
        self._needless = self._needless_of(chosen)
        chosen = [each for each in chosen if each is not self._needless]
        chosen += [each for each in fitting if each.concept.use and each not in chosen]
        self._third = None
        for each in (each for each in fitting if each not in chosen):
            is_tested = len(self._examples.pmids) > 0 or self._priority(each)[0] <= _Rank.SECOND
            is_third = len(chosen) == 2 and self._may_be_third(each, chosen)
            may_join = is_third or (len(chosen) == 1 and is_tested)
            if not chosen or (may_join and self._is_large(_widened(chosen, Reach.NAMES))):
                self._third = each if is_third else None
                chosen.append(each)
        for each in offered:
            each.is_searched = each in chosen and each.concept.use is not False
        searched = [each for each in offered if each.is_searched]
        roomy = (
            r for r in (Reach.CORE, Reach.APART) if searched and not self._is_large(_widened(searched, r))
        )
        self._reach = next(roomy, Reach.NAMES)  # of the balanced version
        for each in offered:
            each.reason = self._what_changed(each) if each.is_searched else self._why_left_out(each)

    def _may_be_third(self, placed: Placed, chosen: list[Placed]) -> bool:
        """A main concept that MeSH knows, or else the outcome of a question that names no condition."""
        if self.is_proposed or placed.kept < 1 or not placed.block or placed.block.is_vague:
            return False
        if placed.concept.role is Role.OUTCOME:
            return not any(each.block and each.block.sort is Sort.CONDITION for each in chosen)
        is_known = any(name.sort is not Sort.OTHER for name in placed.block.names)
        return is_known and self._priority(placed)[0] is _Rank.MAIN

    def _needless_of(self, chosen: list[Placed]) -> Placed | None:
        """Where one concept alone has few hits, the other must lose no example that it finds."""
        in_order = sorted(chosen, key=lambda each: each.concept.role is not Role.POPULATION)
        for other, lossy in permutations(in_order, 2):
            alone, both = (_widened(some, Reach.CORE) for some in ([other], [other, lossy]))
            is_lossy = lossy.concept.use is other.concept.use is None and self._kept(*both) < self._kept(
                *alone
            )
            if is_lossy and not self._is_large(alone, FEW_HITS):
                return lossy
        return None

    def _priority(self, placed: Placed) -> tuple[_Rank, bool]:
        """A disease comes before the people who have it, and a drug or a test before a looser phrase."""
        role, block = placed.concept.role, placed.block
        assert block
        if role is Role.DESIGN:
            rank = _Rank.DESIGN
        elif role is Role.COMPARATOR or (block.is_vague and not any(name.heading for name in block.names)):
            rank = _Rank.DOUBTFUL
        else:
            is_place = any(name.heading and is_under(name.heading, "Z") for name in block.names)
            rank = _Rank.SECOND if role is Role.OUTCOME or block.is_vague or is_place else _Rank.MAIN
        is_typical = block.sort is Sort.CONDITION
        if role is not Role.POPULATION:
            is_typical = block.sort is not Sort.OTHER or any(map(self.blocks.is_rare, block.names))
        return rank, not is_typical and not self.is_proposed

    def _what_changed(self, placed: Placed) -> str:
        (block,) = _widened([placed], self._reach)
        spared = " or ".join(f"“{words}”" for words in block.not_needed)
        notes = [
            "It is widened to a broader subject, since the examples need that."
            * (block.reach is Reach.ABOVE),
            f"A hit need not say {spared}." * bool(spared),
            f"It loses {self._lost(placed)}." * (placed.kept < LEAST_KEPT),
        ]
        return " ".join(filter(None, notes))

    def _lost(self, placed: Placed) -> str:
        total = len(self._examples.pmids)
        return f"{total - round(placed.kept * total):,} of the {total:,} examples"

    def _why_left_out(self, placed: Placed) -> str:
        concept, block = placed.concept, placed.block
        assert block
        if concept.use is False:
            return "You switched it off."
        if concept.role in _NOT_SEARCHED:
            return _NOT_SEARCHED[concept.role]
        if placed is self._needless:
            return "The other concept has few hits alone, and this would lose an example."
        if placed.kept < LEAST_KEPT:
            return f"It would lose {self._lost(placed)}."
        if block.is_vague:
            return "Its words are too general to search for."
        return "Two concepts are enough here, and a third would lose studies."

    def _is_large(self, draft: Draft, hits: int = MANY_HITS) -> bool:
        return self._corpus.share(tree_of(draft)) * PUBMED_SIZE > hits

    def _narrow(self, balanced: Draft) -> Draft:
        """One more concept or, failing that, one concept as the main subject only."""
        rest = [
            each for each in self.placed if each.block and not each.is_searched and each.concept.use is None
        ]
        for each in sorted(rest, key=self._priority):
            if each.block and each.kept >= LEAST_KEPT:
                return (*balanced, each.block)
        titled = [
            replace(
                b,
                name=f"{b.name} (main subject)",
                options=tuple(replace(c, term=in_titles(c.term)) for c in b.options),
            )
            for b in balanced
        ]
        main = max(range(len(balanced)), key=lambda place: self._kept(titled[place]))
        return (*balanced[:main], titled[main], *balanced[main + 1 :])


def _widened(placed: Sequence[Placed], reach: Reach) -> Draft:
    return tuple(each.block.at(max(reach, each.block.reach)) for each in placed if each.block)
