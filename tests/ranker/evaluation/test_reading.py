import numpy as np
import pytest
from pytest import approx
from scipy.stats import betabinom

from ranker.evaluation.reading import advised, recall_estimates, strays

RECORDS = 40_000_000


@pytest.mark.parametrize("examples", [5, 30])
def test_the_advice_keeps_its_promise_on_papers_like_the_examples(examples):
    random, errors, covered = np.random.default_rng(examples), [], []
    for _ in range(300):
        places = np.ceil(random.lognormal(5, 1.8, examples + 30))
        advice = advised(recall_estimates(places[:examples], RECORDS))
        truth = np.mean(places[examples:] <= advice.depth)
        errors.append(advice.recall - truth)
        covered.append(advice.low <= truth <= advice.high)
    assert -0.08 < np.mean(errors) < 0.02
    assert np.mean(covered) > 0.92


def test_the_jth_place_finds_j_of_n_plus_one():
    at = {estimate.depth: estimate for estimate in recall_estimates(np.array([10.0, 100, 1000]), RECORDS)}
    assert [at[depth].recall for depth in (10, 100, 1000)] == approx([0.25, 0.5, 0.75])
    assert [at[100].low, at[100].high] == approx(betabinom.ppf([0.025, 0.975], 20, 2.5, 1.5) / 20)


def test_examples_that_land_far_down_promise_nothing():
    advice = advised(recall_estimates(np.array([5e6, 2e7, 3e7]), RECORDS))
    assert (advice.depth, advice.low) == (10_000, 0)
    assert advice.recall < 0.001


def test_a_stray_is_far_behind_both_the_records_and_the_other_examples():
    assert strays(np.array([3, 9e6, 40, 200, 2e7, 5e4, 7]), RECORDS).tolist() == [4, 1]
    assert strays(np.array([9e6, 2e7, 3e7]), RECORDS).tolist() == []
