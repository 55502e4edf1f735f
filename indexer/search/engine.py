"""Tantivy's query objects and term statistics, with the binding's traps kept in one place."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
from tantivy import FieldType, Occur, Query, Schema

from indexer.documents.schema import SCHEMA
from indexer.documents.searcher import IndexView, Searcher
from indexer.pmids import Pmids
from indexer.threads import map_in_threads

NOTHING = Query.empty_query()
AT_ONCE = 100_000  # hits that are listed, or records that are named
_COUNTING = {"filter": "*"}  # an aggregation that reads no column
_SPECIAL = re.compile(r"([\\.+?()|\[\]{}^$#&~-])")


class TooComplex(Exception):
    """A term that Tantivy cannot run in full. The text says why, and `fix` what to do."""

    def __init__(self, problem: str, fix: str) -> None:
        super().__init__(problem)
        self.fix = fix


def between(field: str, lowest: int, highest: int | None) -> Query:
    return Query.range_query(SCHEMA, field, FieldType.Integer, lowest, highest)


def one_of(field: str, values: Sequence[str | int], schema: Schema = SCHEMA) -> Query:
    """A field after `key` needs the index's own schema."""
    if len(values) == 1:
        return Query.term_query(schema, field, values[0], "basic")
    return Query.term_set_query(schema, field, values) if values else NOTHING


def starting_with(field: str, prefix: str) -> Query:
    """Every ending, however many. Far quicker to build than a regular expression."""
    return Query.fuzzy_term_query(SCHEMA, field, prefix, distance=0, prefix=True)


def escaped(text: str) -> str:
    """For an expression of `matching`. It leaves `*` alone."""
    return _SPECIAL.sub(r"\\\1", text)


def matching(field: str, expression: str) -> Query:
    try:
        return Query.regex_query(SCHEMA, field, expression)
    except ValueError:  # its automaton has over 1,000 states
        raise TooComplex("The term is too long or has too many wildcards", "Simplify it.") from None


def any_of(queries: Sequence[Query]) -> Query:
    return _combined(Occur.Should, queries) if queries else NOTHING


def all_of(queries: Sequence[Query]) -> Query:
    return _combined(Occur.Must, queries)


def without(query: Query, unwanted: Iterable[Query]) -> Query:
    return Query.boolean_query([(Occur.Must, query), *((Occur.MustNot, other) for other in unwanted)])


def _combined(occur: Occur, queries: Sequence[Query]) -> Query:
    return queries[0] if len(queries) == 1 else Query.boolean_query([(occur, query) for query in queries])


def count_hits(searcher: Searcher, query: Query) -> int:
    """A search cannot count without also listing: its limit of 0 panics."""
    return sum(view.aggregate(query, {"hits": _COUNTING})["hits"]["doc_count"] for view in searcher.views)


def terms_from(searcher: Searcher, field: str, prefix: str, limit: int | None = None) -> list[str]:
    """Commonest first. Some may be left only in revised or deleted records."""
    return [term for term, _ in searcher.terms_with_prefix(field, prefix, limit=limit)]


def listed_hits(searcher: Searcher, query: Query, among: Pmids | None = None) -> Pmids:
    """In no order. Tantivy hands a hit over in 200 bytes, so they are taken a span of PMIDs at a time."""
    found = [np.empty(0, np.uint32)]
    for view in searcher.views if query is not NOTHING else ():
        if among is None:
            found += _listed(view, query)
        else:
            found += [view.top(named(part, query), len(part), "pmid").pmids for part in in_parts(among)]
    return np.concatenate(found)


def in_parts(pmids: Pmids) -> list[Pmids]:
    return [pmids[start : start + AT_ONCE] for start in range(0, len(pmids), AT_ONCE)]


def named(pmids: Pmids, query: Query, occur: Occur = Occur.Must) -> Query:
    """The query among these records alone."""
    records = Query.const_score_query(one_of("pmid", pmids.tolist()), 0.0)
    return Query.boolean_query([(Occur.Must, records), (occur, query)])


def _listed(
    view: IndexView, query: Query, lowest: int | None = None, highest: int | None = None
) -> list[Pmids]:
    found = view.top(
        query if lowest is None else all_of([query, between("pmid", lowest, highest)]), AT_ONCE, "pmid"
    )
    if found.total <= AT_ONCE:
        return [found.pmids]
    spans = -(-found.total // AT_ONCE)
    cuts = np.linspace(lowest or 0, found.pmids[-1], spans + 1).astype(int).tolist()
    rest = map_in_threads(lambda n: _listed(view, query, cuts[n], cuts[n + 1] - 1), range(spans))
    return [found.pmids, *chain(*rest)]
