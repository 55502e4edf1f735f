"""Judging, importing and exporting at a large topic's size.

All of it runs on a copy of the review benchmark's index, behind a real `medsift serve` process.

Judging: the topic has 50,000 judgements, 1,600 of them relevant. Chromium presses keys in the reading view at
random intervals of 0.2 to 1 s, so that the ranking is being refreshed behind some of them, and the first
upkeep check behind the first few. The page times each key until the frame after the next record is painted,
and until it shows "Saved". The floor is a bare SQLite commit of one row to the same disk. ASReview's 170 ms
is a figure measured elsewhere, not here.
The same judging is then timed as plain requests, with no browser and nothing running behind them.

Screeners (`--screeners`): in a review of 50,000 records, 20,000 have both their judgements. Of those, 1,000
are in conflict and 800 are included by full text, with five fields filled in.
Eight accounts screen at once. Each judges its next record every 1 to 3 s, and asks for a fresh ranking 0.3 s
later, as the page does. Each judgement is timed from its request to its confirmation. Then the owner opens
each page three times, with a judgement before each so that nothing is kept from the last.

Import: 10,000 records written as RIS with abstracts, a third each with only their PMID, their DOI, or their
title, year and first author, are uploaded into that topic. The peer is rispy, which just parses the file.

Export: a fresh process writes a million entries and notes its private memory after the first tenth and at
its later peak. One export is of the index's real records, over and over, as RIS. The other is of a topic with
a million synthetic judgements, as CSV; most of their PMIDs are not in the index.

The shared reference files are checked as in `benchmarks.references`.
"""

import argparse
import itertools
import multiprocessing
import random
import shutil
import sqlite3
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

import httpx
import numpy as np
import psutil
import rispy
from playwright.sync_api import sync_playwright

import medsift
from benchmarks.common import report, review_library
from benchmarks.references import KEPT_FIELDS, check_exports
from benchmarks.serving import serving
from indexer.pmids import Pmids, is_member, pmid_set
from medsift.accounts.keys import issue_key
from medsift.accounts.people import add_account
from medsift.exporting.export import export
from medsift.library import Library
from medsift.references.export import listed
from medsift.topics.keeping.managing import create_topic, get_topic
from medsift.topics.reports.exporting import export_topic
from medsift.topics.screening.judging import judge

JUDGED, RELEVANT, REFERENCES = 50_000, 1_600, 10_000
SCREENERS, SCREENED, CONFLICTS = 8, 20_000, 1_000
PAGES = [
    "team",
    "conflicts",
    "full-text",
    "studies",
    "table",
    "fill",
    "fields",
    "import",
    "judged",
    "history",
    "progress",
    "flow",
]

_TIME_KEYS = """() => {
  window.times = { shown: [], confirmed: [] };
  const waiting = [], status = document.querySelector("[data-status]");
  const current = () => document.querySelector(".sheet.current");
  addEventListener("keydown", ({ timeStamp }) => {
    const before = current();
    const look = () => current() && current() !== before
      ? setTimeout(() => times.shown.push(performance.now() - timeStamp))
      : requestAnimationFrame(look);
    requestAnimationFrame(look);
    waiting.push(timeStamp);
  }, true);
  new MutationObserver(() => {
    if (status.textContent !== "Saved") return;
    times.confirmed.push(...waiting.splice(0).map((pressed) => performance.now() - pressed));
  }).observe(status, { childList: true });
}"""


def _relevant(library: Library) -> Pmids:
    return pmid_set(hit.pmid for hit in medsift.search(library, "hypertension", limit=RELEVANT).results)


def _large_topic(library: Library) -> int:
    snapshot, topic = library.snapshot(), create_topic(library, "Large").id
    relevant = _relevant(library)
    others = snapshot.pmids()[~is_member(snapshot.pmids(), relevant)]
    judge(library, topic, relevant.tolist(), "relevant")
    judge(library, topic, snapshot.sample(JUDGED - len(relevant), among=others).tolist(), "irrelevant")
    return topic


def _judging(address: str, keys: int) -> dict[str, list[float]]:
    chance = random.Random(0)
    with sync_playwright() as playwright:
        browser = shutil.which("chromium") or shutil.which("google-chrome")
        page = playwright.chromium.launch(executable_path=browser).new_page()
        page.goto(f"{address}?view=read", timeout=300_000)
        page.evaluate(_TIME_KEYS)
        for _ in range(keys):
            page.wait_for_selector(".sheet.current")
            page.keyboard.press(chance.choice("ynnn"))
            time.sleep(chance.uniform(0.2, 1))
        while len(page.evaluate("times.confirmed")) < keys:
            if page.is_visible("[data-alarm]"):
                sys.exit(page.inner_text("[data-alarm]"))
        return dict(page.evaluate("times"))


def _requests(address: str, count: int) -> list[float]:
    with httpx.Client(timeout=60) as client:
        bodies = ({"pmids": [pmid], "label": "seen"} for pmid in range(1, count + 1))
        replies = (client.post(f"{address}/judgements", json=body).raise_for_status() for body in bodies)
        return [1_000 * reply.elapsed.total_seconds() for reply in replies]


def _large_review(library: Library, names: list[str]) -> int:
    snapshot, topic = library.snapshot(), create_topic(library, "Review").id
    relevant = _relevant(library)
    others = snapshot.sample(
        JUDGED - len(relevant), among=snapshot.pmids()[~is_member(snapshot.pmids(), relevant)]
    )
    listed = medsift.resolve(library, "\n".join(map(str, [*relevant, *others])))
    medsift.import_references(library, topic, listed, label="unscreened")
    medsift.change_members(library, topic, add=names)
    medsift.change_settings(library, topic, screeners=2, stages=2)
    rejected = others[: SCREENED - len(relevant) // 2]
    for place, name in enumerate(names):
        share = slice(place // 2, None, len(names) // 2)  # the same for both of a pair
        judge(library, topic, relevant[::2][share].tolist(), "relevant", by=name)
        judge(library, topic, rejected[CONFLICTS:][share].tolist(), "irrelevant", by=name)
        judge(
            library,
            topic,
            rejected[:CONFLICTS][share].tolist(),
            ("irrelevant", "relevant")[place % 2],
            by=name,
        )
    for name in names[:2]:
        judge(library, topic, relevant[::2].tolist(), "relevant", stage="full_text", by=name)
    fields: dict[str, Any] = {f"Field {number}": "A few words" for number in range(5)}
    for field in fields:
        medsift.set_field(library, topic, field)
    for pmid in relevant[::2].tolist():
        medsift.fill_fields(library, topic, pmid, fields, by=names[0])
    return topic


def _opening(home: str, topic: int, token: str) -> dict[str, float]:
    """Each page's slowest opening, in milliseconds."""
    api, times = f"{home}api/topics/{topic}", dict[str, float]()
    pages = {page: f"{home}topics/{topic}/{page}" for page in PAGES} | {"diagram": f"{api}/flow-diagram"}
    with httpx.Client(headers={"Authorization": f"Bearer {token}"}, timeout=300) as client:
        unread = iter(client.get(f"{api}/ranking?limit=100").json()["results"])
        for name, address in list(pages.items()) * 3:
            client.post(f"{api}/judgements", json={"pmids": [next(unread)["id"]], "label": "irrelevant"})
            taken = 1_000 * client.get(address).raise_for_status().elapsed.total_seconds()
            times[name] = max(times.get(name, 0.0), taken)
    return times


def _screen(address: str, token: str, count: int, seed: int) -> list[float]:
    chance, times, judged = random.Random(seed), [], set()
    with httpx.Client(headers={"Authorization": f"Bearer {token}"}, timeout=300) as client:
        for _ in range(count):
            listed = client.get(f"{address}/ranking").raise_for_status().json()["results"]
            time.sleep(chance.uniform(0.7, 2.7))
            record = next(each["id"] for each in listed if each["id"] not in judged)
            label = chance.choice(["relevant", *["irrelevant"] * 3])
            body = {"pmids": [record], "label": label, "request_id": str(record)}
            reply = client.post(f"{address}/judgements", json=body).raise_for_status()
            times.append(1_000 * reply.elapsed.total_seconds())
            judged.add(record)
            time.sleep(0.3)
    return times


def screeners(count: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        library = Library(shutil.copytree(review_library().path, Path(folder) / "data"))
        names = [f"screener{number}" for number in range(SCREENERS)]
        for name in names:
            add_account(library, name)
        topic, tokens = _large_review(library, names), [issue_key(library, name, "token") for name in names]
        with serving(library.path) as (home, server), ThreadPoolExecutor(SCREENERS) as pool:
            address = f"{home}api/topics/{topic}"
            _screen(address, tokens[0], 1, SCREENERS)  # the first ranking loads the kernels
            before = sum(psutil.Process(server.pid).cpu_times()[:2])
            runs = pool.map(lambda seed: _screen(address, tokens[seed], count, seed), range(SCREENERS))
            times = [each for run in runs for each in run]
            cpu = 1_000 * (sum(psutil.Process(server.pid).cpu_times()[:2]) - before) / len(times)
            pages = _opening(home, topic, tokens[0])
    spread = _spread(times)
    rows = [
        (f"Request to confirmation, {name} ms", spread[name], 50 if name == "p95" else "") for name in spread
    ]
    report(
        ("measure", "medsift", "target"),
        [
            *rows,
            ("Server's CPU for a judgement and a ranking, ms", cpu, ""),
            *((f"Opening {name}, ms", taken, 500) for name, taken in pages.items()),
        ],
        {
            "screeners": SCREENERS,
            "judgements": len(times),
            "request_ms": spread,
            "cpu_ms": cpu,
            "page_ms": pages,
        },
    )


def _bare_commits(path: Path, count: int) -> list[float]:
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute("CREATE TABLE judgements (pmid)")
        times = []
        for pmid in range(count):
            start = time.perf_counter()
            db.execute("INSERT INTO judgements VALUES (?)", (pmid,))
            times.append(1_000 * (time.perf_counter() - start))
    return times


def _importing(library: Library, address: str) -> dict[str, float]:
    snapshot = library.snapshot()
    records = itertools.islice(
        (r for r in snapshot.records(snapshot.pmids()) if r.doi and r.title), REFERENCES
    )
    text = "".join(
        f"TY  - JOUR\n{fields(record)}\nAB  - {' '.join(record.abstract.split())}\nER  - \n\n"
        for record, fields in zip(records, itertools.cycle(KEPT_FIELDS.values()))
    )
    start = time.perf_counter()
    reply = httpx.post(
        f"{address}/import?label=relevant&overwrite=1", files={"file": text.encode()}, timeout=300
    )
    middle = time.perf_counter()
    rispy.loads(text)
    end, counts = time.perf_counter(), reply.raise_for_status().json()["resolution"]["counts"]
    return {"seconds": middle - start, "rispy_seconds": end - middle, **counts}


def _exporting(folder: Path, topic: int | None, count: int) -> dict[str, float]:
    library, process = Library(folder), psutil.Process()
    if topic is None:
        pmids = itertools.islice(itertools.cycle(library.snapshot().pmids().tolist()), count)
        download = export(library, listed(pmids), "ris")
    else:
        download = export_topic(library, topic, "csv")
    start, size, memory = time.perf_counter(), 0, []
    for chunk in download.chunks:
        used = process.memory_info()
        memory.append((used.rss - getattr(used, "shared", 0)) / 2**20)
        size += len(chunk)
    early = max(memory[: len(memory) // 10 + 1])
    seconds = time.perf_counter() - start
    return {"seconds": seconds, "file_mb": size / 2**20, "early_mb": early, "growth_mb": max(memory) - early}


def _spread(times: list[float]) -> dict[str, float]:
    return dict(zip(("median", "p95", "max"), np.percentile(times, [50, 95, 100]).tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keys", type=int, default=100, help="judgements to time")
    parser.add_argument("--exported", type=int, default=1_000_000, help="entries in each export")
    parser.add_argument("--screeners", action="store_true", help="time eight screeners at once instead")
    arguments = parser.parse_args()
    if arguments.screeners:
        screeners(arguments.keys)
        return
    checks = check_exports(review_library())
    with tempfile.TemporaryDirectory() as folder:
        library = Library(shutil.copytree(review_library().path, Path(folder) / "data"))
        topic = _large_topic(library)
        with serving(library.path) as (address, _):
            times = _judging(f"{address}topics/{topic}", arguments.keys)
            stored = get_topic(library, topic).counts.total - JUDGED
            answered = _spread(_requests(f"{address}api/topics/{topic}", arguments.keys))
            imported = _importing(library, f"{address}api/topics/{topic}")
        floor = _spread(_bare_commits(Path(folder) / "bare.sqlite", arguments.keys))
        huge = create_topic(library, "Huge").id
        for first in range(0, arguments.exported, JUDGED):
            judge(
                library,
                huge,
                list(range(first + 1, min(first + JUDGED, arguments.exported) + 1)),
                "seen",
                note="Read",
            )
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            exports = {
                name: pool.apply(_exporting, (library.path, source, arguments.exported))
                for name, source in (("records", None), ("topic", huge))
            }
    confirmed, shown, passed = (
        _spread(times["confirmed"]),
        _spread(times["shown"]),
        sum(c.passed for c in checks),
    )
    rows: list[tuple[Any, ...]] = [
        *((f"Request to confirmation, {name} ms", answered[name], 50, floor[name]) for name in answered),
        *((f"Key to Saved, {name} ms", confirmed[name], 50, floor[name]) for name in confirmed),
        *((f"Key to next record, {name} ms", shown[name], 80, "") for name in shown),
        ("Judgements stored", stored, arguments.keys, ""),
        (f"Import of {imported['entries']:,}, s", imported["seconds"], 10, imported["rispy_seconds"]),
        *(
            (f"Export of {arguments.exported:,} ({name}), MB of growth", run["growth_mb"], "flat", "")
            for name, run in exports.items()
        ),
        ("Shared reference files read rightly", passed, len(checks), ""),
    ]
    report(
        ("measure", "medsift", "target", "floor or peer"),
        rows,
        {
            "judged": JUDGED,
            "keys": arguments.keys,
            "stored": stored,
            "request_ms": answered,
            "confirmed_ms": confirmed,
            "bare_commit_ms": floor,
            "next_record_ms": shown,
            "import": imported,
            "exported": arguments.exported,
            "export": exports,
            "files": len(checks),
            "files_passed": passed,
            "pmids_stated": sum(check.stated for check in checks),
            "pmids_found": sum(check.found for check in checks),
            "pmids_wrong": sum(check.wrong for check in checks),
        },
    )


if __name__ == "__main__":
    main()
