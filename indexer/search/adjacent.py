"""Ovid's `adj` between groups of words and phrases.

Every way in which the groups can stand is an exact phrase with gaps. Where those would cost more than
reading the records that have the words, or could reach into a field's next value, the records are read.
"""

from collections.abc import Collection
from itertools import dropwhile, product
from operator import not_

from tantivy import Query

from indexer.documents.content import word_values
from indexer.documents.schema import PROXIMITY_FIELDS, VALUE_GAP
from indexer.documents.searcher import Searcher
from indexer.query.adjacency import (
    STOP_WORDS,
    Either,
    Near,
    Pattern,
    Phrase,
    either,
    expression,
    finder,
    options,
    stem,
)
from indexer.records.record import Record
from indexer.search.budget import READING_A_RECORD, Budget
from indexer.search.engine import all_of, any_of, count_hits, matching, one_of, terms_from, without
from indexer.search.phrases import FieldWords, Layout, Plan, Slot
from indexer.text import words

MAX_LAYOUTS = 300
STARTING_A_PHRASE = 100_000  # in the time that Tantivy takes for one position
_FEW = 10 * STARTING_A_PHRASE


def plan_pattern(
    searcher: Searcher,
    fields: tuple[str, ...],
    pattern: Pattern,
    posted: Collection[str],
    with_types: bool = True,
) -> Plan:
    """The column of terms has the single words of the `posted` fields.

    The indexing's words include those of publication types, which count only `with_types`.
    """
    plan, find = Plan(), finder(pattern)
    doubtful = []
    for name in fields:
        field, before = FieldWords(searcher, name, plan.cost), len(plan.candidates)
        earlier_queries = len(plan.queries)
        for part in _parts(pattern):
            if not isinstance(part, Phrase):
                _add_near(plan, searcher, field, part)
            elif name in posted and len(part.words) == 1 and field.is_listable(part.words[0]):
                plan.words.update(field.spelt_out(part.words[0]))
            else:
                plan.queries += field.phrase([(word,) for word in part.words])
        if name == "indexing" and not with_types and (unwanted := _only_by_type(searcher, pattern)):
            for queries, first in ((plan.queries, earlier_queries), (plan.candidates, before)):
                queries[first:] = [without(any_of(queries[first:]), [unwanted])] if queries[first:] else []
        doubtful += [name] * (len(plan.candidates) > before)

    def passes(record: Record) -> bool:
        values = word_values(record)
        return any(find(words(text)) for name in doubtful for text in values[name])

    plan.passes = passes
    return plan


def _only_by_type(searcher: Searcher, pattern: Pattern) -> Query | None:
    """The records with a publication type that fits, and no heading or substance that does."""
    find = finder(pattern)
    types = [key for key in terms_from(searcher, "key", "pt:") if find(key.removeprefix("pt:").split("_"))]
    return without(one_of("key", types), [_in_a_name(pattern)]) if types else None


def _in_a_name(pattern: Pattern) -> Query:
    """The two sides of adj may be in different names."""
    if isinstance(pattern, Phrase):
        name = "_".join(expression(word).replace(".", "[^_:]") for word in pattern.words)
        return matching("key", f"(name|nm|sh):([^:]*_)?{name}([_:].*)?")
    if isinstance(pattern, Either):
        return any_of(list(map(_in_a_name, pattern.options)))
    return all_of([_in_a_name(pattern.left), _in_a_name(pattern.right)])


def _parts(pattern: Pattern) -> list[Pattern]:
    """Single words near single words find most of the hits, and need only two phrases."""
    if not isinstance(pattern, Near):
        listed = options(pattern)
        return [pattern] if len(listed) == 1 else [part for option in listed for part in _parts(option)]
    (left_words, left_others), (right_words, right_others) = _divided(pattern.left), _divided(pattern.right)
    pairs = (left_words, right_words), (left_words, right_others), (left_others, options(pattern.right))
    return [Near(either(left), either(right), pattern.within) for left, right in pairs if left and right]


def _divided(pattern: Pattern) -> tuple[list[Pattern], list[Pattern]]:
    listed = options(pattern)
    single: list[Pattern] = [
        option for option in listed if isinstance(option, Phrase) and len(option.words) == 1
    ]
    return single, [option for option in listed if option not in single]


def _add_near(plan: Plan, searcher: Searcher, field: FieldWords, pattern: Pattern) -> None:
    if _add_around_stop_words(plan, searcher, field, pattern):
        return
    having = _having_words(field, pattern)
    if not (reading := READING_A_RECORD * count_hits(searcher, having)):
        return
    phrases = _phrases(pattern)
    starting = STARTING_A_PHRASE * len(phrases)
    if not phrases or reading <= starting:
        plan.candidates.append(having)
        return
    positions = sum(field.positions(layout) for layout, _ in phrases)
    if (
        reading <= starting + positions
        or plan.cost.positions + positions > Budget(searcher.num_docs).positions_in_term
    ):
        plan.candidates.append(having)
        return
    gap = VALUE_GAP if field.name in PROXIMITY_FIELDS else 0
    for layout, slop in phrases:
        if _widest_gap(layout) <= gap:
            plan.queries += field.phrase(layout, min(slop, gap))
        if max(slop, _widest_gap(layout)) > gap:
            plan.candidates += field.phrase(layout, slop)


def _add_around_stop_words(plan: Plan, searcher: Searcher, field: FieldWords, pattern: Pattern) -> bool:
    """Find a phrase with its stop words as typed, and read the few records that have other words there.

    That spares Tantivy the positions of twelve stop words. Returns whether it is the cheaper way.
    """
    if len(layouts := _layouts(pattern)) != 1:
        return False
    slots = [slot for slot in layouts[0] if slot]
    stops = [slot for slot in slots if set(slot) == set(STOP_WORDS)]
    if not stops or len(slots) - len(stops) < 2 or field.is_spelt_out(slots):
        return False
    typed = field.phrase([slot[:1] if slot in stops else slot for slot in slots])
    gapped = field.phrase(list(dropwhile(not_, [None if slot in stops else slot for slot in slots])))
    doubtful = [without(any_of(gapped), typed)] if gapped else []
    if sum(READING_A_RECORD * count_hits(searcher, query) for query in doubtful) > max(
        field.positions(slots), _FEW
    ):
        return False
    plan.queries += typed
    plan.candidates += doubtful
    return True


def _having_words(field: FieldWords, pattern: Pattern) -> Query:
    if isinstance(pattern, Phrase):
        return all_of([any_of(field.word(word)) for word in pattern.words])
    if isinstance(pattern, Either):
        return any_of([_having_words(field, option) for option in pattern.options])
    return all_of([_having_words(field, pattern.left), _having_words(field, pattern.right)])


def _phrases(pattern: Pattern) -> list[tuple[Layout, int]]:
    """Each with its slop. Empty if they would be too many."""
    if isinstance(pattern, Near) and pattern.within:
        left, right = _as_slot(pattern.left), _as_slot(pattern.right)
        if left and right and not _may_share_a_word(left, right):
            return [((left, right), pattern.within - 1), ((right, left), pattern.within - 1)]
    return [(layout, 0) for layout in _layouts(pattern)]


def _as_slot(pattern: Pattern) -> Slot | None:
    single, others = _divided(pattern)
    return None if others else tuple(option.words[0] for option in single if isinstance(option, Phrase))


def _may_share_a_word(left: Slot, right: Slot) -> bool:
    def covers(word: str, other: str) -> bool:
        return word == other or (word != stem(word) and stem(other).startswith(stem(word)))

    return any(covers(one, other) or covers(other, one) for one, other in product(left, right))


def _layouts(pattern: Pattern) -> list[Layout]:
    """Empty if they would be too many."""
    if isinstance(pattern, Phrase):
        return [[(word,) for word in pattern.words]]
    if isinstance(pattern, Either):
        single, others = _divided(pattern)
        found: list[list[Layout]] = [[[_as_slot(either(single))]]] if single else []
        found += [_layouts(option) for option in others]
        return [layout for layouts in found for layout in layouts] if all(found) else []
    lefts, rights = _layouts(pattern.left), _layouts(pattern.right)
    if len(lefts) * len(rights) * max(2 * pattern.within, 1) > MAX_LAYOUTS:
        return []
    orders = [*product(lefts, rights), *(product(rights, lefts) if pattern.within else ())]
    return [
        [*first, *[None] * gap, *second] for first, second in orders for gap in range(max(pattern.within, 1))
    ]


def _widest_gap(layout: Layout) -> int:
    return max(map(len, "".join(" " if slot else "_" for slot in layout).split()), default=0)
