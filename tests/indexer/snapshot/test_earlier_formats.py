"""A data folder of format 1, as release 0.1.0 wrote it, and the same folder in formats 2 and 3.

Its baseline has records 1 to 70, odd ones on asthma and even ones on stroke. An update revises 2, gives 3 a
second version, deletes 4 and adds 80, which cites 1 and 5. Record 90 was fetched.
"""

import tarfile
from pathlib import Path

import pytest

from indexer.build import compaction
from indexer.build.rebuild import needs_rebuild
from indexer.columns.facets import FACETS
from indexer.documents.lookup_keys import KeyKind, lookup_key
from indexer.features import FeatureType
from indexer.search.citations import citing, references
from indexer.search.facets import count_facets
from indexer.search.hits import matching_pmids, page
from indexer.search.lookup import look_up
from indexer.snapshot.folder import FORMAT_VERSION
from medsift.data.index import check, reindex
from medsift.library import Library
from ranker.questions.word_forms import records_with
from ranker.ranking.rank import ModelName, RankOptions, rank
from tests.support.records import add, article


def stored(format, folder):
    with tarfile.open(Path(__file__).with_name(f"format-{format}.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return Library(folder / "data")


def facets(snapshot):
    return dict(
        zip([facet.key for facet in FACETS], count_facets(snapshot, snapshot.live, FACETS, 5), strict=True)
    )


def assert_whole(library):
    snapshot = library.snapshot()
    assert snapshot.pmids().tolist() == [1, 2, 3, *range(5, 71), 80, 90]
    assert matching_pmids(snapshot, "asthma[ti]").tolist() == [1, 2, *range(5, 71, 2), 80]
    assert page(snapshot, "all[sb]", "title", limit=1).pmids.tolist() == [2]
    assert set(rank(snapshot, [1, 5]).pmids[:30].tolist()) < {2, 80, *range(7, 71, 2)}
    assert (snapshot.arrivals(0).tolist(), snapshot.is_deleted([4]).tolist()) == ([80], [True])
    assert [r.pmid for r in look_up(snapshot, [lookup_key(KeyKind.DOI, "10.1/7")]).records["doi:10.1/7"]] == [
        7
    ]
    assert references(snapshot, [1, 80])[80].tolist() == [1, 5]
    assert facets(snapshot)["journal"] == [("J Test", 71)]
    assert facets(snapshot)["substance"] == [("Zinc", 1)]
    assert check(library).ok


def test_format_1_serves_at_once_and_after_a_rebuild(tmp_path):
    old = stored(1, tmp_path)
    assert_whole(old)
    assert needs_rebuild(old.folder) and old.folder.editions().format == 1
    assert citing(old.snapshot(), [1]).tolist() == [80]
    reindex(old)
    assert_whole(old)
    assert not needs_rebuild(old.folder)
    assert citing(old.snapshot(), [1]).tolist() == [80]


@pytest.mark.parametrize("format", [2, 3])
def test_a_rebuild_adds_labelled_names_and_changes_none_of_mscanners_scores(format, tmp_path):
    def scores():
        ranking = rank(old.snapshot(), [1, 5], options=RankOptions(ModelName.MSCANNER))
        return ranking.pmids.tolist(), ranking.scores.tolist()

    old = stored(format, tmp_path)
    assert_whole(old)
    assert needs_rebuild(old.folder) and old.folder.editions().format == format
    assert citing(old.snapshot(), [1]).tolist() == [80]
    add(old, [article(6, "Stroke and IL-6")])
    assert records_with(old.snapshot(), FeatureType.WORD, ["study7", "il6"]) == {}
    before = scores()
    reindex(old)
    assert_whole(old)
    assert records_with(old.snapshot(), FeatureType.WORD, ["study7", "il6"]) == {"study7": 1, "il6": 1}
    assert scores() == before and not needs_rebuild(old.folder)


@pytest.mark.parametrize("format", [1, 2, 3])
def test_it_takes_updates_and_merges_without_a_rebuild(format, tmp_path, monkeypatch):
    old = stored(format, tmp_path)
    monkeypatch.setattr(compaction, "MAX_SMALL_SEGMENTS", 1)
    add(old, [article(6, "Stroke again")])
    assert len(old.snapshot().segments) == 1
    assert_whole(old)
    assert needs_rebuild(old.folder) and old.folder.editions().format == FORMAT_VERSION
    add(old, deleted=[(3, 2)])
    assert old.snapshot().record(3).title == "Asthma study 3"
