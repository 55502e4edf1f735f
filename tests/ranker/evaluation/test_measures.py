import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn import metrics

from ranker.evaluation import curves
from ranker.evaluation.measures import Confusion, Sweep, stratified_folds, wilson_interval


def scored(seed):
    """Every other seed gives many ties."""
    random = np.random.default_rng(seed)
    labels = np.append([True, False], random.random(random.integers(5, 400)) < random.random())
    return labels, (random.normal(size=len(labels)) + labels).round(seed % 2 * 8)


@pytest.mark.parametrize("seed", range(12))
def test_measures_match_scikit_learn(seed):
    labels, scores = scored(seed)
    sweep = Sweep.of(labels, scores)
    precision, recall, _ = metrics.precision_recall_curve(labels, scores)
    best_beyond = [precision[:-1][recall[:-1] >= tenth / 10 - 1e-12].max() for tenth in range(11)]
    assert sweep.roc_area() == approx(metrics.roc_auc_score(labels, scores))
    assert sweep.average_precision() == approx(metrics.average_precision_score(labels, scores))
    assert sweep.interpolated_precision() == approx(best_beyond)

    weights = np.random.default_rng(seed).random(len(labels))
    expected = metrics.precision_recall_fscore_support(
        labels, scores > 0, average="binary", sample_weight=weights
    )
    confusion = Confusion.of(labels, scores > 0, weights)
    assert (confusion.precision, confusion.recall, confusion.f1) == approx(expected[:3])
    weighted = metrics.average_precision_score(labels, scores, sample_weight=weights)
    assert Sweep.of(labels, scores, weights).average_precision() == approx(weighted)


def test_break_even_is_where_precision_equals_recall():
    labels, scores = scored(3)
    value, threshold = Sweep.of(labels, scores).break_even()
    kept = scores >= threshold
    assert (
        value == approx(metrics.precision_score(labels, kept)) == approx(metrics.recall_score(labels, kept))
    )


def test_a_tie_at_the_break_even_point_is_shared_out():
    assert Sweep.of(np.arange(10) < 2, np.zeros(10)).break_even() == (approx(0.2), 0)


def test_roc_area_and_error_match_hanley_and_mcneils_example():
    abnormal, normal = np.repeat(range(5), [3, 2, 2, 11, 33]), np.repeat(range(5), [33, 6, 6, 11, 2])
    sweep = Sweep.of(np.arange(109) < 51, np.append(abnormal, normal).astype(float))
    assert (sweep.roc_area(), sweep.roc_standard_error()) == approx((0.893, 0.032), abs=5e-4)


def test_utility_matches_cohens_table():
    # The perceptron's test row: 276 of 420 found, at a precision of 0.1714.
    confusion = Confusion(276, 1334, 144)
    found = (confusion.precision, confusion.recall, confusion.f1, confusion.utility(20))
    assert found == approx((0.1714, 0.6571, 0.2719, 0.4983), abs=1e-4)


@pytest.mark.parametrize(("found", "count"), [(0, 5), (7, 10), (30, 30)])
def test_wilson_interval_matches_scipy(found, count):
    expected = stats.binomtest(found, count).proportion_ci(method="wilson")
    assert wilson_interval(found / count, count) == approx(tuple(expected), abs=1e-6)


def test_folds_deal_each_class_evenly_and_follow_the_seed():
    labels = np.arange(100) < 12
    folds = stratified_folds(labels, 4, seed=1)
    assert np.bincount(folds[labels]).tolist() == [3] * 4
    assert np.bincount(folds[~labels]).tolist() == [22] * 4
    assert (folds == stratified_folds(labels, 4, seed=1)).all()
    assert (folds != stratified_folds(labels, 4, seed=2)).any()


def test_densities_match_scipy():
    labels, scores = scored(5)
    for curve, rows in zip(
        curves.score_densities(scores[labels], scores[~labels]), (labels, ~labels), strict=True
    ):
        assert curve.y == approx(stats.gaussian_kde(scores[rows])(curve.x), abs=0.01)


def test_a_thinned_curve_keeps_its_shape():
    labels = np.arange(50_000) < 5_000
    sweep = Sweep.of(labels, np.random.default_rng(0).normal(size=len(labels)) + labels)
    curve = curves.roc_curve(sweep)
    assert len(curve.x) < 1_000
    assert np.trapezoid(curve.y, curve.x) == approx(sweep.roc_area(), abs=0.002)


@pytest.mark.parametrize(
    "weights", [[2.0], [0.0] * 50 + [9.0], np.random.default_rng(0).standard_cauchy(9_000)]
)
def test_the_histogram_counts_every_weight_in_10_to_150_bins(weights):
    histogram = curves.weight_histogram(np.array(weights))
    assert sum(histogram.counts) == len(weights)
    assert 10 <= len(histogram.counts) <= 150
