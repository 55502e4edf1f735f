import re

import pytest

from medsift.library import Library
from medsift.topics.keeping.managing import create_topic
from medsift.topics.screening.judging import judge
from tests.support.browser import client_for
from web.accounts.credentials import MAX_WRONG_GUESSES, SESSION_COOKIE
from web.accounts.gate import MAX_BODY_BYTES, MAX_UPLOAD_BYTES
from web.accounts.shared_password import SharedPassword

PASSWORD = "correct hörse battery"
TICK = {"url": "/tray/judgements", "data": {"pmid": "1", "label": "relevant"}}


@pytest.fixture
def empty(tmp_path):
    return Library(tmp_path / "data")


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    return client_for(Library(tmp_path_factory.mktemp("local")))


@pytest.fixture
def shared_server(empty):
    return client_for(
        empty, PASSWORD, base_url="http://lab.example", client=("192.0.2.7", 1), follow_redirects=False
    )


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:8000", "127.0.0.1:8000", "[::1]:8000"])
def test_scripts_on_this_machine_need_no_token(local, host):
    assert local.get("/api/status", headers={"Host": host}).json()["records"] == 0
    assert local.post(**TICK, headers={"Host": host}).status_code == 200


@pytest.mark.parametrize(
    "host", ["evil.example", "localhost.evil.example", "127.0.0.1.evil.example", "a@localhost", "0.0.0.0", ""]
)
@pytest.mark.parametrize("path", ["/", "/api/status"])
def test_foreign_hosts_are_refused(local, host, path):
    assert local.get(path, headers={"Host": host}).status_code == 403


def test_another_machine_is_refused_whatever_host_it_names(empty):
    assert client_for(empty, client=("192.0.2.7", 1)).get("/api/status").status_code == 403


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "http://evil.example"}, 403),
        ({"Origin": "http://localhost:9999"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://localhost"}, 200),
        ({"Sec-Fetch-Site": "same-origin"}, 200),
    ],
)
def test_only_our_own_pages_may_write(local, headers, status):
    assert local.post(**TICK, headers=headers).status_code == status


def test_other_sites_may_link_to_a_page_but_not_load_it(local):
    def status(destination):
        return local.get(
            "/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": destination}
        ).status_code

    assert [status(each) for each in ("document", "image", "iframe", "empty")] == [200, 403, 403, 403]


def test_large_requests_are_refused_unread(local):
    def claim(size, content_type):
        return local.post("/api/rank", headers={"Content-Length": str(size), "Content-Type": content_type})

    refused = claim(MAX_BODY_BYTES + 1, "application/json")
    assert refused.status_code == 413
    assert "8 MB" in refused.json()["error"]
    assert claim(MAX_UPLOAD_BYTES + 1, "multipart/form-data; boundary=x").status_code == 413
    assert claim(MAX_BODY_BYTES + 1, "multipart/form-data; boundary=x").status_code != 413


def test_a_body_of_unstated_length_is_cut_off_at_the_limit(local):
    chunks = (b" " * (1 << 20) for _ in range(9))
    response = local.post("/api/rank", content=chunks, headers={"Content-Type": "application/json"})
    assert response.status_code == 413


@pytest.mark.parametrize("path", ["/", "/help", "/nowhere"])
def test_pages_load_nothing_from_another_host(local, path):
    response = local.get(path)
    policy = response.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    assets = re.findall(r'<(?:script|link|img)\b[^>]*(?:src|href)="([^"]+)"', response.text)
    assert assets
    assert {local.get(asset).status_code for asset in assets if asset.startswith("/static/")} == {200}
    assert all(asset.startswith("/static/") for asset in assets)


def test_the_schema_describes_the_api_and_nothing_else(local):
    paths = local.get("/api/openapi.json").json()["paths"]
    assert {"/api/status", "/api/search", "/api/rank"} <= set(paths)
    assert all(path.startswith("/api/") for path in paths)


def test_nothing_is_readable_or_writable_without_the_password(shared_server, local):
    routes = [
        (method, re.sub(r"\{[^}]+\}", "1", path))
        for path, methods in local.get("/api/openapi.json").json()["paths"].items()
        for method in methods
    ]
    assert {shared_server.request(method, path).status_code for method, path in routes} == {401}
    for path in ["/", "/records/1", "/topics", "/data", "/download?q=a&format=pmid", "/help"]:
        assert shared_server.get(path).headers["Location"].startswith("/sign-in?back=")
    assert shared_server.get("/api/openapi.json").status_code == 401
    assert shared_server.get("/static/%2e%2e/app.py").status_code == 404
    assert shared_server.post(**TICK, headers={"HX-Request": "true"}).status_code == 401
    assert "Topics" not in shared_server.get("/sign-in").text


def test_scripts_send_the_password_as_a_token(shared_server):
    def status(authorization):
        return shared_server.get("/api/status", headers={"Authorization": authorization.encode()}).status_code

    assert status(f"Bearer {PASSWORD}") == 200
    assert shared_server.get("/api/status", auth=("anyone", PASSWORD)).status_code == 200
    assert {status(each) for each in ("Bearer wrong", "Bearer", "Basic ü", "Basic Og==", PASSWORD)} == {401}


def test_signing_in_and_out(shared_server):
    assert shared_server.post("/sign-in", data={"password": "wrong"}).status_code == 401
    response = shared_server.post("/sign-in", data={"password": PASSWORD, "back": "/?q=a+b"})
    assert response.headers["Location"] == "/?q=a+b"
    assert "HttpOnly" in response.headers["Set-Cookie"]
    assert shared_server.get("/data").status_code == 200
    assert shared_server.post(**TICK, headers={"Origin": "http://evil.example"}).status_code == 403
    shared_server.post("/sign-out")
    assert shared_server.get("/data").status_code == 303


@pytest.mark.parametrize(
    "back", ["//evil.example", "/\\evil.example", "https://evil.example", "/\t/evil.example"]
)
def test_signing_in_never_leads_to_another_site(shared_server, back):
    assert (
        shared_server.post("/sign-in", data={"password": PASSWORD, "back": back}).headers["Location"] == "/"
    )


def test_sessions_outlive_a_restart_but_not_their_time_or_a_new_password(shared_server, empty):
    def status(cookie):
        return shared_server.get("/api/status", headers={"Cookie": f"{SESSION_COOKIE}={cookie}"}).status_code

    session = SharedPassword(PASSWORD, empty.path).new_session()
    assert status(session) == 200
    assert status("9" + session) == 401
    assert status(SharedPassword(PASSWORD, empty.path).new_session(lifetime=-1)) == 401
    assert status(SharedPassword("an earlier password", empty.path).new_session()) == 401


def test_a_feed_key_opens_that_feed_and_nothing_else(library):
    shared_server = client_for(library, PASSWORD, base_url="http://lab.example", follow_redirects=False)
    first, second = (create_topic(library, name).id for name in ("First", "Second"))
    for topic in (first, second):
        judge(library, topic, library.snapshot().sample(2), "relevant")
    page = shared_server.get(f"/topics/{first}/new", auth=("", PASSWORD)).text
    key = re.search(rf"http://lab\.example/topics/{first}/new\.atom\?key=(\w+)", page)[1]

    def status(path, **options):
        return shared_server.get(path, **options).status_code

    assert status(f"/topics/{first}/new.atom?key={key}") == 200
    assert status(f"/topics/{second}/new.atom", auth=("reader", PASSWORD)) == 200
    assert status(f"/topics/{first}/new.atom") == status(f"/topics/{second}/new.atom?key={key}") == 401
    assert status(f"/api/status?key={key}") == 401
    assert status(f"/topics/{first}?key={key}") == 303


def test_guessing_is_slowed_down(shared_server):
    guesses = [shared_server.get("/api/status", auth=("", str(n))) for n in range(MAX_WRONG_GUESSES + 1)]
    assert [guess.status_code for guess in guesses] == [401] * MAX_WRONG_GUESSES + [429]
    assert shared_server.post("/sign-in", data={"password": PASSWORD}).status_code == 429
