"""Terms that might bring in the examples and likely records that a strategy drops.

Each is another name for one of the strategy's own terms, and goes beside that term, in its line.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.query import Boolean, Node, Operator, ParsedQuery, Term
from indexer.query.tree import wanted_terms
from ranker.strategy.blocks import Blocks
from ranker.strategy.drug_stems import DRUG_CLASSES, classes_of
from ranker.strategy.structure import Mask, Matches, blocks_of
from ranker.strategy.subjects import concept_named, is_limit
from ranker.strategy.terms import Choice, Reach

_MOST_BLOCKS, _MOST_EXPLAINED, _MOST_OFFERED = 4, 5, 4  # the last two for each block


class Offer(NamedTuple):
    place: Node  # the term, or the run of ORs, that it joins
    choice: Choice


class Suggester:
    def __init__(self, blocks: Blocks, parsed: ParsedQuery, matches: Matches, is_example: Mask) -> None:
        self._blocks, self._tree, self._matches, self._is_example = blocks, parsed.tree, matches, is_example
        self._places = _places(parsed)

    def offers(self, worth: NDArray[np.float64]) -> list[Offer]:
        """`worth` is what it would be worth to find each of the records. Each offer brings in new ones."""
        lost = {block: worth @ self._wanted(block) for block in blocks_of(self._tree) if not is_limit(block)}
        worst = sorted(filter(lost.__getitem__, lost), key=lambda block: -lost[block])[:_MOST_BLOCKS]
        return [offer for block in worst for offer in self._best(block, worth)]

    def _wanted(self, clause: Node) -> Mask:
        return self._matches.waiving(self._tree, clause) & ~self._matches.of(self._tree)

    def _best(self, block: Node, worth: NDArray[np.float64]) -> Iterator[Offer]:
        gains = dict(self._candidates(block, worth))
        for _ in range(_MOST_OFFERED):
            best = max(gains, key=lambda offer: worth @ gains[offer], default=None)
            if not best or not worth @ gains[best]:
                return
            yield best
            worth = worth * ~gains[best]

    def _candidates(self, block: Node, worth: NDArray[np.float64]) -> Iterator[tuple[Offer, Mask]]:
        """From the block's terms that find most, each of a concept of its own."""
        matches, blocks, explained = self._matches, self._blocks, set[str]()
        for term in sorted(wanted_terms(block), key=lambda term: -(worth @ matches.of(term))):
            if len(explained) == _MOST_EXPLAINED:
                return
            place = self._places.get(id(term))
            if not place or not (concept := concept_named(blocks, term)) or concept.name in explained:
                continue
            explained.add(concept.name)
            wanted = self._wanted(place)
            choices = concept.at(Reach.APART).choices
            if (missed := wanted & self._is_example).any():
                # An example on another drug of the class shows that the class is meant.
                classes = (
                    DRUG_CLASSES[h].title for name in concept.names for h in classes_of(name.words[-1])
                )
                for drugs in filter(None, map(blocks.of, classes)):
                    choices += drugs.choices if (matches.of(drugs.tree) & missed).any() else []
                wider = concept.at(Reach.ABOVE).choices
                choices += [choice for choice in wider if (matches.of(choice.term) & missed).any()]
                choices += blocks.stand_ins(concept, matches.pmids[missed])
            for choice in choices:
                yield Offer(place, choice), matches.of(choice.term) & wanted


def _places(parsed: ParsedQuery) -> dict[int, Node]:
    """By the identity of each term, the widest run of ORs in its own line that holds it."""
    places: dict[int, Node] = {}
    earlier: set[int] = set()

    def visit(node: Node, run: Node | None) -> None:
        if id(node) in earlier:
            return
        if isinstance(node, Term):
            places[id(node)] = run or node
        for operand in node.operands if isinstance(node, Boolean) else ():
            visit(
                operand, (run or node) if isinstance(node, Boolean) and node.operator is Operator.OR else None
            )

    for line in parsed.lines:
        visit(line.tree, None)
        earlier.add(id(line.tree))
    return places
