import pytest

from indexer.query import QueryError
from indexer.search import budget
from indexer.search.compile import compile_query
from indexer.search.evaluator import Evaluator
from indexer.search.hits import count
from medsift.library import Library


@pytest.fixture
def snapshot(small_library, monkeypatch):
    """With nothing cached, and with a budget in proportion to its size, as a large index has."""
    monkeypatch.setattr(budget, "_SMALL_INDEX", 0)
    return Library(small_library.path).snapshot()


@pytest.mark.parametrize(
    ("query", "costly"),
    [
        ('#1 cancer[ti]\n#7 #1 OR "s* c* a*"[tiab]', '"s* c* a*"[tiab]'),
        ("#7 " + " OR ".join(f'"of the"[tiab:~{n}]' for n in range(11, 200)) + "\n#8 #7", '"of the"[tiab:~'),
        (
            "#7 " + " OR ".join(f"{a}*{b}[ab]" for a in "abcdefghilmnoprst" for b in "aeinorsty") + "\n#8 #7",
            "*",
        ),
        (
            "#7 " + " OR ".join(f"{a}*[{tag}]" for tag in ("ab", "tw") for a in "acipst") + "\n#8 #7",
            "*",
        ),
    ],
    ids=["wide wildcards", "many proximities", "many automata", "many short stems"],
)
def test_a_costly_term_is_named_before_any_record_is_read(snapshot, monkeypatch, query, costly):
    monkeypatch.delattr(Evaluator, "_list")
    with pytest.raises(QueryError) as caught:
        compile_query(snapshot, query, check_hits=True)
    assert costly in query[caught.value.position : caught.value.end]
    assert caught.value.line == 7


def test_one_short_wildcard_in_a_phrase_runs(snapshot):
    assert count(snapshot, '"vitamin a*"[tiab] OR "hepatitis c*"[tiab]') > 0
