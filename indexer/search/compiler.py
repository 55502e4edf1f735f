"""Builds the Tantivy query for a tree, from terms and hits that the snapshot keeps."""

import threading
import weakref
from collections import deque
from contextlib import suppress
from datetime import date
from functools import cache
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache, cached
from tantivy import Query

from indexer.mesh import Vocabulary, vocabulary
from indexer.pmids import Pmids
from indexer.query import Boolean, Node, Operator, ParsedQuery, QueryError, Term, to_text
from indexer.query.messages import excerpt
from indexer.query.tree import NOWHERE, map_terms, terms
from indexer.search.budget import Budget
from indexer.search.engine import TooComplex, all_of, count_hits, without
from indexer.search.leaves import Leaf, Leaves
from indexer.search.mapping import Mapper
from indexer.search.phrases import TERM_BYTES
from indexer.search.pieces import hits_of_all, pieces_of
from indexer.search.subjects import Subjects
from indexer.search.unions import Values, joined_bitsets, union
from indexer.snapshot.snapshot import Snapshot

AnyQuery = str | ParsedQuery | Node

_CACHE_BYTES = 24 * 2**20  # for each of terms and sets of hits
_CACHED_MAPPING_BYTES = 4 * 2**20
_NODE_BYTES = 400
# In the time that Tantivy takes for one position:
_TERM_WORK = 5_000
_WILDCARD_WORK = 40_000
_LISTED_HIT_WORK = 30
COSTLY_WORK = 200_000
_MOST_KEPT_HITS = 200_000


class _KnownHits(NamedTuple):
    pmids: Pmids
    bytes: int  # of a query for them


class _Caches:
    """These live as long as their snapshot, since facets, paging and checks meet the same terms again."""

    def __init__(self, snapshot: Snapshot, loaded: Vocabulary) -> None:
        self.nbytes = 2 * _CACHE_BYTES + _CACHED_MAPPING_BYTES  # for the snapshot's memo
        self.subjects = Subjects(snapshot.searcher, loaded)
        # A strong reference would make a cycle, and keep an old snapshot's files open.
        self.leaves = Leaves(weakref.proxy(snapshot), self.subjects)
        self.lock = threading.Lock()
        self.leaf = cached(LRUCache(_CACHE_BYTES, attrgetter("bytes")), lock=self.lock)(self.leaves.build)
        self.hits: LRUCache[Node, _KnownHits] = LRUCache(_CACHE_BYTES, attrgetter("bytes"))
        self.too_broad: deque[int] = deque(maxlen=1_000)  # hashes of clauses whose hits could not be kept
        mapped: LRUCache[Any, Any] = LRUCache(_CACHED_MAPPING_BYTES, lambda mapping: _bytes(mapping[0]))
        self.translate = cached(mapped, lock=self.lock)(
            Mapper(snapshot.searcher, loaded, self.subjects).translate
        )


def _bytes(node: Node) -> int:
    return sum(_NODE_BYTES + len(term.text) for term in terms(node))


def _known_hits(node: Node, pmids: Pmids) -> _KnownHits:
    return _KnownHits(pmids, TERM_BYTES * len(pmids) + _bytes(node))


class Compiler:
    """For one query. It holds what it has built, which the caches may drop at any time."""

    def __init__(self, snapshot: Snapshot) -> None:
        loaded = vocabulary(snapshot.folder.path)
        # "last 5 years" moves on at midnight.
        self._caches = snapshot.cached(("compiler", loaded, date.today()), lambda: _Caches(snapshot, loaded))
        self.searcher, self.subjects = snapshot.searcher, self._caches.subjects
        self._held: dict[Node, _KnownHits] = {}
        self.held_hits = 0
        self.leaf, self.translate = cache(self._caches.leaf), cache(self._caches.translate)

    def explicit(self, node: Node) -> Node:
        return map_terms(node, lambda term: self.translate(term)[0])

    def plan(self, trees: list[Node], source: AnyQuery) -> None:
        """Raises QueryError at the first term that cannot run, or that is past the budget."""
        budget, seen = Budget(self.searcher.num_docs), set()
        for term in dict.fromkeys(term for tree in trees for term in terms(tree)):
            try:
                for inner in terms(self.translate(term)[0]):
                    if inner not in seen and not is_one_pmid(inner):
                        seen.add(inner)
                        budget.spend(self.leaf(inner).cost)
            except TooComplex as error:
                raise refusal(error, term, source) from None

    def known(self, node: Node) -> _KnownHits | None:
        if self._held and (held := self._held.get(node)):
            return held
        with self._caches.lock:
            return self._caches.hits.get(node) if self._caches.hits else None

    def remember(self, node: Node, pmids: Pmids) -> None:
        with self._caches.lock, suppress(ValueError):  # it is larger than the whole cache
            self._caches.hits[node] = _known_hits(node, pmids)

    def hold(self, node: Node, most: int) -> None:
        """List the clause's hits for the rest of this query, unless they are more than `most`."""
        if node in self._held or hash((node, most)) in self._caches.too_broad:
            return
        known = self.known(node)
        if (pmids := known.pmids if known else self._listed(node, most)[1]) is None:
            self._caches.too_broad.append(hash((node, most)))
            return
        self.remember(node, pmids)
        self._held[node] = _known_hits(node, pmids)
        self.held_hits += len(pmids)

    def bitsets(self, node: Node) -> int:
        """How many Tantivy holds at once to run the clause."""
        if isinstance(node, Boolean) and node.operator is not Operator.OR and not self.known(node):
            return sum(map(self.bitsets, node.operands))
        lists, leaves, clauses = self._alternatives(node)
        joined = joined_bitsets(query for leaf in leaves for query in leaf.queries)
        own = sum(leaf.cost.bitsets for leaf in leaves)
        return bool(lists) + joined + own + sum(map(self.bitsets, clauses))

    def work(self, node: Node) -> int:
        if known := self.known(node):
            return _TERM_WORK + _LISTED_HIT_WORK * len(known.pmids)
        if isinstance(node, Boolean):
            return sum(map(self.work, node.operands))
        reading = 0 if is_one_pmid(node) else self.leaf(node).cost.work
        return _TERM_WORK + _WILDCARD_WORK * node.text.count("*") + reading

    def work_out(self, node: Node) -> int | None:
        """If the clause is costly, count its hits, and keep them unless a list would cost even more."""
        self.work_out_in_pieces(node)
        if known := self.known(node):
            return len(known.pmids)
        if (work := self.work(node)) < COSTLY_WORK:
            return None
        count, pmids = self._listed(node, min(work // _LISTED_HIT_WORK, _MOST_KEPT_HITS))
        if pmids is not None:
            self.remember(node, pmids)
        return count

    def work_out_in_pieces(self, node: Node) -> None:
        """If the clause is very costly, find its hits on all cores and keep them."""
        if self.known(node) or hash(node) in self._caches.too_broad:
            return
        pieces = pieces_of(node, self.work)
        found = hits_of_all(self.searcher, pieces, self.query, _MOST_KEPT_HITS) if pieces else None
        if found is not None:
            self.remember(node, found)
        elif pieces:
            self._caches.too_broad.append(hash(node))

    def query(self, node: Node) -> Query:
        if isinstance(node, Term) or node.operator is Operator.OR or self.known(node):
            lists, leaves, clauses = self._alternatives(node)
            own = (query for leaf in leaves for query in self._caches.leaves.finish(leaf).queries)
            listed = (Values("pmid", pmids.tolist()) for pmids in lists)
            return union([*listed, *own, *map(self.query, clauses)])
        first, *others = [self.query(operand) for operand in node.operands]
        return all_of([first, *others]) if node.operator is Operator.AND else without(first, others)

    def has_hits(self, node: Node) -> bool:
        if known := self.known(node):
            return len(known.pmids) > 0
        if isinstance(node, Term):
            return self._caches.leaves.has_hits(self.leaf(node))
        if node.operator is Operator.OR:
            return any(self.has_hits(operand) for operand in node.operands)
        return count_hits(self.searcher, self.query(node)) > 0

    def _listed(self, node: Node, most: int) -> tuple[int, Pmids | None]:
        query = self.query(node)
        found = [view.top(query, most, "pmid") for view in self.searcher.views]
        count = sum(hits.total for hits in found)
        return count, np.concatenate([hits.pmids for hits in found]) if count <= most else None

    def _alternatives(self, node: Node) -> tuple[list[Pmids], list[Leaf], list[Node]]:
        """Lists of PMIDs, terms, and clauses of AND or NOT. One flat union runs faster than nested ones."""
        lists, pmids, leaves, seen, waiting = [], [], [], set(), [node]
        clauses: list[Node] = []
        while waiting:
            node = waiting.pop()
            if known := self.known(node):
                lists.append(known.pmids)
            elif isinstance(node, Boolean):
                if node.operator is Operator.OR:
                    waiting += node.operands
                else:
                    clauses.append(node)
            elif is_one_pmid(node):
                pmids.append(int(node.text))
            elif node not in seen:
                seen.add(node)
                leaves.append(self.leaf(node))
        return [*lists, np.array(pmids)] if pmids else lists, leaves, clauses


def refusal(error: TooComplex, term: Term, source: AnyQuery) -> QueryError:
    if not isinstance(source, ParsedQuery):
        return QueryError(f"{error} ({excerpt(to_text(term))})", "", NOWHERE, error.fix)
    return QueryError(str(error), source.text, term.span, error.fix, line=source.line_at(term.span.start))


def is_one_pmid(term: Term) -> bool:
    return term.tag == "pmid" and term.text.isdecimal()
