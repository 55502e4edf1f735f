"""Build the scale benchmark's data folder, by `medsift update --mirror` as a user would."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import orjson
import psutil

from benchmarks.common import private_memory, shared_data, with_mesh
from benchmarks.serving import COMMAND
from benchmarks.synthetic_mirror import SyntheticMirror
from indexer.entities import hgnc
from medsift.data.genes import load_genes
from medsift.files import save
from medsift.library import Library

DAYS_BEFORE_MEASURING = 5
_LARGEST_COPIED = 1 << 20


def build(library: Library, mirror: SyntheticMirror, address: str) -> dict[str, Any]:
    """Resume where an earlier run stopped. The figures add up all the runs."""
    log = Path(f"{library.path}.json")
    figures = orjson.loads(log.read_bytes()) if log.exists() else {"seconds": 0, "cpu_seconds": 0, "peak": 0}
    mirror.days = max(DAYS_BEFORE_MEASURING, days_applied(library, mirror))
    if len(library.snapshot().sources) < mirror.baseline_files + mirror.days:
        try:
            update(library, address, figures)
        finally:
            save([orjson.dumps(figures)], log)
    with_vocabularies(library)
    size = sum(path.stat().st_size for path in library.path.rglob("*") if path.is_file())
    return {**figures, "bytes_a_record": round(size / library.snapshot().size)}


def with_vocabularies(library: Library) -> Library:
    if not hgnc.stored_file(library.path):
        load_genes(library, shared_data("entities/hgnc_complete_set.txt.gz"))
    return with_mesh(library)


def linked_copy(library: Library, target: Path) -> Library:
    """A folder that may be changed, and takes no room: the large files never change, so they are shared."""

    def link_or_copy(source: str, copy: str) -> None:
        (os.link if Path(source).stat().st_size > _LARGEST_COPIED else shutil.copy2)(source, copy)

    ignored = shutil.ignore_patterns(library.folder.scratch.name)
    return Library(shutil.copytree(library.path, target, ignore=ignored, copy_function=link_or_copy))


def uncache_records(library: Library) -> None:
    """PubMed's records outgrow the page cache, so no size may be timed with them in it."""
    if sys.platform == "linux":
        for path in library.folder.records.glob("*.records"):
            with path.open("rb") as file:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def offer_next_day(library: Library, mirror: SyntheticMirror) -> list[str]:
    """Make its file now. The options keep a build that was stopped inside the baseline from going on."""
    mirror.files_held = min(mirror.baseline_files, len(library.snapshot().sources))
    mirror.days = days_applied(library, mirror) + 1
    mirror.file(mirror.baseline_files + mirror.days)
    return ["--latest", str(mirror.files_held)]


def days_applied(library: Library, mirror: SyntheticMirror) -> int:
    numbers = (source.number % 10_000 for source in library.snapshot().sources)
    return max(0, max(numbers, default=0) - mirror.baseline_files)


def update(library: Library, address: str, figures: dict[str, float], *options: str) -> None:
    """Add the run's time, CPU time and peak memory, with its workers', to `figures`."""
    command = [*COMMAND, "update", "--mirror", address, "--data", str(library.path), *options]
    started, cpu_seconds = time.perf_counter(), dict[int, float]()
    process = psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=sys.stderr)
    try:
        while process.poll() is None:
            try:
                family = [process, *process.children(recursive=True)]
                cpu_seconds |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
                figures["peak"] = max(figures["peak"], sum(map(private_memory, family)))
            except psutil.NoSuchProcess:
                continue
            time.sleep(0.25)
    finally:
        figures["seconds"] += time.perf_counter() - started
        figures["cpu_seconds"] += sum(cpu_seconds.values())
        if process.poll() is None:
            process.terminate()
    if process.returncode:
        sys.exit("The update failed.")
