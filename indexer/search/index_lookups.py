"""What the index and MeSH can tell a translation."""

import re
from collections import Counter
from functools import cache, partial

from indexer.mesh import vocabulary
from indexer.query.adjacency import expression
from indexer.query.translation.writer import Lookups
from indexer.search.budget import Cost
from indexer.search.compile import spelt_out
from indexer.search.fields import TAG_FIELDS
from indexer.search.phrases import FieldWords
from indexer.search.subjects import Subjects
from indexer.snapshot.snapshot import Snapshot

MOST_SPELLINGS = 10


def index_lookups(snapshot: Snapshot) -> Lookups:
    heading = Subjects(snapshot, vocabulary(snapshot.folder.path)).own_name
    return Lookups(partial(spelt_out, snapshot), heading, cache(partial(_spellings, snapshot)))


def _spellings(snapshot: Snapshot, word: str) -> list[str]:
    """`h?emorrhag*` gives `hemorrhag*` and `haemorrhag*`, commonest first. Empty if they are many."""
    start, star, rest = word.partition("*")
    fits = re.compile(f"({expression(start)}){expression(star + rest)}").fullmatch
    counts: Counter[str] = Counter()
    for field in TAG_FIELDS["tw"]:
        for found, count in FieldWords(snapshot.searcher, field, Cost()).fitting(word).items():
            counts[fits(found)[1] + re.sub("[?#*]+", "*", star + rest)] += count  # type: ignore[index]
    return [spelling for spelling, _ in counts.most_common()] if len(counts) <= MOST_SPELLINGS else []
