"""What the benchmarks share: real data, indexes that are kept between runs, and the output format."""

import hashlib
import os
import platform
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import filelock
import orjson
import platformdirs
import psutil

from indexer.documents.schema import SCHEMA_VERSION
from indexer.features import FEATURES_VERSION
from indexer.mesh import loaded_files
from indexer.threads import CORES
from medsift.cli.common import progress_bar
from medsift.data.demo import demo_files
from medsift.data.index import index
from medsift.data.mesh import load_mesh
from medsift.library import Library

SHARED = Path(__file__).parents[2] / "shared"
PLAIN_WORDS = 1  # the version of the features that has no labelled names
HALVES = ("tuning", "held out")
CACHE = Path(
    os.environ.get("MEDSIFT_BENCHMARK_CACHE") or platformdirs.user_cache_path("medsift") / "benchmarks"
)


def shared_data(name: str) -> Path:
    path = SHARED / "data" / name
    if not path.exists():
        sys.exit(f"This benchmark needs {path}")
    return path


def nlm_files() -> list[Path]:
    """A whole baseline file and a whole update file."""
    return sorted((SHARED / "data" / "nlm").glob("pubmed2[01]n*.xml.gz")) or demo_files()


def cache_folder(name: str) -> Path:
    CACHE.mkdir(parents=True, exist_ok=True)
    return CACHE / f"{name}-{FEATURES_VERSION}-{SCHEMA_VERSION}"


def cached_library(name: str, files: Sequence[Path]) -> Library:
    """Index the files unless an earlier run has."""
    library = Library(cache_folder(name))
    with filelock.FileLock(f"{library.path}.lock"):
        if {path.name for path in files} - {source.name for source in library.snapshot().sources}:
            with progress_bar(f"Indexing {name}") as progress:
                if failures := index.run(
                    library, index.request(paths=list(files)), progress=progress
                ).failures:
                    sys.exit(failures[0])
    return library


def demo_library() -> Library:
    return cached_library("demo", nlm_files())


def review_library() -> Library:
    return cached_library("reviews", [*nlm_files(), shared_data("reviews/records.xml.gz")])


def pool_library() -> Library:
    """The review benchmark's records, with MeSH loaded."""
    return with_mesh(cached_library("pool", [*nlm_files(), shared_data("reviews/records.xml.gz")]))


def with_mesh(library: Library) -> Library:
    if not loaded_files(library.path):
        load_mesh(library, [shared_data(f"mesh/{kind}.xml.gz") for kind in ("descriptors", "supplementary")])
    return library


def pk_library() -> Library:
    return cached_library("pk", [shared_data("pk/records.xml.gz")])


def review_trials() -> list[dict[str, Any]]:
    """Each has a `topic`, its number of examples `k`, and the `examples`."""
    return [orjson.loads(line) for line in shared_data("reviews/trials.jsonl").read_bytes().splitlines()]


def review_labels() -> dict[str, dict[int, bool]]:
    """For each topic, whether each of its candidates is relevant. For scoring alone."""
    labels: dict[str, dict[int, bool]] = {}
    for line in shared_data("reviews/labels.tsv").read_text().splitlines()[1:]:
        topic, pmid, relevant = line.split("\t")
        labels.setdefault(topic, {})[int(pmid)] = relevant == "1"
    return labels


def half_of(name: object) -> str:
    """One of `HALVES`, by a hash. Constants are chosen on the first, and the second tests them."""
    return HALVES[hashlib.sha256(str(name).encode()).digest()[0] % 2]


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [
        list(header),
        *([f"{cell:,.3f}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows),
    ]
    widths = [max(len(line[column]) for line in lines) for column in range(len(header))]
    for first, *rest in lines:
        print("  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]))


def report(header: Sequence[str], rows: Iterable[Sequence[object]], figures: Mapping[str, Any]) -> None:
    """Print a table, then the figures as one line of JSON."""
    table(header, rows)
    machine = f"{CORES} cores, {psutil.virtual_memory().total / 2**30:.0f} GB, {platform.machine()}"
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
    print(orjson.dumps({**figures, "machine": machine}, option=options).decode())


def private_memory(process: psutil.Process) -> int:
    """Resident bytes, less mapped files where the system tells them apart."""
    memory = process.memory_info()
    return memory.rss - getattr(memory, "shared", 0)
