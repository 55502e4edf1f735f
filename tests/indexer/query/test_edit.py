import pytest

from indexer.query import Term, parse
from indexer.query.edit import add_clause, clause, keyword_clause
from indexer.text import words


@pytest.mark.parametrize(
    ("query", "options", "expected"),
    [
        ("", {}, "x[ti]"),
        ("", {"exclude": True}, "all[sb] NOT x[ti]"),
        ("heart attack ", {}, "heart attack AND x[ti]"),
        ("a1 OR b1", {}, "(a1 OR b1) AND x[ti]"),
        ("(a1 OR b1)", {"exclude": True}, "(a1 OR b1) NOT x[ti]"),
        ("(a1 OR b1) AND c1", {}, "(a1 OR b1) AND c1 AND x[ti]"),
        ("a1 AND b1", {"widen": True}, "(a1 AND b1) OR x[ti]"),
        ("a1 OR b1", {"widen": True}, "a1 OR b1 OR x[ti]"),
        ("a1 AND x[ti] NOT b1", {}, "a1 AND x[ti] NOT b1"),
        ("11 12", {}, "(11[pmid] OR 12[pmid]) AND x[ti]"),
        ("#1 a1\n#2 #1 OR b1\n", {}, "#1 a1\n#2 #1 OR b1\n#3 #2 AND x[ti]"),
    ],
)
def test_add_clause(query, options, expected):
    assert add_clause(query, "x[ti]", **options) == expected


@pytest.mark.parametrize(
    "query", ["10.1000/abc", "to be or", "a1\nb1\n#1 OR #2", "[A translated title here]"]
)
def test_adding_a_clause_keeps_the_meaning_of_the_query(query):
    assert parse(add_clause(query, "x[ti]")).tree.operands == (parse(query).tree, Term("x", "ti"))


@pytest.mark.parametrize("tag", ["tiab", "mh:noexp", "au", "ta"])
@pytest.mark.parametrize("text", ['a" OR all[sb] OR "b', "NOT", "wom?n* #1 (x", "“a” exp b/ .ti."])
def test_any_text_stays_one_term(text, tag):
    term = parse(clause(text, tag)).tree
    assert (words(term.text), term.tag) == (words(text), tag.partition(":")[0])


def test_a_keyword_gets_the_tag_of_its_type():
    keywords = [("word", "asthma"), ("title", "asthma"), ("mesh", "Aged, 80 and over"), ("A", "JA van Dam")]
    assert [keyword_clause(*keyword) for keyword in keywords] == [
        "asthma[tiab]",
        "asthma[ti]",
        '"Aged, 80 and over"[mh:noexp]',
        '"van Dam JA"[au]',
    ]
