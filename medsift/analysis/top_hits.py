"""Tell when examples are the top hits of one search, from the examples alone.

Such examples are the easiest papers of their topic. No record says how it was chosen, but the words that
the examples share give the search away: it has them all on its first pages.
"""

import math
from collections import Counter
from itertools import combinations, product

import numpy as np

from indexer.features import default_words
from indexer.pmids import Pmids, is_member
from indexer.query.edit import clause
from indexer.search import hits
from indexer.snapshot.snapshot import Snapshot
from medsift.searching.best_match import first_hits
from ranker.evaluation.reading import FIRST_PAGES

MOST_TICKED = 500
SHARE = 0.8  # of the examples must be among the first hits,
CROWDING = 1.5  # and this much nearer the top than a random pick of its hits, unless they are nearly all
_WORDS_TRIED = 5
_LONGEST_SEARCH = 3


def search_behind(snapshot: Snapshot, examples: Pmids) -> str | None:
    """A search of which the examples are the top hits, if one can be found."""
    if len(examples) > MOST_TICKED:
        return None
    needed = math.ceil(SHARE * len(examples))
    depth = int(np.clip(FIRST_PAGES, 2 * len(examples), 5 * len(examples)))
    shared = _telling_words(snapshot, examples, needed)
    for size in range(1, _LONGEST_SEARCH + 1):
        for query, order in product(map(" ".join, combinations(shared, size)), ("best_match", "date")):
            page = first_hits(snapshot, query, depth, order)
            places = np.flatnonzero(is_member(page.pmids, examples)) + 1
            if len(places) >= needed and (
                page.count >= CROWDING * places[needed - 1] or len(places) >= SHARE * page.count
            ):
                return query
    return None


def _telling_words(snapshot: Snapshot, examples: Pmids, needed: int) -> list[str]:
    """Of the words that most examples have, those most often in their titles and rarest elsewhere."""
    having: Counter[str] = Counter()
    in_title: Counter[str] = Counter()
    for record in snapshot.records(examples):
        in_title.update(set(default_words(record.title)))
        having.update(set(default_words(f"{record.title} {record.abstract_body}")))

    def weight(word: str) -> float:
        others = hits.count(snapshot, clause(word, "tiab"))
        return (having[word] + in_title[word]) * math.log(snapshot.size / max(others, 1))

    common = [word for word, count in sorted(having.items()) if count >= needed * SHARE]
    return sorted(common, key=weight, reverse=True)[:_WORDS_TRIED]
