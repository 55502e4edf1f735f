"""One query for many alternatives.

Tantivy gives each truncated word and each set of values a *bitset*, with a bit for every record of a segment.
A long strategy would hold a thousand at once, so those of one field are joined here.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from tantivy import Query

from indexer.search.engine import any_of, escaped, matching, one_of, starting_with

_FEWEST_JOINED = 3
_JOINED_BYTES = 800  # each may be a state of the automaton, of which Tantivy allows 1,000


class Stem(NamedTuple):
    field: str
    start: str


class Values(NamedTuple):
    field: str
    values: Sequence[str | int]


Clause: TypeAlias = Query | Stem | Values


def some_of(field: str, values: Sequence[str | int]) -> Clause:
    """One value needs no bitset, and Tantivy can skip through its records."""
    return one_of(field, values) if len(values) == 1 else Values(field, values)


def union(clauses: Iterable[Clause]) -> Query:
    queries, stems, values = _sorted_out(clauses)
    for field, starts in stems:
        if len(starts) == 1:
            queries.append(starting_with(field, starts[0]))
        else:
            queries.append(matching(field, f"({'|'.join(map(escaped, starts))}).*"))
    return any_of([*queries, *(one_of(field, listed) for field, listed in values.items())])


def joined_bitsets(clauses: Iterable[Clause]) -> int:
    """Those that the stems and values of a union take."""
    _, stems, values = _sorted_out(clauses)
    return len(stems) + sum(len(listed) > 1 for listed in values.values())


def _sorted_out(
    clauses: Iterable[Clause],
) -> tuple[list[Query], list[tuple[str, list[str]]], dict[str, list[str | int]]]:
    queries, stems, values = [], defaultdict(set), defaultdict[str, list[str | int]](list)
    for clause in clauses:
        if isinstance(clause, Stem):
            stems[clause.field].add(clause.start)
        elif isinstance(clause, Values):
            values[clause.field] += clause.values
        else:
            queries.append(clause)
    return queries, [(field, run) for field in stems for run in _runs(sorted(stems[field]))], values


def _runs(starts: list[str]) -> Iterator[list[str]]:
    if len(starts) < _FEWEST_JOINED:
        yield from ([start] for start in starts)
        return
    run: list[str] = []
    size = 0
    for start in starts:
        if run and size + len(start.encode()) > _JOINED_BYTES:
            yield run
            run, size = [], 0
        run.append(start)
        size += len(start.encode())
    yield run
