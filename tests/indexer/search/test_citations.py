"""Counts of citations, and the order by them, against plain counting of the records' own lists."""

from collections import Counter
from random import Random

import numpy as np
import pytest

from indexer.search import citations, hits
from medsift.library import Library
from tests.support.records import add, article, reference_list

WORKS = [*range(1, 60), 8_191, 8_192, 1_048_575, 1_048_576, 34_000_000, 999_999_999]


def plain_counts(snapshot, pmids):
    return Counter(work for r in snapshot.records(pmids) for work in set(r.cites) - {r.pmid})


@pytest.mark.parametrize("seed", range(2))
def test_counts_and_their_order_follow_revisions_deletions_and_merges(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(citations, "_SORTED_AT_ONCE", 7)
    library, random = Library(tmp_path / "data"), Random(seed)
    for _ in range(12):
        written, deleted = np.split(np.array(random.sample(WORKS, 24)), [20])
        papers = [
            article(pmid, random.choice(["Tides", "Winds"]), in_data=reference_list(*cited))
            for pmid in written
            for cited in [random.choices(WORKS, k=random.choice([0, 3, 12]))]
        ]
        add(library, papers, deleted.tolist())
        snapshot = library.snapshot()
        counts, tides = plain_counts(snapshot, snapshot.pmids()), hits.find(snapshot, "tides")
        assert citations.times_cited(snapshot, WORKS).tolist() == [counts[work] for work in WORKS]
        by_tides = plain_counts(snapshot, tides.pmids())
        assert citations.times_cited(snapshot, WORKS, tides).tolist() == [by_tides[work] for work in WORKS]
        citers = [r.pmid for r in snapshot.records(snapshot.pmids()) if 8_192 in set(r.cites) - {r.pmid}]
        assert citations.citing(snapshot, [8_192]).tolist() == citers
        listed = [r.pmid for r in snapshot.records(snapshot.pmids()) if set(r.cites) - {r.pmid}]
        assert citations.with_reference_list(snapshot).pmids().tolist() == listed
        order = sorted(tides.pmids().tolist(), key=lambda pmid: (-counts[pmid], -pmid))
        for offset in (0, 3, 9, len(order)):
            assert hits.page(snapshot, "tides", "cited", offset, 8).pmids.tolist() == order[offset:][:8]
    assert len(snapshot.segments) < 12


def test_real_records_are_counted_as_their_lists_say(real_library):
    snapshot = real_library.snapshot()
    counts = plain_counts(snapshot, snapshot.pmids())
    assert citations.times_cited(snapshot, list(counts)).tolist() == list(counts.values())
    order = sorted(snapshot.pmids().tolist(), key=lambda pmid: (-counts[pmid], -pmid))
    assert hits.page(snapshot, "all[sb]", "cited").pmids.tolist() == order
    assert counts[order[0]] > 1
