import orjson
import pytest
from typer.testing import CliRunner

from indexer.errors import UserError
from indexer.search.hits import matching_pmids
from medsift.cli.main import build_app
from medsift.examples import MAX_TEXT_LENGTH, MAX_TEXTS, ExamplesRequest
from medsift.ranking.rank import explain, rank
from ranker.models.examples import text_record
from tests.support.browser import client_for

QUESTION = "Does the COVID-19 pandemic harm mental health?"


def run(library, *arguments):
    command = ["rank", *map(str, arguments), "--data", str(library.path), "--limit", "5", "--format", "json"]
    return CliRunner().invoke(build_app(), command, catch_exceptions=False)


def test_a_question_finds_its_subject_in_python_the_command_and_the_api(small_library, tmp_path):
    answer = rank(small_library, texts=[QUESTION], limit=5)
    assert all("covid" in result.title.lower() for result in answer.results)
    assert (answer.summary.examples, answer.summary.texts) == (1, 1)
    assert "COVID-19" in [keyword.term for keyword in answer.keywords]
    assert explain(small_library, answer.results[0].pmid, texts=QUESTION).reasons

    expected = orjson.loads(orjson.dumps(answer))
    (file := tmp_path / "question.txt").write_text(QUESTION)
    assert orjson.loads(run(small_library, "--text", file).stdout) == expected
    request = {"texts": [QUESTION], "limit": 5}
    assert client_for(small_library).post("/api/rank", json=request).json() == expected


@pytest.mark.parametrize("model", ["default", "mscanner"])
def test_texts_mix_with_records(small_library, model):
    examples = matching_pmids(small_library.snapshot(), "covid[ti]")[:2]
    answer = rank(small_library, examples, texts=["Insulin\x08 in\x00 diabetes zzqxj"] * 3, model=model)
    assert (answer.summary.examples, answer.summary.background) == (5, small_library.snapshot().size - 2)
    assert {"covid", "insulin"} <= {keyword.term.lower()[:7].strip("-1") for keyword in answer.keywords}


def test_a_reference_that_the_index_lacks_serves_as_a_text(small_library, tmp_path):
    entries = [f"TY  - JOUR\nTI  - {title}\nER  - \n" for title in (QUESTION, "Zzqxj zzqxk zzqxl")]
    (file := tmp_path / "draft.ris").write_text("".join(entries))
    result = run(small_library, "--examples", file)
    assert "1 that the index lacks will serve as text" in result.stderr
    expected = rank(small_library, texts=[QUESTION], limit=5).results
    assert [r["pmid"] for r in orjson.loads(result.stdout)["results"]] == [r.pmid for r in expected]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ([QUESTION, "zzqxj of the 12"], "'zzqxj of the 12' has no word that the index knows"),
        ([" "], "no word that the index knows"),
        (["a" * (MAX_TEXT_LENGTH + 1)], "A text may have"),
        (["asthma"] * (MAX_TEXTS + 1), "at most"),
    ],
)
def test_a_useless_text_is_refused(small_library, texts, message):
    with pytest.raises(UserError, match=message):
        rank(small_library, texts=texts)


def test_a_task_that_cannot_use_texts_refuses_them():
    with pytest.raises(UserError, match="texts"):
        ExamplesRequest(texts=[QUESTION])


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("A title\nIts abstract. More.", "A title"),
        ("One sentence. " + "Then more. " * 40, "One sentence."),
        ("word " * 100, ""),
    ],
)
def test_the_start_of_a_text_is_its_title(text, title):
    record = text_record(text)
    assert (record.title, f"{record.title} {record.abstract}".split()) == (title, text.split())
