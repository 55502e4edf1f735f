"""What a strategy misses, what would bring that in, and what it could do without."""

from dataclasses import dataclass
from functools import cached_property
from math import log2

import numpy as np

from indexer.pmids import Pmids, is_member, lowest_hashes, pmid_set
from indexer.query import Boolean, Node, Operator, ParsedQuery
from indexer.query.tree import joined
from indexer.search import hits
from indexer.threads import map_in_threads
from ranker.strategy.corpus import Corpus
from ranker.strategy.drafting import blocks_for
from ranker.strategy.editing import tree_with, tree_without
from ranker.strategy.likely import Likely, likely_records
from ranker.strategy.structure import Matches, unions
from ranker.strategy.suggestions import Offer, Suggester
from ranker.strategy.terms import Choice

MOST_SUGGESTIONS = 8
MOST_NOISY = 8
_LEAST_WEIGHT = 0.2  # for a record to be called likely to the user
_HITS_SAMPLED = 2_000
_MANY_HITS = 10
_MANY_HITS_SHARE = 0.02
_LEAST_YIELD = 0.005  # likely records for each extra hit, unless the term finds an example


@dataclass(frozen=True)
class Addition:
    block: Node
    choice: Choice
    examples: int  # gained
    likely: int
    extra_hits: int


@dataclass(frozen=True)
class Removal:
    holder: Boolean
    clause: Node
    saved_hits: int


class Check:
    """With no examples, there are only the counts."""

    def __init__(
        self, corpus: Corpus, parsed: ParsedQuery, examples: Pmids, irrelevant: Pmids, question: str
    ) -> None:
        self._corpus, self._tree, self.examples, self._irrelevant = corpus, parsed.tree, examples, irrelevant
        self._parsed, self._question = parsed, question
        self.hits = hits.matching_pmids(corpus.snapshot, parsed)
        self.likely = self._likely()
        # A sample of the hits shows which terms bring many, so that only those few cost a whole search.
        sample = lowest_hashes(self.hits, _HITS_SAMPLED, 0) if len(examples) else examples
        self._matches = Matches(
            corpus.snapshot, pmid_set(np.concatenate([examples, self.likely.pmids, sample]))
        )
        self._is_example, self._is_likely = (
            self._matches.among(examples),
            self._matches.among(self.likely.pmids),
        )
        self._is_sampled = self._matches.among(sample)
        self._found = self._matches.of(self._tree)

    @cached_property
    def missed_examples(self) -> Pmids:
        return self.examples[~is_member(self.examples, self.hits)]

    @cached_property
    def missed_likely(self) -> Pmids:
        """Best first."""
        return self.likely.pmids[~is_member(self.likely.pmids, self.hits)]

    def examples_found_by(self, clause: Node) -> Pmids:
        return self._matches.pmids[self._matches.of(clause) & self._is_example]

    def additions(self) -> list[Addition]:
        """Those that find an example first, then by the likely records that they find for their cost."""
        if not len(self.missed_examples) + len(self.missed_likely):
            return []
        offers = self._offers()
        trees = [tree_with(self._tree, block, choice.term) for block, choice in offers]
        additions = []
        for (block, choice), tree, extra in zip(offers, trees, self._extra_hits(offers), strict=True):
            gained = self._matches.of(tree) & ~self._found
            examples, likely = int((gained & self._is_example).sum()), int((gained & self._is_likely).sum())
            if examples or likely > _LEAST_YIELD * max(extra, 0):
                additions.append(Addition(block, choice, examples, likely, extra))
        additions.sort(key=lambda a: (-a.examples, -a.likely / log2(2 + abs(a.extra_hits) / (a.likely + 1))))
        return additions[:MOST_SUGGESTIONS]

    def removals(self) -> list[Removal]:
        """Clauses without which there are many hits fewer, and no example or likely record is lost."""
        if not len(self.examples):
            return []
        valued, idle = self._is_example | self._is_likely, {}
        for members in unions(self._tree):
            masks = [self._matches.of(clause) for _, clause in members]
            alone = self._found & (np.sum(masks, axis=0) == 1)
            for (holder, clause), mask in zip(members, masks, strict=True):
                if (mask & alone).any() and not (mask & alone & valued).any():
                    idle[id(clause)] = int((mask & alone & self._is_sampled).sum()), holder, clause
        worst = [entry[1:] for entry in sorted(idle.values(), key=lambda entry: -entry[0])[:MOST_NOISY]]
        trees = [tree_without(self._tree, *entry) for entry in worst]
        removals = [
            Removal(holder, clause, len(self.hits) - count)
            for (holder, clause), tree, count in zip(worst, trees, self._corpus.counts(trees), strict=True)
            if not (self._found & valued & ~self._matches.of(tree)).any()  # its line may be used elsewhere
        ]
        many = max(_MANY_HITS, _MANY_HITS_SHARE * len(self.hits))
        return sorted((r for r in removals if r.saved_hits >= many), key=lambda removal: -removal.saved_hits)

    def _extra_hits(self, offers: list[Offer]) -> list[int]:
        """One whole search for each place. A term then accounts for the changed records that it matches."""
        snapshot, mended = self._corpus.snapshot, {id(place): place for place, _ in offers}

        def changed(block: Node) -> tuple[Pmids, Pmids]:
            terms = joined(Operator.OR, [choice.term for other, choice in offers if other is block])
            found = hits.matching_pmids(snapshot, tree_with(self._tree, block, terms))
            return found[~is_member(found, self.hits)], self.hits[~is_member(self.hits, found)]

        def extra(offer: Offer) -> int:
            gained, lost = (
                len(hits.matching_pmids(snapshot, offer.choice.term, among)) if len(among) else 0
                for among in changes[id(offer.place)]
            )
            return gained - lost

        changes = dict(zip(mended, map_in_threads(changed, list(mended.values())), strict=True))
        return map_in_threads(extra, offers)

    def _likely(self) -> Likely:
        snapshot, examples, irrelevant = self._corpus.snapshot, self.examples, self._irrelevant
        if not len(examples):
            return Likely(examples, np.empty(0))
        likely = likely_records(snapshot, examples, irrelevant, shown=True)
        return likely.only(likely.weights >= _LEAST_WEIGHT)

    def _offers(self) -> list[Offer]:
        """An example is worth more than all the likely records together."""
        worth = self._is_example + self._is_likely / (self._is_likely.sum() + 1)
        blocks = blocks_for(self._corpus, self.examples, self._irrelevant, self._question)
        return Suggester(blocks, self._parsed, self._matches, self._is_example).offers(worth)
