import random
import time

import pytest

from indexer.errors import UserError
from indexer.nlm import archive as archive_module
from indexer.nlm import connection
from indexer.nlm.archive import Listed, open_archive, parse_listing
from indexer.nlm.downloads import FILES_AHEAD, download_ahead
from indexer.progress import Cancelled
from tests.support.nlm_server import ERROR_PAGE, publish

FILE = Listed("baseline/", "pubmed26n0001.xml.gz", None)
CONTENT = random.Random(0).randbytes(200_000)


@pytest.fixture
def server(nlm):
    publish(nlm.root, FILE.path, CONTENT)
    return nlm


@pytest.fixture
def archive(server):
    archive = open_archive(server.url)
    yield archive
    archive.close()


@pytest.mark.parametrize("fault", ["cut", "garble", "hang up", "error page", ERROR_PAGE, 429, 500, 503])
def test_every_request_survives_a_passing_fault(server, archive, tmp_path, fault):
    for path in ["baseline/", FILE.path, f"{FILE.path}.md5"]:
        server.misbehave(path, fault)
    assert [file.name for file in archive.listing("baseline/")] == [FILE.name, f"{FILE.name}.md5"]
    assert archive.obtain(FILE, tmp_path).read_bytes() == CONTENT
    assert not any(server.faults.values())


@pytest.mark.parametrize("honours_ranges", [True, False])
def test_a_cut_download_goes_on_where_it_stopped(server, archive, tmp_path, honours_ranges):
    server.honours_ranges = honours_ranges
    server.misbehave(FILE.path, "cut")
    assert archive.obtain(FILE, tmp_path).read_bytes() == CONTENT
    assert [headers["Range"] for path, headers, *_ in server.requests if path == FILE.path] == [
        None,
        "bytes=100000-",
    ]


@pytest.mark.parametrize(
    ("left", "downloads"),
    [(CONTENT, 0), (CONTENT[:999], 1), (b"junk", 2), (CONTENT + b"junk", 2)],
    ids=["whole", "start", "junk", "too long"],
)
def test_what_an_earlier_run_left_is_used_only_if_sound(server, archive, tmp_path, left, downloads):
    (tmp_path / FILE.name).write_bytes(left)
    assert archive.obtain(FILE, tmp_path).read_bytes() == CONTENT
    assert len(server.paths(".gz")) == downloads


@pytest.mark.parametrize(
    ("fault", "message", "tries"),
    [
        ("garble", "does not match its MD5", 3),
        (503, "HTTP 503", 8),
        (404, "HTTP 404", 1),
        ("error page", "web page", 8),
    ],
)
def test_a_lasting_fault_is_named(server, archive, tmp_path, fault, message, tries):
    server.misbehave(FILE.path, *[fault] * 20)
    with pytest.raises(UserError, match=f"{FILE.name}.*{message}"):
        archive.obtain(FILE, tmp_path)
    assert len(server.paths(".gz")) == tries
    assert not (tmp_path / FILE.name).exists()


def test_waits_grow_and_follow_retry_after(server, archive, tmp_path, monkeypatch):
    waits = []
    monkeypatch.setattr(connection, "BACK_OFF_SECONDS", (1, 2, 4, 8))
    monkeypatch.setattr(connection.Connection, "pause", lambda self, seconds: waits.append(seconds))
    server.misbehave(FILE.path, 503, 503, (429, {"Retry-After": "30"}), (429, {"Retry-After": "99999"}))
    archive.obtain(FILE, tmp_path)
    assert [wait for wait in waits if wait] == [1, 2, 30, connection.MAX_RETRY_AFTER_SECONDS]


def test_an_error_page_never_passes_for_an_empty_listing(server, archive):
    server.misbehave("baseline/", *["error page"] * 9)
    with pytest.raises(UserError, match="not a whole list of files"):
        archive.listing("baseline/")
    (server.root / "updatefiles").mkdir()
    assert archive.listing("updatefiles/") == []
    assert archive.listing("mesh/") is None


def test_redirects_are_followed_only_within_the_host(server, archive, tmp_path):
    publish(server.root, "moved.gz", CONTENT)
    server.misbehave(FILE.path, (302, {"Location": "/moved.gz"}))
    assert archive.obtain(FILE, tmp_path).read_bytes() == CONTENT
    server.misbehave("baseline/", (302, {"Location": f"http://localhost:{server.server_port}/elsewhere"}))
    with pytest.raises(UserError, match="another host"):
        archive.listing("baseline/")
    assert server.paths("elsewhere") == []


def test_a_file_past_the_limit_is_refused(archive, tmp_path, monkeypatch):
    monkeypatch.setattr(archive_module, "MAX_FILE_BYTES", 1000)
    with pytest.raises(UserError, match="past the limit"):
        archive.obtain(FILE, tmp_path)


def test_a_password_in_the_address_is_sent_but_not_shown(server, tmp_path):
    archive = open_archive(server.url.replace("//", "//lab:secret@"))
    server.misbehave(FILE.path, 403)
    with pytest.raises(UserError, match="403") as refusal:
        archive.obtain(FILE, tmp_path)
    assert "secret" not in str(refusal.value) + archive.address
    assert server.requests[0][1]["Authorization"].startswith("Basic ")


def test_a_folder_is_checked_and_read_in_place(server, tmp_path):
    archive = open_archive(str(server.root))
    assert archive.obtain(FILE, tmp_path) == server.root / FILE.path
    (server.root / FILE.path).write_bytes(b"other")
    with pytest.raises(UserError, match="does not match its MD5"):
        archive.obtain(FILE, tmp_path)


@pytest.mark.parametrize(
    "address", ["ftp://127.0.0.1/pubmed", "http://", "http://127.0.0.1:port", "no/such/folder"]
)
def test_an_address_that_cannot_work_is_refused(address):
    with pytest.raises(UserError, match="address"):
        open_archive(address)


@pytest.mark.parametrize(
    ("row", "size"),
    [
        ('<a href="NAME">NAME</a>     2026-01-29 14:48   19M  \n', 19 << 20),
        ('<a href="NAME">NAME</a>     29-Jan-2026 14:48       19923456\r\n', 19923456),
        ('<td><a href="NAME">NAME</a></td><td align="right">2026-01-29 14:48  </td><td>1.5K</td>', 1536),
        ('<li><a href="NAME">NAME</a></li>', None),
        ("<A HREF='/pubmed/../baseline/NAME'>NAME</A>", None),
    ],
)
def test_listings_of_common_servers(row, size):
    page = '<a href="?C=N;O=D">Name</a><a href="/pubmed/">Parent Directory</a>' + row.replace(
        "NAME", FILE.name
    )
    assert parse_listing(page, "baseline/") == [FILE._replace(size=size)]


def test_files_download_ahead_but_only_so_far(server, archive, tmp_path):
    files = [Listed("baseline/", f"pubmed26n{number:04}.xml.gz", None) for number in range(1, 9)]
    for file in files:
        publish(server.root, file.path, file.name.encode())
    paths = download_ahead(archive, files, tmp_path, lambda: None)
    first = next(paths)
    deadline = time.monotonic() + 20
    while len(server.paths(".gz")) <= FILES_AHEAD and time.monotonic() < deadline:
        time.sleep(0.01)
    time.sleep(0.05)
    assert len(server.paths(".gz")) == 1 + FILES_AHEAD
    assert [path.read_text() for path in [first, *paths]] == [file.name for file in files]


def test_a_stalled_download_can_be_cancelled(server, archive, tmp_path):
    def cancel_once_stalled():
        if server.paths(".gz"):
            raise Cancelled

    server.misbehave(FILE.path, "stall")
    with pytest.raises(Cancelled):
        next(download_ahead(archive, [FILE], tmp_path, cancel_once_stalled))
