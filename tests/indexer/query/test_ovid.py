import pytest

from benchmarks.queries import strategies
from indexer.query import QueryError, parse, to_text


def read(text):
    parsed = parse(text)
    assert parsed.syntax == "ovid"
    assert parse(to_text(parsed.tree)).tree == parsed.tree
    return to_text(parsed.tree)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("exp Gout/ or *Diet/", "Gout[mh] OR Diet[majr:noexp]"),
        ('Exp *"Wounds and Injuries"/', '"Wounds and Injuries"[majr]'),
        ("exp Wounds and Injuries/ and Child/", '"Wounds and Injuries"[mh] AND Child[mh:noexp]'),
        (
            "Gout/dt, pc [Drug Therapy]",
            '"Gout/drug therapy"[mh:noexp] OR "Gout/prevention & control"[mh:noexp]',
        ),
        ("exp Gout/th or diet.ti.", '"Gout/therapy"[mh:ovid] OR diet[ti]'),
        (
            "letter/ or review.pt. or dt.fs. or tu.xs.",
            'letter[pt:noexp] OR review[pt:noexp] OR "drug therapy"[sh:noexp] OR "therapeutic use"[sh]',
        ),
        ("(gout$ or uric acid).ti,ab", 'gout*[ti+ab] OR "uric acid"[ti+ab]'),
        ("random:.tw,kf. or gout.ot.", "random*[tiab] OR gout[tt]"),
        ("gout.mp. [mp=title, abstract, original title]", "gout[tw]"),
        ("(wom#n or dog$2 or tumo?r).ti.", '"wom#n"[ti:ovid] OR "dog??"[ti:ovid] OR "tumo?r"[ti:ovid]'),
        ("(uric adj acid$).ti.", '"uric acid*"[ti]'),
        ('((hip or "head or neck") adj3 pain).ab.', '"(hip OR head or neck) ADJ3 pain"[ab:ovid]'),
        ("(pet/ct or mg/dl).ti.", '"pet/ct"[ti] OR "mg/dl"[ti]'),
        (
            "(animals not (humans and animals)).sh.",
            "animals[mh:noexp] NOT (humans[mh:noexp] AND animals[mh:noexp])",
        ),
        ("(201* or 201306*).ed. or 12345678.ui.", "(2010:2019[dcom] OR 2013/06[dcom]) OR 12345678[pmid]"),
    ],
)
def test_terms(text, meant):
    assert read(text) == meant


@pytest.mark.parametrize(
    "text",
    [
        "gout.ti.\n3 d.ti.\nor/1-2",
        "1. gout.ti.\n\n2. 3 d.ti.\n3. 1 OR 2",
        "Database: Ovid MEDLINE(R) ALL <1946 to May 03, 2021>\nSearch Strategy:\n--------\n"
        "1     gout.ti. (870)\n2     3 d.ti. (12)\n3     or/1–2 (882)\n\n*********",
        "#\tSearches\tResults\n1\tgout.ti.\t870\n2\t3 d.ti.\t12\n3\t1 or 2\t882",
        "1 gout.ti. 870\n2 “3 d”.ti. 12\n3 1 or 2 882\n4 remove duplicates from 3 880",
        "1 gout.ti.\n2 3 d.ti.\n3 (1 or\n2)",
    ],
)
def test_lines_as_they_are_published(text):
    assert read(text) == 'gout[ti] OR "3 d"[ti]'


@pytest.mark.parametrize(
    ("limit", "meant"),
    [
        ("Humans", "Humans[mh:noexp]"),
        ('(english language and yr="2010 -Current")', "english[la] AND 2010:3000[dp]"),
        (
            '("all child (0 to 18 years)" and (french or german))',
            "allchild[sb] AND (french[la] OR german[la])",
        ),
        ('ed ="19480101-20170630"', "1948/01/01:2017/06/30[dcom]"),
        ("(clinical trial, all or meta analysis)", '("Clinical Trial"[pt] OR "Meta-Analysis"[pt:noexp])'),
        ("(abstracts and last 5 years)", 'hasabstract AND "last 5 years"[dp]'),
    ],
)
def test_limits(limit, meant):
    assert read(f"1 gout.ti.\n2 limit 1 to {limit}") == f"gout[ti] AND {meant}"


def test_it_is_recognised_with_a_notice_and_syntax_decides():
    assert [notice.kind for notice in parse("gout.ti.").notices] == ["ovid"]
    assert parse("gout.ti.", syntax="ovid").notices == ()
    assert to_text(parse("uric acid", syntax="ovid").tree) == '"uric acid"[tw]'
    assert read("1 gout\n2 diet\n3 1 and 2") == "gout[tw] AND diet[tw]"
    with pytest.raises(QueryError, match="syntax of Ovid"):
        parse("gout.ti.", syntax="pubmed")


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("gout.zz.", "field .zz"),
        ("exp Gout", "lacks its slash"),
        ("Gout/zz", "unknown subheading"),
        ("gout.ti. diet.ti.", "no operator"),
        ("gout.ab./freq=2", "how often"),
        ("(gout.ti.", "never closed"),
        ('"gout.ti.', "never closed"),
        ("gout.ti. or", "term is missing"),
        ("$itis.ti.", "cannot begin"),
        ("or/1-9", "no search #9"),
        ("1 and 2", "refers to itself"),
        ("1.ti.", "numbered line"),
        ("1 adj3 1", "numbered lines"),
        ("((a and b) adj3 c).ti.", "AND inside adj"),
        ("(a adj100 b).ti.", "1 to 99"),
        ("(gout adj 3 toe).ti.", "space between adj"),
        ("gout.tiab.", "field"),
        ("limit 1 to full text", "limit “full text”"),
        ("from 1 keep 1-10", "picks records"),
        ("1 use medall", "picks records"),
        ("gout[tiab]", "tag of PubMed"),
        ("(" * 500 + "a" + ")" * 500, "limit"),
        ("(a" + " adj2 b" * 30 + ").ti.", "limit"),
    ],
    ids=lambda text: text[:20],
)
def test_a_slip_is_named_on_its_line(line, problem):
    with pytest.raises(QueryError, match=problem) as caught:
        parse(f"Diet/\n\n{line}", syntax="ovid")
    assert caught.value.line == 2


@pytest.mark.usefixtures("shared")
def test_only_the_real_strategies_with_slips_are_refused():
    refused = []
    for name, text in strategies("ovid").items():
        try:
            read(text)
        except QueryError:
            refused.append(name)
    assert refused == ["CD007868", "CD009044", "CD010680", "CD012930"]
