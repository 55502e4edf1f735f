"""The rankers that the quality benchmarks compare, and their common measure."""

from collections.abc import Sequence
from functools import partial
from typing import Protocol

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfTransformer

from benchmarks.common import PLAIN_WORDS
from indexer.bulk_features import feature_rows
from indexer.features import FeatureType, Keys, Stream, key_types, union_keys
from indexer.pmids import Pmids, PmidsLike, is_member, pmid_set
from indexer.records.record import Record
from indexer.snapshot.snapshot import Snapshot
from medsift.ranking.rank import run_ranking
from ranker.ranking.rank import ModelName, RankOptions

DEPTH = 1_000
MODELS = {
    "default": RankOptions(limit=DEPTH),
    "first_stage": RankOptions(limit=DEPTH, second_stage=False),
    "mscanner": RankOptions(ModelName.MSCANNER, limit=DEPTH),
}


class Ranker(Protocol):
    def __call__(
        self, examples: PmidsLike, *, texts: Sequence[Record] = (), exclude: PmidsLike = ()
    ) -> Pmids:
        """The best `DEPTH` of the other records."""


def rankers(snapshot: Snapshot) -> dict[str, Ranker]:
    product = {name: partial(_product, snapshot, options) for name, options in MODELS.items()}
    return {**product, "centroid": Centroid(snapshot, snapshot.pmids())}


def average_precision(ranked: Pmids, sought: Pmids) -> float:
    ranks = np.flatnonzero(is_member(ranked[:DEPTH], sought)) + 1
    return float((np.arange(1, len(ranks) + 1) / ranks).sum() / len(sought))


def without(pmids: Pmids, others: PmidsLike) -> Pmids:
    return pmids[~is_member(pmids, pmid_set(others))]


class Centroid:
    """Cosine with the mean of the examples, in scikit-learn's sublinear TF-IDF of words and MeSH headings."""

    def __init__(self, snapshot: Snapshot, pmids: Pmids) -> None:
        self._pmids = pmids
        offsets, keys = feature_rows(list(snapshot.records(pmids)), Stream.DEFAULT, version=PLAIN_WORDS)
        self._keys = union_keys(keys[key_types(keys) != FeatureType.TITLE])
        self._tfidf = TfidfTransformer(sublinear_tf=True)
        self._rows = self._tfidf.fit_transform(self._counts(offsets, keys))
        self._columns = self._rows.tocsc()

    def __call__(
        self, examples: PmidsLike, *, texts: Sequence[Record] = (), exclude: PmidsLike = ()
    ) -> Pmids:
        centre = self._rows[is_member(self._pmids, pmid_set(examples))].sum(axis=0)
        if texts:
            centre += self._tfidf.transform(
                self._counts(*feature_rows(texts, Stream.DEFAULT, version=PLAIN_WORDS))
            ).sum(axis=0)
        used = np.flatnonzero(centre := np.asarray(centre).ravel())
        order = np.argsort(-(self._columns[:, used] @ centre[used]), kind="stable")
        return without(self._pmids[order], [*examples, *exclude])[:DEPTH]

    def _counts(self, offsets: np.ndarray, keys: Keys) -> csr_array:
        columns = np.minimum(np.searchsorted(self._keys, keys), len(self._keys) - 1)
        is_known = (self._keys[columns] == keys).astype(float)
        counts = csr_array((is_known, columns, offsets), shape=(len(offsets) - 1, len(self._keys)))
        counts.sum_duplicates()
        counts.eliminate_zeros()
        return counts


def _product(
    snapshot: Snapshot,
    options: RankOptions,
    examples: PmidsLike,
    *,
    texts: Sequence[Record] = (),
    exclude: PmidsLike = (),
) -> Pmids:
    return run_ranking(snapshot, examples, options, texts=texts, exclude=exclude).pmids
