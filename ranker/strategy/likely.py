"""The records that are likely to be relevant, which stand in for the relevant ones that nobody has seen."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_128_digest

from indexer.pmids import Pmids, pmid_set
from indexer.snapshot.snapshot import Snapshot
from ranker.models.examples import has_known_feature, text_record
from ranker.ranking.rank import RankOptions, rank

DEPTH = 3_000
_ANSWERS = 300
# A rank means something else in 40 million records than in 50,000, so the cut is by score. The score at a
# rank a little way down is the measure, since the very first records may be copies of an example.
_MEASURE_RANK = 10
_LOWEST_SHARE = 0.3


@dataclass(frozen=True)
class Likely:
    pmids: Pmids  # best first, without the examples
    weights: NDArray[np.float64]  # from 1 for the best down to 0

    def only(self, kept: NDArray[np.bool_] | NDArray[np.intp]) -> "Likely":
        return Likely(self.pmids[kept], self.weights[kept])

    def thinned(self, most: int) -> "Likely":
        count = len(self.pmids)
        return self.only(np.linspace(0, count - 1, min(count, most)).round().astype(np.intp))


def likely_records(snapshot: Snapshot, examples: Pmids, irrelevant: Pmids, *, shown: bool = False) -> Likely:
    """The second stage changes their order more than which they are, so it runs only if they are `shown`."""
    key = ("likely", digest(examples, irrelevant), shown)
    return snapshot.cached(key, lambda: _ranked(snapshot, examples, irrelevant, shown))


def answering_records(snapshot: Snapshot, question: str) -> Pmids:
    """Those that answer it best, best first."""
    text, options = text_record(question), RankOptions(limit=_ANSWERS)
    if not has_known_feature(snapshot, [text]).all():
        return pmid_set([])
    return snapshot.cached(
        ("answering", question), lambda: rank(snapshot, (), (), options, texts=[text]).pmids
    )


def digest(*lists: Pmids) -> tuple[bytes, ...]:
    return tuple(xxh3_128_digest(pmids.tobytes()) for pmids in lists)


def _ranked(snapshot: Snapshot, examples: Pmids, irrelevant: Pmids, shown: bool) -> Likely:
    options = RankOptions(limit=DEPTH, second_stage=shown)
    ranking = rank(snapshot, examples, irrelevant, options)
    scores = ranking.scores[ranking.scores > 0]
    if not len(scores):
        return Likely(ranking.pmids[:0], scores)
    share = scores / scores[min(_MEASURE_RANK, len(scores) // 2)]
    weights = np.minimum((share - _LOWEST_SHARE) / (1 - _LOWEST_SHARE), 1)
    return Likely(ranking.pmids[ranking.scores > 0][weights > 0], weights[weights > 0])
