from tests.support.browser import client_for
from tests.support.records import add
from tests.support.topics import asthma_article, labels, outside_paper, ris


def test_a_topics_life_through_the_api(subjects):
    client = client_for(subjects)

    def call(method, path, json=None, **options):
        return client.request(method, f"/api/topics{path}", json=json, **options).raise_for_status()

    call("POST", "/tray/judgements", {"pmids": [201], "label": "relevant"})
    assert call("POST", "", {"name": "Gout", "from_tray": True}).json()["counts"]["relevant"] == 1
    call("PATCH", "/gout/settings", {"query": "gout"})
    imported = call("POST", "/2/import?label=irrelevant", files={"file": b"202\n201"}).json()
    assert [conflict["pmid"] for conflict in imported["conflicts"]] == [201]
    assert call("GET", "/2/ranking?limit=all").json()["count"] == 38
    call("POST", "/2/undo", {"change": imported["change"]})
    call("POST", "/2/notes", {"pmid": 201, "note": "First", "by": "Ben"})
    assert call("GET", "/2/history?pmid=201").json()["changes"][0]["made_by"] == "Ben"
    assert call("POST", "/2/sample", {"size": 5}).json()["bound"]["unread"] == 5
    assert call("POST", "/2/runs", {"limit": 3}).json()["number"] == 1
    assert call("GET", "/2/runs/1/compare").json()["shared"] == 3
    assert call("GET", "/2/runs/1/download").headers["content-type"] == "application/zip"
    assert call("GET", "/2/export?format=pmid").text == "201\n"
    moved = call("POST", "/unpack", files={"file": call("GET", "/2/pack").content}).json()
    assert labels(subjects, moved["id"]) == {201: "relevant"}
    assert call("GET", "-backup").content.startswith(b"SQLite format 3")

    add(subjects, [asthma_article(300)], deleted=[101])
    news = call("GET", "/1/new").json()
    assert [result["pmid"] for result in news["results"]] == [300]
    assert "t300" in call("GET", "/1/digest?format=txt").text
    call("POST", "/1/mark-read", {"up_to": news["up_to"]})
    assert call("GET", "/1/new").json()["count"] == 0
    assert call("POST", "/1/upkeep/dismiss", {}).json()["notices"][0]["dismissed"]


def test_a_review_through_the_api(subjects):
    ana, ben, cy = (client_for(subjects, account=name) for name in ("ana", "ben", "cy"))

    def call(client, method, path, json=None, **options):
        return client.request(method, f"/api/topics/2{path}", json=json, **options).raise_for_status().json()

    for _ in range(2):
        assert ana.post("/api/topics", json={"name": "Review", "request_id": "a"}).json()["id"] == 2
    call(ana, "PATCH", "/members", {"add": ["ben"]})
    call(ana, "PATCH", "/settings", {"screeners": 2, "stages": 2, "blind": "abstract"})
    files = {"file": ris(outside_paper(1), outside_paper(1)).encode()}
    assert call(ana, "POST", "/import?label=unscreened&source=Embase", files=files)["unscreened"] == 1
    (listed,) = call(ana, "GET", "/ranking")["results"]
    assert (listed["pmid"], call(ana, "GET", "/duplicates")["merged"][0][1]["paper"]) == (None, listed["id"])
    assert call(ana, "GET", "/ranking?source=search&q=budesonide&in_sources=true")["count"] == 1
    assert call(ana, "GET", f"/ranking?skip={listed['id']}&skip=5")["results"] == []
    for client, label in ((ana, "relevant"), (ben, "irrelevant")):
        saved = call(client, "POST", "/judgements", {"pmids": [listed["id"]], "label": label})
        assert (sum(saved["counts"].values()), saved["counts"][label]) == (1, 1)
    refused = (ben.post("/api/topics/2/unblind"), cy.get("/api/topics/2"), ben.get("/api/topics/2/conflicts"))
    assert [reply.status_code for reply in refused] == [403, 404, 400]
    call(ana, "POST", "/unblind")
    (conflict,) = call(ben, "GET", "/conflicts")["results"]
    assert [vote["judge"] for vote in conflict["votes"]] == ["ana", "ben"]
    call(ana, "POST", "/sources/search", {"query": "gout"})
    call(ana, "POST", "/texts", {"texts": ["Urate in rats"]})
    assert call(ben, "GET", "/progress")["prisma"]["identified_by_source"] == {"Embase": 2, "PubMed": 40}


def test_bad_requests_get_a_message(subjects):
    client, huge = client_for(subjects), 10**30
    for method, path, body, status in [
        ("GET", "/nothing", None, 404),
        ("GET", f"/{huge}", None, 404),
        ("GET", f"/1/runs/{huge}", None, 404),
        ("GET", f"/1/history?pmid={huge}", None, 400),
        ("GET", "/1/export?format=doc", None, 400),
        ("GET", "/1/ranking?source=search&q=(", None, 400),
        ("POST", "/1/judgements", {"pmids": [huge], "label": "seen"}, 400),
        ("POST", "/1/judgements", {"pmids": [103]}, 400),
        ("POST", "/1/undo", {"change": huge}, 404),
        ("POST", "/1/runs", {"limit": 0}, 400),
        ("GET", "/1/judgements?lable=seen", None, 400),
        ("POST", "/1/notes", {"pmid": 101, "notes": "x"}, 400),
        ("POST", "/1/judgements", {"pmids": [101], "label": "seen", "topic": 2}, 400),
        ("PATCH", "/1/settings", {"screeners": 3}, 400),
        ("POST", "/1/duplicates/merge", {"ids": [101]}, 400),
        ("POST", "/tray/archive", None, 400),
    ]:
        reply = client.request(method, f"/api/topics{path}", json=body)
        assert (path, reply.status_code, "error" in reply.json()) == (path, status, True)
    assert client.get(f"/api/topics/1/judgements?limit=all&offset={10**12}").json()["results"] == []
