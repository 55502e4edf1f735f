import orjson
import pytest
from msgspec.structs import replace
from typer.testing import CliRunner

from indexer.errors import NotFoundError, UserError
from indexer.records.record import LOCAL_IDS, Record
from indexer.search.hits import matching_pmids
from medsift.cli.main import build_app
from medsift.examples import MAX_EXAMPLES
from medsift.library import Library
from medsift.ranking.rank import explain, rank, run_ranking, warm_up
from ranker.scan import shapes
from tests.support.browser import client_for
from tests.support.records import pmids_of

ABSENT = 999_999_999


@pytest.fixture(scope="module")
def examples(small_library):
    return matching_pmids(small_library.snapshot(), "covid[ti]")[:5].tolist()


@pytest.mark.parametrize("model", ["default", "mscanner"])
def test_examples_are_never_returned_and_absent_ones_are_listed(small_library, examples, model):
    answer = rank(small_library, [*examples[:3], ABSENT], irrelevant=examples[3:], model=model, limit=None)
    assert answer.missing == [ABSENT]
    assert sorted(pmids_of(answer) + examples) == small_library.snapshot().pmids().tolist()
    assert [result.rank for result in answer.results[:3]] == [1, 2, 3]


def test_a_ranking_keeps_within_a_query_outside_another_and_within_dates(small_library, examples):
    options = {"query": "patients[tiab]", "outside": "cancer[tiab]", "to_date": "1999", "limit": None}
    snapshot = small_library.snapshot()
    hits = matching_pmids(snapshot, "patients[tiab] NOT cancer[tiab]")
    expected = hits[snapshot.dates(hits) < 2000_00_00].tolist()
    assert (
        sorted(pmids_of(rank(small_library, examples, exclude=expected[:1], **options))) == expected[1:] != []
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"examples": []}, "at least one"),
        ({"examples": [ABSENT]}, "None of the examples"),
        ({"examples": [0]}, "not a PMID"),
        ({"examples": [5], "irrelevant": [5]}, "both relevant and irrelevant"),
        ({"examples": range(1, MAX_EXAMPLES + 2)}, "at most"),
        ({"limit": -1}, "greater than or equal to 0"),
        ({"model": "svm"}, "'default' or 'mscanner'"),
        ({"min_score": float("nan")}, "finite number"),
        ({"from_date": "last year"}, "not a date"),
        ({"from_date": "2021", "to_date": "2020"}, "before it starts"),
        ({"feature_types": "MQI"}, "word, title, mesh"),
        ({"smoothing": "laplace"}, "Only the mscanner"),
    ],
)
def test_bad_input_gets_a_message(small_library, examples, options, message):
    with pytest.raises(UserError, match=message):
        rank(small_library, **{"examples": examples, **options})


def test_an_explanation_is_that_of_the_stage_that_placed_the_record(small_library, examples):
    best, *_, worst = pmids_of(rank(small_library, examples, limit=None))
    first_stage = {r.pmid: r.score for r in rank(small_library, examples, second_stage=False).results}
    explained = explain(small_library, best, examples)
    assert (explained.stage, explained.first_stage_score) == (2, first_stage[best])
    for result in rank(small_library, examples, limit=1_001).results[::500]:
        assert explain(small_library, result.pmid, examples).score == result.score
    assert any("covid 19" in reason.wordings for reason in explained.reasons[:3])
    assert explain(small_library, worst, examples).stage == 1
    assert explain(small_library, worst, examples, among=[best, worst]).stage == 2
    with pytest.raises(NotFoundError):
        explain(small_library, ABSENT, examples)


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ([], {}),
        (["--no-second-stage"], {"second_stage": False}),
        (["--model", "mscanner", "--features", "WM"], {"model": "mscanner", "feature_types": ["W", "M"]}),
    ],
)
def test_python_the_command_and_the_api_agree(small_library, examples, tmp_path, flags, options):
    expected = orjson.loads(orjson.dumps(rank(small_library, examples, limit=20, **options)))
    (file := tmp_path / "examples.txt").write_text("\n".join(map(str, examples)))
    command = ["--examples", str(file), "--data", str(small_library.path), "--limit", "20", *flags]
    assert (
        orjson.loads(CliRunner().invoke(build_app(), ["rank", *command, "--format", "json"]).stdout)
        == expected
    )
    assert expected["results"][0]["title"] in CliRunner().invoke(build_app(), ["rank", *command]).stdout

    client, request = client_for(small_library), {"examples": examples, **options}
    assert client.post("/api/rank", json={**request, "limit": 20}).json() == expected
    assert client.post("/api/explain", json={**request, "pmid": expected["results"][0]["pmid"]}).json()[
        "reasons"
    ]


@pytest.mark.parametrize("limit", [0, "all"])
def test_a_streamed_answer_is_the_whole_answer(small_library, examples, limit):
    request = {"examples": examples, "limit": limit}
    expected = orjson.loads(orjson.dumps(rank(small_library, **request)))
    assert client_for(small_library).post("/api/rank", json=request).json() == expected


def test_local_records_rank_like_any_other(small_library, examples):
    snapshot = small_library.snapshot()
    best = run_ranking(snapshot, examples).pmids[:1]
    for title in ("", "Gout"):  # the same id twice, so that nothing may be remembered by id
        twin = replace(next(snapshot.records(best)), pmid=LOCAL_IDS.start)
        twin = Record(twin.pmid, title=title) if title else twin
        ranked = run_ranking(snapshot.with_records([twin]), examples).pmids[:2].tolist()
        assert (twin.pmid in ranked) == (not title)


def test_warming_up_works_on_an_empty_and_a_full_library(small_library, tmp_path):
    warm_up(Library(tmp_path / "empty"))
    warm_up(small_library)
    assert all(segment.files in shapes._KNOWN for segment in small_library.snapshot().segments)
