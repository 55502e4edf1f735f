"""Hits, facets and orders beside plain references, as the index changes."""

from collections import Counter
from random import Random

import pytest

from indexer.columns.facets import FACETS
from indexer.query import parse
from indexer.records.record import LOCAL_IDS, Record, Section
from indexer.search.compile import count_lines
from indexer.search.engine import AT_ONCE
from indexer.search.evaluator import Evaluator
from indexer.search.facets import count_facets
from indexer.search.hits import count, find, matching_pmids, page
from indexer.text import words
from medsift.library import Library
from tests.reference.matcher import PlainMatcher
from tests.support.records import add, article, library_of

# Words that the feature stream has, that it lacks, and that it closes up with a neighbour.
WORDS = ("zinc", "zincs", "iron", "the", "b", "12", "tnf", "alpha", "tnfalpha", "il6", "il", "6", "été")
TAGS = ("ti", "ab", "ot", "ti+ab", "ti+ot", "ti+ab+hw", "tiab", "tw", "all")


def random_article(random, pmid):
    def text():
        return " ".join(random.choices(WORDS, k=random.randint(0, 3)))

    parts = f'<AbstractText Label="{text()}">{text()}</AbstractText>' * random.randint(0, 2)
    other = f"<OtherAbstract><AbstractText>{text()}</AbstractText></OtherAbstract>" * random.randint(0, 1)
    return article(
        pmid,
        text(),
        date=random.choice(["", "1999", "2001-05-02"]),
        mesh=random.sample(["Zinc", "Iron/blood", "Humans"], random.randint(0, 2)),
        journal=random.choice(["Iron Age", "J Test"]),
        in_article=f"<Abstract>{parts}</Abstract><VernacularTitle>{text()}</VernacularTitle>",
        in_citation=f"{other}<KeywordList><Keyword>{text()}</Keyword></KeywordList>",
    )


def assert_like_the_references(snapshot):
    records = list(snapshot.records(snapshot.pmids()))
    reference = PlainMatcher(records)
    queries = [f'"{word}"[{tag}]' for tag in TAGS for word in (*WORDS, "zin*", "tnf*", "i*", "zinc iron")]
    queries += [f"zinc[{tag}] OR iron[{tag}]" for tag in TAGS] + ["2001[dp] NOT zinc[mh]", "blood[sh]"]
    for query in queries:
        assert set(matching_pmids(snapshot, query).tolist()) == reference.hits(parse(query).tree), query
    counted = count_facets(snapshot, snapshot.live, FACETS, None)
    for facet, counts in zip(FACETS, counted, strict=True):
        assert dict(counts) == Counter(value for values in facet.extract(records) for value in set(values))
    by_title = sorted(records, key=lambda r: (words(r.title or r.vernacular_title) or ["\U0010ffff"], r.pmid))
    assert page(snapshot, "all[sb]", "title").pmids.tolist() == [record.pmid for record in by_title]


def test_every_tag_stays_exact_through_revisions_deletions_merges_and_local_records(tmp_path):
    random, library = Random(0), Library(tmp_path / "data")
    local = [Record(LOCAL_IDS[0], title="Zinc iron"), Record(LOCAL_IDS[1], sections=[Section("the IL-6")])]
    for size in (90, 12, 12, 70):
        articles = [random_article(random, pmid) for pmid in random.sample(range(100, 250), size)]
        add(library, articles, deleted=random.sample(range(100, 250), 5))
        assert_like_the_references(library.snapshot().with_records(local))
    assert len(library.snapshot().segments) < 4


@pytest.mark.parametrize(
    "query", ['"of the"[tiab]', "the[ab]", '"the of"[tiab:~40]', '"cell* in"[tw] NOT rats']
)
def test_a_costly_term_finds_the_same_among_a_few_records(small_library, query):
    snapshot = Library(small_library.path).snapshot()
    every = matching_pmids(small_library.snapshot(), query).tolist()
    few = [*every[:2], *snapshot.sample(4).tolist()]
    assert matching_pmids(snapshot, query, few).tolist() == sorted(set(few) & set(every))


def test_tantivy_is_asked_once_for_a_term_whatever_the_lines_and_edits(small_library, monkeypatch):
    snapshot, asked, run = Library(small_library.path).snapshot(), [], Evaluator._list
    monkeypatch.setattr(
        Evaluator, "_list", lambda self, *given: asked.append(given[0].text) or run(self, *given)
    )
    lines = '#1 "tumo* cell*"[tiab] OR "blood cells"[ti] OR zinc[tiab]\n#2 #1 AND {}[dp]\n#3 #1 NOT #2'
    for year in (2021, 2020):
        parsed = parse(lines.format(year))
        first, second, third = count_lines(snapshot, parsed)
        assert first - second == third == count(snapshot, parsed) > 0
    assert sorted(asked) == ["blood cells", "tumo* cell*"]


def test_more_hits_than_tantivy_lists_at_once(tmp_path):
    size = 2 * AT_ONCE + 50
    records = [Record(7 * n + 1, title="of the" + " moon" * (n % 3)) for n in range(size)]
    snapshot = library_of(tmp_path / "data", [article(2)]).snapshot().with_records(records)
    pmids = [record.pmid for record in records]
    assert find(snapshot, '"of the"[ti]').pmids().tolist() == pmids
    best = [*pmids[2::3][::-1], *pmids[1::3][::-1], *pmids[::3][::-1]]
    assert page(snapshot, '"of the"[ti] OR moon[ti]').pmids.tolist() == best
    assert page(snapshot, '"of the"[ti] OR moon[ti]', limit=5).pmids.tolist() == best[:5]
