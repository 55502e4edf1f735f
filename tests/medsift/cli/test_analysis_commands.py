import orjson
import pytest
from typer.testing import CliRunner

from indexer.errors import UserError
from medsift.cli.analysis import app
from medsift.topics.screening.judging import judge
from tests.support.analysis import hits


@pytest.fixture
def run(library, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    covid, cattle = hits(library, "covid*[ti]"), hits(library, "cattle[mh]")
    lists = {"yes": covid[:12], "no": cattle[:12], "batch": [covid[12], cattle[12]]}
    for name, pmids in lists.items():
        (tmp_path / f"{name}.txt").write_text("\n".join(map(str, pmids)))

    def run(command):
        arguments = [*command.split(), "--data", str(library.path)]
        return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout

    run.lists = lists
    return run


def test_evaluate_prints_json_and_saves_its_files(run, tmp_path):
    printed = run(
        "evaluate --examples yes.txt --irrelevant no.txt --folds 2 --format json --report r.html "
        "--weights w.csv"
    )
    answer = orjson.loads(printed)
    assert min(answer["roc_area"], answer["average_precision"]) > 0.8
    assert "<svg" in (tmp_path / "r.html").read_text("utf-8")
    assert "\ntitle,covid," in (tmp_path / "w.csv").read_text("utf-8")


def test_triage_prints_decisions_or_the_pmids_kept(run):
    command = "triage --examples yes.txt --irrelevant no.txt --candidates batch.txt"
    wanted, unwanted = run.lists["batch"]
    results = orjson.loads(run(f"{command} --optimise f1 --format json"))["results"]
    assert [(result["pmid"], result["keep"]) for result in results] == [(wanted, True), (unwanted, False)]
    assert run(f"{command} --classifier odds-svm --format pmid") == f"{wanted}\n"


def test_a_topic_or_a_labelled_file_gives_both_kinds_of_example(run, library, tmp_path):
    judge(library, "tray", run.lists["yes"], "relevant")
    judge(library, "tray", run.lists["no"], "irrelevant")
    rows = [f"{pmid},{int(name == 'yes')}" for name in ("yes", "no") for pmid in run.lists[name]]
    (tmp_path / "both.csv").write_text("\n".join(["pmid,included", *rows]))
    printed = run("triage --topic tray --classifier svm")
    assert "12 relevant, 12 irrelevant" in printed
    assert run("triage --examples both.csv --classifier svm") == printed


def test_drift_prints_its_measures(run, library, tmp_path):
    (tmp_path / "old-and-new.txt").write_text("\n".join(map(str, hits(library, "infection*[ti]"))))
    assert "Dice  Jaccard  Cosine  Overlap" in run("drift --examples old-and-new.txt --negatives 50")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("evaluate", "at least one relevant example"),
        ("evaluate --examples yes.txt --weights yes.txt", "would replace"),
        ("drift --examples yes.txt --report nowhere/r.html", "a folder that exists"),
    ],
)
def test_mistakes_are_caught_before_the_work(run, command, message):
    with pytest.raises(UserError, match=message):
        run(command)
