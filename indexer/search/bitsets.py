"""Bounds the memory that Tantivy takes to run a query.

A phrase with wildcards needs several bitsets (see `unions`), and so does an AND of truncated words. On all
of PubMed each takes 2 MB. Most such clauses have few hits, which can be listed first and joined in one set.
"""

from indexer.query import Boolean, Node, Operator, Term
from indexer.query.tree import terms, walk
from indexer.search.compiler import AnyQuery, Compiler, is_one_pmid, refusal
from indexer.search.engine import TooComplex
from indexer.threads import map_in_threads

_LARGEST_SEGMENT = 16_000_000  # Tantivy merges none that has 10 million records
_LIGHT_BYTES = 64 * 2**20
_MOST_BYTES = 512 * 2**20
_FEW_HITS = 2_000  # of one clause, and one more for every so many records
_MOST_HELD_HITS = 400_000


def lighten(compiler: Compiler, tree: Node, source: AnyQuery) -> None:
    """Raises QueryError if too many clauses have too many hits to be listed."""
    explicit, records = compiler.explicit(tree), compiler.searcher.num_docs

    def size(clause: Node) -> int:
        return compiler.bitsets(clause) * bitset_bytes(records)

    def hold(clause: Node) -> None:
        if compiler.held_hits < _MOST_HELD_HITS and size(clause) <= _MOST_BYTES:
            compiler.hold(clause, _FEW_HITS + records // _FEW_HITS)

    if size(explicit) <= _LIGHT_BYTES:
        return
    distinct = [term for term in dict.fromkeys(terms(explicit)) if not is_one_pmid(term)]
    map_in_threads(hold, [term for term in distinct if compiler.leaf(term).cost.bitsets])
    if size(explicit) > _LIGHT_BYTES:
        map_in_threads(hold, [each for each in _narrowing_alternatives(explicit) if size(each)])
    if size(explicit) > _MOST_BYTES:
        costliest = max(reversed(terms(tree)), key=lambda term: size(compiler.explicit(term)))
        problem = "This term takes the query over its budget for wildcards in phrases and under AND"
        raise refusal(TooComplex(problem, "Use fewer of them, or split the search."), costliest, source)


def bitset_bytes(records: int) -> int:
    return min(records, _LARGEST_SEGMENT) // 8


def _narrowing_alternatives(node: Node) -> list[Node]:
    """The clauses of AND or NOT that stand in an OR, the inner ones first."""
    unions = [each for each in walk(node) if isinstance(each, Boolean) and each.operator is Operator.OR]
    parts = dict.fromkeys(part for union in reversed(unions) for part in union.operands)
    return [part for part in parts if not isinstance(part, Term) and part.operator is not Operator.OR]
