import threading

import orjson
import pytest
from playwright.sync_api import expect

from indexer.errors import NotFoundError
from medsift.analysis.evaluate import evaluate
from medsift.analysis.requests import EvaluateRequest
from medsift.analysis.running import analysis_answer, kept_analyses, start_analysis
from medsift.jobs import MAX_RUNNING, jobs_of
from medsift.library import Library
from medsift.topics.screening.judging import judge
from tests.support.analysis import hits, jats
from tests.support.browser import client_for

ABSENT = range(999_000_001, 999_000_041)


@pytest.fixture(scope="module")
def covid(small_library):
    return hits(small_library, "covid*[ti]")[:13]


@pytest.fixture(scope="module")
def cattle(small_library):
    return hits(small_library, "cattle[mh]")[:13]


def lines(pmids):
    return "\n".join(map(str, pmids))


def test_the_api_answers_as_the_library_does_and_serves_the_files_after_a_restart(library, covid):
    options = {"negatives": 50, "folds": 2, "compare": ["smoothing"]}
    reply = client_for(library).post("/api/evaluate", json={"examples": covid, **options})
    assert reply.json() == orjson.loads(orjson.dumps(evaluate(library, covid, **options)))
    client, job = client_for(Library(library.path)), reply.headers["Medsift-Job"]
    files = f"/api/analyses/{job}"
    assert client.get(files).json() == reply.json()
    assert "<h1>Evaluation of the examples" in client.get(f"{files}/report").text
    assert "Save the report" in client.get(f"/analyse/reports/{job}").text
    assert "\ntitle,covid," in client.get(f"{files}/weights").text
    assert client.get(f"{files}/decisions").status_code == 404
    assert "<h1>Not found" in client.get(f"/analyse/reports/{'0' * 16}/report").text

    refused = client.post("/api/evaluate", json={"examples": covid[:1]})
    assert (refused.status_code, refused.json()["error"][:16]) == (400, "Too few examples")


def test_a_report_is_read_only_by_the_account_that_made_it(library, covid):
    own, other = library.for_account("a"), library.for_account("b")
    job = jobs_of(own).wait(start_analysis(own, EvaluateRequest(examples=covid, negatives=10, folds=2)).id)
    assert [kept.id for kept in kept_analyses(own)] == [job.id]
    assert kept_analyses(other) == []
    with pytest.raises(NotFoundError):
        analysis_answer(other, job.id)


def test_the_api_runs_triage_and_drift_in_the_background_too(library, covid, cattle):
    client = client_for(library)
    request = {"examples": covid[1:], "irrelevant": cattle[1:], "candidates": [covid[0], cattle[0]]}
    request |= {"classifier": "odds-svm", "full_texts": [jats(covid[0], "text")]}
    started = client.post("/api/triage?background=true", json=request)
    assert started.status_code == 202
    job = jobs_of(library).wait(started.json()["id"]).id
    assert "full text of 1 of 26" in client.get(f"/api/jobs/{job}/result").json()["notices"][0]
    assert client_for(Library(library.path)).get(f"/api/analyses/{job}/kept").text.split() == [str(covid[0])]
    assert client.post("/api/triage", json=request | {"full_text": "."}).status_code in (400, 422)

    reply = client.post("/api/drift", json={"examples": covid + cattle, "negatives": 50})
    assert reply.json()["drifted"]
    assert "covid" in [change["name"] for change in reply.json()["came"][:3]]
    restarted = client_for(Library(library.path))
    assert restarted.get(f"/api/analyses/{reply.headers['Medsift-Job']}").json() == reply.json()


def test_each_analysis_runs_in_the_page(open_page, library, covid, cattle):
    judge(library, "tray", covid[1:], "relevant")
    page = open_page(library)
    page.goto("/analyse")
    page.get_by_text("Advanced").click()
    page.get_by_label("Folds").fill("2")
    page.get_by_role("button", name="Evaluate").dblclick()
    expect(page.locator(".headline")).to_contain_text("papers")
    assert len(jobs_of(library).statuses()) == 1
    with page.expect_download() as download:
        page.get_by_role("link", name="Save the report").click()
    assert page.locator(".headline").inner_text() in download.value.path().read_text("utf-8")

    page.get_by_role("link", name="Triage", exact=True).click()
    page.get_by_label("Decide on").select_option("list")
    page.locator("[name=candidates_pasted]").fill(lines([covid[0], cattle[0], *ABSENT]))
    page.locator("[name=optimise]").select_option("f1")
    page.get_by_role("button", name="Triage").click()
    expect(page.get_by_role("alert")).to_contain_text("Too few irrelevant examples")
    upload = {"name": "no.txt", "mimeType": "text/plain", "buffer": lines(cattle[1:]).encode()}
    page.locator("[name=irrelevant_file]").set_input_files(upload)
    page.get_by_role("button", name="Triage").click()
    expect(page.locator(".headline")).to_contain_text("Keep 1 of 2.")
    expect(page.locator("#outcome [name=pmids]")).to_have_value(" ".join(map(str, ABSENT)))
    expect(page.get_by_role("button", name="Fetch from PubMed")).to_be_visible()
    expect(page.locator(".report")).to_contain_text(" ".join(map(str, ABSENT)))

    page.get_by_role("link", name="Drift").click()
    page.locator("[name=topic]").select_option("")
    page.locator("[name=pasted]").fill(lines(covid + cattle))
    page.get_by_text("Other periods and sampling").click()
    page.get_by_label("Random records").fill("50")
    page.get_by_role("button", name="Measure drift").click()
    expect(page.locator(".headline")).to_contain_text("The topic has drifted")

    page.reload()
    expect(page.locator(".headline")).to_contain_text("The topic has drifted")
    page.get_by_role("link", name="New analysis").click()
    page.get_by_role("link", name="Evaluation of the tray").click()
    expect(page.locator(".headline")).to_contain_text("papers")


def test_an_analysis_can_be_cancelled_and_holds_up_no_search(open_page, library, covid):
    judge(library, "tray", covid, "relevant")
    released = threading.Event()
    for _ in range(MAX_RUNNING):
        jobs_of(library).start("test", "Holding a turn", lambda progress: released.wait())
    try:
        page = open_page(library)
        page.goto("/analyse")
        page.get_by_role("button", name="Evaluate").click()
        expect(page.get_by_role("progressbar")).to_be_visible()
        assert page.request.get("/api/search?q=covid").json()["count"] > 0
        page.get_by_role("button", name="Cancel").click()
        expect(page.locator("#outcome")).to_contain_text("cancelled")
    finally:
        released.set()
