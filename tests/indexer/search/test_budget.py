import pytest

from indexer.query import QueryError, parse
from indexer.search import budget, compiler, pieces
from indexer.search.compile import compile_query, count_lines
from indexer.search.hits import count, matching_pmids
from indexer.search.leaves import Leaves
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
    monkeypatch.delattr(Leaves, "finish")
    with pytest.raises(QueryError) as caught:
        compile_query(snapshot, query, check_hits=True)
    assert costly in query[caught.value.position : caught.value.end]
    assert caught.value.line == 7


def test_a_costly_line_is_worked_out_once(snapshot, monkeypatch):
    costly = " OR ".join(f'"{stem}* cell*"[tiab]' for stem in ("tumo", "canc", "bloo", "epit"))
    parsed = parse(f"#1 {costly}\n#2 #1 AND 2021[dp]\n#3 #1 NOT #2\n#4 #2 OR #3")
    expected = [count(Library(snapshot.folder.path).snapshot(), line.tree) for line in parsed.lines]
    used, finish = [], Leaves.finish
    monkeypatch.setattr(Leaves, "finish", lambda self, leaf: used.append(leaf) or finish(self, leaf))
    assert count_lines(snapshot, parsed) == expected
    assert count(snapshot, parsed) == expected[-1] > 0
    assert sum(bool(leaf.cost.positions) for leaf in used) == 4


@pytest.mark.parametrize("most", [5, 10_000])
@pytest.mark.parametrize("shape", ["{}", "({}) AND 2021[dp]", "1900:2030[dp] AND (({}) NOT review[pt])"])
def test_a_costly_query_finds_the_same_in_pieces(snapshot, monkeypatch, shape, most):
    query = shape.format(" OR ".join(f'"{stem}* cell*"[tiab]' for stem in ("tumo", "canc", "bloo", "epit")))
    expected = matching_pmids(Library(snapshot.folder.path).snapshot(), query).tolist()
    monkeypatch.setattr(pieces, "LEAST_SPLIT_WORK", 0)
    monkeypatch.setattr(pieces, "_PIECE_WORK", 1)
    monkeypatch.setattr(compiler, "_MOST_KEPT_HITS", most)
    compiled = compile_query(snapshot, query, check_hits=True)
    assert matching_pmids(snapshot, compiled).tolist() == expected
    assert (compiled.remember is None) == (len(expected) <= most) and len(expected) > 5


def test_terms_too_large_for_the_cache_still_run(snapshot, monkeypatch):
    expected = count(Library(snapshot.folder.path).snapshot(), "t*r[ti] OR c*r[ti]")
    monkeypatch.setattr(compiler, "_CACHE_BYTES", 2**20)
    built, build = [], Leaves.build
    monkeypatch.setattr(Leaves, "build", lambda self, term: built.append(term.text) or build(self, term))
    for _ in range(2):
        assert count(snapshot, "t*r[ti] OR c*r[ti] OR zzzq[ti]") == expected
    assert built == ["t*r", "c*r", "zzzq", "t*r", "c*r"]


def test_one_short_wildcard_in_a_phrase_runs(snapshot):
    assert count(snapshot, '"vitamin a*"[tiab] OR "hepatitis c*"[tiab]') > 0
