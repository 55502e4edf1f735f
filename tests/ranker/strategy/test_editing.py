import random

import pytest

from indexer.query import Term, parse, to_text
from indexer.query.tree import terms
from ranker.strategy.editing import merged, text_with, text_without
from ranker.strategy.lines import numbered_text
from ranker.strategy.structure import blocks_of, flattened, unions

NEW = Term("new", "tiab")


@pytest.mark.parametrize(
    ("query", "block", "edited"),
    [
        ("aa[ti]", 0, "aa[ti] OR new[tiab]"),
        ("aa[Title]  AND bb", 0, "(aa[Title] OR new[tiab])  AND bb"),
        ("(aa OR “b b”) AND (cc)", 0, "(aa OR “b b” OR new[tiab]) AND (cc)"),
        ("(aa OR bb) AND (cc)", 1, "(aa OR bb) AND (cc OR new[tiab])"),
        ("aa OR bb AND cc", 0, "aa OR bb OR new[tiab] AND cc"),
        (
            "#1 aa\n#2 bb\n#3 #1 OR #2\n#4 cc\n#5 #3 AND #4",
            0,
            "#1 aa\n#2 bb\n#3 #1 OR #2 OR new[tiab]\n#4 cc\n#5 #3 AND #4",
        ),
        ("1. aa\n2. bb\n3. #1 NOT #2", 0, "1. aa OR new[tiab]\n2. bb\n3. #1 NOT #2"),
        ("123 456", 0, "123[pmid] OR 456[pmid] OR new[tiab]"),
    ],
)
def test_adding_a_term_leaves_the_rest_as_typed(query, block, edited):
    parsed = parse(query)
    assert text_with(parsed, blocks_of(parsed.tree)[block], NEW) == edited


@pytest.mark.parametrize(
    ("query", "edited"),
    [
        ("(aa OR out OR bb) AND cc", "(aa OR bb) AND cc"),
        ("((out[Title]) or aa[ti]) AND out", "(aa[ti]) AND out"),
        ("#1 aa\n#2 out\n#3 #1 OR #2", "#1 aa\n#3 #1"),
        ("#1 aa\n#2 out\n#3 #1 OR #2\n#4 #3 NOT (#2 AND cc)", "#1 aa\n#2 out\n#3 #1\n#4 #3 NOT (#2 AND cc)"),
    ],
)
def test_removing_a_term_leaves_the_rest_as_typed(query, edited):
    parsed = parse(query)
    holder, clause = next(m for run in unions(parsed.tree) for m in run if terms(m[1])[0].text == "out")
    assert text_without(parsed, holder, clause) == edited


def random_query(choose, words, depth=3):
    if depth == 0 or choose.random() < 0.3:
        return choose.choice(words)
    operator = choose.choice([" AND ", " OR ", " OR ", " NOT "])
    return (
        "(" + operator.join(random_query(choose, words, depth - 1) for _ in range(choose.randint(2, 3))) + ")"
    )


def test_numbered_lines_mean_what_the_query_means():
    choose = random.Random(0)
    for _ in range(100):
        tree = parse(random_query(choose, ["aa[ti]", "bb[mh]", '"c c"[tiab]'])).tree
        assert to_text(flattened(parse(numbered_text(tree)).tree)) == to_text(flattened(tree))


@pytest.mark.parametrize(
    ("after", "typed", "expected"),
    [
        ("a OR b OR c AND d", "a OR b AND d", "a OR b OR c AND d"),
        ("a OR b OR c AND d", "x OR b AND d NOT e", "x OR b OR c AND d NOT e"),
        ("a OR b AND d OR c", "a OR b AND d OR e", "a OR b AND d OR c OR e"),
        ("a AND d", 'a OR "b c" AND d', None),
        ("a OR b AND d\n#1 AND c", "a OR b AND d\n#1 NOT e", None),
    ],
)
def test_an_edit_keeps_the_changes_made_by_hand_or_is_refused(after, typed, expected):
    assert merged("a OR b AND d", after, typed) == expected
