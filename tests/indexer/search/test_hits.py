from itertools import islice, product
from random import Random
from string import ascii_lowercase

import numpy as np
import pytest

from indexer.query import QueryError, limits, parse
from indexer.records.record import LOCAL_IDS, Record
from indexer.search import budget
from indexer.search.compile import compile_query
from indexer.search.hits import Order, count, every_hit, matching_pmids, page, sort_pmids
from indexer.text import words
from tests.support.records import add, article, library_of

PMIDS = sorted({*Random(0).sample(range(1, 3_000), 300), 1, 767, 768, 46_080_000, 46_080_001, 999_999_999})


@pytest.fixture(scope="module")
def alike(tmp_path_factory):
    """Records that tie in every order, in two segments and with a revision and a deletion."""
    shuffled = Random(1).sample(PMIDS, len(PMIDS))
    records = [article(pmid, "odd one" if pmid % 2 else "even one") for pmid in shuffled]
    library = library_of(tmp_path_factory.mktemp("alike") / "data", [*records[:150], article(5_000)])
    add(library, records[140:], deleted=[5_000])
    return library.snapshot()


def test_hits_are_exact_for_any_pmid(alike):
    assert matching_pmids(alike, "all[sb]").tolist() == PMIDS
    assert matching_pmids(alike, "odd[ti]").tolist() == [pmid for pmid in PMIDS if pmid % 2]
    assert matching_pmids(alike, "odd[ti]", among=[768, 767, 5_000]).tolist() == [767]
    assert count(alike, "NOT nothing") == len(PMIDS)


@pytest.mark.parametrize("order", Order)
def test_ties_go_by_pmid_on_every_page(alike, order):
    odd, even = [pmid for pmid in PMIDS if pmid % 2], [pmid for pmid in PMIDS if not pmid % 2]
    expected = {Order.BEST_MATCH: odd[::-1] + even[::-1], Order.DATE: PMIDS[::-1], Order.TITLE: even + odd}
    expected[Order.CITED] = PMIDS[::-1]
    query = "odd[ti] OR 2020[dp]"
    pages = [page(alike, query, order, offset, 50) for offset in range(0, 400, 50)]
    assert [pmid for found in pages for pmid in found.pmids] == expected.get(order, PMIDS)
    assert page(alike, query, order).pmids.tolist() == expected.get(order, PMIDS)
    assert {found.count for found in pages} == {page(alike, query, order, limit=0).count} == {len(PMIDS)}


@pytest.mark.parametrize(
    ("order", "value"),
    [
        ("journal", lambda record: record.journal),
        ("first author", lambda record: record.authors[0].name if record.authors else ""),
        ("title", lambda record: record.title or record.vernacular_title),
    ],
)
def test_alphabetical_orders_on_real_records(small_library, order, value):
    snapshot = small_library.snapshot()
    records = sorted(
        snapshot.records(snapshot.pmids()), key=lambda r: (not value(r), words(value(r)), r.pmid)
    )
    expected = [record.pmid for record in records]
    assert page(snapshot, "all[sb]", order).pmids.tolist() == expected
    assert sort_pmids(snapshot, [7, *expected[::-9]], order).tolist() == [*expected[::-9][::-1], 7]


@pytest.fixture(scope="module")
def mixed(real_library):
    """Several segments of many blocks each, and one in memory."""
    return real_library.snapshot().with_records([Record(LOCAL_IDS[n], title="On cells") for n in (0, 1)])


@pytest.mark.parametrize(
    "query", ["cell* OR patients OR humans[mh]", "asthma", "cells AND 1978[dp]", "eng[la]"]
)
@pytest.mark.parametrize("order", Order)
def test_any_page_is_a_part_of_the_whole_order(mixed, order, query):
    compiled = compile_query(mixed, query)
    whole = [pmid for block in every_hit(mixed, compiled, order) for pmid in block.tolist()]
    assert sorted(whole) == matching_pmids(mixed, compiled).tolist()
    for offset in (0, len(whole) - 3, *Random(0).sample(range(len(whole)), 4)):
        assert page(mixed, compiled, order, offset, 20).pmids.tolist() == whole[offset : offset + 20]


def test_with_no_order_the_highest_pmid_comes_first(mixed):
    blocks = list(every_hit(mixed, compile_query(mixed, "cell*"), None))
    assert np.concatenate(blocks).tolist() == matching_pmids(mixed, "cell*")[::-1].tolist()


def test_best_match_prefers_titles_and_does_not_favour_rare_forms(tmp_path):
    common = [article(10 + n, "Other things here", "A word on asthma today") for n in range(20)]
    records = [
        article(1, "Asthma at school", "A word on asthma today"),
        article(2, "Other things here", "A word on asthmas and more today"),
    ]
    found = page(library_of(tmp_path / "data", [*records, *common]).snapshot(), "asthma").pmids
    assert (found[0], found[-1]) == (1, 2)


def test_titles_with_all_the_words_come_first_on_any_page(tmp_path):
    long_title = "Notes from many years of a rural clinic on zinc and also on some kinds of warts"
    titled = [article(n, long_title, "Nothing more") for n in range(1, 4)]
    others = [article(n, "Warts", "Zinc for warts. Zinc, zinc and warts.") for n in range(4, 9)]
    snapshot = library_of(tmp_path / "data", [*titled, *others]).snapshot()
    expected = [3, 2, 1, 8, 7, 6, 5, 4]
    assert page(snapshot, "zinc warts").pmids.tolist() == expected
    for offset in range(8):
        assert page(snapshot, "zinc warts", offset=offset, limit=2).pmids.tolist() == expected[offset:][:2]


def test_best_match_weighs_the_words_of_an_ovid_line(tmp_path):
    records = [article(1, "Tumours of bone", "Bone tumours"), article(2, "Other things", "Bone tumours")]
    snapshot = library_of(tmp_path / "data", records).snapshot()
    assert page(snapshot, parse("(tumo?r$ adj3 bone).ti,ab.", syntax="ovid")).pmids.tolist() == [1, 2]


def test_a_wildcard_in_a_phrase_is_never_cut_short(tmp_path):
    """Tantivy's own prefix phrase stops at 50 endings, and its regular expression phrase at 16,384."""
    endings = [
        "",
        *("".join(letters) for letters in islice(product(ascii_lowercase, repeat=4), 0, 400_000, 20)),
    ]
    records = [article(n + 1, abstract=" ".join(f"big stem{e}" for e in endings[n::200])) for n in range(200)]
    single = [article(1_000 + n, abstract=f"small stem{ending}") for n, ending in enumerate(endings[::100])]
    snapshot = library_of(tmp_path / "data", records + single).snapshot()
    assert count(snapshot, '"small stem*"[ab]') == count(snapshot, '"sma* stem*"[ab]') == len(single)
    assert count(snapshot, "stem*[ab]") == snapshot.size


def test_too_wide_a_proximity_is_refused_at_its_place(alike, monkeypatch):
    monkeypatch.setattr(budget, "RECORDS_READ", 10)
    monkeypatch.setattr(budget, "SHARE_READ", 0)
    with pytest.raises(QueryError, match="proximity") as caught:
        count(alike, 'x OR "one one odd"[ti:~500]')
    assert caught.value.position == 5


def test_the_deepest_query_runs(alike):
    pairs = limits.MAX_DEPTH // 2
    assert count(alike, "one" + " AND one OR systematic[sb]" * pairs) == len(PMIDS)
