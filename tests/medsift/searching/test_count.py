import csv
import io

import orjson
import pytest
from typer.testing import CliRunner

import medsift
from indexer.search.hits import count as hits_of
from medsift.cli.main import build_app
from medsift.searching.count import MOST_COLUMNS
from tests.support.browser import client_for

ROWS = ["insulin", '"blood pressure"[tiab] OR hypertens*', "patients", "zzyzx", "1978:1979[dp] NOT rats"]
COLUMNS = ["humans[mh]", "cells OR glucose", "all[sb]"]


def command(library, *words, **options):
    arguments = ["count", *map(str, words), "--data", str(library.path)]
    return CliRunner().invoke(build_app(), arguments, catch_exceptions=False, **options)


@pytest.mark.parametrize("within", [None, "hasabstract"])
def test_every_cell_is_the_count_of_its_own_search(small_library, within):
    snapshot, limit = small_library.snapshot(), f" AND {within}" if within else ""
    answer = medsift.count(small_library, ROWS, COLUMNS, within=within)
    assert answer.counts == [[hits_of(snapshot, f"({r}) AND ({c}){limit}") for c in COLUMNS] for r in ROWS]
    assert [[row.count] for row in answer.rows] == medsift.count(small_library, ROWS, within=within).counts
    assert answer.counts[0][0] and not any(problem.is_error for problem in answer.problems)
    by_year = medsift.count(small_library, ROWS, years="1978-1980", within=within).counts
    assert by_year == [
        [hits_of(snapshot, f"({r}) AND {y}[dp]{limit}") for y in (1978, 1979, 1980)] for r in ROWS
    ]


def test_a_faulty_line_is_named_and_the_others_run(sailing):
    answer = medsift.count(
        sailing, "ginger\n\n(unclosed\nreality\na\tb\tc", ["root[tiab", "seasickness", "tides[mh]"]
    )
    assert answer.counts == [[None, 20, 0], [None, None, None], [None, 20, 0], [None] * 3]
    assert {(p.axis, p.line) for p in answer.problems if p.is_error} == {
        ("column", 1),
        ("row", 3),
        ("row", 5),
    }
    assert {(p.axis, p.line) for p in answer.problems if not p.is_error} == {("column", 3)}


@pytest.mark.parametrize(
    "saved",
    [
        b'ginger\n"virtual reality"[ti]\n',
        b'\xef\xbb\xbfginger\r\n"""virtual reality""[ti]"\r\n,\r\n',
        'ginger\t\r\n"virtual reality"[ti]\t\r\n'.encode("utf-16"),
        b' ginger;\r"virtual reality"[ti];',
    ],
)
def test_a_list_is_read_as_editors_and_spreadsheets_save_it(sailing, tmp_path, saved):
    (path := tmp_path / "rows.txt").write_bytes(saved)
    answer = orjson.loads(command(sailing, path, "--format", "json").stdout)
    assert [row["query"] for row in answer["rows"]] == ["ginger", '"virtual reality"[ti]']
    assert answer["counts"] == [[20], [20]]


def test_the_command_and_the_api_agree_and_labels_stay_text(sailing, tmp_path):
    rows = "=Spice\tginger OR capsules\n(oops"
    (columns := tmp_path / "columns.txt").write_text("2000[dp]\n2020[dp]")
    printed = command(sailing, "-", columns, "--format", "json", input=rows)
    reply = client_for(sailing).post("/api/count", json={"rows": rows, "columns": ["2000[dp]", "2020[dp]"]})
    assert orjson.loads(printed.stdout) == reply.json() and "Line 2 of the rows" in printed.stderr
    command(sailing, "-", columns, "-o", tmp_path / "table.csv", input=rows)
    assert list(csv.reader(io.StringIO((tmp_path / "table.csv").read_text("utf-8-sig")))) == [
        ["Query", "All", "2000[dp]", "2020[dp]"],
        ["'=Spice", "20", "20", "0"],
        ["(oops", "", "", ""],
    ]
    with pytest.raises(medsift.UserError, match="would replace"):
        command(sailing, tmp_path / "table.csv", "-o", tmp_path / "table.csv")


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"rows": "\n"}, "at least one"),
        ({"columns": ["a"], "years": "2020"}, "not both"),
        ({"years": "2021:2020"}, "range of years"),
        ({"columns": ["a"] * (MOST_COLUMNS + 1)}, "at most"),
        ({"within": "(a"}, "bracket"),
    ],
)
def test_bad_tables_are_refused(sailing, options, complaint):
    with pytest.raises(medsift.UserError, match=complaint):
        medsift.count(sailing, **{"rows": ["ginger"]} | options)


def test_no_slip_in_a_list_gives_a_count_without_a_word(sailing):
    sound = ["1. ginger", "2. ginger", "3) ginger", "- ginger", "ginger.ti,ab.", "# remark", float("nan")]
    slips = ["Spice,ginger", '"1","ginger"', "TP53\t101", "#N/A", "TP53\tENSG00000141510", "ginger, dredging"]
    answer = medsift.count(sailing, sound + slips, years=(1999, 2000))
    assert answer.counts == [[0, 20]] * 5 + [[None, None]] * 4 + [[0, 0]] * 2
    assert {problem.line for problem in answer.problems} >= set(range(len(sound) + 1, len(sound + slips) + 1))
    assert "Did you mean dredging?" in str(medsift.count(sailing, ["dredgeing"]).problems[0])
