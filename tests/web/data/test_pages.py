import tarfile
import threading
from datetime import date
from pathlib import Path

import pytest
from playwright.sync_api import expect

import medsift
from medsift.data import demo
from medsift.data.nightly import nightly
from medsift.jobs import jobs_of
from medsift.library import Library
from tests.support.browser import client_for
from tests.support.nlm_server import ASTHMA_DESCRIPTOR, publish
from tests.support.records import article, write_xml


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path / "data")


@pytest.fixture
def site(nlm):
    nlm.add("baseline", "26n0001", [10])
    nlm.add("baseline", "26n0002", [article(20, mesh=["Asthma"]), article(21, "Asthma, not yet indexed")])
    publish(nlm.root, "mesh/desc2026.xml", ASTHMA_DESCRIPTOR)
    nlm.add("updatefiles", "26n0003", [article(30, revised="2026-02-03")])
    nlm.records = {5: article(5), 6: article(6)}
    nlm.hits = {6: "2020/01/01"}
    return nlm


def result_of(client, library, started):
    assert started.status_code == 202
    jobs_of(library).wait(started.json()["id"])
    return client.get(f"/api/jobs/{started.json()['id']}/result")


def test_the_api_plans_updates_and_fetches(site, library):
    client = client_for(library)
    assert client.get("/api/coverage").json()["summary"] == "No records yet."
    assert client.post("/api/update/plan", json={"latest": 1}).json()["baseline_files"] == 1
    assert result_of(client, library, client.post("/api/update", json={"latest": 1})).json()["records"] == 3
    fetched = result_of(client, library, client.post("/api/fetch", json={"pmids": [5, 7]})).json()
    assert (fetched["added"], fetched["missing"]) == (1, [7])
    held = client.get("/api/coverage").json()
    assert (held["records"], held["baseline_files"], held["baseline_total"], held["fetched_records"]) == (
        4,
        1,
        2,
        1,
    )
    assert [job["state"] for job in client.get("/api/jobs").json()] == ["done", "done"]


def test_a_stalled_update_holds_up_no_request_and_can_be_cancelled(site, library):
    client = client_for(library)
    site.misbehave("baseline/pubmed26n0002.xml.gz", "stall")
    job = client.post("/api/update", json={}).json()["id"]
    assert client.get(f"/api/jobs/{job}/result").status_code == 409
    assert client.post("/api/fetch", json={"pmids": [5]}).status_code == 409
    assert client.get("/api/status").json()["records"] == 0
    client.post(f"/api/jobs/{job}/cancel")
    assert jobs_of(library).wait(job, timeout=30).state == "cancelled"
    assert client.get("/api/jobs/unknown").status_code == 404
    forgotten = client.get("/jobs/unknown").text
    assert ("No such job" in forgotten, "hx-trigger" in forgotten) == (True, False)


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/api/update", {"latest": 0}),
        ("/api/update", {"lastest": 1}),
        ("/api/update", {"mirror": "elsewhere"}),
        ("/api/update", {"latest": True}),
        ("/api/update", {"scope": "asthma[nonsense]"}),
        ("/api/mesh", {"mirror": "elsewhere"}),
        ("/api/mesh", {"paths": ["desc2026.gz"]}),
        ("/api/nightly", {"backups": "elsewhere"}),
        ("/api/nightly", {"hour": 24}),
        ("/api/fetch", {"examples": "a-file.txt"}),
        ("/api/fetch", {}),
        ("/api/fetch", {"pmids": [-1]}),
        ("/api/fetch", {"pmids": [5], "eutils": "elsewhere"}),
    ],
)
def test_a_bad_request_starts_no_job(site, library, path, body):
    assert client_for(library).post(path, json=body).status_code in (400, 422)
    assert jobs_of(library).statuses() == []


def test_the_api_checks_rebuilds_and_gets_mesh(site, library):
    medsift.update(library)
    client = client_for(library)
    assert result_of(client, library, client.post("/api/check")).json()["ok"]
    assert result_of(client, library, client.post("/api/reindex", json={})).json() == {"records": 4}
    assert result_of(client, library, client.post("/api/mesh")).json() == client.get("/api/mesh").json()
    assert client.post("/api/nightly", json={"update": True, "hour": 5}).json()["back_up"]
    assert client.get("/api/nightly").json()["hour"] == 5


def test_only_an_administrator_changes_the_data(site, library):
    medsift.update(library)
    client_for(library, account="administrator")
    client = client_for(library, account="member")
    bodies = {"fetch": {"pmids": [5]}, "nightly": {"update": True}}
    for name in ["update", "update/plan", "fetch", "mesh", "check", "reindex", "nightly"]:
        assert client.post(f"/api/{name}", json=bodies.get(name, {})).status_code == 403
    assert client.post("/data/sample").status_code == 403
    page = client.get("/data").text
    assert ("Only an administrator" in page, "Check what is new" in page) == (True, False)


def test_a_damaged_folder_is_checked_and_rebuilt_on_the_page(site, library, open_page):
    medsift.update(library)
    for stream in library.folder.streams.iterdir():
        stream.unlink()
    page = open_page(Library(library.path))
    page.goto("/data")
    coverage = page.get_by_role("region", name="Coverage")
    expect(coverage.get_by_role("alert")).to_be_visible()
    page.get_by_role("button", name="Check the files").click()
    expect(page.get_by_text("The check found damage.")).to_be_visible()
    page.get_by_role("button", name="Rebuild the index").click()
    expect(coverage).to_contain_text("The whole baseline of 2026.")


@pytest.mark.parametrize("reloads", [False, True])
def test_the_first_run_gets_the_sample(library, open_page, tmp_path, monkeypatch, reloads):
    files = [write_xml(tmp_path / name, [article(n)]) for n, name in enumerate(demo.DEMO_FILE_SHA256, 1)]
    downloaded = threading.Event()
    monkeypatch.setattr(demo, "demo_files", lambda: downloaded.wait(60) and files)
    page = open_page(library)
    page.goto("/")
    page.get_by_role("button", name="Try the sample").click()
    expect(page.get_by_role("region", name="Progress")).to_be_visible()
    downloaded.set()
    expect(page.get_by_text("The sample is ready, with 2 records.")).to_be_visible()
    if reloads:
        page.reload()
        expect(page.get_by_role("region", name="Coverage")).to_be_visible()
    page.get_by_role("link", name="Start searching").click()
    expect(page.get_by_text("A sample of 2 records")).to_be_visible()


def test_the_first_run_gets_recent_years(site, library, open_page):
    year = date.today().year
    site.add("updatefiles", "26n0004", [article(40, date=year - 2), article(41, date=year - 1)])
    page = open_page(library)
    page.goto("/data")
    recent = page.get_by_role("region", name="Recent years")
    figures = recent.locator("dl").text_content()
    recent.get_by_label("How far back").select_option(label=f"Published in {year - 1} or later")
    expect(recent.locator("dl")).not_to_have_text(figures)
    recent.get_by_role("button", name="Get recent years").click()
    recent.get_by_role("button", name="Start the update").click()
    expect(page.get_by_text("The index holds 1 record")).to_be_visible()
    assert library.snapshot().pmids().tolist() == [41]


def test_the_first_run_gets_one_subject_and_remembers_it_through_a_cancel(site, library, open_page):
    page = open_page(library)
    page.goto("/data")
    subject = page.get_by_role("region", name="My subject")
    subject.get_by_label("The search for your subject").fill("asthma[mh]")
    subject.get_by_label("How far back").select_option(label="About the last 5 years")
    subject.get_by_role("button", name="Get my subject").click()
    subject.get_by_role("button", name="Use this search").click()
    expect(subject).to_contain_text("Only records that match asthma[mh] OR asthma*[tiab] are kept.")

    site.misbehave("baseline/pubmed26n0002.xml.gz", "stall")
    subject.get_by_role("button", name="Start the update").click()
    expect(page.get_by_text("0 of 3 files")).to_be_visible()
    page.reload()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("files: cancelled.")).to_be_visible()
    expect(subject).to_be_visible()
    page.reload()
    expect(subject.get_by_label("How far back")).to_have_value("275")

    subject.get_by_role("button", name="Get my subject").click()
    subject.get_by_role("button", name="Start the update").click()
    expect(page.get_by_text("The index holds 2 records.")).to_be_visible()
    page.reload()
    expect(page.get_by_role("region", name="Coverage")).to_contain_text("asthma[mh] OR asthma*[tiab]")
    expect(page.get_by_label("Bring the records up to date")).to_be_checked()


def test_the_page_updates_fetches_and_sets_the_night(site, library, open_page):
    medsift.update(library, latest=1)
    site.add("updatefiles", "26n0004", [article(40, revised="2026-02-04")])
    page = open_page(library)
    page.goto("/data")
    coverage = page.get_by_role("region", name="Coverage")
    page.get_by_role("button", name="Check what is new").click()
    page.get_by_role("button", name="Start the update").click()
    expect(page.get_by_text("1 file applied: 1 record added")).to_be_visible()
    expect(coverage).to_contain_text("Part of PubMed: 1 of the 2 baseline files of 2026.")
    expect(coverage).to_contain_text("4 Feb 2026")

    site.search_extra = "<QueryTranslation>&lt;b&gt;asthma</QueryTranslation>"
    page.get_by_label("Every record of a PubMed search").fill("asthma")
    page.get_by_role("button", name="Fetch the search").click()
    expect(page.get_by_text("PubMed searched for: <b>asthma")).to_be_visible()

    page.get_by_text("Or particular records").click()
    page.get_by_label("PMIDs, DOIs or PubMed links").fill("5, 6, 7")
    page.get_by_role("button", name="Fetch these records").click()
    expect(page.get_by_label("Not given by PubMed")).to_have_value("7")
    assert library.snapshot().pmids().tolist() == [5, 6, 20, 21, 30, 40]

    nightly(library, hour=22)  # as another tab would
    page.get_by_label("Back up the topics").uncheck()
    expect(page.get_by_label("Start at")).to_have_value("22")
    assert not nightly(library).back_up


def test_the_page_offers_the_rebuild_that_an_upgrade_needs(library, open_page, tmp_path):
    with tarfile.open(Path(__file__).parents[2] / "indexer/snapshot/format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    assert medsift.status(library).needs_rebuild
    page = open_page(library)
    page.goto("/data")
    page.get_by_role("button", name="Rebuild now").click()
    expect(page.get_by_text("is rebuilt.")).to_be_visible()
    expect(page.get_by_text("indexed by an earlier release")).to_be_hidden()
    assert not medsift.status(library).needs_rebuild
