"""The scale benchmark's exports, at two sizes, with memory watched from before the request."""

import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread
from typing import Any

import httpx
import psutil

from benchmarks.common import private_memory
from benchmarks.serving import COMMAND, serving
from indexer.search.hits import Order
from medsift.library import Library

SHARES = (1 / 16, 1 / 2)  # of the records
KINDS_OF_ORDER = ("", Order.BEST_MATCH, Order.DATE, Order.TITLE)  # journals and authors sort as titles do
WHOLE_RECORDS = (50_000, 300_000)


@contextmanager
def peak_memory(pid: int) -> Iterator[dict[str, int]]:
    """Fills in the process's megabytes, apart from mapped files: at the start, and at their most."""
    process, over = psutil.Process(pid), Event()
    figures = dict.fromkeys(("start_mb", "peak_mb"), private_memory(process) >> 20)

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            while not over.wait(0.02):
                figures["peak_mb"] = max(figures["peak_mb"], private_memory(process) >> 20)

    Thread(target=watch, daemon=True).start()
    try:
        yield figures
    finally:
        over.set()


def measure_exports(library: Library) -> list[dict[str, Any]]:
    """In a server of their own, so that no memory that other work has freed can hide theirs."""
    pmids = library.snapshot().pmids()
    ranges = [f"1:{pmids[int(share * len(pmids)) - 1]}[pmid]" for share in SHARES]
    few, many = [
        f"(patients[tiab] OR {span}) AND {span}" for span in ranges
    ]  # a word for best match to weigh
    with serving(library.path) as (address, server), httpx.Client(timeout=None, trust_env=False) as client:
        client.post(f"{address}api/rank", json={"examples": [int(pmids[0])]})  # the server has then warmed up

        def download(query: str, **options: Any) -> dict[str, Any]:
            with peak_memory(server.pid) as memory:
                started = time.perf_counter()
                with client.stream("GET", f"{address}api/export", params={"q": query, **options}) as answer:
                    figures = _received(answer.raise_for_status().iter_raw(), started)
            return {"by": "API", "format": options["format"], "order": options["sort"]} | figures | memory

        found = [download(few, format="pmid", sort=order) for order in ("", *Order)]
        found += [download(many, format="pmid", sort=order) for order in KINDS_OF_ORDER]
        whole = [("jsonl", "", size) for size in WHOLE_RECORDS] + [("parquet", "", WHOLE_RECORDS[1])]
        for format, order, size in [
            *whole,
            *(("jsonl", each, WHOLE_RECORDS[0]) for each in ("date", "title")),
        ]:
            size = min(size, len(pmids) // 2)
            found.append(download(many, format=format, sort=order, limit=size) | {"hits": size})
    return [*found, _by_command(library, few)]


def _by_command(library: Library, query: str) -> dict[str, Any]:
    options = [query, "--format", "pmid", "--sort", "title", "--data", str(library.path)]
    started = time.perf_counter()
    with (
        subprocess.Popen([*COMMAND, "export", *options], stdout=subprocess.PIPE) as process,
        peak_memory(process.pid) as memory,
    ):
        figures = _received(iter(process.stdout.read1, b""), started)  # type: ignore[union-attr]
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return {"by": "command", "format": "pmid", "order": "title"} | figures | memory


def _received(chunks: Iterator[bytes], started: float) -> dict[str, Any]:
    lines = next(chunks).count(b"\n")
    first_byte = time.perf_counter() - started
    lines += sum(chunk.count(b"\n") for chunk in chunks)
    return {"hits": lines, "first_byte_s": first_byte, "seconds": time.perf_counter() - started}
