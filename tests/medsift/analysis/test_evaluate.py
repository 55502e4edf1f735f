import numpy as np
import pytest
from pytest import approx

from indexer.errors import UserError
from indexer.progress import Cancelled
from medsift.analysis.evaluate import evaluate
from medsift.analysis.reports.downloads import report_of
from medsift.analysis.reports.rendering import as_text
from medsift.analysis.weights import feature_weights
from medsift.ranking.rank import rank
from medsift.searching.search import search_pmids
from tests.support.analysis import hits, paper
from tests.support.records import library_of

MODELS = ["default", "mscanner"]


@pytest.fixture(scope="module")
def covid(small_library):
    return hits(small_library, "covid*[ti]")[:30]


@pytest.mark.parametrize("model", MODELS)
def test_a_real_topic_validates_well_and_a_planted_stray_is_named(small_library, covid, model):
    stray = hits(small_library, "cattle[mh] AND semen")[0]
    answer = evaluate(small_library, [*covid, stray, 999_999_999], model=model, negatives=500, folds=4)
    assert answer.roc_area > 0.85
    assert answer.average_precision > 5 * answer.prevalence == approx(5 * 31 / 531)
    assert stray in [found.pmid for found in answer.out_of_place[:2]]
    assert answer.missing == [999_999_999]
    assert sum(answer.plots.weights.counts) == answer.features.selected


@pytest.mark.parametrize("model", MODELS)
def test_random_examples_give_a_roc_area_near_a_half(small_library, model):
    examples = small_library.snapshot().sample(200, seed=0)
    answer = evaluate(small_library, examples, model=model, folds=3)
    assert answer.roc_area == approx(0.5, abs=0.06)
    assert answer.out_of_place == []
    assert {e.depth: e.recall for e in answer.recall_by_depth}[1_000] == approx(1_000 / 2_800, abs=0.1)


def test_a_fair_sample_foretells_the_recall_of_the_rest(small_library):
    rats = hits(small_library, "rats[mh]")
    advice = evaluate(small_library, rats[::3], negatives=10, folds=5).advice
    ranked = [result.pmid for result in rank(small_library, rats[::3], limit=advice.depth).results]
    assert max(advice.low, 0.8) <= advice.recall < advice.high
    assert advice.low <= np.isin([*rats[1::3], *rats[2::3]], ranked).mean() <= advice.high


def test_the_top_of_a_search_or_of_a_ranking_gets_no_recall_figure(small_library):
    searched = search_pmids(small_library, "cancer", limit=12).pmids
    answer = evaluate(small_library, searched, negatives=10, folds=3)
    assert (answer.advice, answer.recall_by_depth) == (None, [])
    assert "a search such as “cancer”" in answer.no_estimate_because
    assert "should find" not in as_text(report_of(answer))
    assert evaluate(small_library, searched, negatives=10, folds=3, found_by="review").advice

    first = search_pmids(small_library, "insulin[ti]", limit=3).pmids.tolist()
    ranked = first + [result.pmid for result in rank(small_library, first, limit=7).results]
    assert evaluate(small_library, ranked, negatives=10).advice is None


def test_few_examples_are_left_out_one_at_a_time_and_too_few_are_refused(small_library, covid):
    answer = evaluate(small_library, covid[:3], negatives=50)
    assert answer.settings.folds == 3
    assert "too few for firm figures" in answer.notices[0]
    with pytest.raises(UserError, match="Too few examples"):
        evaluate(small_library, [*covid[:2], 999_999_999])


def test_irrelevant_examples_are_the_negatives_when_there_are_enough(small_library, covid):
    cattle = hits(small_library, "cattle[mh]")
    given, few = (evaluate(small_library, covid, irrelevant=cattle[:n], folds=2) for n in (20, 2))
    assert (given.settings.negatives, given.settings.negatives_are_random) == (20, False)
    assert given.roc_area > 0.9
    assert few.settings.negatives_are_random
    assert "random records stand in" in few.notices[0]


def test_the_seed_decides_the_result(small_library, covid):
    first, again, other = (
        evaluate(small_library, covid, model="mscanner", negatives=200, folds=2, seed=seed)
        for seed in (1, 1, 2)
    )
    assert first == again
    assert first.plots != other.plots


def test_comparisons_hold_the_main_result_and_show_laplace_collapsing(small_library, covid):
    answer = evaluate(small_library, covid, model="mscanner", folds=2, compare="all")
    found = {c.aspect: {o.variant: o.average_precision for o in c.outcomes} for c in answer.comparisons}
    own = [
        ("models", "mscanner"),
        ("types", "WMQIA"),
        ("smoothing", "split-laplace"),
        ("selection", "gain ratio ≥ 2e-05"),
    ]
    assert [found[aspect][name] for aspect, name in own] == approx([answer.average_precision] * 4)
    assert found["smoothing"]["laplace, no selection"] < found["smoothing"]["split-laplace, no selection"] / 2
    assert found["types"]["A"] < found["types"]["W"]


def test_the_default_models_feature_types_are_compared(small_library, covid):
    (types,) = evaluate(small_library, covid, negatives=300, folds=2, compare="types").comparisons
    found = {outcome.variant: outcome.roc_area for outcome in types.outcomes}
    assert len(found) == 7
    assert found["mesh"] < 0.9 < found["title"]  # these records are not indexed yet


@pytest.mark.parametrize("model", MODELS)
def test_the_retrieval_test_learns_from_the_past_and_seeks_in_the_future(tmp_path, model):
    def marker(number):
        return "zebra stripe" if number < 8 else "stripe" if number < 12 else ""

    papers = [paper(year * 100 + n, marker(n), date=year) for year in (2001, 2011) for n in range(60)]
    library = library_of(tmp_path / "data", papers)
    examples = [year * 100 + n for year in (2001, 2011) for n in range(8)]
    test = evaluate(library, examples, model=model, folds=2, split_date="2010", query="stripe").retrieval
    assert (test.trained_on, test.sought, test.records) == (8, 8, 60)
    ranked = [result.pmid for result in rank(library, examples[:8], model=model, from_date="2010").results]
    found = np.cumsum(np.isin(ranked, examples))
    assert [at.found for at in test.by_rank] == [found[at.rank - 1] for at in test.by_rank]
    assert test.by_rank[-1].rank == 60
    assert vars(test.query.whole) == {"rank": 12, "found": 8, "precision": 8 / 12, "recall": 1}
    assert test.query.ranking == test.by_rank[11]
    assert test.query.rank_to_match == max(map(ranked.index, examples[8:])) + 1
    with pytest.raises(UserError, match=r"both sides of 2015-01-01.*run from 2001-01-01 to 2011-01-01"):
        evaluate(library, examples, split_date="2015")


@pytest.mark.parametrize("model", MODELS)
def test_every_weight_is_exported(small_library, covid, model):
    answer = evaluate(small_library, covid, model=model, negatives=100, folds=2)
    rows = feature_weights(small_library, answer.settings)
    weights = {(row.type, row.feature): row.weight for row in rows}
    assert len(weights) == answer.features.occurring
    single = [k for k in answer.features.keywords if k.term.isalpha()]  # a name may be several features
    assert len(single) > 5
    assert [weights[k.type, k.term] for k in single] == approx([k.weight for k in single], abs=1e-5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 1}, "for 'folds'"),
        ({"negatives": 10**9}, "for 'negatives'"),
        ({"seed": -1}, "for 'seed'"),
        ({"compare": "colours"}, "for 'compare'"),
        ({"query": "covid"}, "give the date to split at"),
        ({"split_date": "soon"}, "not a date"),
        ({"irrelevant": range(1, 100_001)}, "at most 100,000"),
    ],
)
def test_bad_options_are_refused(small_library, covid, options, message):
    with pytest.raises(UserError, match=message):
        evaluate(small_library, covid, **options)


def test_it_can_be_cancelled_between_folds(small_library, covid):
    class Impatient:
        def update(self, done, total=None, note=""):
            if done == 1:
                raise Cancelled

    with pytest.raises(Cancelled):
        evaluate(small_library, covid, progress=Impatient())
