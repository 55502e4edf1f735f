"""Words in any order, with at most so many other words among them.

Tantivy's slop is right only for two different words. For more, exact phrases cover every order and spacing.
Where those would be too many, or could reach into the next affiliation, the candidates are read and checked.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations
from math import comb, factorial

from tantivy import Query

from indexer.search.bitmap import all_hits
from indexer.search.content import word_values
from indexer.search.engine import TooComplex, all_of, any_of, one_of
from indexer.search.schema import SCHEMA, VALUE_GAP
from indexer.snapshot.snapshot import Snapshot
from indexer.text import words

MAX_PHRASES = 130  # three words at a distance of five
MAX_CANDIDATES = 100_000


def proximity_query(snapshot: Snapshot, field: str, wanted: list[str], distance: int) -> Query | None:
    if not all(snapshot.searcher.doc_freq(field, word) for word in wanted):
        return None
    if len(wanted) == len(set(wanted)) == 2:
        close = any_of(
            [Query.phrase_query(SCHEMA, field, list(order), distance) for order in permutations(wanted)]
        )
        return close if distance <= VALUE_GAP else _checked(snapshot, field, wanted, distance, close)
    arrangements = factorial(len(wanted)) * comb(len(wanted) - 1 + distance, distance)
    if distance <= VALUE_GAP and arrangements <= MAX_PHRASES:
        return any_of(
            [Query.phrase_query(SCHEMA, field, list(phrase)) for phrase in _arrangements(wanted, distance)]
        )
    return _checked(
        snapshot, field, wanted, distance, all_of([one_of(field, [word]) for word in set(wanted)])
    )


def windows(text: Sequence[str], wanted: Sequence[str], distance: int) -> Iterator[list[int]]:
    """The positions of the wanted words, for each place where they stand close enough."""
    needed = Counter(wanted)
    seen: dict[str, list[int]] = {word: [] for word in needed}
    for position, word in enumerate(text):
        if word in needed:
            seen[word].append(position)
            latest = [place for other, count in needed.items() for place in seen[other][-count:]]
            if len(latest) == len(wanted) and position - min(latest) < len(wanted) + distance:
                yield latest


def _arrangements(wanted: list[str], distance: int) -> Iterator[list[tuple[int, str]]]:
    for order in set(permutations(wanted)):
        for later in combinations(range(1, len(wanted) + distance), len(wanted) - 1):
            yield list(zip((0, *later), order, strict=True))


def _checked(snapshot: Snapshot, field: str, wanted: list[str], distance: int, superset: Query) -> Query:
    candidates = all_hits(snapshot.searcher, superset)
    if len(candidates) > MAX_CANDIDATES:
        problem = f"So wide a proximity needs words that at most {MAX_CANDIDATES:,} records have together"
        raise TooComplex(problem, f"Use rarer words, or two words within {VALUE_GAP}, or three within 5.")
    hits = [
        record.pmid
        for record in snapshot.records(candidates)
        if any(any(windows(words(text), wanted, distance)) for text in word_values(record)[field])
    ]
    return one_of("pmid", hits)
