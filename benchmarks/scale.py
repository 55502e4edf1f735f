"""The whole product at size. `python -m benchmarks.scale --records N`

Method. `medsift update --mirror` builds a data folder from synthetic files, with PMIDs spread over 1 to 40
million, and then applies five days of updates. The build resumes. All else runs on a linked copy of the
folder, through a real server on loopback:

tasks    One client asks for each task: once for its first use, and then with new queries or examples.
crowd    Eight clients ask for all the tasks but the counts without pause, while a ninth judges.
update   The command line applies a day's update while two clients search and rank.
exports  The PMIDs of a sixteenth of the records in each order, and of a half in each kind of order.
         Then whole records, at two sizes.

The synthetic records repeat 30,788 real ones, so every example has near twins, and a rare word is commoner
than in PubMed. An eighth of them have a reference list. Examples are drawn from the hits of a subject.
The record files are dropped from the page cache before the server starts, and the other files are in it
if they fit.
"""

import argparse
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any

import httpx
import numpy as np
import psutil

from benchmarks.common import cache_folder, report, table
from benchmarks.scale_build import (
    build,
    linked_copy,
    offer_next_day,
    uncache_records,
    update,
    with_vocabularies,
)
from benchmarks.scale_exports import measure_exports, peak_memory
from benchmarks.scale_tasks import BROAD, REPEATS, Task, Users
from benchmarks.serving import serving
from benchmarks.synthetic_mirror import SyntheticMirror, mirror_at
from medsift.library import Library

PARTS = ("tasks", "crowd", "update", "exports")
CLIENTS = 8
JUDGING_PAUSE_SECONDS = 0.1
READERS = ("Keyword search", "Rank from 10")


class Bench:
    """A running server, and its users."""

    def __init__(self, users: Users, client: httpx.Client, pid: int) -> None:
        self.tasks, self._client, self._pid = users.tasks(), client, pid
        self.refusals: list[str] = []  # some published strategies hold mistakes
        users.start_topic(client)

    def timed(self, task: Task) -> float:
        """The seconds of the task's next request that is not refused as bad input."""
        for _ in range(10):
            started = time.perf_counter()
            if (answer := task.ask(self._client)).status_code != httpx.codes.BAD_REQUEST:
                break
            self.refusals.append(answer.json()["error"][:100])
        if answer.is_error:
            sys.exit(f"{answer.url}: {answer.text}")
        return time.perf_counter() - started

    def alone(self, task: Task, repeats: int) -> dict[str, Any]:
        with peak_memory(self._pid) as memory:
            first, cpu_before = self.timed(task), self._cpu_seconds()
            times = [self.timed(task) for _ in range(max(round(repeats * task.repeats), 1))]
        costs = {"mean_cpu_s": (self._cpu_seconds() - cpu_before) / len(times), "peak_mb": memory["peak_mb"]}
        return {"first_s": first, **_spread(times), **costs, "target_s": task.target}

    def crowd(self, seconds: float) -> dict[str, Any]:
        names = [name for name in self.tasks if name != "Judge" and not name.endswith("counts")]
        starts = [number * len(names) // CLIENTS for number in range(CLIENTS)]
        with peak_memory(self._pid) as memory, self._asking([names[n:] + names[:n] for n in starts]) as times:
            time.sleep(seconds)
        return {**memory, "tasks": {name: _spread(times[name]) for name in self.tasks if name in times}}

    def beside_readers(self, apply_update: Callable[[dict[str, float]], None]) -> dict[str, Any]:
        figures = {"seconds": 0.0, "cpu_seconds": 0.0, "peak": 0.0}
        with self._asking([[name] for name in READERS]) as times:
            apply_update(figures)
        afterwards = {name: self.timed(self.tasks[name]) for name in ("Rank from 10", f"Rank within {BROAD}")}
        return {**figures, "tasks": {name: _spread(each) for name, each in times.items()}, "next": afterwards}

    @contextmanager
    def _asking(self, rounds: Sequence[Sequence[str]]) -> Iterator[dict[str, list[float]]]:
        """A client for each round of tasks, and one who judges."""
        times, over = defaultdict(list), Event()

        def ask(names: Sequence[str], pause: float) -> None:
            for name in islice(cycle(names), 100_000):
                times[name].append(self.timed(self.tasks[name]))
                if over.wait(pause):
                    return

        with ThreadPoolExecutor(len(rounds) + 1) as pool:
            clients = [pool.submit(ask, names, 0) for names in rounds]
            clients.append(pool.submit(ask, ["Judge"], JUDGING_PAUSE_SECONDS))
            try:
                yield times
            finally:
                over.set()
            for client in clients:
                client.result()

    def _cpu_seconds(self) -> float:
        return sum(psutil.Process(self._pid).cpu_times()[:2])


def _spread(times: list[float]) -> dict[str, Any]:
    return {"requests": len(times), "median_s": np.median(times), "p95_s": np.percentile(times, 95)}


def _show(title: str, rows: dict[str, dict[str, Any]]) -> None:
    """At once, so that a run that is cut short still leaves figures."""
    table([title, *next(iter(rows.values()))], [[name, *row.values()] for name, row in rows.items()])
    print(flush=True)


def through_server(library: Library, mirror: SyntheticMirror, options: argparse.Namespace) -> dict[str, Any]:
    figures: dict[str, Any] = {}
    users = Users(library.snapshot())
    uncache_records(library)
    started = time.perf_counter()
    with (
        serving(library.path) as (address, server),
        httpx.Client(base_url=address, timeout=None, trust_env=False) as client,
    ):
        figures["start_s"] = time.perf_counter() - started
        bench = Bench(users, client, server.pid)
        if "tasks" in options.parts:
            figures["tasks"] = {
                name: bench.alone(task, options.repeats) for name, task in bench.tasks.items()
            }
            _show("One client", figures["tasks"])
        if "crowd" in options.parts:
            figures["crowd"] = crowd = bench.crowd(3 * options.repeats)
            _show(f"{CLIENTS} clients, in at most {crowd['peak_mb']:,} MB", crowd["tasks"])
        if "update" in options.parts:
            flags = offer_next_day(library, mirror)
            with mirror_at(mirror) as source:
                day = figures["update"] = bench.beside_readers(lambda f: update(library, source, f, *flags))
            _show(f"During an update of {day['seconds']:.1f} s", day["tasks"])
    return {**figures, "refusals": bench.refusals}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--records", type=int, default=2_000_000)
    parser.add_argument("--data", type=Path, help="a folder that was built for these --records")
    parser.add_argument("--no-build", action="store_true", help="measure as much as has been built")
    parser.add_argument(
        "--repeats",
        type=int,
        default=REPEATS,
        help="requests of most tasks; the crowd goes on for three times as many seconds",
    )
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    built, mirror = (
        Library(options.data or cache_folder(f"scale-{options.records}")),
        SyntheticMirror(options.records),
    )
    figures: dict[str, Any] = {}
    if not options.no_build:
        with mirror_at(mirror) as address:
            figures["build"] = build(built, mirror, address)
    built.require_records()
    with TemporaryDirectory(dir=built.path.parent) as scratch:
        library = with_vocabularies(linked_copy(built, Path(scratch) / "data"))
        figures["records"] = library.snapshot().size
        print(f"{figures['records']:,} records\n", flush=True)
        if set(options.parts) != {"exports"}:
            figures |= through_server(library, mirror, options)
        exports = figures["exports"] = measure_exports(library) if "exports" in options.parts else []
    report(list(exports[0]) if exports else [""], [list(row.values()) for row in exports], figures)


if __name__ == "__main__":
    main()
