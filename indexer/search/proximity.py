"""Words in any order, with at most so many other words among them.

Tantivy's slop is right only for two different words. For more, exact phrases cover every order and spacing.
Where those would be too many, or could reach into the next affiliation, the candidates are read and checked.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations
from math import comb, factorial

from tantivy import Query

from indexer.documents.content import word_values
from indexer.documents.schema import VALUE_GAP
from indexer.documents.searcher import Searcher
from indexer.records.record import Record
from indexer.search.budget import Budget
from indexer.search.engine import all_of, any_of, one_of
from indexer.search.phrases import FieldWords, Layout, Plan
from indexer.text import words

MAX_PHRASES = 130  # three words at a distance of five


def plan_proximity(searcher: Searcher, fields: tuple[str, ...], wanted: list[str], distance: int) -> Plan:
    def passes(record: Record) -> bool:
        values = word_values(record)
        return any(any(windows(words(text), wanted, distance)) for name in fields for text in values[name])

    plan = Plan(passes=passes)
    most = Budget(searcher.num_docs).positions_in_term
    is_pair = len(wanted) == len(set(wanted)) == 2
    arrangements = factorial(len(wanted)) * comb(len(wanted) - 1 + distance, distance)
    for name in fields:
        field = FieldWords(searcher, name, plan.cost)
        if not all(map(field.fitting, wanted)):
            continue
        if is_pair:
            plan.queries.append(_near(field, wanted[0], wanted[1], min(distance, VALUE_GAP)))
            if distance <= VALUE_GAP:
                continue
        # Any two of the words are this near, which leaves few records to read.
        rarest = sorted(dict.fromkeys(wanted), key=lambda word: searcher.doc_freq(name, word))[:3]
        layouts = (
            list(_arrangements(wanted, distance))
            if distance <= VALUE_GAP and arrangements <= MAX_PHRASES
            else []
        )
        if layouts and plan.cost.positions + len(layouts) * field.positions(layouts[0]) <= most:
            plan.queries.append(any_of([query for layout in layouts for query in field.phrase(layout)]))
        else:
            pairs = [_near(field, *pair, distance + len(wanted) - 2) for pair in combinations(rarest, 2)]
            plan.candidates.append(
                all_of([*pairs, *(one_of(name, [word]) for word in dict.fromkeys(wanted))])
            )
    return plan


def _near(field: FieldWords, one: str, other: str, distance: int) -> Query:
    return any_of([*field.phrase([(one,), (other,)], distance), *field.phrase([(other,), (one,)], distance)])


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


def _arrangements(wanted: list[str], distance: int) -> Iterator[Layout]:
    for order in dict.fromkeys(permutations(wanted)):
        for later in combinations(range(1, len(wanted) + distance), len(wanted) - 1):
            places = dict(zip((0, *later), order, strict=True))
            yield [(places[place],) if place in places else None for place in range(later[-1] + 1)]
