"""The shape of anyone's strategy: its blocks, and which of some records each clause finds."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from indexer.pmids import Pmids, is_member
from indexer.query import Boolean, Node, Operator, Term
from indexer.query.tree import EVERYTHING, map_terms, terms
from indexer.search import hits
from indexer.snapshot.snapshot import Snapshot
from indexer.threads import map_in_threads

Mask: TypeAlias = NDArray[np.bool_]  # an entry for each of some records


def is_a(node: Node, operator: Operator) -> bool:
    return isinstance(node, Boolean) and node.operator is operator


def _is_union_of_searches(node: Node) -> bool:
    """True for `(a AND b) OR (c AND d)`, which is two searches and not one concept."""
    return (
        isinstance(node, Boolean)
        and node.operator is Operator.OR
        and all(is_a(part, Operator.AND) or is_a(part, Operator.NOT) for part in node.operands)
    )


def blocks_of(node: Node) -> list[Node]:
    """The clauses that a hit must match, each a term or an OR."""
    if isinstance(node, Term) or (node.operator is Operator.OR and not _is_union_of_searches(node)):
        return [node]
    wanted = node.operands[:1] if node.operator is Operator.NOT else node.operands
    return list(dict.fromkeys(block for operand in wanted for block in blocks_of(operand)))


def required(node: Node) -> list[Node]:
    """Like `blocks_of`, but a union of searches stays whole, so that every hit matches each of them."""
    if isinstance(node, Term) or node.operator is Operator.OR:
        return [node]
    wanted = node.operands[:1] if node.operator is Operator.NOT else node.operands
    return list(dict.fromkeys(block for operand in wanted for block in required(operand)))


def excluded(node: Node) -> list[Node]:
    """The clauses that no hit may match."""
    if isinstance(node, Term) or node.operator is Operator.OR:
        return []
    wanted = node.operands[:1] if node.operator is Operator.NOT else node.operands
    return [*(clause for operand in wanted for clause in excluded(operand)), *node.operands[len(wanted) :]]


def unions(node: Node) -> Iterator[list[tuple[Boolean, Node]]]:
    """For each run of ORs that brings hits, however it is bracketed: its clauses, each after its own OR."""
    if isinstance(node, Term):
        return
    parts = node.operands[:1] if node.operator is Operator.NOT else node.operands
    if node.operator is Operator.OR:
        yield (run := members(node))
        parts = tuple(clause for _, clause in run)
    for part in parts:
        yield from unions(part)


def members(node: Node) -> list[tuple[Boolean, Node]]:
    """The clauses of a run of ORs, each after its own OR. Any other clause is a run of one."""
    union = (
        node if isinstance(node, Boolean) and node.operator is Operator.OR else Boolean(Operator.OR, (node,))
    )
    return [
        member
        for part in union.operands
        for member in (members(part) if is_a(part, Operator.OR) else [(union, part)])
    ]


def in_titles(node: Node) -> Node:
    """As the main subject only: in the title, or as a major heading."""
    tags = {"tiab": "ti", "ti+ab": "ti", "tw": "ti", "mh": "majr"}
    return map_terms(node, lambda term: replace(term, tag=tags.get(term.tag, term.tag)))


def anywhere(node: Node) -> Node:
    """The reverse of `in_titles`."""
    return map_terms(
        node, lambda term: replace(term, tag={"ti": "tiab", "majr": "mh"}.get(term.tag, term.tag))
    )


def swapped(tree: Node, old: Node, new: Node) -> Node:
    """By identity, since the same term may stand in two blocks. A line changes wherever it is used."""
    if tree is old:
        return new
    if isinstance(tree, Term):
        return tree
    return replace(tree, operands=tuple([swapped(operand, old, new) for operand in tree.operands]))


def flattened(node: Node) -> Node:
    """Without the brackets that change nothing."""
    if isinstance(node, Term):
        return node
    operands: list[Node] = []
    for number, operand in enumerate(map(flattened, node.operands)):
        joins = is_a(operand, node.operator) and (number == 0 or node.operator is not Operator.NOT)
        operands += operand.operands if joins and isinstance(operand, Boolean) else [operand]
    return Boolean(node.operator, tuple(operands))


class Drop(NamedTuple):
    clause: Node
    excludes: bool  # it stands after a NOT and matches, as opposed to being needed and not matching


class Matches:
    """One search for each term, among a few thousand records. Clauses are then worked out from the terms."""

    def __init__(self, snapshot: Snapshot, pmids: Pmids) -> None:
        self.pmids = pmids
        self._snapshot, self._rows = snapshot, snapshot.rows(pmids)
        self._masks: dict[Node, Mask] = {EVERYTHING: np.ones(len(pmids), bool)}

    def of(self, node: Node) -> Mask:
        if node not in self._masks:
            new = [term for term in dict.fromkeys(terms(node)) if term not in self._masks]
            self._masks.update(zip(new, map_in_threads(self._search, new), strict=True))
            if isinstance(node, Boolean):
                self._masks[node] = _combined(node.operator, [self.of(part) for part in node.operands])
        return self._masks[node]

    def waiving(self, tree: Node, block: Node) -> Mask:
        """What `tree` would find if `block` matched everything."""
        return self.of(swapped(tree, block, EVERYTHING))

    def among(self, pmids: Pmids) -> Mask:
        return is_member(self.pmids, np.sort(pmids))

    def drops(self, node: Node, pmids: Pmids) -> list[list[Drop]]:
        """For each record, the clauses that keep it from matching `node`."""
        rows = np.searchsorted(self.pmids, pmids)
        found = self.of(node)[rows].tolist()
        if isinstance(node, Term) or blocks_of(node) == [node]:
            return [[] if is_found else [Drop(node, False)] for is_found in found]
        wanted = node.operands[:1] if node.operator is Operator.NOT else node.operands
        parts = [self.drops(part, pmids) for part in wanted]
        if node.operator is Operator.OR:  # the search that it comes nearest to
            return [min(drops, key=len) for drops in zip(*parts, strict=True)]
        for unwanted in node.operands[len(wanted) :]:
            culprits = [part for _, part in members(unwanted)]
            matched = np.array([self.of(culprit)[rows] for culprit in culprits]).T
            parts.append([[Drop(culprits[row.argmax()], True)] if row.any() else [] for row in matched])
        return [list(dict.fromkeys(chain(*drops))) for drops in zip(*parts, strict=True)]

    def _search(self, term: Term) -> Mask:
        if not len(self.pmids):
            return np.zeros(0, bool)
        return is_member(self.pmids, hits.find(self._snapshot, term, self._rows).pmids())


def _combined(operator: Operator, masks: list[Mask]) -> Mask:
    if operator is Operator.NOT:
        return masks[0] & ~np.logical_or.reduce(masks[1:])
    return (np.logical_and if operator is Operator.AND else np.logical_or).reduce(masks)
