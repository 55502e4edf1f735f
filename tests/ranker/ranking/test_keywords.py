import math

import pytest

from indexer.features import Feature, FeatureType
from ranker.ranking.keywords import keywords
from ranker.ranking.names import is_junk
from ranker.ranking.rank import ModelName, RankOptions, rank
from tests.support.records import article, library_of


@pytest.mark.parametrize(
    "word", ["mg", "10mg", "0kpa", "cm2", "12th", "24h", "p0", "ci", "iii", "q12h", "44-year-old", "6-month"]
)
def test_quantities_and_units_are_junk(word):
    assert is_junk(Feature(FeatureType.W, word))


@pytest.mark.parametrize(
    "word", ["p53", "5ht", "5fu", "rk39", "ca125", "99mtc", "il6", "5-lipoxygenase", "tb"]
)
def test_names_with_digits_are_not(word):
    assert not is_junk(Feature(FeatureType.W, word))


@pytest.mark.parametrize(
    ("model", "terms"), [("default", ["gout", "Urate"]), ("mscanner", ["Gout", "Urate"])]
)
def test_keywords_come_by_tfidf_with_their_counts(tmp_path, model, terms):
    articles = [article(n, "Gout", f"RESULTS 10mg, 95% CI unique{n}", mesh=["Urate"]) for n in (1, 2, 3)]
    articles += [article(n, "Asthma", mesh=["Urate"] * (n == 4)) for n in range(4, 13)]
    snapshot = library_of(tmp_path / "data", articles).snapshot()
    ranking = rank(snapshot, [1, 2], options=RankOptions(ModelName(model)))
    found = keywords(snapshot, ranking.model)
    assert [(k.term, k.examples, k.records) for k in found] == [(terms[0], 2, 1), (terms[1], 2, 2)]
    assert [k.tfidf for k in found] == pytest.approx([2 * math.log(4), 2 * math.log(3)])


def test_what_examples_share_comes_before_the_rare_words_of_one(tmp_path):
    shared = "urate crystals joints flares allopurinol probenecid colchicine tophi kidney purine"
    articles = [article(1, "Gout in Tuvalu", shared), article(2, "Gout", shared), article(3, "Tuvalu")]
    articles += [article(n, "Gout", shared) for n in range(4, 20)] + [article(n) for n in range(20, 40)]
    snapshot = library_of(tmp_path / "data", articles).snapshot()
    ranking = rank(snapshot, [1, 2])
    assert {k.term for k in keywords(snapshot, ranking.model)} == {"gout", *shared.split()}
