"""Best match: BM25 over the words that a query asks for. It orders the hits and never decides them."""

import re
from collections.abc import Iterator
from itertools import pairwise
from math import log

import numpy as np
from numpy.typing import NDArray
from tantivy import Occur, Query

from indexer.columns.terms import Sought, Tier
from indexer.documents.schema import SCHEMA
from indexer.documents.searcher import IndexView, Searcher, TopHits
from indexer.pmids import Pmids
from indexer.query import Boolean, Node, Operator, Term, adjacency
from indexer.query.english import STOP_WORDS, forms
from indexer.query.tags import JOINED_TAGS
from indexer.query.tree import wanted_terms
from indexer.search.engine import AT_ONCE, any_of, in_parts, named, terms_from
from indexer.search.sorting import falling
from indexer.snapshot.lookups import rows_with
from indexer.snapshot.row_sets import RowSet
from indexer.snapshot.snapshot import Snapshot
from indexer.text import patterns
from indexer.threads import CORES, map_in_threads

FIELD_WEIGHTS = {"title": 2.0, "abstract": 1.0, "keyword": 0.5, "indexing": 0.5}
_OTHER_FIELDS = tuple(FIELD_WEIGHTS)[1:]
PHRASE_WEIGHT = 0.5
MAX_WORDS = 24  # the rarest are kept: they say most and cost least
MAX_PHRASES = 4
_WILDCARD_FORMS = 3
_SCORE_STEP = 1e-3  # Tantivy adds a score's parts in no fixed order, so its last digits vary
_PMID = np.uint64(2**32 - 1)
_NAMING_A_HIT = 60  # to Tantivy, in the time that it takes to score one posting
_SPARE = 4
_SCORED_TAGS = JOINED_TAGS | {"all", "ti", "ab", "tiab", "tw", "ot", "mh", "majr", "nm"}
_FROM_WILDCARD = re.compile(r"[?#*].*")

Groups = list[list[str]]  # each word in its forms
Pairs = list[tuple[str, str]]  # words that count for more if a title has them side by side


def best_first(snapshot: Snapshot, hits: RowSet, tree: Node, wanted: int) -> Iterator[Pmids]:
    """At least the `wanted` best hits of an explicit tree. Ties go by falling PMID.

    Those with all the words in their title come first. So a broad search scores only a few of its hits.
    """
    groups, pairs = _scored_words(snapshot.searcher, tree)
    if not groups and not pairs:
        yield from falling(snapshot, hits)
        return
    titled = hits if groups else hits - hits
    for group in groups:
        titled = titled and titled & rows_with(snapshot, [Sought.words(group, Tier.TITLE)])
    for part, in_title in ((titled, Occur.Must), (hits - titled, Occur.Should)):
        if part and wanted > 0:
            yield from _by_score(snapshot, part, groups, pairs, in_title, min(wanted, len(part)))
            wanted -= len(part)


def _by_score(
    snapshot: Snapshot, hits: RowSet, groups: Groups, pairs: Pairs, in_title: Occur, wanted: int
) -> Iterator[Pmids]:
    searcher = snapshot.searcher
    views = [(view, _scoring(searcher, view, groups, pairs, in_title)) for view in searcher.views]
    if in_title == Occur.Must:
        postings = min(sum(searcher.doc_freq("title", word) for word in group) for group in groups)
    else:
        postings = 1 + sum(_frequency(searcher, word) for group in groups for word in group)
    # Tantivy cannot be given a bitmap. So it scores all records that have any word, or it is told each hit.
    depth = _SPARE * wanted * -(-min(postings, snapshot.size) // len(hits))
    while postings < _NAMING_A_HIT * len(hits) and depth <= AT_ONCE:
        tops = [view.top(scoring, depth) for view, scoring in views]
        floor = max((_places(top)[-1] | _PMID for top in tops if top.total > depth), default=0)
        places = np.concatenate([_places(top)[hits.has(top.pmids)] for top in tops])
        if len(best := _pmids(places[places > floor])) >= wanted or not floor:
            yield best
            yield from () if floor else falling(snapshot, hits - snapshot.rows(best))
            return
        depth *= 8

    def scored(part: Pmids) -> NDArray[np.uint64]:
        return np.concatenate([_places(v.top(named(part, q, Occur.Should), len(part))) for v, q in views])

    pmids = hits.pmids()
    parts = in_parts(pmids) if len(pmids) > CORES * AT_ONCE else np.array_split(pmids, CORES)
    yield from in_parts(_pmids(np.concatenate(map_in_threads(scored, parts))))


def _places(top: TopHits) -> NDArray[np.uint64]:
    """Numbers that sort as the hits do: the score, and then the PMID."""
    return np.ceil(np.array(top.keys) / _SCORE_STEP).astype(np.uint64) << np.uint64(32) | top.pmids


def _pmids(places: NDArray[np.uint64]) -> Pmids:
    places.sort()
    return places[::-1].astype(np.uint32)


def _scored_words(searcher: Searcher, tree: Node) -> tuple[Groups, Pairs]:
    phrases = [phrase for term in wanted_terms(tree) if term.tag in _SCORED_TAGS for phrase in _phrases(term)]
    groups = _word_groups(searcher, [word for phrase in phrases for word in phrase if word not in STOP_WORDS])
    if len(groups) == MAX_WORDS:  # the order of words says nothing in a long strategy
        return groups, []
    pairs = dict.fromkeys(pair for phrase in (*_neighbours(tree), *phrases) for pair in pairwise(phrase))
    plain = [pair for pair in pairs if "*" not in "".join(pair) and not STOP_WORDS.issuperset(pair)]
    return groups, plain[:MAX_PHRASES]


def _scoring(searcher: Searcher, view: IndexView, groups: Groups, pairs: Pairs, in_title: Occur) -> Query:
    # Tantivy adds up plain words twice as fast. But a title with two forms of one is no better a match.
    titles = [Query.disjunction_max_query(_forms(searcher, view, "title", group)) for group in groups]
    others = [
        each for group in groups for field in _OTHER_FIELDS for each in _forms(searcher, view, field, group)
    ]
    phrases = [
        Query.boost_query(Query.phrase_query(SCHEMA, "title", list(pair)), PHRASE_WEIGHT) for pair in pairs
    ]
    optional = [(Occur.Should, each) for each in (any_of(others), *phrases)]
    return Query.boolean_query([*optional, *((in_title, each) for each in titles)])


def _phrases(term: Term) -> list[list[str]]:
    if term.tag in ("mh", "majr"):
        found = [patterns(term.text.partition("/")[0])]
    elif term.ovid:
        parts = adjacency.phrases(adjacency.read_pattern(term.text))
        found = [[_FROM_WILDCARD.sub("*", word) for word in part.words] for part in parts]
    else:
        found = [patterns(term.text)]
    return [[word for word in phrase if word != "*"] for phrase in found]


def _neighbours(tree: Node) -> list[list[str]]:
    """The untagged words in the order they were typed."""
    typed = [term.text for term in wanted_terms(tree) if term.tag == "all" and " " not in term.text]
    is_list = (
        isinstance(tree, Boolean)
        and tree.operator is Operator.OR
        and all(isinstance(o, Term) for o in tree.operands)
    )
    return [] if is_list else [patterns(" ".join(typed))]


def _word_groups(searcher: Searcher, wanted: list[str]) -> Groups:
    """Each word with those of its forms that the query also has, commonest form first."""
    waiting = dict.fromkeys(wanted)
    groups = []
    for word in list(waiting):
        if word not in waiting:
            continue
        if "*" in word:
            stem = word.partition("*")[0]
            group = terms_from(searcher, "title", stem, _WILDCARD_FORMS) if word == stem + "*" else []
        else:
            group = [form for form in forms(word) if waiting.pop(form, False) is None]
        counted = sorted(((_frequency(searcher, form), form) for form in group), reverse=True)
        if counted and counted[0][0]:
            groups.append((counted[0][0], [form for frequency, form in counted if frequency]))
    return [group for _, group in sorted(groups)[:MAX_WORDS]]


def _frequency(searcher: Searcher, word: str) -> int:
    return sum(searcher.doc_freq(field, word) for field in FIELD_WEIGHTS)


def _rarity(searcher: Searcher | IndexView, field: str, word: str) -> float:
    """BM25's inverse frequency. A frequency also counts replaced records, so it can pass the total."""
    return log((searcher.num_docs + 1) / (min(searcher.doc_freq(field, word), searcher.num_docs) + 0.5))


def _forms(searcher: Searcher, view: IndexView, field: str, group: list[str]) -> list[Query]:
    """All forms weigh as the commonest does in all indexes, so that a rare spelling is no better a match."""
    weight = FIELD_WEIGHTS[field] * min(_rarity(searcher, field, form) for form in group)
    return [
        Query.boost_query(Query.term_query(SCHEMA, field, form, "freq"), weight / _rarity(view, field, form))
        for form in group
    ]
