"""The number of spaces never changes what a query means, and places are still those of the typed text."""

import re
from random import Random

import pytest

from indexer.query import QueryError, parse, to_text
from indexer.query.tree import walk
from tests.reference.query_generator import mangled

SEEDS = [
    '1 exp Gout/dt, pc [Drug Therapy]\n2 MRI* .mp.\n3 1 or 2\n4 limit 3 to yr="2001 - 2010"',
    "#1 gout[ti] (n = 870)\n#2 diet or sugar[ti] (n = 12)\n#3 #1 AND #2 Filters: in the last 5 years",
    'Search Number,Query,Results\n1,"""uric acid""[tiab] OR gout",12\n2,#1 AND diet,3',
    "Search: gout[ti] AND diet[ti] Sort by: Most Recent",
    "TI gout OR AB gout",
]


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("asthma  .ti,ab.", "asthma[ti+ab]"),
        ("asthma\t.ti,ab.", "asthma[ti+ab]"),
        ("asthma\u00a0 .ti,ab.", "asthma[ti+ab]"),
        ("Saliva/an,  ch", '"Saliva/analysis"[mh:noexp] OR "Saliva/chemistry"[mh:noexp]'),
        ("gout[ti] AND diet[ti] (1,204  results)", "gout[ti] AND diet[ti]"),
        ("gout Filters  applied: Humans", "gout AND humans[sb]"),
        ("1 gout.ti.\n2 remove  duplicates from 1", "gout[ti]"),
    ],
)
def test_extra_spaces_do_not_turn_syntax_into_words(text, meant):
    assert to_text(parse(text).tree) == meant


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("gout[ti]  AND  asthma .ti,ab.", ".ti,ab."),
        ("gout  |.ti,ab.", ".ti,ab."),
        ("(hip  OR  knee)  N3  pain", ")  N3  "),
        ("#1  gout[ti]\n#2  #1  limited  to English", "limited  to"),
    ],
)
def test_foreign_syntax_is_refused_at_its_typed_place(text, place):
    with pytest.raises(QueryError) as caught:
        parse(text)
    assert text[caught.value.position : caught.value.end] == place


def test_a_line_keeps_its_spaces_and_a_fix_keeps_the_rest():
    assert [line.text for line in parse("#1   gout  OR diet\n#2  #1   AND sugar").lines] == [
        "gout  OR diet",
        "#1   AND sugar",
    ]
    with pytest.raises(QueryError) as caught:
        parse("gout   AND  diet[tiabb]  OR sugar")
    assert caught.value.corrected == "gout   AND  diet[tiab]  OR sugar"


def reading(text):
    """What the query means, and the words at every place that is reported."""
    try:
        parsed = parse(text, ["rats  OR mice"])
    except QueryError as error:
        meaning, places = (error.problem, error.line), [(error.position, error.end)]
    else:
        meaning = (parsed.tree, parsed.syntax, [(notice.message, notice.line) for notice in parsed.notices])
        places = [line.span for line in parsed.lines] + [node.span for node in walk(parsed.tree)]
        places += [(notice.position, notice.end) for notice in parsed.notices]
    return meaning, [re.sub(" +", " ", text[start:end]) for start, end in places]


def test_any_query_reads_the_same_with_more_spaces():
    random = Random(0)
    for text in [*SEEDS * 20, *(mangled(random, SEEDS) for _ in range(1_500))]:
        wider = re.sub(" ", lambda _: " " * random.randint(1, 4), text)
        assert reading(wider) == reading(text), wider
