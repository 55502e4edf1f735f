"""Run a query: its count, all its hits, or a page of them in some order."""

from collections.abc import Iterator
from enum import StrEnum

import numpy as np

from indexer.documents.searcher import Searcher
from indexer.errors import UserError
from indexer.pmids import Pmids, PmidsLike, is_member, pmid_array, pmid_set
from indexer.search.bitmap import all_hits, falling_hits
from indexer.search.compile import CompiledQuery, compile_query
from indexer.search.compiler import AnyQuery
from indexer.search.engine import MOST_IN_TERM_SET, all_of, count_hits, fingerprint, one_of
from indexer.search.kept_hits import kept_hits
from indexer.search.long_orders import every_hit_by
from indexer.search.ordering import HITS_AT_ONCE, Page, by_field, by_score, with_scores
from indexer.search.scoring import scoring_queries
from indexer.snapshot.snapshot import Snapshot

_DEEP = 500
_MOST_REMEMBERED = 20_000


class Order(StrEnum):
    """Ties go by PMID: the highest first for best match and date, the lowest first for the others."""

    BEST_MATCH = "best_match"
    DATE = "date"
    JOURNAL = "journal"
    FIRST_AUTHOR = "first_author"
    TITLE = "title"


_ORDER_FIELDS: dict[str | None, str] = {Order.DATE: "date_order", Order.JOURNAL: "journal_order"}
_ORDER_FIELDS |= {Order.FIRST_AUTHOR: "author_order", Order.TITLE: "title_order"}


def read_order(name: str) -> Order:
    try:
        return Order(name.strip().lower().replace("-", "_").replace(" ", "_"))
    except ValueError:
        raise UserError(f"There is no order {name[:30]!r}; choose from {', '.join(Order)}.") from None


def count(snapshot: Snapshot, query: AnyQuery | CompiledQuery) -> int:
    return count_hits(snapshot.searcher, _compiled(snapshot, query).query)


def matching_pmids(
    snapshot: Snapshot, query: AnyQuery | CompiledQuery, among: PmidsLike | None = None
) -> Pmids:
    """With a few PMIDs as `among`, even the broadest query is quick."""
    found = _compiled(snapshot, query).query
    if among is None:
        return kept_hits(snapshot, found)
    among = pmid_set(among)
    if len(among) <= MOST_IN_TERM_SET:
        return all_hits(snapshot.searcher, all_of([one_of("pmid", among.tolist()), found]))
    return among[is_member(among, kept_hits(snapshot, found))]


def page(
    snapshot: Snapshot,
    query: AnyQuery | CompiledQuery,
    order: str = Order.BEST_MATCH,
    offset: int = 0,
    limit: int | None = None,
) -> Page:
    """`limit` hits from `offset` on, or all of them. Pages never overlap and leave nothing out."""
    searcher, compiled, order = snapshot.searcher, _compiled(snapshot, query), read_order(order)
    end = snapshot.size if limit is None else min(offset + limit, snapshot.size)
    if end <= offset:
        return Page(count_hits(searcher, compiled.query), np.empty(0, np.uint32))
    if limit is None or not _DEEP <= offset < end <= HITS_AT_ONCE:
        best = _first_hits(searcher, compiled, order, end)
    else:  # a deep page costs as much as all before it, and whoever has come so far will read on
        depth = -(-end // _DEEP) * _DEEP
        key = ("first hits", compiled.tree, fingerprint(compiled.query), order, depth)
        best = snapshot.cached(key, lambda: _first_hits(searcher, compiled, order, depth))
    return Page(best.count, best.pmids[offset:end].copy())


def every_hit(snapshot: Snapshot, compiled: CompiledQuery, order: str | None) -> Iterator[Pmids]:
    """In blocks, and in memory that does not grow with their number. With no order, highest PMID first."""
    searcher, query = snapshot.searcher, compiled.query
    order = order and read_order(order)
    if order is Order.BEST_MATCH and (scorings := scoring_queries(searcher, compiled.tree)):
        return every_hit_by(searcher, [with_scores(query, scoring) for scoring in scorings], None)
    if order in _ORDER_FIELDS:
        return every_hit_by(searcher, [query] * len(searcher.views), _ORDER_FIELDS[order])
    return falling_hits(searcher, query)


def _first_hits(searcher: Searcher, compiled: CompiledQuery, order: Order, end: int) -> Page:
    scorings = scoring_queries(searcher, compiled.tree) if order is Order.BEST_MATCH else None
    if not scorings:
        best = by_field(searcher, compiled.query, _ORDER_FIELDS.get(order, "pmid"), end)
    else:
        best = by_score(searcher, compiled.query, scorings, end, _MOST_REMEMBERED if compiled.remember else 0)
    if compiled.remember and len(best.pmids) == best.count <= _MOST_REMEMBERED:
        compiled.remember(best.pmids)
    return best


def sort_pmids(snapshot: Snapshot, pmids: PmidsLike, order: str) -> Pmids:
    """The same PMIDs as a search would order them. Best match keeps their order; unknown ones go last."""
    pmids, order = pmid_array(pmids), read_order(order)
    if order is Order.BEST_MATCH or not len(pmids):
        return pmids
    distinct = pmid_set(pmids)
    found = by_field(
        snapshot.searcher, one_of("pmid", distinct.tolist()), _ORDER_FIELDS[order], len(distinct)
    )
    return np.concatenate([found.pmids, distinct[~is_member(distinct, np.sort(found.pmids))]])


def _compiled(snapshot: Snapshot, query: AnyQuery | CompiledQuery) -> CompiledQuery:
    return query if isinstance(query, CompiledQuery) else compile_query(snapshot, query)
