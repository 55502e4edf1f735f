"""No request takes the server. Searches are held on their way into Tantivy, so nothing here is timed."""

import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.parse import urlsplit

import httpx
import pytest

from indexer import turns
from indexer.documents import searcher
from indexer.turns import Abandoned, Turns, never_paused_while, pace, taking_turns
from tests.support.browser import live_server
from web import app

HEAVY = "/api/export?q=cell*&format=pmid&sort=best_match"


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class HeldSearches:
    """Each search counts as heavy, and lasts until `released` is set."""

    def __init__(self, monkeypatch):
        self.turns, self.released, self.begun = Turns(2), threading.Event(), []
        monkeypatch.setattr(turns, "LAPSE_SECONDS", 600)
        monkeypatch.setattr(turns, "TURN_SECONDS", 600)
        monkeypatch.setattr(turns, "FREE_SECONDS", 600)
        monkeypatch.setattr(app, "Turns", lambda count: self.turns)
        monkeypatch.setattr(searcher, "pace", self._pace)

    def _pace(self):
        pace(heavy=True)
        if ticket := turns._ticket.get():
            self.begun.append(ticket)
            self.released.wait()


@pytest.fixture
def held(monkeypatch, library):
    library.snapshot()  # opening it is a search too
    held = HeldSearches(monkeypatch)
    with (
        live_server(library) as held.address,
        httpx.Client(base_url=held.address, timeout=120, trust_env=False) as held.client,
    ):
        try:
            yield held
        finally:
            held.released.set()


@contextmanager
def connection(address, path):
    with socket.create_connection(("127.0.0.1", urlsplit(address).port)) as connected:
        connected.sendall(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        yield connected


def test_judging_and_small_requests_go_on_beside_any_number_of_heavy_ones(held, library):
    pmid, asked = int(library.snapshot().pmids()[0]), 2 + turns.MOST_WAITING + 10
    with ThreadPoolExecutor(asked) as pool:
        try:
            answers = [pool.submit(held.client.get, HEAVY) for _ in range(asked)]
            until(lambda: sum(answer.done() for answer in answers) == 10)
            assert (len(held.begun), len(held.turns.waiting)) == (2, turns.MOST_WAITING)
            judgement = {"pmids": [pmid], "label": "relevant"}
            assert held.client.post("/api/topics/tray/judgements", json=judgement).status_code == 200
            assert held.client.get("/api/jobs").status_code == 200
        finally:
            held.released.set()
    statuses = [answer.result().status_code for answer in answers]
    assert sorted(statuses) == [200] * (asked - 10) + [503] * 10
    assert not held.turns.holders and not held.turns.waiting


def test_work_stops_when_its_client_leaves(held, caplog):
    with connection(held.address, HEAVY), connection(held.address, HEAVY):
        until(lambda: len(held.begun) == 2)
        with connection(held.address, HEAVY):
            until(lambda: held.turns.waiting)
        until(lambda: not held.turns.waiting)
    until(lambda: all(ticket.is_abandoned for ticket in held.begun))
    held.released.set()
    until(lambda: not held.turns.holders)
    assert len(held.begun) == 2
    assert held.client.get(HEAVY.replace("cell", "pati")).text and len(held.begun) > 3  # it has several steps
    assert not caplog.records


def test_a_download_that_nobody_reads_keeps_no_turn(held):
    held.released.set()
    export = "/api/export?q=all[sb]&format=jsonl"
    with connection(held.address, export) as first, connection(held.address, export) as second:
        assert first.recv(12) == second.recv(12) == b"HTTP/1.1 200"
        assert held.client.get(HEAVY).status_code == 200


@pytest.mark.parametrize("limit", ["TURN_SECONDS", "LAPSE_SECONDS"])
def test_a_turn_passes_on_when_it_is_over_or_its_holder_is_stuck(monkeypatch, limit):
    monkeypatch.setattr(turns, "LAPSE_SECONDS", 600)
    monkeypatch.setattr(turns, limit, 0.01)
    shared, served = Turns(1), threading.Event()

    def other():
        with taking_turns(shared):
            pace(heavy=True)
            served.set()

    with taking_turns(shared):
        pace(heavy=True)
        threading.Thread(target=other, daemon=True).start()
        until(lambda: (limit == "TURN_SECONDS" and pace()) or served.is_set())


def test_the_holder_of_a_lock_is_stopped_but_never_paused():
    with taking_turns(Turns(0)) as ticket, never_paused_while(lambda: True):
        pace(heavy=True)
        ticket.abandon()
        with pytest.raises(Abandoned):
            pace()
