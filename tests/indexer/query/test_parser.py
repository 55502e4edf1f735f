import pickle
from datetime import date
from random import Random

import pytest

from indexer.query import Boolean, QueryError, Term, limits, parse, to_text
from indexer.query.dates import date_range
from indexer.query.english import forms
from indexer.query.filters import STRATEGIES
from indexer.query.tags import SPELLINGS
from indexer.query.tree import walk
from tests.reference.query_generator import mangled


def read(text):
    parsed = parse(text)
    assert parse(to_text(parsed.tree)).tree == parsed.tree
    return to_text(parsed.tree), [notice.kind for notice in parsed.notices]


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("asthma children", "asthma children"),
        ("a1 AND b1 NOT c1", "(a1 AND b1) NOT c1"),
        ("a1|b1 || (c1 && d1)", "a1 OR b1 OR (c1 AND d1)"),
        ("a1[ti] & b1[ti]", "a1[ti] AND b1[ti]"),
        ("a1 AND NOT b1", "a1 NOT b1"),
        ("(a1)AND(b1)", "a1 AND b1"),
        ('asthma "inhaled steroid"', 'asthma AND "inhaled steroid"'),
        ("“heart\u00a0attack” [ Title/Abstract ]", '"heart attack"[tiab]'),
        ("\ufeffheart\r\nattack[TIAB]\n OR\u200b interven∗[ti]", '"heart attack"[tiab] OR interven*[ti]'),
        ("aged, 80 and over[mh]", '"aged, 80 and over"[mh]'),
        ("anatomy & histology[sh]", '"anatomy & histology"[sh]'),
        ("Asthma[Mesh: NoExp]", "Asthma[mh:noexp]"),
        ('"hip pain"[Title/Abstract:~2]', '"hip pain"[tiab:~2]'),
        ("HIV AIDS (Auckl)[JO]", '"HIV AIDS (Auckl)"[ta]'),
        ("25(OH)D OR benzo[a]pyrene[tiab]", '25-oh-d OR "benzo[a]pyrene"[tiab]'),
        ('"[11C]PIB"[tiab]', '"[11C]PIB"[tiab]'),
        ('"breast feed"*[tiab]', '"breast feed*"[tiab]'),
        ("Portland[ad] AND OR[ad]", 'Portland[ad] AND "OR"[ad]'),
        ('smith j[au] OR "smith j"[au]', 'smith j[au] OR "smith j"[au]'),
        ("17170002, 16381840\n123", "17170002[pmid] OR 16381840[pmid] OR 123[pmid]"),
        ("asthma AND 2020", "asthma AND 2020[all]"),
        ("https://doi.org/10.1016/S0140-6736(20)30183-5", '"10.1016/S0140-6736(20)30183-5"[aid]'),
        ('("2019/11/01"[PDAT] : "3000"[Date - Publication])', "2019/11/01:3000[dp]"),
        ("2019-01-05 : 2020[edat]", "2019/01/05:2020[edat]"),
        ('"Last 5 Years"[dp]', '"last 5 years"[dp]'),
        ("therapy/broad[Filter]", '"Therapy/Broad"[sb]'),
        ("[Surgery or radiation for cancer]", '"Surgery or radiation for cancer"'),
        ("Does aspirin work in the old?[ti]", '"Does aspirin work in the old?"[ti]'),
        ("J Exp Med AND asthma/therapy", "J Exp Med AND asthma/therapy"),
    ],
)
def test_clear_queries_need_no_notice(text, printed):
    assert read(text) == (printed, [])


@pytest.mark.parametrize(
    ("text", "printed", "kind"),
    [
        ("a1 OR b1 AND c1", "(a1 OR b1) AND c1", "mixed_operators"),
        ("a1 AND b1 OR c1", "(a1 AND b1) OR c1", "mixed_operators"),
        ("asthma or copd", "asthma OR copd", "lower_case_operator"),
        ("Animals[mh] not (Humans[mh])", "Animals[mh] NOT Humans[mh]", "lower_case_operator"),
        ("a1[ti] and b1[ti]", "a1[ti] AND b1[ti]", "lower_case_operator"),
        ("65 or older[tiab]", '"65 or older"[tiab]', "lower_case_operator"),
        ("aspirin does not help", "aspirin does not help", "lower_case_operator"),
        ("a1[ti] b1[ti]", "a1[ti] AND b1[ti]", "missing_operator"),
        ("asthma 2020[dp]", "asthma AND 2020[dp]", "missing_operator"),
        ("NOT animals[mh]", "all[sb] NOT animals[mh]", "leading_not"),
        ("bod*[tiab]", "bod*[tiab]", "short_stem"),
        ('"hip pain*"[tiab:~2]', '"hip pain*"[tiab]', "reinterpreted"),
        ("(a1 OR b1 c1)[ti]", 'a1[ti] OR "b1 c1"[ti]', "reinterpreted"),
        ("asthma[ti].", "asthma[ti]", "ignored"),
        ("cancer -lung", "cancer -lung", "ignored"),
    ],
)
def test_doubtful_queries_run_and_say_what_was_done(text, printed, kind):
    assert read(text) == (printed, [kind])


@pytest.mark.parametrize(
    ("text", "place", "corrected"),
    [
        ("asthma[tiba]", "[tiba]", "asthma[tiab]"),
        ("asthma[zzz]", "[zzz]", None),
        ("asthma[ti:noexp]", "[ti:noexp]", "asthma[ti]"),
        ('"a b"[tw:~2]', "[tw:~2]", '"a b"[tiab:~2]'),
        ("asthma[tiab", "[", None),
        ("a1 AND (b1 OR (c1)", "(", None),
        ("a1) OR b1", ")", "a1 OR b1"),
        ("a1 AND", "AND", "a1 "),
        ("a1 AND OR b1", "OR", "a1 AND  b1"),
        ("a1 AND ()", "()", None),
        ('"heart attack[mh] OR "b c"[ti]', '"heart attack', '"heart attack"[mh] OR "b c"[ti]'),
        ('a1 OR heart attack"[mh] OR "b"[ti]', 'heart attack"', 'a1 OR "heart attack"[mh] OR "b"[ti]'),
        ('a1 AND "b c', '"b c', 'a1 AND "b c"'),
        ('"asthma[tiab]"', '[tiab]"', '"asthma"[tiab]'),
        ("*itis[tiab]", "*itis[tiab]", None),
        ("2020/13[dp]", "2020/13[dp]", None),
        ("2021:2020[dp]", "2021:2020[dp]", None),
        ("x[pmid]", "x[pmid]", None),
        ("free full text[sb]", "free full text[sb]", '"pubmed pmc"[sb]'),
        ("sytematic[sb]", "sytematic[sb]", '"systematic"[sb]'),
        ("exp Asthma/ or wheez*", "exp Asthma/", None),
        ("a1 OR *Lung Diseases/", "*Lung Diseases/", None),
        ("a1 OR *Lung Diseases[mesh]", "*Lung Diseases[mesh]", None),
        ("wheez*.ti,ab.", ".ti,ab.", None),
        ("'wheeze':ti,ab", ":ti,ab", None),
        ("hip adj3 pain", "adj3", None),
        ("hip NEAR/3 pain", "NEAR/3", None),
        ("random$[tiab]", "$", "random*[tiab]"),
        ("wom?n[tiab]", "?", "wom*n[tiab]"),
        ("randomi#ed", "#", "randomi*ed"),
        ("or/1-3", "or/1-3", None),
        ("#1 AND a1", "#1", None),
        (" \n", "", None),
    ],
)
def test_an_error_points_at_the_place_and_offers_a_fix(text, place, corrected):
    with pytest.raises(QueryError) as caught:
        parse(text, syntax="pubmed")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (text[error.position : error.end], error.corrected) == (place, corrected)
    assert error.fix in str(error)


def test_every_spelling_of_every_tag():
    texts = {"pmid": "1", "sb": "all"}
    for tag, spellings in SPELLINGS.items():
        for spelling in (tag, *spellings):
            assert parse(f"{texts.get(tag, '2020')} [{spelling.upper()}]").tree.tag == tag


def test_spans_cover_each_clause_as_typed():
    text = "(“a b” [ti] OR c*d[mh])  AND  e f NOT g"
    assert [text[slice(*node.span)] for node in walk(parse(text).tree)] == [
        text,
        "(“a b” [ti] OR c*d[mh])  AND  e f",
        "“a b” [ti] OR c*d[mh]",
        "“a b” [ti]",
        "c*d[mh]",
        "e f",
        "g",
    ]


def test_stored_filters_are_clean_queries():
    assert {key: parse(text).notices for key, text in STRATEGIES.items()} == dict.fromkeys(STRATEGIES, ())


@pytest.mark.parametrize(
    "text",
    [
        "a" * (limits.MAX_CHARACTERS + 1),
        "(" * 5_000 + "a" + ")" * 5_000,
        "a" + " AND b OR c" * 2_000,
        "(a" + " AND b OR c" * 2_000 + ")[ti]",
        "a" + " OR b" * limits.MAX_TERMS,
        "abcd*" + " OR abcd*" * limits.MAX_WILDCARDS,
        "word " * 5_000,
        "a" * 1_000,
        "a*" * 20,
        '"a b"[tiab:~1001]',
        "#1 a\n" + "".join(f"#{n + 1} #{n} OR #{n}\n" for n in range(1, 60)),
    ],
    ids=lambda text: text[:12],
)
def test_limits(text):
    with pytest.raises(QueryError, match="limit"):
        parse(text)


def test_the_deepest_query_parses_and_prints():
    text = "(" * limits.MAX_DEPTH + "a" + " OR b)" * limits.MAX_DEPTH
    tree = parse(text).tree
    assert isinstance(tree, Boolean)
    assert parse(to_text(tree)).tree == tree


def test_mangled_queries_parse_and_print_or_are_refused():
    random, parsed = Random(0), 0
    seeds = ['"Heart Attack"[Mesh] OR (infarct*[tiab] AND smith j[au]) OR 2019:2020[dp] OR hip pain']
    for text in (mangled(random, seeds) for _ in range(4_000)):
        try:
            tree = parse(text).tree
        except QueryError as error:
            assert 0 <= error.position <= error.end <= len(text)
            assert str(error).isprintable()
        else:
            assert parse(to_text(tree)).tree == tree, text
            parsed += 1
    assert parsed > 400


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2020", (2020_01_01, 2020_12_31)),
        ("2020/2:2021/03/04", (2020_02_01, 2021_03_04)),
        ("last 1 year", (2023_02_28, 9999_12_31)),
        ("last 3 months", (2023_11_29, 9999_12_31)),
        ("last 60 days", (2023_12_31, 9999_12_31)),
        ("last 9999 years", (1_01_29, 9999_12_31)),
    ],
)
def test_date_ranges(text, expected):
    assert date_range(text, today=date(2024, 2, 29)) == expected


@pytest.mark.parametrize(
    "pair",
    ["cell cells", "study studies", "child children", "virus viruses", "analysis analyses",
     "abscess abscesses", "disease diseases", "dose doses", "tumour tumors",
     "haemorrhage hemorrhages", "leukaemia leukemia"],
)  # fmt: skip
def test_forms_go_both_ways(pair):
    one, other = pair.split()
    assert other in forms(one)
    assert one in forms(other)


def test_some_words_have_no_other_number():
    assert [forms(word) for word in ("aids", "news", "il6", "ms")] == [["aids"], ["news"], ["il6"], ["ms"]]


def test_quotes_count_only_where_they_change_the_meaning():
    assert parse('"asthma"[ti]').tree == parse("asthma[ti]").tree == Term("asthma", "ti")
    assert parse('"asthma"').tree != parse("asthma").tree


def test_brackets_that_end_a_phrase_never_print_as_a_tag():
    tree = parse('"not\r\n[all]"').tree
    assert parse(to_text(tree)).tree == tree
