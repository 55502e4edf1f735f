from random import Random

import pytest

from indexer.query import QueryError, parse
from indexer.search import bitsets
from indexer.search.bitmap import all_hits
from indexer.search.compile import compile_query, count_lines
from indexer.search.compiler import Compiler
from indexer.search.engine import any_of, starting_with
from indexer.search.hits import matching_pmids
from indexer.search.unions import Stem, Values, joined_bitsets, union
from indexer.text import words
from medsift.library import Library

STEMS = ("tumo", "canc", "bloo", "epit", "cell", "pati", "stud", "prot", "gene", "trea", "infe", "zzzq")


@pytest.fixture
def fresh(small_library):
    return lambda: Library(small_library.path).snapshot()


def as_on_pubmed(monkeypatch):
    monkeypatch.setattr(bitsets, "bitset_bytes", lambda records: 2_000_000)


def strategy(random):
    def clause():
        one, other = random.sample(STEMS, 2)
        shapes = ['"{}* {}*"[tiab]', "({}*[ti] AND {}*[ab])", "({}*[ti] NOT {}*)", '"{}* of {}*"[ab]']
        return random.choice(shapes).format(one, other)

    lines = [f"#{number} " + " OR ".join(clause() for _ in range(12)) for number in (1, 2, 3)]
    return parse("\n".join([*lines, "#4 (#1 AND #2) NOT (#3 AND 2021[dp])"]))


@pytest.mark.parametrize("few", [10, 2_000])
@pytest.mark.parametrize("seed", range(2))
def test_listing_clauses_first_changes_no_hit(fresh, monkeypatch, seed, few):
    parsed = strategy(Random(seed))
    expected, counts = matching_pmids(fresh(), parsed).tolist(), count_lines(fresh(), parsed)
    as_on_pubmed(monkeypatch)
    monkeypatch.setattr(bitsets, "_FEW_HITS", few)
    snapshot = fresh()
    for _ in range(2):
        assert matching_pmids(snapshot, parsed).tolist() == expected != []
    assert count_lines(fresh(), parsed) == counts


def test_a_strategy_of_many_wildcards_runs_in_few_bitsets(fresh, monkeypatch):
    as_on_pubmed(monkeypatch)
    parsed, compiler = strategy(Random(0)), Compiler(fresh())
    before = compiler.bitsets(compiler.explicit(parsed.tree))
    bitsets.lighten(compiler, parsed.tree, parsed)
    assert before > 100 and compiler.bitsets(compiler.explicit(parsed.tree)) < 20


def test_wildcards_that_cannot_be_listed_are_refused_by_name(fresh, monkeypatch):
    as_on_pubmed(monkeypatch)
    query = "#1 cancer\n#7 " + " AND ".join(f"{stem}*[ti]" for stem in STEMS * 25)
    with pytest.raises(QueryError, match="over its budget") as caught:
        compile_query(fresh(), query)
    assert caught.value.line == 7 and query[caught.value.position : caught.value.end] == "infe*[ti]"


@pytest.mark.parametrize("count", [1, 2, 3, 40, 600])
def test_joined_stems_find_what_each_does_alone(fresh, count):
    snapshot, random = fresh(), Random(count)
    titles = [word for record in snapshot.records(snapshot.sample(500)) for word in words(record.title)]
    stems = [Stem("title", word[: random.randint(4, 9)]) for word in random.sample(titles, count)]
    stems += [Stem("title", start) for start in ("a.c", "(x", "β", "é")[: count - 1]]
    alone = any_of([starting_with(*stem) for stem in stems])
    found = all_hits(snapshot.searcher, union(stems)).tolist()
    assert found == all_hits(snapshot.searcher, alone).tolist() != []
    assert joined_bitsets(stems) <= 1 + count // 100


def test_the_values_of_a_field_share_one_bitset():
    assert joined_bitsets([Values("pmid", [1, 2]), Values("pmid", [3, 4]), Values("key", ["la:eng"])]) == 1
