"""A mirror of NLM on loopback whose synthetic files are made when they are asked for, and never stored.

The baseline's PMIDs rise evenly from 1 to 40 million. A day's update has a copy of the recent records:
half are new, half revise records from anywhere in the baseline, and 200 other records are deleted.
"""

import hashlib
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from isal import igzip
from numpy.typing import NDArray

from benchmarks.synthetic_files import OLD_RECORDS, RECENT_RECORDS, RECORDS_A_COPY, filled, template

HIGHEST_PMID = 40_000_000
DELETED_A_DAY = 200
_PATH = re.compile(r"/(baseline|updatefiles)/(?:pubmed26n(\d{4})\.xml\.gz(\.md5)?)?")
_TYPICAL_SIZE = "65M"


class SyntheticMirror:
    def __init__(self, records: int) -> None:
        self.baseline_files = -(-records // RECORDS_A_COPY)
        self.files_held = self.baseline_files  # the newest; updates revise only their records
        self.days = 0  # the update files on offer
        self._lock = threading.Lock()
        self._made = lru_cache(8)(self._make)

    def numbers(self, folder: str) -> range:
        end = self.baseline_files + 1
        return range(1, end) if folder == "baseline" else range(end, end + self.days)

    def file(self, number: int) -> bytes:
        with self._lock:
            return self._made(number)

    def _make(self, number: int) -> bytes:
        if number > self.baseline_files:
            return igzip.compress(self._update(number - self.baseline_files), 1)
        pmids = self._pmids((number - 1) * RECORDS_A_COPY + np.arange(RECORDS_A_COPY))
        return igzip.compress(filled(template(), number - 1, pmids.tolist()), 1)

    def _update(self, day: int) -> bytes:
        new = HIGHEST_PMID + day * RECENT_RECORDS + np.arange(RECENT_RECORDS // 2)
        touched = RECENT_RECORDS - len(new) + DELETED_A_DAY
        held = self.files_held * RECORDS_A_COPY
        first = self.baseline_files * RECORDS_A_COPY - held
        old = self._pmids(first + np.random.default_rng(day).choice(held, touched, False))
        deleted = b"".join(b'<PMID Version="1">%d</PMID>' % pmid for pmid in old[:DELETED_A_DAY])
        pmids, ending = (
            [*new, *np.sort(old[DELETED_A_DAY:])],
            b"<DeleteCitation>%b</DeleteCitation>" % deleted,
        )
        return filled(template()[OLD_RECORDS:], self.baseline_files + day, pmids, ending)

    def _pmids(self, places: NDArray[np.int64]) -> NDArray[np.int64]:
        total = self.baseline_files * RECORDS_A_COPY
        return 1 + places * max(HIGHEST_PMID, total) // total


@contextmanager
def mirror_at(mirror: SyntheticMirror) -> Iterator[str]:
    """Serve it, and yield the address."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if not (path := _PATH.fullmatch(self.path)):
                self.send_error(404)
                return
            body = _content(mirror, *path.groups())
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            with suppress(ConnectionError):  # the client may only have wanted the headers
                self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def _content(mirror: SyntheticMirror, folder: str, number: str | None, checksum: str | None) -> bytes:
    if number:
        file = mirror.file(int(number))
        return hashlib.md5(file, usedforsecurity=False).hexdigest().encode() if checksum else file
    names = (f"pubmed26n{number:04}.xml.gz" for number in mirror.numbers(folder))
    rows = "".join(f'<a href="{name}">{name}</a> 2026-01-01 12:00 {_TYPICAL_SIZE}\n' for name in names)
    return f"<html><h1>Index of /{folder}</h1><pre>{rows}</pre></html>".encode()
