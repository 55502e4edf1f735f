"""Tantivy's query objects and term statistics, with the binding's traps kept in one place."""

import re
from collections.abc import Iterable, Sequence

from tantivy import FieldType, Occur, Query
from xxhash import xxh3_128_digest

from indexer.documents.schema import SCHEMA
from indexer.documents.searcher import Searcher

NOTHING = Query.empty_query()
MOST_IN_TERM_SET = 200_000
COUNTING = {"filter": "*"}  # an aggregation that reads no column
_SPECIAL = re.compile(r"([\\.+?()|\[\]{}^$#&~-])")
_COMPILED_YET = re.compile(r"CompiledRegexes\(\w+\)")


class TooComplex(Exception):
    """A term that Tantivy cannot run in full. The text says why, and `fix` what to do."""

    def __init__(self, problem: str, fix: str) -> None:
        super().__init__(problem)
        self.fix = fix


def every_record() -> Query:
    """Not `all_query`, which would also match the writer's marker document."""
    return Query.exists_query("pmid")


def between(field: str, lowest: int, highest: int | None) -> Query:
    return Query.range_query(SCHEMA, field, FieldType.Integer, lowest, highest)


def one_of(field: str, values: Sequence[str | int]) -> Query:
    if len(values) == 1:
        return Query.term_query(SCHEMA, field, values[0], "basic")
    return Query.term_set_query(SCHEMA, field, values) if values else NOTHING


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


def fingerprint(query: Query) -> bytes:
    """Queries that share it find the same records, whatever the day, the vocabulary or the index."""
    return xxh3_128_digest(_COMPILED_YET.sub("", repr(query)).encode())


def count_hits(searcher: Searcher, query: Query) -> int:
    """A search cannot count without also listing: its limit of 0 panics."""
    return sum(view.aggregate(query, {"hits": COUNTING})["hits"]["doc_count"] for view in searcher.views)


def terms_from(searcher: Searcher, field: str, prefix: str, limit: int | None = None) -> list[str]:
    """Commonest first. Some may be left only in revised or deleted records."""
    return [term for term, _ in searcher.terms_with_prefix(field, prefix, limit=limit)]


def is_live(searcher: Searcher, key: str) -> bool:
    """Whether a current record has this key. What a query means must not depend on replaced records."""
    return searcher.doc_freq("key", key) > 0 and count_hits(searcher, one_of("key", [key])) > 0
