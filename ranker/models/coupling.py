"""Bibliographic coupling: how far a candidate cites what the examples and the best candidates cite.

Each record counts among its own references, so that citing an example, or being cited by one, counts too.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from indexer.pmids import Pmids
from indexer.snapshot.snapshot import Snapshot
from indexer.stores.record_store import offsets_of
from ranker.models.model import Floats
from ranker.models.row_memory import RECENT_RECORDS, RowMemory, StoredRow, stored_rows

# In units of the best candidate's lead over the median one.
EXAMPLE_VOTES, FEEDBACK_VOTES = 0.7, 0.35
FEEDBACK_RECORDS = 5
_PIVOT = (
    300  # added to a list's squared length, so that one work shared by two short lists is no perfect match
)
_FIRST_BAND = 5  # records


def coupling(snapshot: Snapshot, candidates: Pmids, scores: Floats, examples: Pmids) -> tuple[Floats, Floats]:
    """What each candidate gains by its references, and what it is allowed for having no list of them."""
    lists = _remembered.of(stored_rows(snapshot, np.concatenate((candidates, examples))))
    rows, count = _vectors(lists), len(candidates)
    has_list, lead = np.diff(rows.indptr)[:count] > 1, scores.max() - np.median(scores)
    gains = EXAMPLE_VOTES * lead * _likeness(rows, count, np.arange(count, len(lists)))
    best = np.argsort(-scores - gains - _allowances(gains, has_list, scores), kind="stable")
    gains += FEEDBACK_VOTES * lead * _likeness(rows, count, best[:FEEDBACK_RECORDS])
    return gains, _allowances(gains, has_list, scores)


def _read_lists(rows: list[StoredRow]) -> list[tuple[bytes, int]]:
    lists = (np.array([*{r.pmid, *r.cites}], np.uint32).tobytes() for r in RECENT_RECORDS.of(rows))
    return [(cited, len(cited)) for cited in lists]


_remembered = RowMemory(16 << 20, _read_lists)


def _vectors(lists: list[bytes]) -> csr_array:
    """A work that many of these records cite, such as a standard method, says little of any one of them."""
    lengths = np.array([len(cited) // 4 for cited in lists])
    cited = np.frombuffer(b"".join(lists), np.uint32)
    works, columns, citers = np.unique(cited, return_inverse=True, return_counts=True)
    rarity = np.log((len(lists) + 1) / citers)[columns]
    owners = np.repeat(np.arange(len(lists)), lengths)
    values = rarity / np.sqrt(np.bincount(owners, rarity**2) + _PIVOT)[owners]
    return csr_array((values, columns, offsets_of(lengths)), shape=(len(lists), len(works)))


def _likeness(rows: csr_array, count: int, others: NDArray[np.intp]) -> Floats:
    """Of the first `count` rows to the others, at most 1. Roots favour a link to many over one close link."""
    cosines = (rows[:count] @ rows[others].T).tocoo()
    roots = np.sqrt(cosines.data) * (cosines.row != others[cosines.col])
    likeness = np.bincount(cosines.row, roots, count) / np.sqrt(len(others))
    return likeness / max(likeness.max(), 1)


def _allowances(gains: Floats, has_list: NDArray[np.bool_], scores: Floats) -> Floats:
    """A record with no list is brought up to what those with one gain at its score."""
    listed = np.flatnonzero(has_list)
    if not len(listed):
        return np.zeros(len(scores))
    listed = listed[np.argsort(-scores[listed], kind="stable")]
    bands = np.log2(1 + np.arange(len(listed)) / _FIRST_BAND).astype(np.intp)  # gains fall steeply at first
    middles, means = (np.bincount(bands, each[listed]) / np.bincount(bands) for each in (scores, gains))
    usual = np.interp(scores, middles[::-1], np.maximum.accumulate(means[::-1]))
    return np.where(has_list, 0, np.maximum(usual - gains, 0))
