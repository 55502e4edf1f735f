"""Warm requests on the sample, through a real server: `python -m benchmarks.sample`.

MeSH is loaded. No request is made twice, so each reads its own candidates. A ranking has 10 examples with one
of `benchmarks.subjects`' words in their titles, and 1,000 results. One with themes has 30, 5 and 5 examples
of three such words. A search is one of the cystic fibrosis questions, and shows 25 hits or closest papers.
"""

import shutil
import tempfile
import time
from pathlib import Path

import httpx
import numpy as np

from benchmarks.common import demo_library, report, with_mesh
from benchmarks.questions import collection
from benchmarks.serving import serving
from benchmarks.subjects import WORDS
from benchmarks.themes import SIZES
from indexer.pmids import lowest_hashes
from indexer.search.hits import matching_pmids
from medsift.library import Library

WARMING = 2  # requests of each kind


def requests(library: Library) -> dict[str, list[tuple[str, dict]]]:
    subjects = [matching_pmids(library.snapshot(), f"{word}[ti]") for word in WORDS.split()]

    def ranking(first: int, sizes: tuple[int, ...]) -> tuple[str, dict]:
        parts = [lowest_hashes(subjects[first - 7 * n], size, len(sizes)) for n, size in enumerate(sizes)]
        return "/api/rank", {"examples": np.concatenate(parts).tolist()}

    return {
        "A ranking": [ranking(first, (10,)) for first in range(len(subjects))],
        "With themes": [ranking(first, SIZES) for first in range(len(subjects))],
        "A question": [("/api/search", {"q": each.text, "limit": 25}) for each in collection("cf")[1]],
    }


def milliseconds(client: httpx.Client, path: str, body: dict) -> float:
    start = time.perf_counter()
    client.post(path, json=body).raise_for_status()
    return 1_000 * (time.perf_counter() - start)


def main() -> None:
    figures = {}
    with tempfile.TemporaryDirectory() as scratch:
        library = with_mesh(Library(shutil.copytree(demo_library().path, Path(scratch) / "data")))
        for kind, asked in requests(library).items():
            with serving(library.path) as (address, _), httpx.Client(base_url=address, timeout=600) as client:
                time.sleep(3)  # while the user types
                times = [milliseconds(client, *request) for request in asked][WARMING:]
            figures[kind] = np.percentile(times, [50, 95]).tolist()
    rows = [[kind, *row] for kind, row in figures.items()]
    report(["Milliseconds", "Median", "95th percentile"], rows, {"milliseconds": figures})


if __name__ == "__main__":
    main()
