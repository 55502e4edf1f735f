import numpy as np
import pytest
from pytest import approx

from indexer.build.writer import Writer
from indexer.errors import UserError
from indexer.snapshot.sources import Source, SourceKind
from medsift.analysis.triage import folder_of, triage
from ranker.triage.names import Classifier
from tests.support.analysis import hits, jats, paper
from tests.support.records import library_of, write_xml

RELEVANT, IRRELEVANT = range(1, 21), range(101, 141)
WANTED, UNWANTED = range(201, 206), range(301, 306)
BATCH = [*WANTED, *UNWANTED]


def kept(answer):
    return sorted(result.pmid for result in answer.results if result.keep)


def is_relevant(pmid):
    return pmid in RELEVANT or pmid in WANTED


def built(folder, make):
    return library_of(folder / "data", [make(pmid) for pmid in [*RELEVANT, *IRRELEVANT, *BATCH]])


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    """The abstract tells the classes apart."""
    return built(
        tmp_path_factory.mktemp("marked"),
        lambda n: paper(n, "zebra stripe mane" if is_relevant(n) else "lion"),
    )


@pytest.fixture(scope="module")
def unmarked(tmp_path_factory):
    """Nothing in the records tells the classes apart."""
    return built(tmp_path_factory.mktemp("unmarked"), lambda pmid: paper(pmid, doi=f"10.1/{pmid}"))


def full_texts(pmids):
    return [(f"{n}.nxml", jats(n, "zebra stripe" if is_relevant(n) else "lion").encode()) for n in pmids]


def test_the_expected_results_hold_on_real_records(small_library):
    indexed = hits(small_library, "1900:1990[dp]")
    human = set(hits(small_library, "humans[mh]"))
    training, batch = indexed[::4], indexed[1::4]
    answer = triage(
        small_library,
        [pmid for pmid in training if pmid in human],
        [pmid for pmid in training if pmid not in human],
        candidates=batch,
        without="mesh-heading,mesh-main",
    )
    found = len(human.intersection(kept(answer)))
    assert len(answer.groups[0].classifiers) == len(Classifier) - 1
    assert 0.7 < found / answer.kept == approx(answer.expected.precision, abs=0.1)
    assert 0.7 < found / len(human.intersection(batch)) == approx(answer.expected.recall, abs=0.1) != 1
    scores = [result.score for result in answer.results]
    assert scores == sorted(scores, reverse=True)
    assert [result.keep for result in answer.results] == [score > 0 for score in scores]


@pytest.mark.parametrize("classifier", ["auto", "naive-bayes", "svm", "perceptron"])
def test_each_classifier_decides_a_plain_case(marked, classifier):
    answer = triage(marked, RELEVANT, IRRELEVANT, candidates=[*BATCH, 1, 999], classifier=classifier)
    assert kept(answer) == list(WANTED)
    assert (len(answer.results), answer.missing, answer.already_judged) == (10, [999], [1])
    assert answer.settings.optimise == ("f1" if classifier == "auto" else None)


def test_three_of_each_are_enough_to_start(marked):
    answer = triage(marked, RELEVANT[:3], IRRELEVANT[:3], candidates=BATCH)
    assert {result.pmid for result in answer.results[:5] if result.keep} == set(WANTED)
    assert "rough" in answer.notices[0]


def test_labels_that_mean_nothing_promise_nothing(unmarked):
    answer = triage(unmarked, RELEVANT, IRRELEVANT)
    assert answer.expected.precision < 0.5
    assert all(tried.average_precision < 0.6 for tried in answer.groups[0].classifiers)


def test_when_nothing_can_be_learnt_the_cost_of_a_miss_decides(unmarked):
    def count(cost):
        return triage(
            unmarked, RELEVANT, IRRELEVANT, candidates=BATCH, miss_cost=cost, classifier="odds-svm"
        ).kept

    assert (count(0.05), count(50)) == (0, 10)


def test_a_decision_does_not_depend_on_the_rest_of_the_batch(marked):
    together, alone = (
        triage(marked, RELEVANT, IRRELEVANT, candidates=c, classifier="linear-blend") for c in (BATCH, [203])
    )
    assert alone.results[0] in together.results


def test_records_that_await_mesh_are_not_lost(tmp_path):
    def make(pmid):
        mesh = ["Equidae", "Africa", "Herds"] if is_relevant(pmid) else ["Felidae"]
        return paper(pmid, "zebra" if is_relevant(pmid) else "", mesh=() if pmid in BATCH[1:-1] else mesh)

    answer = triage(built(tmp_path, make), RELEVANT, IRRELEVANT, candidates=BATCH, classifier="naive-bayes")
    assert kept(answer) == list(WANTED)
    assert [(group.records, group.candidates) for group in answer.groups] == [
        ("without MeSH", 8),
        ("with MeSH", 2),
    ]


def test_cited_works_and_their_first_authors_are_features(tmp_path):
    def make(pmid):
        cited = 900 + pmid % 2 + 2 * is_relevant(pmid)
        ids = f'<ArticleIdList><ArticleId IdType="pubmed">{cited}</ArticleId></ArticleIdList>'
        return paper(pmid, in_data=f"<ReferenceList><Reference>{ids}</Reference></ReferenceList>")

    works = [
        paper(900 + n, authors=[name, "Last Z"])
        for n, name in enumerate(["Roe J", "Roe J", "Doe AB", "Doe A"])
    ]
    library = library_of(tmp_path / "data", [*map(make, [*RELEVANT, *IRRELEVANT, *BATCH]), *works])
    answer = triage(library, RELEVANT, IRRELEVANT, candidates=BATCH, classifier="naive-bayes")
    assert kept(answer) == list(WANTED)
    strongest = {(f.type, f.name): f.relevant for f in answer.groups[0].strongest_features}
    assert (strongest["reference-author", "doe a"], strongest["reference", "PMID 902"]) == (20, 10)


def test_leaving_out_shows_which_type_matters(marked):
    (group,) = triage(marked, RELEVANT, IRRELEVANT, classifier="naive-bayes", leave_out=True).groups
    assert {tried.name: tried.f1 > 0.9 for tried in group.left_out} == {"title": True, "abstract": False}


def test_full_text_decides_what_the_abstract_cannot(unmarked):
    by_doi = jats(0, "zebra stripe").replace('"pmid">0', '"doi">10.1/201').encode()
    files = [
        *full_texts([*RELEVANT, *IRRELEVANT, *BATCH[1:-1]]),
        ("doi.xml", by_doi),
        ("cut.xml", b"<article>"),
    ]
    with folder_of(files) as folder:
        answer = triage(
            unmarked, RELEVANT, IRRELEVANT, candidates=BATCH, full_text=folder, classifier="odds-svm"
        )
    with_text, without = answer.groups
    assert set(kept(answer)) - {BATCH[-1]} == set(WANTED)
    assert (with_text.records, with_text.candidates, with_text.expected.f1) == ("with full text", 9, 1)
    assert {"body", "section-title", "section-word"} <= {count.type for count in with_text.feature_types}
    assert without.expected.f1 < 0.7
    assert answer.notices[0] == "Found the full text of 69 of 70 records."
    assert "cut.xml: the XML is cut short" in answer.notices[1]


def test_having_a_full_text_does_not_pass_for_relevance(unmarked):
    with folder_of(full_texts([*RELEVANT, *BATCH])) as folder:
        answer = triage(unmarked, RELEVANT, IRRELEVANT, candidates=BATCH, full_text=folder, classifier="svm")
    assert (
        answer.results == triage(unmarked, RELEVANT, IRRELEVANT, candidates=BATCH, classifier="svm").results
    )
    assert (
        "Full text is not used: only 20 relevant and 0 irrelevant training records have it." in answer.notices
    )


def test_the_batch_can_be_a_query_or_the_newest_arrivals(tmp_path):
    library = built(tmp_path, lambda pmid: paper(pmid, "zebra stripe" if is_relevant(pmid) else "lion"))

    def decided(**batch):
        answer = triage(library, RELEVANT, IRRELEVANT, classifier="naive-bayes", **batch)
        return {result.pmid: result.keep for result in answer.results}

    assert decided(query="lion") == dict.fromkeys(UNWANTED, False)
    with pytest.raises(UserError, match="No records have arrived"):
        decided(arrivals=1)
    update = write_xml(tmp_path / "pubmed26n2000.xml", [paper(401, "zebra stripe"), paper(402, "lion")])
    with Writer(library.folder) as writer:
        writer.apply([Source(update, SourceKind.UPDATE)])
    assert decided(arrivals=1) == {401: True, 402: False}
    assert decided(arrivals=1, query="zebra") == {401: True}


def test_a_batch_unlike_the_training_records_gets_a_warning(small_library):
    covid, others = hits(small_library, "covid*[ti]"), hits(small_library, "2015:2030[dp] NOT covid*")
    answer = triage(small_library, covid[:40], others[:40], candidates=others[40:200], classifier="odds-svm")
    assert answer.notices[0].startswith("This batch is unlike the training records")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"irrelevant": [101]}, "Too few irrelevant"),
        ({"irrelevant": [1, 101, 102]}, "both relevant and irrelevant: 1"),
        ({"irrelevant": range(100, 40_000)}, "at most 30,000"),
        ({"miss_cost": np.nan}, "for 'miss_cost'"),
        ({"miss_cost": 5, "optimise": "f1"}, "not both"),
        ({"optimise": "speed"}, "'utility' or 'recall'"),
        ({"classifier": "oracle"}, "for 'classifier'"),
        ({"without": "colour"}, "for 'without'"),
        ({"candidates": []}, "empty"),
        ({"candidates": [999]}, "None of the candidates"),
        ({"query": "unicorn"}, "No record matches"),
        ({"full_text": "no such folder"}, "not a folder"),
    ],
)
def test_bad_input_is_refused(marked, options, message):
    with pytest.raises(UserError, match=message):
        triage(marked, RELEVANT, **{"irrelevant": IRRELEVANT} | options)
