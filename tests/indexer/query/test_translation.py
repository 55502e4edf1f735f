from random import Random

import pytest

from indexer.query import QueryError, parse
from indexer.query.translation import DATABASES, to_pubmed, write_for
from tests.reference.query_generator import mangled

STRATEGY = """1 exp *Asthma/dt or Hip Fractures/
2 (tumo?r$ or lung function*).ti,ab.
3 ((hip or knee) adj3 pain).ti.
4 or/1-3
5 limit 4 to yr="2001 - 2010"
"""
WRITTEN = {
    "pubmed": """#1 "Asthma/drug therapy"[majr] OR "Hip Fractures"[mh:noexp]
#2 tumo*r*[tiab] OR "lung function*"[tiab]
#3 "hip pain"[ti:~2] OR "knee pain"[ti:~2]
#4 #1 OR #2 OR #3
#5 #4 AND 2001:2010[dp]""",
    "ovid": """1. exp *Asthma/dt or Hip Fractures/
2. (tumo?r* or lung function*).ti,ab.
3. ((hip or knee) adj3 pain).ti.
4. 1 or 2 or 3
5. limit 4 to yr="2001 - 2010\"""",
    "embase": """#1 'asthma'/exp/mj OR 'hip fractures'/de
#2 (tumo$r* OR 'lung function*'):ti,ab
#3 ((hip OR knee) NEAR/3 pain):ti
#4 #1 OR #2 OR #3
#5 #4 AND [2001-2010]/py""",
    "cochrane": """#1 [mh "Asthma"[mj]/DT] OR [mh ^"Hip Fractures"]
#2 (tumo?r* OR (lung NEXT function*)):ti,ab
#3 ((hip OR knee) NEAR/3 pain):ti
#4 #1 OR #2 OR #3
#5 #4""",
    "cinahl": """S1 (MM "Asthma+/DT") OR (MH "Hip Fractures")
S2 TI (tumo#r* OR "lung function*") OR AB (tumo#r* OR "lung function*")
S3 TI ((hip OR knee) N2 pain)
S4 S1 OR S2 OR S3
S5 S4 AND PY 2001-2010""",
    "scopus": """#1 INDEXTERMS("Asthma") OR INDEXTERMS("Hip Fractures")
#2 TITLE-ABS(tumo*r* OR "lung function*")
#3 TITLE((hip OR knee) W/2 pain)
#4 #1 OR #2 OR #3
#5 (PUBYEAR > 2000 AND PUBYEAR < 2011)
#6 #4 AND #5""",
    "wos": """#1 TS=("Asthma") OR TS=("Hip Fractures")
#2 TI=(tumo$r* OR "lung function*") OR AB=(tumo$r* OR "lung function*")
#3 TI=((hip OR knee) NEAR/2 pain)
#4 #1 OR #2 OR #3
#5 #4 AND PY=(2001-2010)""",
}
HEADINGS = {"exp *Asthma/dt", "Hip Fractures/"}
MARKED = {
    "pubmed": {"tumo?r$", "lung function*"},
    "ovid": set(),
    "embase": HEADINGS,
    "cochrane": {'yr="2001 - 2010"'},
    "cinahl": HEADINGS,
    "scopus": {*HEADINGS, "tumo?r$"},
    "wos": HEADINGS,
}


@pytest.mark.parametrize("database", DATABASES)
def test_each_database_line_by_line(database):
    written = write_for(database, parse(STRATEGY))
    assert written.text == WRITTEN[database]
    assert {STRATEGY[slice(*mark.span)] for mark in written.marks} == MARKED[database]


@pytest.mark.parametrize("database", ["embase", "cochrane", "cinahl", "scopus", "wos"])
def test_a_translation_that_is_pasted_back_is_refused(database):
    with pytest.raises(QueryError, match="syntax of"):
        parse(WRITTEN[database])


@pytest.mark.parametrize(
    ("query", "spelt"),
    [
        ("wheeze[ab]", "wheeze[tiab]"),
        (
            "randomizedcontrolledtrial[Filter] AND medline[sb]",
            "randomizedcontrolledtrial[Filter] AND medline[sb]",
        ),
        ("therapy/broad[filter] OR y_5[filter]", "Therapy/Broad[Filter] OR y_5[Filter]"),
        ('"pubmed pmc"[sb] AND hasabstract[text]', '"pubmed pmc"[sb] AND hasabstract'),
        ("hascorrectedandrepublishedin", "hascorrectedrepublishedin"),
        ("heart attack Filters: Humans", "heart attack AND humans[Filter]"),
        ("#1 a1[ti]\n#2 b1[ti] OR c1\n#3 #1 NOT #2", "a1[ti] NOT (b1[ti] OR c1)"),
        ("((hip or knee) adj pain*).ti.", '"hip pain*"[ti] OR "knee pain*"[ti]'),
        ("(hips adj1 pain*).ti.", '"hips pain*"[ti] OR "pain* hips"[ti]'),
        ("(hip adj2 pain*).ti.", "hip[ti] AND pain*[ti]"),
    ],
)
def test_pubmeds_own_spelling(query, spelt):
    assert to_pubmed(parse(query).tree) == spelt


def test_a_date_inside_a_line_becomes_a_limit_and_marks_follow_their_clauses():
    text = "(smith j[au] AND 2019/02:2021[dp]) OR letter[pt] OR 2020/01/02[crdt]"
    written = write_for("ovid", parse(text))
    assert written.text.splitlines() == [
        "1. smith j*.au.",
        '2. limit 1 to yr="2019 - 2021"',
        "3. docz.dz.",
        "4. limit 3 to dt=20200102-20200102",
        "5. 2 or exp Letter/ or 4",
    ]
    assert [(m.line, text[slice(*m.span)]) for m in written.marks] == [
        (1, "smith j[au]"),
        (2, "2019/02:2021[dp]"),
    ]


def test_a_line_that_is_left_out_is_not_referred_to():
    written = write_for("wos", parse("wheez*.ti.\nexp animals/ not humans/\n1 not 2"))
    assert written.text == "#1 TI=(wheez*)\n#2 #1"
    assert {mark.line for mark in written.marks} == {None}
    with pytest.raises(QueryError, match="nothing"):
        write_for("wos", parse("humans[mh]"))


def test_and_across_fields_is_not_forced_into_one_field():
    assert (
        write_for("cinahl", parse("(hip and pain).tw.")).text
        == "(TI (hip) OR AB (hip)) AND (TI (pain) OR AB (pain))"
    )


def test_whatever_parses_can_be_written_and_ovid_and_pubmed_read_back():
    random, checked = Random(0), 0
    seeds = [
        STRATEGY,
        '"Heart Attack"[Mesh] OR (infarct*[tiab] AND smith j[au]) OR 2019:2020[dp] OR hip pain',
    ]
    for text in (mangled(random, seeds) for _ in range(2_500)):
        try:
            parsed = parse(text)
            written = {database: write_for(database, parsed).text for database in DATABASES}
        except QueryError:
            continue
        assert parse(written["ovid"], syntax="ovid").lines, text
        assert parse(written["pubmed"], syntax="pubmed").lines, text
        checked += 1
    assert checked > 200


@pytest.mark.parametrize(
    ("database", "query", "part"),
    [
        ("cinahl", "AF[tiab] OR stroke[tiab]", "af OR stroke"),
        ("cochrane", "smith j*[au]", "(smith NEXT j*):au"),
        ("wos", "(hip adj3 pain).af.", "TS="),
    ],
)
def test_what_another_database_would_misread(database, query, part):
    assert part in write_for(database, parse(query)).text


@pytest.mark.parametrize(("stems", "marked"), [(128, []), (129, [3])])
def test_too_many_wildcards_for_pubmed_are_marked(stems, marked):
    line = " OR ".join(f"stem{number}*[ti]" for number in range(stems))
    written = write_for("pubmed", parse(f"#1 {line}\n#2 {line}\n#3 #1 AND #2"))
    assert [mark.line for mark in written.marks if "256" in mark.message] == marked
