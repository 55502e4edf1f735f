"""Every kind of write, while other processes have the folder's files open. On Windows that is in the way."""

import os
import re
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager

import httpx
import pytest

import medsift
from medsift.data.nightly import look_after_files
from medsift.library import Library
from medsift.topics.screening.judging import judge
from tests.support.mesh import write_mesh
from tests.support.records import article, library_of

COMMAND = [sys.executable, "-c", "from medsift.cli.main import run; run()"]
# It holds each file for a moment, and goes round and round.
SCANNER = """
import contextlib, os, sys, time
while True:
    for folder, _, names in os.walk(sys.argv[1]):
        for name in names:
            with contextlib.suppress(OSError), open(os.path.join(folder, name), "rb") as file:
                time.sleep(0.01)
"""


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def busy_server(folder):
    """Gives the answers so far, as (status, text)."""
    answers, stop = [], threading.Event()

    def ask(address):
        with httpx.Client(base_url=address, trust_env=False, timeout=120) as client:
            while not stop.is_set():
                for path, body in (("search", {"q": "zinc"}), ("rank", {"examples": [10]})):
                    answer = client.post(f"/api/{path}", json=body)
                    answers.append((answer.status_code, answer.text))
                client.get("/api/topics").raise_for_status()

    with running([*COMMAND, "serve", "--port", "0", "--data", folder], stderr=subprocess.PIPE) as server:
        address = re.search(r"http://127\.0\.0\.1:\d+/", server.stderr.readline().decode())[0]
        (asking := threading.Thread(target=ask, args=[address])).start()
        while asking.is_alive() and not answers:
            stop.wait(0.1)
        try:
            yield answers
            assert asking.is_alive()
        finally:
            stop.set()
            asking.join()


def zinc(*pmids):
    return [article(pmid, f"Zinc study {pmid}") for pmid in pmids]


def test_every_write_succeeds_beside_a_server_and_a_virus_scanner(nlm, tmp_path):
    library = Library(tmp_path / "Données de Zoë #1 100%")
    nlm.add("baseline", "26n0001", zinc(10, 11, 12))
    nlm.add("updatefiles", "26n0002", zinc(13))
    medsift.update(library)
    medsift.create_topic(library, "Zinc")
    judge(library, "Zinc", [10], "relevant")
    with busy_server(library.path) as answers, running([sys.executable, "-c", SCANNER, library.path]):
        for number in range(3, 23):  # enough for small segments to be merged
            nlm.add("updatefiles", f"26n{number:04}", zinc(100 + number, 11), deleted=[99 + number])
            medsift.update(library)
        assert library.snapshot().pmids().tolist() == [10, 11, 12, 13, 122]
        assert len(library.snapshot().segments) < 20
        medsift.reindex(library)
        for _ in range(2):
            medsift.load_mesh(library, write_mesh(tmp_path))
        shutil.rmtree(nlm.root)
        nlm.add("baseline", "27n0001", zinc(10, 11, 12, 13, 122))
        nlm.add("updatefiles", "27n0002", zinc(200))
        medsift.update(library)
        medsift.back_up_topics(library, backup := tmp_path / "copy.sqlite")
        judge(library, "Zinc", [11], "relevant")
        medsift.restore(library, backup)
    assert {answer for answer in answers if answer[0] != 200} == set()
    assert medsift.search(library, "zinc").count == 6
    assert [row.pmid for row in medsift.list_judgements(library, "Zinc").results] == [10]
    assert medsift.check(library).ok

    look_after_files(library)
    segments = {segment.files.name for segment in library.snapshot().segments}
    assert {path.stem for path in library.path.glob("*/*.records")} == segments
    assert len(list(library.folder.search.iterdir())) == 1


@pytest.mark.parametrize("encoding", ["cp1252", "cp437", "ascii"])
def test_a_pipe_gets_utf_8_whatever_the_system_prefers(tmp_path, encoding):
    library = library_of(tmp_path / "mes données", [article(1, "TNF-α in Łódź")])
    for arguments in (["show", "1"], ["export", "tnf", "--format", "csv"]):
        done = subprocess.run(
            [*COMMAND, *arguments, "--data", library.path],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=os.environ | {"PYTHONIOENCODING": encoding},
        )
        assert done.returncode == 0, done.stderr
        assert "TNF-α in Łódź" in done.stdout.decode() and b"\r\r" not in done.stdout
