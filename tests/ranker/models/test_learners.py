import math
from collections import Counter

import numpy as np
import pytest
from scipy.sparse import random_array
from sklearn.svm import LinearSVC

from indexer.concepts.labels import labelled_names
from indexer.features import FeatureType, Stream, default_words, feature_key
from indexer.pmids import pmid_set
from ranker.models import first_stage, vectors
from ranker.models.examples import ExampleSet
from ranker.models.row_memory import RowMemory
from ranker.models.svm import fit_svm
from tests.support.records import add, article, library_of


@pytest.mark.parametrize("seed", range(3))
def test_the_svm_converges_on_liblinears_weights(seed):
    random = np.random.default_rng(seed)
    rows = random_array((80, 50), density=0.2, format="csr", random_state=seed)
    labels, costs = random.random(80) < 0.3, random.random(80) * (random.random(80) < 0.8)
    used = costs > 0
    peer = LinearSVC(tol=1e-9, max_iter=10_000).fit(rows[used], labels[used], costs[used])
    assert fit_svm(rows, labels, costs, passes=500) == pytest.approx(peer.coef_[0], abs=1e-4)


def vectors_of(snapshot, pmids):
    return vectors.tfidf_vectors(snapshot, [ExampleSet(pmids)], Stream.DEFAULT.types, 100.0)


def test_word_vectors_are_sublinear_tfidf_with_a_pivot(small_library):
    snapshot = small_library.snapshot()
    pmids = snapshot.sample(40, seed=3)
    rows, keys = vectors_of(snapshot, pmids)
    for row, record in enumerate(snapshot.records(pmids)):
        text = "\n".join([record.title or record.vernacular_title, record.abstract_body, *record.keywords])
        names = [*default_words(text), *(label.name for label in labelled_names(text))]
        counts = Counter(feature_key(FeatureType.WORD, name) for name in names)
        records = snapshot.frequencies(Stream.DEFAULT, np.fromiter(counts, np.uint64))
        expected = (1 + np.log(list(counts.values()))) * np.sqrt(1 + np.log(snapshot.size / records))
        found = dict(zip(keys.tolist(), rows[[row]].toarray()[0], strict=True))
        assert [found[key] for key in counts] == pytest.approx(expected / np.sqrt(expected @ expected + 100))


def test_a_new_snapshot_reads_only_the_records_that_changed(library, monkeypatch):
    pmids = library.snapshot().sample(30)
    vectors_of(library.snapshot(), pmids)
    add(library, [article(pmids[0], "Colchicine", revised="2030-01-01")])
    snapshot, read, count = library.snapshot(), [], vectors._count
    monkeypatch.setattr(vectors, "_count", lambda records: read.extend(records) or count(records))
    remembered = vectors_of(snapshot, pmids)
    assert [record.title for record in read] == ["Colchicine"]

    monkeypatch.setattr(vectors, "_remembered", RowMemory(10_000, vectors._count_stored))
    assert (vectors_of(snapshot, pmids).rows != remembered.rows).nnz == 0
    assert 0 < len(vectors._remembered._entries) < 30


def test_first_stage_weights_follow_the_formula_and_rejections_count_only_where_they_differ(tmp_path):
    titles = ["asthma mice", "asthma children", "mice", "mice asthma", "mice", *["gout"] * 15]
    snapshot = library_of(tmp_path / "data", [article(n, t) for n, t in enumerate(titles, 1)]).snapshot()
    keys = np.array([feature_key(FeatureType.WORD, w) for w in ("asthma", "mice", "gout")], np.uint64)

    def weights(irrelevant):
        given = ExampleSet(pmid_set([1, 2])), ExampleSet(pmid_set(irrelevant))
        found = first_stage.train(snapshot, *given).weights.of(keys)
        return found / found[0]

    asthma, mice = 1.5 * math.log((2 + 5 * 0.15) / (7 * 0.15)), 0.5 * math.log((1 + 5 * 0.2) / (7 * 0.2))
    assert weights([]) == pytest.approx([1, mice / asthma, 0])
    assert 0 < weights([3, 4, 5])[1] < mice / asthma
