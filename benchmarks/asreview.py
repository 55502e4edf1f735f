"""ASReview 3's default model, re-implemented in scikit-learn as a peer.

A linear SVM (squared hinge, C = 0.11) on sublinear TF-IDF of the words and word pairs of title and abstract,
with the relevant records together weighing 9.8 times the irrelevant ones.
"""

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from indexer.pmids import Pmids, PmidsLike, is_member, pmid_set
from indexer.snapshot.snapshot import Snapshot

COST = 0.11
RELEVANT_WEIGHT = 9.8


class DefaultModel:
    def __init__(self, snapshot: Snapshot, pmids: Pmids) -> None:
        self._pmids = pmids
        vectoriser = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, max_df=0.95)
        self._rows = vectoriser.fit_transform(f"{r.title} {r.abstract}" for r in snapshot.records(pmids))

    def rank(self, examples: PmidsLike, irrelevant: PmidsLike) -> Pmids:
        """All other records, best first."""
        is_example = is_member(self._pmids, pmid_set(examples))
        is_given = is_example | is_member(self._pmids, pmid_set(irrelevant))
        labels, rows = is_example[is_given], self._rows[is_given]
        weights = np.where(labels, 1, labels.sum() / (RELEVANT_WEIGHT * (~labels).sum()))
        used = np.unique(rows.indices)  # the other columns would only get weights of zero, slowly
        svm = LinearSVC(C=COST, random_state=0).fit(rows[:, used], labels, weights / weights.mean())
        coefficients = np.zeros(rows.shape[1])
        coefficients[used] = svm.coef_[0]
        order = np.argsort(-(self._rows @ coefficients), kind="stable")
        return self._pmids[order[~is_given[order]]]
