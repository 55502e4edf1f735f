"""The exact top 1,000 of a synthetic stream on disk, beside scipy and a variable-byte scan.

    python -m benchmarks.rank --records 4000000 [--server]

Examples are drawn from the stream. medsift's time is the first stage with training and keywords, on all cores
with the files in the page cache. The time without keywords is shown beside it. The peers get the finished
weights and are timed on scoring and picking the best alone: scipy on the weighted columns only and on all
cores, the variable-byte scan on one thread as in MScanner. Each figure is the mean over three sets of
examples of the median of several runs, but keywords are remembered, so they are timed once for each set. The
run fails unless medsift and its peer give the same list.

`--server` adds the server's start, its memory apart from mapped files, whole requests with the second stage,
and a whole `medsift rank` command with the files dropped from the page cache.
"""

import argparse
import gc
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import httpx
import numpy as np
import psutil

from benchmarks.common import demo_library, private_memory, report
from benchmarks.rank_peers import SCIPY, VARIABLE_BYTE, Task, run_peer
from benchmarks.serving import serving
from benchmarks.synthetic_stream import ROWS_WITH_TEXT, synthetic_library
from indexer.pmids import Pmids
from indexer.snapshot.snapshot import Snapshot
from ranker.ranking.keywords import keywords
from ranker.ranking.rank import ModelName, RankOptions, rank

LIMIT = 1_000
EXAMPLE_COUNTS = (10, 1_000)
SETS = 3
PEERS = {ModelName.DEFAULT: ("scipy", SCIPY), ModelName.MSCANNER: ("variable_byte", VARIABLE_BYTE)}


def example_sets(snapshot: Snapshot, count: int, sets: int = SETS) -> list[Pmids]:
    pool, random = snapshot.sample(ROWS_WITH_TEXT * 4 // 5), np.random.default_rng(count)
    return [np.sort(random.choice(pool, count, replace=False)) for _ in range(sets)]


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_seconds(work: Callable[[], object]) -> float:
    return statistics.median(seconds_of(work) for _ in range(5))


def compare(snapshot: Snapshot, model: ModelName) -> dict[int, tuple[float, float, float]]:
    """For each number of examples: the first stage's seconds with keywords and without, and the peer's."""
    first_stage = partial(rank, snapshot, options=RankOptions(model, LIMIT, second_stage=False))
    for examples in example_sets(snapshot, 30):  # these warm up
        keywords(snapshot, first_stage(examples).model)
    sets = [examples for count in EXAMPLE_COUNTS for examples in example_sets(snapshot, count)]
    rankings, ours = list(map(first_stage, sets)), []
    for examples, ranking in zip(sets, rankings, strict=True):
        ranked = median_seconds(partial(first_stage, examples))
        ours.append((ranked + seconds_of(partial(keywords, snapshot, ranking.model)), ranked))
    name, scorer = PEERS[model]
    theirs = run_peer(snapshot, [Task(r.model.weights, r.examples) for r in rankings], LIMIT, scorer)
    if not all(np.array_equal(r.pmids, peer.pmids) for r, peer in zip(rankings, theirs, strict=True)):
        sys.exit(f"The {model} model's list differs from that of {name}")
    times = np.column_stack((ours, [peer.seconds for peer in theirs])).reshape(len(EXAMPLE_COUNTS), SETS, 3)
    return dict(zip(EXAMPLE_COUNTS, map(tuple, times.mean(axis=1).tolist()), strict=True))


def measure_server(folder: Path, sets: dict[str, list[Pmids]]) -> dict[str, float]:
    """Every request has new examples, so the second stage meets candidates that it has not read before."""
    start = time.perf_counter()
    with serving(folder) as (address, process), httpx.Client(base_url=address, timeout=600) as client:
        client.get("/api/status").raise_for_status()
        figures = {"start_seconds": time.perf_counter() - start}

        def ask(examples: Pmids, **options: Any) -> None:
            client.post("/api/rank", json={"examples": examples.tolist(), **options}).raise_for_status()

        time.sleep(3)  # a user's first search
        figures["first_request_seconds"] = seconds_of(partial(ask, sets["10"][-1][:3]))
        for name, group in sets.items():
            figures[f"first_stage_request_{name}_seconds"] = statistics.median(
                [seconds_of(partial(ask, examples, second_stage=False)) for examples in group[::2]]
            )
            figures[f"request_{name}_seconds"] = statistics.median(
                [seconds_of(partial(ask, e)) for e in group[1::2]]
            )
        ask(sets["1000"][0], model="mscanner")
        figures["memory_gb"] = private_memory(psutil.Process(process.pid)) / 1e9
    return figures


def cold_command_seconds(folder: Path, examples: Pmids) -> float:
    """No process may have the files mapped, or the system keeps their pages."""
    for path in filter(Path.is_file, folder.rglob("*")):
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    command = [sys.executable, "-m", "medsift", "rank", "--data", str(folder), "--examples", "-"]
    listed = "\n".join(map(str, examples.tolist())).encode()
    return seconds_of(partial(subprocess.run, command, input=listed, stdout=subprocess.DEVNULL, check=True))


def server_figures(records: int) -> dict[str, dict[str, float]]:
    figures = {}
    for name, open_library in (("demo", demo_library), ("synthetic", partial(synthetic_library, records))):
        library = open_library()
        folder, sets = (
            library.path,
            {str(n): example_sets(library.snapshot(), n, 15) for n in (10, 30, 1_000)},
        )
        del library
        gc.collect()
        cold = cold_command_seconds(folder, sets["10"][0]) if sys.platform == "linux" else float("nan")
        figures[name] = {"cold_command_seconds": cold, **measure_server(folder, sets)}
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=4_000_000)
    parser.add_argument("--server", action="store_true")
    arguments = parser.parse_args()
    if arguments.records < 100_000:
        parser.error("--records must be at least 100000")
    figures: dict[str, Any] = {"records": arguments.records, "synthetic": True}
    if arguments.server:
        figures["server"] = server_figures(arguments.records)
    snapshot, rows = synthetic_library(arguments.records).snapshot(), []
    for model, (peer, _) in PEERS.items():
        times = compare(snapshot, model)
        rows += [
            [f"{model} / {peer}", k, whole, bare, other, other / whole]
            for k, (whole, bare, other) in times.items()
        ]
        figures[f"speedup_vs_{peer}"] = {k: other / whole for k, (whole, _, other) in times.items()}
        figures[f"bare_speedup_vs_{peer}"] = {k: other / bare for k, (_, bare, other) in times.items()}
    title = f"{snapshot.size:,} synthetic records in {len(snapshot.segments)} segments"
    report([title, "Examples", "medsift, s", "Without keywords, s", "Peer, s", "Times faster"], rows, figures)


if __name__ == "__main__":
    main()
