"""Which concept each block of anyone's strategy is, and what a broader or narrower block would be."""

from itertools import islice
from typing import NamedTuple

from indexer.query import Node, Operator, ParsedQuery
from indexer.query.tree import joined, terms, walk, wanted_terms
from ranker.strategy.blocks import Block
from ranker.strategy.drafting import Drafter
from ranker.strategy.structure import anywhere, in_titles, members, required
from ranker.strategy.subjects import concept_named, is_limit
from ranker.strategy.terms import Reach

_MOST_TRIED = 3  # terms of one block, to look for its concept under
_WIDER = {
    Reach.NAMES: "more terms",
    Reach.APART: "its words apart",
    Reach.CORE: "its main word",
    Reach.ABOVE: "the subject above it",
}


class Alternative(NamedTuple):
    name: str
    clause: Node  # the whole new block


def joins_searches(parsed: ParsedQuery, clause: Node) -> bool:
    """Whether it is an OR of lines that themselves combine lines with AND, and so no one concept."""
    lines = {id(line.tree) for line in parsed.lines}
    searches = (part for _, part in members(clause) if id(part) in lines and len(required(part)) > 1)
    return any(id(node) in lines for search in searches for node in islice(walk(search), 1, None))


def concept_of(drafter: Drafter, clause: Node) -> Block | None:
    """The question's concept that has most of the clause's terms, or else what its first terms name."""
    own = {part for _, part in members(anywhere(clause))}

    def shared(block: Block) -> int:
        return len(own & {choice.term for choice in block.options})

    asked = max((each.block for each in drafter.placed if each.block), key=shared, default=None)
    if asked and shared(asked):
        return asked
    named = (concept_named(drafter.blocks, term) for term in wanted_terms(clause)[:_MOST_TRIED])
    return None if is_limit(clause) else next(filter(None, named), None)


def broader(concept: Block | None, clause: Node) -> Alternative | None:
    """The same concept at the next reach that adds a term."""
    if all(term.tag in ("ti", "majr") for term in terms(clause)):
        return Alternative("abstracts too", anywhere(clause))
    own = [part for _, part in members(clause)]
    for reach, name in _WIDER.items():
        choices = concept.at(reach).choices if concept and reach >= concept.reach else []
        if more := [choice.term for choice in choices if choice.term not in own]:
            return Alternative(name, joined(Operator.OR, [*own, *more]))
    return None


def narrower(clause: Node) -> Alternative | None:
    is_changed = not is_limit(clause) and in_titles(clause) != clause
    return Alternative("main subject only", in_titles(clause)) if is_changed else None
