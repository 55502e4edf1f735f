"""Work out the hits of a query tree, as a set of rows.

Words, headings, flags and dates are read from the segments' columns. Tantivy lists the hits of the other
terms, such as phrases and names. Terms, their lists and whole queries' hits stay in the snapshot's cache.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import date
from functools import lru_cache, partial
from typing import Any, TypeVar

import numpy as np

from indexer.mesh import vocabulary
from indexer.pmids import Pmids
from indexer.query import Boolean, Node, Operator, ParsedQuery, QueryError, Term, parse, to_text
from indexer.query.messages import excerpt
from indexer.query.tree import NOWHERE, map_terms, terms
from indexer.search.budget import Budget
from indexer.search.engine import TooComplex, any_of, count_hits, listed_hits
from indexer.search.fields import TAG_FIELDS
from indexer.search.leaves import Leaf, Leaves
from indexer.search.mapping import Mapper
from indexer.search.subjects import Subjects
from indexer.snapshot.lookups import rows_between, rows_with
from indexer.snapshot.row_sets import RowSet
from indexer.snapshot.snapshot import Snapshot
from indexer.text import patterns
from indexer.threads import side_by_side

AnyQuery = str | ParsedQuery | Node
T = TypeVar("T")
_NAMING_A_RECORD = 100  # to Tantivy, in the time that it takes for one position


class Evaluator:
    """For one request. It holds the terms that it has built, which the cache may drop at any time."""

    def __init__(self, snapshot: Snapshot) -> None:
        loaded = vocabulary(snapshot.folder.path)
        self._snapshot, self._context = snapshot, (loaded, date.today())  # "last 5 years" moves at midnight
        self.subjects = Subjects(snapshot, loaded)
        self._leaves, self._mapper = Leaves(snapshot, self.subjects), Mapper(snapshot, loaded, self.subjects)
        self._held: dict[tuple[str, Node], Any] = {}

    def translate(self, term: Term) -> tuple[Node, list[str]]:
        """The explicit tree for a term, and the stop words that it leaves out."""
        return self._hold("mapping", term, self._mapper.translate)

    def explicit(self, node: Node) -> Node:
        return map_terms(node, lambda term: term if is_one_pmid(term) else self.translate(term)[0])

    def leaf(self, term: Term) -> Leaf:
        return self._hold("leaf", _folded(term), self._leaves.build)

    def planned(self, query: AnyQuery) -> Node:
        """The explicit tree of a query that can run. Raises QueryError."""
        parsed = parse(query) if isinstance(query, str) else query
        self.plan([tree := parsed.tree if isinstance(parsed, ParsedQuery) else parsed], parsed)
        return self.explicit(tree)

    def plan(self, trees: list[Node], source: AnyQuery) -> None:
        """Raises QueryError at the first term that cannot run, or that is past the budget."""
        budget, seen = Budget(self._snapshot.size), set()
        for term in dict.fromkeys(term for tree in trees for term in terms(tree)):
            try:
                for inner in terms(self.explicit(term)):
                    if inner not in seen and not is_one_pmid(inner):
                        seen.add(inner)
                        budget.spend(self.leaf(inner).cost)
            except TooComplex as error:
                raise _refusal(error, term, source) from None

    # The rest take explicit trees.

    def hits(self, node: Node, within: RowSet | None = None) -> RowSet:
        """With a few rows as `within`, even the costliest term is quick."""
        if within is not None:
            return self._hits(node, within)
        snapshot = self._snapshot
        packed = snapshot.cached(self._key("hits", node), lambda: self._hits(node, snapshot.live).packed())
        return packed.unpacked(snapshot.layout)

    def prepare(self, trees: Iterable[Node]) -> None:
        """Have Tantivy list all that these need, on every core."""
        wanted = dict.fromkeys(term for tree in trees for term in terms(tree) if not is_one_pmid(term))
        side_by_side([partial(self._listed, term) for term in self._for_tantivy(wanted)])

    def has_hits(self, node: Node) -> bool:
        if isinstance(node, Boolean):
            is_union = node.operator is Operator.OR
            return any(map(self.has_hits, node.operands)) if is_union else bool(self.hits(node))
        if is_one_pmid(node):
            return bool(self._snapshot.contains([int(node.text)])[0])
        leaf = self.leaf(node := _folded(node))
        if leaf.is_indexed:
            return True
        if leaf.queries and self._snapshot.remembered(self._key("listed", node)) is None:
            if any(count_hits(self._snapshot.searcher, query) for query in leaf.queries):
                return True
        elif (leaf.queries or leaf.unread) and len(self._listed(node)):
            return True
        return bool(self._hits(node, self._snapshot.live))

    def _hits(self, node: Node, within: RowSet) -> RowSet:
        if (known := self._snapshot.remembered(self._key("hits", node))) is not None:
            return known.unpacked(self._snapshot.layout) & within
        if isinstance(node, Term) or node.operator is Operator.OR:
            return self._any_of([node], within)
        if node.operator is Operator.NOT:
            wanted = self._hits(node.operands[0], within)
            return wanted - self._any_of(node.operands[1:], wanted)
        for operand in sorted(node.operands, key=self._work):
            within = self._hits(operand, within)
        return within

    def _any_of(self, alternatives: Sequence[Node], within: RowSet) -> RowSet:
        snapshot = self._snapshot
        if not within:
            return within
        pmids, others, clauses = self._flattened(alternatives)
        leaves, listed = list(map(self.leaf, others)), [np.array(pmids, np.uint32)]
        found = [self._hits(clause, within) for clause in clauses]

        def from_columns() -> None:
            if sought := [each for leaf in leaves for each in leaf.sought]:
                found.append(rows_with(snapshot, sought))
            found.extend(rows_between(snapshot, *span) for leaf in leaves for span in leaf.spans)

        def from_tantivy(term: Term) -> None:
            is_known = snapshot.remembered(self._key("listed", term)) is not None
            if not is_known and _NAMING_A_RECORD * len(within) < self._work(term):
                listed.append(self._list(term, within.pmids()))
            else:
                listed.append(self._listed(term))

        side_by_side([from_columns, *(partial(from_tantivy, t) for t in self._for_tantivy(others))])
        named = np.concatenate(listed)
        rows = found.pop() if found and not len(named) else snapshot.layout.holding(named)
        for more in found:
            rows |= more
        return rows & within

    def _flattened(self, alternatives: Sequence[Node]) -> tuple[list[int], list[Term], list[Node]]:
        """The PMIDs, the other terms and the clauses of a run of ORs. One with known hits stays whole."""
        pmids, others, clauses = [], dict[Term, None](), list[Node]()
        waiting = [part for node in alternatives for part in _alternatives(node)]
        while waiting:
            node = waiting.pop()
            if isinstance(node, Term):
                pmids.append(int(node.text)) if is_one_pmid(node) else others.setdefault(node)
            elif node.operator is Operator.OR and self._snapshot.remembered(self._key("hits", node)) is None:
                waiting += node.operands
            else:
                clauses.append(node)
        return pmids, list(others), clauses

    def _for_tantivy(self, wanted: Iterable[Term]) -> list[Term]:
        """The costliest first, so that the threads finish together."""
        found = {_folded(term) for term in wanted if self.leaf(term).queries or self.leaf(term).unread}
        return sorted(found, key=self._work, reverse=True)

    def _listed(self, term: Term) -> Pmids:
        return self._snapshot.cached(self._key("listed", term), lambda: self._list(term, None))

    def _list(self, term: Term, among: Pmids | None) -> Pmids:
        leaf, snapshot = self.leaf(term), self._snapshot
        found = listed_hits(snapshot.searcher, any_of(leaf.queries), among)
        if not leaf.unread:
            return found
        candidates, passes = leaf.unread
        read = snapshot.records(listed_hits(snapshot.searcher, candidates, among))
        return np.concatenate((found, np.array([r.pmid for r in read if passes(r)], np.uint32)))

    def _work(self, node: Node) -> int:
        return sum(self.leaf(term).cost.work for term in terms(node) if not is_one_pmid(term))

    def _key(self, kind: str, node: Node) -> tuple[object, ...]:
        return kind, self._context, node

    def _hold(self, kind: str, term: Term, make: Callable[[Term], T]) -> T:
        if (held := self._held.get((kind, term))) is None:
            held = self._held[kind, term] = self._snapshot.cached(self._key(kind, term), lambda: make(term))
        return held


def is_one_pmid(term: Term) -> bool:
    return term.tag == "pmid" and term.text.isdecimal()


@lru_cache(maxsize=10_000)
def _folded(term: Term) -> Term:
    """Strategies often have a phrase in several spellings, such as `COVID-19` and `covid 19`."""
    return (
        replace(term, text=" ".join(patterns(term.text)))
        if term.tag in TAG_FIELDS and not term.ovid
        else term
    )


def _alternatives(node: Node) -> Sequence[Node]:
    return node.operands if isinstance(node, Boolean) and node.operator is Operator.OR else [node]


def _refusal(error: TooComplex, term: Term, source: AnyQuery) -> QueryError:
    if not isinstance(source, ParsedQuery):
        return QueryError(f"{error} ({excerpt(to_text(term))})", "", NOWHERE, error.fix)
    return QueryError(str(error), source.text, term.span, error.fix, line=source.line_at(term.span.start))
