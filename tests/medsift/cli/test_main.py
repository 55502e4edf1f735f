"""The command line, the API and `import medsift` do the same jobs, and the manual names them all."""

import json
import pkgutil
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
import typer

import medsift
from medsift import cli
from medsift.cli.main import COMMANDS, build_app, main
from tests.support.browser import client_for
from tests.support.records import article, write_xml

DOCS = Path(__file__).parents[3] / "docs"


@pytest.fixture
def run(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as ending:
            main(list(map(str, arguments)))
        return ending.value.code, *capsys.readouterr()

    return run


def test_three_ways_give_one_answer(run, small_library, tmp_path):
    examples = small_library.snapshot().sample(3).tolist()
    (tmp_path / "examples.txt").write_text("\n".join(map(str, examples)))
    client, data = client_for(small_library), ["--data", small_library.path, "--format", "json"]

    def printed(*arguments):
        return json.loads(run(*arguments, *data)[1])

    assert printed("status") == client.get("/api/status").json()
    assert printed("show", examples[0]) == client.get(f"/api/records/{examples[0]}").json()
    assert printed("search", "cells") == client.get("/api/search?q=cells").json()
    ranking = printed("rank", "--examples", tmp_path / "examples.txt")
    assert ranking == client.post("/api/rank", json={"examples": examples}).json()
    assert [r["pmid"] for r in ranking["results"]] == [
        r.pmid for r in medsift.rank(small_library, examples).results
    ]


def test_a_folder_of_files_is_indexed_and_shown(run, tmp_path):
    write_xml(tmp_path / "files" / "a.xml.gz", [article(7, "Tea & <toast>", "Text.", doi="10.1/x")])
    (tmp_path / "files" / "a.xml.gz.md5").write_text("not XML")
    assert run("index", tmp_path / "files")[0] == 0
    shown = json.loads(run("show", 7, "--format", "json")[1])
    assert [shown[key] for key in ("title", "abstract", "year", "doi")] == [
        "Tea & <toast>",
        "Text.",
        2020,
        "10.1/x",
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["index", "absent.xml"], "no such file"),
        (["show", "999999999"], "not in the index"),
        (["show", "99999999999999999999"], "pmid"),
        (["search", "cells", "--limit", "many"], "limit"),
        (["rank", "--examples", "absent.txt"], "absent.txt"),
        (["status", "--format", "pmid"], "lists no PMIDs"),
    ],
)
def test_bad_input_gets_one_line(run, small_library, arguments, cause):
    code, output, errors = run(*arguments, "--data", small_library.path)
    assert (code, output, errors.count("\n")) == (1, "", 1)
    assert cause in errors


def test_a_script_needs_no_main_guard_to_index_in_workers(tmp_path):
    path = write_xml(tmp_path / "large.xml", [article(pmid) for pmid in range(1, 3_001)])
    assert path.stat().st_size > 1 << 20
    script = tmp_path / "script.py"
    script.write_text(f"import medsift\nprint(medsift.index(medsift.Library(), [{str(path)!r}]).records)")
    assert (
        subprocess.run([sys.executable, script], capture_output=True, check=True, text=True).stdout
        == "3000\n"
    )


def test_the_reference_names_every_command():
    reference = (DOCS / "reference.md").read_text()
    assert [
        name for name in typer.main.get_command(build_app()).commands if f"`{name}`" not in reference
    ] == []


def test_the_reference_puts_a_ranking_into_pandas(real_library, monkeypatch):
    monkeypatch.setenv("MEDSIFT_DATA", str(real_library.path))
    names = {}
    exec(re.search(r"```python\n(.*?)```", (DOCS / "reference.md").read_text(), re.DOTALL)[1], names)
    assert names["table"]["pmid"].to_dict() == {
        result.rank: result.pmid for result in names["ranking"].results
    }
    assert len(names["table"]) == 20


def test_each_command_is_listed_under_its_module():
    for module, listed in COMMANDS.items():
        assert set(typer.main.get_command(build_app(listed.split()[0])).commands) == set(listed.split()), (
            module
        )
    modules = pkgutil.walk_packages(cli.__path__, "medsift.cli.")
    with_commands = {each.name for each in modules if hasattr(import_module(each.name), "app")}
    assert with_commands == {f"medsift.cli.{module}" for module in COMMANDS}


@pytest.mark.parametrize(
    ("command", "unneeded"), [(["status"], "numba"), (["search", "zinc[ti]"], "numba.np.arraymath")]
)
def test_a_command_does_not_import_what_it_has_no_use_for(small_library, command, unneeded):
    line = [sys.executable, "-X", "importtime", "-m", "medsift", *command, "--data", str(small_library.path)]
    subprocess.run(line, check=True, capture_output=True)  # which compiles any kernel that is new
    imported = subprocess.run(line, check=True, capture_output=True, text=True).stderr.split()
    assert "tantivy" in imported and unneeded not in imported
