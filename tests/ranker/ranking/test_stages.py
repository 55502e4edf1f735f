from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from indexer.features import FeatureType, Stream
from indexer.pmids import is_member, pmid_set
from indexer.search.hits import matching_pmids
from ranker.models import second_stage
from ranker.models.model import Part
from ranker.ranking import rank as ranker
from ranker.ranking.rank import RankOptions, rank
from ranker.ranking.reasons import reasons
from tests.support.records import add, article, library_of

EVERYTHING = RankOptions(limit=None)
FIRST_STAGE = RankOptions(limit=None, second_stage=False)


@pytest.fixture(scope="module")
def snapshot(small_library):
    return small_library.snapshot()


@pytest.fixture(scope="module")
def examples(snapshot):
    return snapshot.sample(8, among=matching_pmids(snapshot, "cancer[tiab]"))


@pytest.fixture(scope="module")
def whole(snapshot, examples):
    return rank(snapshot, examples, options=EVERYTHING)


def test_the_best_are_reordered_and_the_rest_keep_the_first_stages_order(snapshot, examples, whole):
    first = rank(snapshot, examples, options=FIRST_STAGE)
    assert whole.pmids[:20].tolist() != first.pmids[:20].tolist()
    assert whole.pmids[1_000:].tolist() == first.pmids[1_000:].tolist()
    assert whole.scores[1_000:].tolist() == first.scores[1_000:].tolist()
    assert (np.diff(whole.scores) <= 0).all()
    assert sorted([*whole.pmids, *examples]) == snapshot.pmids().tolist()


@pytest.mark.parametrize("limit", [0, 1, 10, 1_000, 1_001, 1_500])
def test_a_limit_only_cuts_the_list(snapshot, examples, whole, limit):
    ranking = rank(snapshot, examples, options=RankOptions(limit=limit))
    assert ranking.pmids.tolist() == whole.pmids[:limit].tolist()
    assert ranking.scores.tolist() == whole.scores[:limit].tolist()


@pytest.mark.parametrize("count", [1, 40, 1_050, 2_000])
def test_the_minimum_score_cuts_the_list_at_the_number_shown(snapshot, examples, whole, count):
    least = whole.scores[count - 1]
    ranking = rank(snapshot, examples, options=replace(EVERYTHING, min_score=least))
    assert ranking.pmids.tolist() == whole.pmids[whole.scores >= least].tolist()
    assert ranking.scores.min() == least


@pytest.mark.parametrize("model", ranker.ModelName)
@pytest.mark.parametrize("cut", [{}, {"limit": 0}, {"limit": 2_200}, {"limit": 2_500}, {"min_score": 0.05}])
def test_pages_join_into_the_whole_ranking(snapshot, examples, monkeypatch, model, cut):
    monkeypatch.setattr(ranker, "PAGE", 1_100)
    options = replace(EVERYTHING, model=model, **cut)
    pages = list(ranker.pages(snapshot, rank(snapshot, examples, options=options.first_page), options))
    assert max(len(page.pmids) for page in pages) <= 1_100
    assert [p for page in pages for p in page.pmids] == list(rank(snapshot, examples, options=options).pmids)


def test_rankings_made_at_the_same_time_are_the_same(library, examples, whole):
    with ThreadPoolExecutor(3) as pool:
        rankings = list(pool.map(lambda _: rank(library.snapshot(), examples[::-1]), range(3)))
    assert all(np.array_equal(r.model.second.scores, whole.model.second.scores) for r in rankings)


def test_the_order_of_rows_and_files_does_not_matter(snapshot, tmp_path):
    articles = [
        article(r.pmid, r.title, r.abstract, mesh=[heading.name for heading in r.mesh])
        for r in snapshot.records(snapshot.sample(200))
    ]
    forwards, backwards = library_of(tmp_path / "a", articles), library_of(tmp_path / "b", articles[:99:-1])
    add(backwards, articles[99::-1])
    examples = forwards.snapshot().sample(5, seed=1)
    first, second = (rank(each.snapshot(), examples[:3], examples[3:]) for each in (forwards, backwards))
    assert first.pmids.tolist() == second.pmids.tolist()
    assert first.model.second.scores.tolist() == second.model.second.scores.tolist()


def test_reasons_add_up_to_the_score_that_placed_the_record(snapshot, whole):
    totals = np.array(
        [sum(r.weight for r in reasons(snapshot, whole.model, x)) for x in snapshot.records(whole.pmids)]
    )
    assert np.ptp((whole.scores - totals)[:1_000]) < 0.01  # one base for all candidates
    assert totals[1_000:] == pytest.approx(whole.scores[1_000:], abs=0.01)


@pytest.mark.parametrize("kind", Stream.DEFAULT.types)
def test_only_the_chosen_feature_types_count(snapshot, examples, kind):
    ranking = rank(snapshot, [*examples, *snapshot.sample(6)], options=RankOptions(feature_types=(kind,)))
    found = {
        r.type
        for record in snapshot.records(ranking.pmids[:50])
        for r in reasons(snapshot, ranking.model, record)
    }
    assert found - {"allowance"} == {kind.label, *(["Q"] if kind is FeatureType.MESH else [])}


def test_without_words_or_titles_a_record_without_mesh_gets_no_allowance(snapshot):
    examples = snapshot.sample(5, among=matching_pmids(snapshot, "rats[mh]"))
    ranking = rank(snapshot, examples, options=RankOptions(feature_types=(FeatureType.MESH,)))
    assert not ranking.model.second.parts[Part.NO_MESH].any()


@pytest.mark.parametrize("size", [0, 1, 2, 3, 10, 60])
def test_the_one_record_on_the_subject_leads_a_small_set(snapshot, size):
    covid = matching_pmids(snapshot, "covid[ti] AND pandemic[ti]")
    others = snapshot.sample(60, among=matching_pmids(snapshot, "all[sb] NOT covid[tiab]"))
    within = [covid[-1], *others][:size]
    ranking = rank(snapshot, covid[:3], within=pmid_set(within))
    assert (len(ranking.pmids), ranking.pmids[:1].tolist()) == (size, within[:1])


@pytest.mark.parametrize("copies", [1, 2, 8])
def test_copies_of_an_unrelated_record_do_not_lift_each_other(tmp_path, copies):
    titles = ["Budesonide in asthma", "Asthma and wheeze", "A trial of budesonide for wheeze"]
    titles += ["Urate in the joints of rats"] * copies + [f"Subject{n} and others{n}" for n in range(20)]
    snapshot = library_of(tmp_path / "data", [article(n, t) for n, t in enumerate(titles, 1)]).snapshot()
    assert rank(snapshot, [1, 2], within=pmid_set(range(3, 4 + copies))).pmids[0] == 3


def test_candidates_that_are_nearly_all_relevant_still_lead_the_few_that_are_not(real_library):
    """As in all of PubMed, where a subject has more records than there are candidates."""
    snapshot = real_library.snapshot()
    covid = matching_pmids(snapshot, "covid[ti] AND hasabstract")
    others = snapshot.sample(
        30, among=matching_pmids(snapshot, "patients[ti] NOT (covid OR sars OR coronavirus)")
    )
    ranking = rank(snapshot, snapshot.sample(30, among=covid), within=pmid_set([*covid, *others]))
    assert len(covid) > 500
    assert is_member(ranking.pmids[: len(covid) // 2], covid).all()


@pytest.mark.parametrize(("most", "share"), [(2_000, 0.75), (5, 1)])
def test_irrelevant_examples_push_their_like_down(real_library, monkeypatch, most, share):
    monkeypatch.setattr(second_stage, "MAX_IRRELEVANT", most)
    snapshot = real_library.snapshot()
    in_mice = matching_pmids(snapshot, "tumor[tiab] AND mice[tiab]")
    in_cells = matching_pmids(snapshot, "tumor[ti] AND cells[tiab] NOT mice[tiab]")
    before = after = 0
    for seed in range(5):
        examples, rejected = snapshot.sample(5, seed, in_cells), snapshot.sample(30, seed, in_mice)
        before += is_member(rank(snapshot, examples, exclude=rejected).pmids[:200], in_mice).sum()
        after += is_member(rank(snapshot, examples, rejected).pmids[:200], in_mice).sum()
    assert after < share * before


def test_records_with_no_features_or_all_alike_rank_by_pmid(tmp_path):
    for name, title in (("empty", "The"), ("alike", "Gout")):
        snapshot = library_of(tmp_path / name, [article(n, title) for n in range(1, 6)]).snapshot()
        ranking = rank(snapshot, [3])
        assert ranking.pmids.tolist() == [1, 2, 4, 5]
        assert np.isfinite(ranking.model.second.scores).all()
