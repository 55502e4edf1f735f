"""Run a query: its count, all its hits, or a page of them in some order."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from indexer.columns.orders import ORDERS
from indexer.errors import UserError
from indexer.pmids import Pmids, PmidsLike, pmid_array, pmid_set
from indexer.query import Node
from indexer.search.citations import most_cited_first
from indexer.search.compile import CompiledQuery
from indexer.search.evaluator import AnyQuery, Evaluator
from indexer.search.scoring import best_first
from indexer.search.sorting import falling, in_order
from indexer.snapshot.row_sets import RowSet
from indexer.snapshot.snapshot import Snapshot

_NOTHING: Pmids = np.empty(0, np.uint32)


@dataclass(frozen=True)
class Page:
    count: int  # of all hits
    pmids: Pmids  # in order


class Order(StrEnum):
    """Ties go by PMID: the lowest first for the alphabetical orders, and else the highest."""

    BEST_MATCH = "best_match"
    DATE = "date"
    JOURNAL = "journal"
    FIRST_AUTHOR = "first_author"
    TITLE = "title"
    CITED = "cited"


def read_order(name: str) -> Order:
    try:
        return Order(name.strip().lower().replace("-", "_").replace(" ", "_"))
    except ValueError:
        raise UserError(f"There is no order {name[:30]!r}; choose from {', '.join(Order)}.") from None


def find(snapshot: Snapshot, query: AnyQuery | CompiledQuery, within: RowSet | None = None) -> RowSet:
    evaluator = Evaluator(snapshot)
    return _hits(evaluator, query, _explicit(evaluator, query), within)


def count(snapshot: Snapshot, query: AnyQuery | CompiledQuery) -> int:
    return len(find(snapshot, query))


def matching_pmids(
    snapshot: Snapshot, query: AnyQuery | CompiledQuery, among: PmidsLike | None = None
) -> Pmids:
    """In rising order. With a few PMIDs as `among`, even the costliest query is quick."""
    return find(snapshot, query, None if among is None else snapshot.rows(among)).pmids()


def page(
    snapshot: Snapshot,
    query: AnyQuery | CompiledQuery,
    order: str = Order.BEST_MATCH,
    offset: int = 0,
    limit: int | None = None,
) -> Page:
    """`limit` hits from `offset` on, or all of them. Pages never overlap and leave nothing out."""
    evaluator, order = Evaluator(snapshot), read_order(order)
    hits = _hits(evaluator, query, tree := _explicit(evaluator, query))
    end = len(hits) if limit is None else min(offset + limit, len(hits))
    if end <= offset:
        return Page(len(hits), _NOTHING)
    if order is Order.BEST_MATCH:
        return Page(len(hits), first_of(best_first(snapshot, hits, tree, end), end)[offset:])
    return Page(len(hits), first_of(in_field_order(snapshot, hits, order, offset), end - offset))


def every_hit(snapshot: Snapshot, compiled: CompiledQuery, order: str | None) -> Iterator[Pmids]:
    """In blocks. With no order, highest PMID first."""
    hits, order = find(snapshot, compiled), order and read_order(order)
    if order is Order.BEST_MATCH:
        return best_first(snapshot, hits, compiled.tree, len(hits))
    return in_field_order(snapshot, hits, order) if order else falling(snapshot, hits)


def sort_pmids(snapshot: Snapshot, pmids: PmidsLike, order: str) -> Pmids:
    """The same PMIDs as a search would order them. Best match keeps their order; unknown ones go last."""
    pmids, order = pmid_array(pmids), read_order(order)
    if order is Order.BEST_MATCH:
        return pmids
    unknown = pmid_set(pmids[~snapshot.contains(pmids)])
    return np.concatenate([*in_field_order(snapshot, snapshot.rows(pmids), order), unknown])


def in_field_order(snapshot: Snapshot, hits: RowSet, order: str, offset: int = 0) -> Iterator[Pmids]:
    """In any order but best match."""
    if order == Order.CITED:
        return most_cited_first(snapshot, hits, offset)
    return in_order(snapshot, hits, ORDERS[order], offset)


def _hits(evaluator: Evaluator, query: object, tree: Node, within: RowSet | None = None) -> RowSet:
    found = evaluator.hits(tree, within)
    return found & query.among if isinstance(query, CompiledQuery) and query.among is not None else found


def first_of(blocks: Iterable[Pmids], wanted: int) -> Pmids:
    kept = [_NOTHING]
    for block in blocks:
        kept.append(block[:wanted])
        if (wanted := wanted - len(block)) <= 0:
            break
    return np.concatenate(kept)


def _explicit(evaluator: Evaluator, query: AnyQuery | CompiledQuery) -> Node:
    return query.tree if isinstance(query, CompiledQuery) else evaluator.planned(query)
