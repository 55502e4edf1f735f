import gc
import weakref

import numpy as np
import pytest
from msgspec.structs import replace

from indexer.columns.facets import FACETS
from indexer.features import Stream, feature_key
from indexer.records.record import LOCAL_IDS, Record, Section
from indexer.search.facets import count_facets
from indexer.search.hits import count, find, matching_pmids, page
from indexer.snapshot.local import LocalRecords
from indexer.snapshot.memo import Memo
from medsift.library import Library
from ranker.ranking.rank import rank
from tests.support.records import add, article, library_of

FIRST, LAST = LOCAL_IDS[0], LOCAL_IDS[-1]


def test_local_records_answer_as_if_they_were_indexed(small_library, tmp_path):
    whole = small_library.snapshot()
    records = list(whole.records(whole.pmids()))
    empty = Library(tmp_path / "data").snapshot()
    split = empty.with_records(records[::2]).with_records(records[1::2])
    for query in ("cancer", "Humans[mh] NOT 2021[dp]", '"in vitro"[tiab] OR child*[ti]', "smith j[au]"):
        assert matching_pmids(split, query).tolist() == matching_pmids(whole, query).tolist() != []
        for order in ("date", "title", "journal"):
            assert (
                page(split, query, order, 2, 30).pmids.tolist()
                == page(whole, query, order, 2, 30).pmids.tolist()
            )
        found, expected = (count_facets(s, find(s, query), FACETS, 5) for s in (split, whole))
        assert found == expected
    best = [set(page(s, "cancer cells", limit=10).pmids.tolist()) for s in (split, whole)]
    assert len(best[0] & best[1]) >= 9
    examples = matching_pmids(whole, "cancer[ti]")[:5]
    assert rank(split, examples).pmids.tolist() == rank(whole, examples).pmids.tolist()


def test_local_ids_are_ranked_and_searched_beside_pmids(tmp_path):
    library = library_of(tmp_path / "data", [article(1, "Gambling harms"), article(2, "Zinc", date="2001")])
    own = Record(
        FIRST, title="Gambling debts", sections=[Section("Casino\x00 visits")], print_date=2010_01_01
    )
    snapshot = library.snapshot().with_records([own, replace(own, pmid=LAST, title="Lottery debts")])
    assert (snapshot.size, library.snapshot().size, snapshot.record(FIRST)) == (4, 2, own)
    assert matching_pmids(snapshot, "gambling").tolist() == [1, FIRST]
    assert matching_pmids(snapshot, "2010[dp]", among=[2, LAST]).tolist() == [LAST]
    assert page(snapshot, "all[sb]", "date").pmids.tolist() == [1, LAST, FIRST, 2]
    assert page(snapshot, "all[sb]", "title").pmids.tolist() == [FIRST, 1, LAST, 2]
    assert snapshot.dates([LAST]).tolist() == [2010_01_01]
    assert rank(snapshot, [FIRST], within=np.array([2, LAST], np.uint32)).pmids[0] == LAST
    debts = np.array([feature_key(0, "debts")], np.uint64)
    assert snapshot.frequencies(Stream.DEFAULT, debts).tolist() == [2]


def test_they_outlive_snapshots_and_give_way_to_an_indexed_copy(tmp_path):
    library = library_of(tmp_path / "data", [article(1)])
    local = LocalRecords([Record(5, title="Imported"), Record(FIRST, title="Imported")])
    extended = weakref.ref(library.snapshot().with_records(local))
    assert library.snapshot().with_records(local) is extended()
    add(library, [article(5, "From NLM")])
    assert count(library.snapshot().with_records(local), "imported") == 1
    gc.collect()
    assert extended() is None
    with pytest.raises(ValueError, match="one id"):
        LocalRecords([Record(FIRST), Record(FIRST)])


def test_the_memo_is_bounded_in_bytes_even_by_what_is_filled_later():
    memo, computed = Memo(1_000_000), []

    def get(key, size):
        return memo.get(key, lambda: computed.append(key) or (np.zeros(size, np.uint8),))

    for key in "abacab":
        get(key, 400_000)
    assert computed == ["a", "b", "c", "b"]
    memo.get("filled", dict).update({n: np.zeros(1_000, np.uint8) for n in range(2_000)})
    assert memo.get("filled", dict) and not memo.get("filled", dict)
