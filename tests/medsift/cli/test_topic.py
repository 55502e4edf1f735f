import shlex
import zipfile

import orjson
import pytest
from typer.testing import CliRunner

import medsift
from indexer.errors import UserError
from medsift.cli.main import build_app
from medsift.cli.topics.main import app
from tests.support.records import add
from tests.support.topics import asthma_article, labels, outside_paper, ris


@pytest.fixture
def run(subjects, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MEDSIFT_DATA", str(subjects.path))

    def run(command, stdin=None):
        result = CliRunner().invoke(
            app, ["topic", *shlex.split(command)], input=stdin, catch_exceptions=False
        )
        assert result.exit_code == 0, result.output
        return orjson.loads(result.stdout) if command.endswith("--format json") else result.stdout

    return run


def test_importing_judging_and_undoing(run, subjects):
    assert "Would add: 1 irrelevant" in run("import asthma - --as irrelevant --dry-run", "101\n201")
    assert "101 relevant by Ana, irrelevant in the file" in run("import 1 - --as irrelevant", "101\n201")
    run("judge asthma maybe 103 104 --tag small --by Ben")
    run("note asthma 103 'Ask the authors'")
    assert "[small] Note: Ask the authors" in run("judgements asthma --label maybe")
    assert "Imported standard input" in run("history asthma")
    run("judge asthma none 104")
    run("undo asthma 2")
    assert labels(subjects) == {101: "relevant", 102: "relevant", 103: "maybe", 104: None}  # its tag stays
    with pytest.raises(UserError, match="--as relevant"):
        run("import asthma -", "105")


def test_keeping_and_moving_topics(run, tmp_path):
    run("judge tray relevant 201")
    assert "1 relevant" in run("create Gout --from-tray")
    assert "highlight for: urate, joint*" in run("set gout --highlight-for 'urate,joint*'")
    run("rename gout Urate")
    run("copy urate")
    run("archive urate")
    run("pack asthma")
    run("unpack asthma.medsift")
    assert [t["name"] for t in run("list --format json")["topics"]] == ["Asthma", "Asthma 2", "Urate copy"]
    assert "archived" not in run("restore urate")
    run("export asthma -o out.ris")
    assert (tmp_path / "out.ris").read_text().count("TY  - ") == 2
    assert run("export asthma --ranking 3 --format pmid") == run("rank asthma --limit 3 --format pmid")
    assert (tmp_path / run("backup").strip()).read_bytes().startswith(b"SQLite format 3")


def test_news_is_marked_read_only_once_its_digest_is_written(run, subjects, tmp_path):
    add(subjects, [asthma_article(300)], deleted=[101])
    with pytest.raises(UserError, match="Cannot write"):
        run("new asthma --digest nowhere/new.html --mark-read")
    assert run("new asthma --format pmid") == "300\n"
    assert run("new asthma --digest new.txt --mark-read") == "1 new, 1 upkeep notices\n"
    assert "t300" in (tmp_path / "new.txt").read_text()
    assert run("new asthma --format json")["count"] == 0
    assert "Deleted from PubMed. (dismissed)" in run("upkeep asthma --dismiss")


def test_new_records_past_a_digests_limit_stay_new(run, subjects):
    add(subjects, [asthma_article(pmid) for pmid in range(300, 305)])
    everything = run("new asthma --format pmid").split()
    run("new asthma --digest new.txt --limit 2 --mark-read")
    assert run("new asthma --limit 2 --mark-read --format pmid").split() == everything[2:4]
    assert run("new asthma --mark-read --format pmid").split() == everything[4:]
    assert run("show asthma --format json")["read_up_to"] == subjects.snapshot().latest_arrival


def test_a_review_by_two_screeners(run, tmp_path):
    (tmp_path / "embase.ris").write_text(ris(outside_paper(1), outside_paper(2)))
    (tmp_path / "scopus.ris").write_text(ris(outside_paper(2)))
    run("create Review")
    assert "Added: 2 to screen" in run("import review embase.ris --as unscreened --source Embase")
    run("import review scopus.ris --as unscreened --source Scopus")
    run("add-search review t101")
    (group,) = run("duplicates review --format json")["merged"]
    assert [(copy["source"], copy["entry"]) for copy in group] == [("Embase", 2), ("Scopus", 1)]
    assert "blind: abstract" in run("set review --screeners 2 --stages 2 --blind abstract --criteria Adults")
    paper = group[0]["paper"]
    run(f"judge review relevant {paper} 101 --by Ana")
    run(f"judge review maybe {paper} 101 --by Ben --tag a --tag b")
    run("unblind review")
    assert "Ana: relevant; Ben: maybe" in run("conflicts review")
    run(f"judge review relevant {paper} --agreed")
    run(f"judge review irrelevant {paper} --stage full-text --reason Children --by Ana")
    assert "excluded as: Children" in run("progress review --by Ana")
    prisma = run("progress review --format json")["prisma"]
    assert prisma["identified_by_source"] == {"Embase": 2, "Scopus": 1, "PubMed": 1}
    assert (prisma["duplicates_removed"], prisma["not_screened"]) == (1, 1)


def test_stopping_and_runs(run, tmp_path):
    run("set asthma --query asthma")
    run("save-run asthma First --limit 58")
    run("judge asthma irrelevant " + run("sample asthma --size 57 --format pmid"))
    assert "recall is at least 100%" in run("progress asthma")
    assert "First: 58 results" in run("runs asthma")
    assert "1 results in both, 0 entered, 57 left" in run("compare asthma 1")
    assert run("run asthma 1").count("irrelevant") == 57
    run("run asthma 1 --zip run.zip")
    assert len(zipfile.ZipFile(tmp_path / "run.zip").namelist()) == 4


def test_the_flow_diagram_takes_its_format_from_the_files_name(run, tmp_path):
    run("flow-diagram asthma -o flow.PNG")
    assert (tmp_path / "flow.PNG").read_bytes().startswith(b"\x89PNG")
    assert "By title and abstract" in run("flow-diagram asthma -o -")


def test_a_living_review_with_studies_and_fields(run, subjects, tmp_path):
    run("add-search asthma asthma")
    add(subjects, [asthma_article(300)])
    assert "1 to screen. Round 2 begins." in run("rerun asthma")
    assert "Round 2" in run("sources asthma")
    run("group asthma 101 102 --name Wheeze")
    assert "1 study in 2 reports" in run("studies asthma")
    assert "Size (number)" in run("field asthma Size --type number")
    run("fill asthma 101 Size=40")
    assert run("table asthma").splitlines()[-1].endswith(",40")
    run("table asthma -o fields.xlsx")
    assert zipfile.is_zipfile(tmp_path / "fields.xlsx")
    assert "Ana (screener) has judged 2" in run("team asthma")


def test_the_help_shows_the_commands_in_groups():
    shown = CliRunner().invoke(build_app("topic"), ["topic", "--help"]).stdout
    assert (
        shown.index("Sources:") < shown.index("rerun") < shown.index("Screen:") < shown.index("  conflicts")
    )


@pytest.mark.parametrize("given", ["'Mice, Rats'", "'Mice; Rats'", "Mice --reasons Rats"])
def test_a_list_is_one_text_or_a_repeated_option(run, subjects, given):
    run(f"set asthma --reasons {given}")
    assert medsift.get_topic(subjects, 1).settings.reasons == ["Mice", "Rats"]
