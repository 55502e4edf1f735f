import gzip
import shutil
import socket
from collections import namedtuple

import pytest

import medsift
from indexer.build.writer import Writer
from indexer.errors import BadFileError, BusyError, UserError
from indexer.mesh import vocabulary
from indexer.progress import Cancelled
from indexer.records.pubmed_xml import read_pubmed_xml
from indexer.snapshot.sources import Source, SourceKind
from medsift.cli.main import main
from medsift.data.coverage import coverage
from medsift.data.status import status
from medsift.data.update import update
from medsift.data.update_plan import plan_update
from medsift.library import Library
from tests.support.nlm_server import ASTHMA_DESCRIPTOR, ERROR_PAGE, publish
from tests.support.records import add, article, write_xml
from tests.support.updates import EVERYTHING, arrivals, numbers_downloaded, pmids


def downloads(library):
    return sorted(path.name for path in library.path.rglob("*.gz"))


class Watcher:
    def __init__(self, on_note=lambda note: None):
        self.calls = []
        self.on_note = on_note

    def update(self, done, total=None, note=""):
        self.calls.append((done, total, note))
        self.on_note(note)


def test_an_empty_folder_gets_everything_and_then_only_what_is_new(site, library):
    report = update(library)
    assert (
        report.summary == "5 files applied: 8 records added, 1 revised, 1 deleted. The index holds 7 records."
    )
    assert (pmids(library), arrivals(library)) == (EVERYTHING, [40, 50])
    assert library.snapshot().record(10).title == "Revised"
    assert downloads(library) == []
    held = coverage(library)
    assert (held.summary, held.update_files) == ("The whole baseline of 2026.", 2)
    assert (held.newest_file, held.data_date) == ("pubmed26n0005.xml.gz", "2026-02-01")

    snapshot, _ = library.snapshot(), numbers_downloaded(site)
    assert update(library).summary == "Nothing new. The index holds 7 records."
    assert library.snapshot() is snapshot
    site.add("updatefiles", "26n0006", [20, 25, 60])
    update(library)
    assert numbers_downloaded(site) == ["26n0006"]
    assert arrivals(library, snapshot.latest_arrival) == [25, 60]


def test_real_files_come_through_a_server_that_misbehaves(nlm, library, nlm_files):
    baseline, updates = "baseline/pubmed26n0001.xml.gz", "updatefiles/pubmed26n0002.xml.gz"
    for path, real in zip([baseline, updates], nlm_files, strict=True):
        publish(nlm.root, path, first_entries(real, 300))
    nlm.misbehave("baseline/", 503, "error page")
    nlm.misbehave("updatefiles/", "cut", 429)
    nlm.misbehave(baseline, "cut", "cut", 503, "error page")
    nlm.misbehave(updates, "garble", 429, "hang up")
    nlm.misbehave(f"{updates}.md5", "error page", b"MD5(pubmed26n0002.xml.gz)= " + b"0" * 32)
    update(library)
    sent = {r.pmid: r for path in [baseline, updates] for r in read_pubmed_xml(nlm.root / path)}
    assert {record.pmid: record for record in library.snapshot().records(pmids(library))} == sent
    assert len(sent) > 590
    assert not any(nlm.faults.values())


def first_entries(path, count):
    with gzip.open(path) as file:
        entries = file.read(12_000_000).split(b"</PubmedArticle>")[:count]
    return gzip.compress(b"</PubmedArticle>".join([*entries, b"</PubmedArticleSet>"]), 1)


def test_latest_then_backfill_undoes_nothing_and_makes_no_arrivals(site, library):
    update(library, latest=1)
    assert numbers_downloaded(site) == ["26n0003", "26n0004", "26n0005"]
    assert (pmids(library), arrivals(library)) == ([10, 30, 31, 40, 50], [40, 50])
    assert coverage(library).summary == "Part of PubMed: 1 of the 3 baseline files of 2026."
    site.add("updatefiles", "26n0006", [21, 60])
    update(library)
    assert arrivals(library) == [40, 50, 60]
    update(library, latest="all")
    assert numbers_downloaded(site) == ["26n0001", "26n0002", "26n0006"]
    assert (pmids(library), arrivals(library)) == ([*EVERYTHING, 60], [40, 50, 60])
    assert library.snapshot().record(10).title == "Revised"


def test_files_indexed_by_hand_are_not_downloaded(site, library):
    add(library, [article(30), article(31)], name="pubmed26n0003.xml.gz")
    update(library)
    assert numbers_downloaded(site) == ["26n0001", "26n0002", "26n0004", "26n0005"]
    assert coverage(library).summary == "The whole baseline of 2026."


def test_a_folder_mirror_is_left_as_it_was_and_no_socket_is_opened(site, library, monkeypatch):
    publish(site.root, "mesh/desc2026.xml", ASTHMA_DESCRIPTOR)
    before = {path: path.read_bytes() for path in site.root.rglob("*.*")}
    monkeypatch.setattr(socket, "getaddrinfo", lambda *args, **kwargs: pytest.fail("looked up a host"))
    assert update(library, mirror=site.root).mesh_files == ["desc2026.xml"]
    assert pmids(library) == EVERYTHING
    assert {path: path.read_bytes() for path in site.root.rglob("*.*")} == before


def test_a_web_mirror_is_the_only_host_contacted(site, library, monkeypatch):
    hosts, look_up = set(), socket.getaddrinfo

    def loopback_only(host, *args, **kwargs):
        hosts.add(host)
        assert host == "127.0.0.1"
        return look_up(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    assert "has no MeSH files" in update(library).notices[0]
    assert hosts == {"127.0.0.1"}


def test_the_newest_mesh_is_loaded_once_and_its_failure_costs_no_records(site, library):
    for name in ["desc2025.gz", "desc2026.gz"]:
        publish(site.root, f"mesh/{name}", gzip.compress(ASTHMA_DESCRIPTOR))
    publish(site.root, "mesh/desc2026.xml", ASTHMA_DESCRIPTOR)
    site.misbehave("mesh/desc2026.gz", ERROR_PAGE)
    report = update(library)
    assert (report.records, report.mesh_files) == (7, [])
    assert "MeSH was not brought up to date" in report.notices[0]
    assert update(library).mesh_files == ["desc2026.gz"]
    assert update(library).mesh_files == []
    assert (vocabulary(library.path).descriptors.concept("D001249").name, downloads(library)) == (
        "Asthma",
        [],
    )


def test_a_failed_download_keeps_the_files_before_it(site, library):
    site.misbehave("updatefiles/pubmed26n0004.xml.gz", *["garble"] * 3)
    with pytest.raises(UserError, match=r"pubmed26n0004.*MD5.*3 files applied and kept"):
        update(library)
    assert pmids(library) == [10, 11, 20, 21, 30, 31]
    numbers_downloaded(site)
    update(library)
    assert numbers_downloaded(site) == ["26n0004"]  # the file after it was kept from the first run
    assert (pmids(library), downloads(library)) == (EVERYTHING, [])


def test_a_malformed_file_is_named_and_taken_again_once_mended(site, library):
    publish(site.root, "updatefiles/pubmed26n0005.xml.gz", gzip.compress(b"<PubmedArticleSet><Pub"))
    with pytest.raises(BadFileError, match="pubmed26n0005"):
        update(library)
    site.add("updatefiles", "26n0005", [50])
    assert (update(library).files, pmids(library)) == (1, EVERYTHING)


def test_updates_stop_at_a_gap_unless_told_to_go_on(site, library):
    site.add("updatefiles", "26n0008", [article(50, "Newest")])
    for _ in range(2):
        with pytest.raises(UserError, match=r"lacks pubmed26n0006\.xml\.gz to pubmed26n0007\.xml\.gz"):
            update(library)
    assert (pmids(library), library.snapshot().record(50).title) == (EVERYTHING, "Record 50")
    assert "lacks pubmed26n0006" in update(library, allow_gaps=True).notices[-1]
    assert coverage(library).missing_files == "pubmed26n0006.xml.gz to pubmed26n0007.xml.gz"
    site.add("updatefiles", "26n0006", [article(50, "Older")])
    site.add("updatefiles", "26n0007", [70])
    assert update(library).files == 2
    assert (library.snapshot().record(50).title, coverage(library).missing_files) == ("Newest", "")


@pytest.mark.parametrize("number", [1, 2, 3])
def test_a_gap_in_the_baseline_is_an_error(site, library, number):
    (site.root / f"baseline/pubmed26n000{number}.xml.gz").unlink()
    with pytest.raises(UserError, match=f"lacks pubmed26n000{number}"):
        update(library)


@pytest.fixture
def with_sample(library, tmp_path):
    sample = write_xml(tmp_path / "pubmed20n0014.xml.gz", [article(1), article(2)])
    with Writer(library.folder) as writer:
        writer.apply([Source(sample, SourceKind.SAMPLE)])


def test_files_indexed_beside_the_sample_do_not_go_with_it(site, library, with_sample):
    add(library, [article(10)], name="pubmed26n0001.xml.gz")
    add(library, [article(7)])
    site.misbehave("baseline/pubmed26n0002.xml.gz", 404)
    with pytest.raises(UserError, match="404"):
        update(library, latest=1)
    assert pmids(library) == [1, 2, 7, 10]
    update(library, latest=1)
    assert pmids(library) == [7, *EVERYTHING]


def test_the_sample_goes_with_the_first_real_file(site, library, with_sample):
    site.misbehave("baseline/pubmed26n0002.xml.gz", 404)
    with pytest.raises(UserError, match="404"):
        update(library)
    assert (pmids(library), status(library).is_sample) == ([30, 31], False)
    update(library)
    assert (pmids(library), arrivals(library)) == (EVERYTHING, [40, 50])


def test_the_estimate_comes_first_and_a_small_disk_stops_it(site, library, monkeypatch):
    plan = plan_update(library, latest=2)
    assert (plan.baseline_files, plan.update_files, plan.fits) == (2, 2, True)
    assert not library.path.exists()
    usage = namedtuple("usage", "free")(plan.disk_bytes - 1)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    plans = []
    with pytest.raises(UserError, match="too small"):
        update(library, latest=2, on_plan=plans.append)
    assert [stated.disk_bytes for stated in plans] == [plan.disk_bytes]
    assert (numbers_downloaded(site), plan_update(library).latest) == ([], None)


def test_progress_rises_to_its_total_and_tells_files_and_rate(site, library):
    watcher = Watcher()
    update(library, progress=watcher)
    calls = [call for call in watcher.calls if call[1]]
    assert [done for done, *_ in calls] == sorted(done for done, *_ in calls)
    assert calls[-1][:2] == (sum(path.stat().st_size for path in site.root.rglob("*.gz")),) * 2
    assert calls[-1][2].startswith("5 of 5 files · ")
    assert calls[-1][2].endswith(" records a second")


def test_cancelling_keeps_what_is_done_and_frees_the_folder(site, library):
    def cancel_after_two(note):
        if note.startswith("2 of 5"):
            with pytest.raises(BusyError):
                update(library)
            raise Cancelled

    with pytest.raises(Cancelled):
        update(library, progress=Watcher(cancel_after_two))
    assert pmids(library) == [20, 21, 30, 31]
    assert (update(library).files, pmids(library)) == (3, EVERYTHING)


def test_a_place_that_is_no_mirror_is_explained(site, library):
    with pytest.raises(UserError, match="holds baseline/ and updatefiles/"):
        update(library, mirror=f"{site.url}baseline")


def test_what_was_asked_for_outlasts_a_cancelled_run(site, library):
    def cancel_after_one(note):
        if note.startswith("1 of"):
            raise Cancelled

    with pytest.raises(Cancelled):
        update(library, latest=2, progress=Watcher(cancel_after_one))
    assert (pmids(library), plan_update(library, latest=1).latest) == ([30, 31], 1)
    update(Library(library.path))
    assert coverage(library).summary == "Part of PubMed: 2 of the 3 baseline files of 2026."


def test_a_part_of_pubmed_with_no_settings_stays_a_part(site, library):
    update(library, latest=1)
    (library.path / "settings.json").unlink()
    assert update(library).files == 0
    (library.path / "settings.json").write_text('{"latest": 1')
    with pytest.raises(UserError, match=r"settings\.json is damaged"):
        update(library)


def test_a_mirror_is_remembered_without_its_password(site, library, monkeypatch, tmp_path):
    monkeypatch.delenv("MEDSIFT_MIRROR")
    monkeypatch.setattr("medsift.data.update_plan.NLM_PUBMED", f"{site.url}nlm/")
    monkeypatch.setattr("medsift.data.update_mesh.NLM_MESH", f"{site.url}nlm/mesh/")
    update(library, mirror=site.url.replace("//", "//lab:secret@"))
    assert plan_update(library).source == site.url
    assert "secret" not in (library.path / "settings.json").read_text()

    disk = shutil.copytree(site.root, tmp_path / "disk")
    update(library, mirror=disk)
    disk.rename(site.root / "nlm")
    with pytest.raises(UserError, match="--mirror nlm"):
        update(library)
    update(library, mirror="nlm")
    assert plan_update(library).source == f"{site.url}nlm/"


def test_an_update_mends_a_damaged_mesh_file(site, library):
    publish(site.root, "mesh/desc2026.xml", ASTHMA_DESCRIPTOR)
    update(library)
    [stored] = (library.path / "mesh").glob("*.sqlite")
    copy = Library(shutil.copytree(library.path, library.path.with_name("copy")))
    (copy.path / "mesh" / stored.name).write_bytes(stored.read_bytes()[:2000])
    assert not medsift.check(copy).ok
    assert update(copy).mesh_files == ["desc2026.xml"]
    assert medsift.check(copy).ok


def test_the_command_takes_and_remembers_its_options(site, library, capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as exit:
            main([*arguments, "--data", str(library.path)])
        return exit.value.code, "".join(capsys.readouterr())

    assert run("update", "--latest", "0") == (
        1,
        "medsift: '0' will not do for 'latest': it should be a number of files, 1 or more, or 'all'.\n",
    )
    assert "holds 5 records" in run("update", "--latest", "1")[1]
    assert run("coverage")[1].startswith("Part of PubMed: 1 of the 3")
    assert "2 of the 3 baseline files" in run("update", "--latest", "all", "--dry-run")[1]
    assert "Nothing new" in run("update")[1]


def test_an_update_gives_a_living_review_its_new_hits(site, library):
    update(library)
    review = medsift.create_topic(library, "Review").id
    medsift.add_search(library, review, "10[pmid] OR 60[pmid]")
    medsift.change_settings(library, review, living=True)
    site.add("updatefiles", "26n0006", [10, 60, 70])
    assert "Living reviews have 1 new record to screen." in update(library).notices
    assert {each.id for each in medsift.next_records(library, review).results} == {10, 60}
