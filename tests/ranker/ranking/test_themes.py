import numpy as np
import pytest

from indexer.errors import UserError
from indexer.pmids import is_member
from indexer.search.hits import matching_pmids
from medsift.ranking import rank as tasks
from ranker.ranking import rank as ranker
from ranker.ranking.rank import RankOptions, rank
from ranker.ranking.reasons import reasons
from ranker.ranking.themes import group

SUBJECTS = {"covid[ti] AND vaccin*[tiab]": 20, "schizophrenia[ti]": 5, "periodont*[ti]": 4}


@pytest.fixture(scope="module")
def snapshot(real_library):
    return real_library.snapshot()


@pytest.fixture(scope="module")
def subjects(snapshot):
    return [matching_pmids(snapshot, f"({query}) AND hasabstract AND 2020:2021[dp]") for query in SUBJECTS]


@pytest.fixture(scope="module")
def parts(snapshot, subjects):
    return [snapshot.sample(n, among=hits) for n, hits in zip(SUBJECTS.values(), subjects, strict=True)]


@pytest.fixture(scope="module")
def examples(parts):
    return np.concatenate(parts)


@pytest.fixture(scope="module")
def whole(snapshot, examples):
    return rank(snapshot, examples, options=RankOptions(limit=None))


def test_each_theme_gets_its_share_of_the_top(whole, parts, subjects):
    assert [theme.pmids.tolist() for theme in whole.themes] == [sorted(part) for part in parts]
    shares = [is_member(whole.pmids[:50], hits).sum() for hits in subjects]
    assert shares[0] > max(shares[1:]) and min(shares) >= 4


def test_every_record_comes_once_and_scores_fall(snapshot, examples, whole):
    assert sorted([*whole.pmids, *examples]) == snapshot.pmids().tolist()
    assert (np.diff(whole.scores) <= 0).all()


@pytest.mark.parametrize("limit", [0, 7, 1_200, 3_000])
def test_neither_a_limit_nor_a_least_score_moves_a_record(snapshot, examples, whole, limit):
    limited = rank(snapshot, examples, options=RankOptions(limit=limit))
    assert limited.pmids.tolist() == whole.pmids[:limit].tolist()
    assert limited.scores.tolist() == whole.scores[:limit].tolist()
    least = whole.scores[limit]
    cut = rank(snapshot, examples, options=RankOptions(limit=None, min_score=least))
    assert cut.pmids.tolist() == whole.pmids[whole.scores >= least].tolist()


def test_pages_go_on_below_the_shared_top(snapshot, examples, whole, monkeypatch):
    monkeypatch.setattr(ranker, "PAGE", 20_000)
    options = RankOptions(limit=None)
    pages = ranker.pages(snapshot, rank(snapshot, examples, options=options.first_page), options)
    assert np.concatenate([page.pmids for page in pages]).tolist() == whole.pmids.tolist()


def test_reasons_add_up_but_for_one_base_for_each_theme(snapshot, whole):
    bases = {}
    for place in [*range(20), 400, 900, 5_000, 9_000]:
        record = snapshot.record(int(whole.pmids[place]))
        base = whole.scores[place] - sum(reason.weight for reason in reasons(snapshot, whole.model, record))
        assert bases.setdefault(whole.model.theme_of(record.pmid), base) == pytest.approx(base, abs=0.01)
    assert set(bases) == {1, 2, 3, None}


def test_themes_are_named_and_one_can_be_shown_alone(real_library, examples, parts):
    answer = tasks.rank(real_library, examples, theme=2, limit=20)
    assert ["schizophrenia" in theme.name for theme in answer.themes] == [False, True, False]
    assert answer.results == tasks.rank(real_library, parts[1], exclude=examples, limit=20).results
    with pytest.raises(UserError, match="no theme 4: these examples have 3 themes"):
        tasks.rank(real_library, examples, theme=4)


@pytest.mark.parametrize("query", ["schizophrenia[ti]", "asthma[ti]", "covid[ti]", "all[sb]"])
def test_an_ordinary_set_of_examples_is_one_theme(snapshot, query):
    ranking = rank(snapshot, snapshot.sample(30, among=matching_pmids(snapshot, query)))
    assert len(ranking.themes) == 1 and ranking.model.shared_top is None


def test_a_stray_example_or_two_make_no_theme():
    subject = np.array([0] * 10 + [1] * 4 + [2] * 2 + [3])
    cosines = np.where(subject == subject[:, None], 0.2, 0.01) + 0.8 * np.eye(len(subject))
    assert [places.tolist() for places in group(cosines)] == [list(range(10)), list(range(10, 14))]
