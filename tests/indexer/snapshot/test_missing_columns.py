import shutil
import time
from types import SimpleNamespace

import pytest

from indexer.columns.catalogue import COLUMNS
from indexer.columns.mscanner import MSCANNER
from indexer.columns.values import Facet
from indexer.errors import BusyError
from indexer.progress import NoProgress, supervisor
from indexer.search.facets import count_facets
from indexer.snapshot import missing_columns
from medsift.data.index import check
from medsift.data.jobs import latest_job, prepare, stop_preparing
from medsift.library import Library
from medsift.ranking.rank import rank
from medsift.searching.facets import facets
from medsift.searching.search import search
from tests.support.browser import client_for
from tests.support.records import add, article, library_of, pmids_of, sweep

QUERY = "(cell* OR humans[mh]) AND 1900:2030[edat]"


def answers(path):
    library = Library(path)
    return pmids_of(search(library, QUERY, sort="title")), facets(library, QUERY)


@pytest.fixture
def titles():
    """Of the long work that is done."""
    found = []
    token = supervisor.set(lambda title, work: found.append(title) or work(NoProgress()))
    yield found
    supervisor.reset(token)


@pytest.mark.parametrize("few_rows", [10**6, 0], ids=["here", "in workers"])
def test_lost_and_damaged_columns_are_built_once(library, small_library, titles, monkeypatch, few_rows):
    monkeypatch.setattr(missing_columns, "FEW_ROWS", few_rows)
    for path in library.folder.columns.glob("*.order_*"):
        path.unlink()
    for path in library.folder.columns.glob("*.terms_*"):
        path.write_bytes(bytes(64) + path.read_bytes()[64:])
    assert not check(library).ok
    assert answers(library.path) == answers(small_library.path)
    again = shutil.copytree(library.path, library.path.with_name("again"))
    assert answers(again) == answers(small_library.path)
    assert len(titles) == 1 and check(library).ok


def test_a_large_segment_is_built_in_runs_and_merged(real_library, tmp_path):
    copy = shutil.copytree(real_library.path, tmp_path / "data", ignore=shutil.ignore_patterns("columns"))
    assert answers(copy) == answers(real_library.path)


def test_a_new_facet_needs_no_reindex(library):
    facet = Facet("country", 1, "Country", "pl", lambda record: [record.country])
    snapshot = library.snapshot()
    japanese = sum(record.country == "Japan" for record in snapshot.records(snapshot.pmids()))
    assert dict(count_facets(snapshot, snapshot.live, [facet], None)[0])["Japan"] == japanese > 0


def test_mscanners_stream_is_built_when_first_asked_for_and_then_follows_merges(tmp_path, titles):
    def papers(pmids):
        return [article(pmid, "Gout of the toe" if pmid % 4 else "Asthma attacks") for pmid in pmids]

    def ranking(library):
        return [(each.pmid, each.score) for each in rank(library, [4, 8, 12], model="mscanner").results]

    library = library_of(tmp_path / "data", papers(range(1, 30)))
    assert not list(library.folder.columns.glob(f"*.{MSCANNER.name}"))
    ranking(library)
    add(library, papers(range(25, 60)), deleted=[5])
    sweep(library)
    assert len(list(library.folder.columns.iterdir())) == len(COLUMNS)
    updated = ranking(library)
    assert titles == ["Building MScanner's features"]
    assert updated == ranking(library_of(tmp_path / "fresh", papers([1, 2, 3, 4, *range(6, 60)])))


def test_workers_report_every_record_once(library, monkeypatch):
    monkeypatch.setattr(missing_columns, "FEW_ROWS", 0)
    shutil.rmtree(library.folder.columns)
    reports = []
    watcher = SimpleNamespace(update=lambda done, total, _: reports.append((done, total)))
    token = supervisor.set(lambda _, work: work(watcher))
    answers(library.path)
    supervisor.reset(token)
    size = sum(len(segment.store) for segment in library.snapshot().segments)
    assert (reports[0], reports[-1]) == ((0, size), (size, size))


def test_in_a_server_long_work_is_one_job_that_shows_and_ends_with_the_server(library):
    runs = []

    def work(progress):
        runs.append(1)
        while True:
            progress.update(10**6, 4 * 10**6)
            time.sleep(0.01)

    for _ in range(2):
        with pytest.raises(BusyError, match="Building more: 25% done"):
            prepare(library, "Building more", work)
    assert "Building more" in client_for(library).get("/data").text and len(runs) == 1
    stop_preparing(library)
    assert latest_job(library) is None
