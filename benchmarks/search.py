"""Keyword search, with its count and first page, beside Tantivy's own query parser on the same index.

    python -m benchmarks.search [--data FOLDER] [--edirect FOLDER] [--queries 500]

Each query is one to three words from the title of a seeded random record, so common words come up as often as
they do in titles. medsift runs its whole use case: mapping to MeSH if that is loaded, plurals, all fields,
notices, the exact count, and 20 records read and highlighted. The peer only ANDs the words over title and
abstract, counts, and lists 20 addresses. Facets, which the page loads afterwards, are timed on their own.
The files are warm, and no query is run twice.

With the two folders of `benchmarks.build --keep`, it also counts queries that EDirect can run: the same words
in titles and abstracts, joined by AND, as a phrase, and truncated. EDirect starts a process for each, since
it has no other way. medsift's are timed in a running process, and a few also as commands.
"""

import argparse
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random

import numpy as np
import orjson
import tantivy

from benchmarks import edirect
from benchmarks.common import demo_library, report, table
from benchmarks.serving import COMMAND
from indexer.documents.schema import SCHEMA, register_tokenizers
from indexer.mesh import vocabulary
from indexer.query.english import STOP_WORDS
from indexer.snapshot.snapshot import Snapshot
from indexer.text import words
from medsift.library import Library
from medsift.searching.facets import facets
from medsift.searching.requests import DEFAULT_LIMIT
from medsift.searching.search import search

_WARMING = 20


def keyword_queries(snapshot: Snapshot, count: int, seed: int) -> list[str]:
    random = Random(seed)
    queries: dict[str, None] = {}
    for record in snapshot.records(snapshot.sample(3 * count, seed)):
        usable = [
            word
            for word in words(record.title)
            if word.isalpha() and word not in (*STOP_WORDS, "or", "not", "adj")
        ]
        if usable:
            start = random.randrange(len(usable))
            queries[" ".join(usable[start : start + random.randint(1, 3)])] = None
    return random.sample(list(queries), min(count, len(queries)))


def beside_edirect(library: Library, folder: Path, queries: list[str]) -> None:
    pairs = []
    for number, text in enumerate(queries):
        parts = [text.split(), [text], [f"{word}*" for word in text.split()]][number % 3]
        pairs.append([" AND ".join(map(form.format, parts)) for form in ('"{}"[tiab]', "{} [TIAB]")])

    def by_command(query: str) -> int:
        options = ["--limit", "0", "--format", "json", "--data", str(library.path)]
        return orjson.loads(subprocess.check_output([*COMMAND, "search", query, *options]))["count"]

    def timed(count: Callable[[str], int], side: int, most: int) -> tuple[list[int], list[float]]:
        counts, times = [], []
        for pair in pairs[:most]:
            started = time.perf_counter()
            counts.append(count(pair[side]))
            times.append(1_000 * (time.perf_counter() - started))
        return counts, np.percentile(times[_WARMING // 4 :], [50, 95]).tolist()

    ours, warm = timed(lambda query: search(library, query, limit=0).count, 0, len(pairs))
    theirs, peer = timed(partial(edirect.count, folder), 1, len(pairs))
    rows = [
        ["medsift", *warm],
        ["medsift, as a command", *timed(by_command, 0, _WARMING)[1]],
        ["EDirect", *peer],
    ]
    table(["Counts", "Median, ms", "95%, ms"], rows)
    print(f"Within 5% of each other: {np.isclose(theirs, ours, rtol=0.05).mean():.0%} of the counts\n")


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("--data", type=Path, help="a data folder; by default, the two whole NLM files")
    options.add_argument("--edirect", type=Path, help="EDirect's index of the same records")
    options.add_argument("--queries", type=int, default=500)
    options.add_argument("--seed", type=int, default=0)
    arguments = options.parse_args()
    library = Library(arguments.data) if arguments.data else demo_library()
    snapshot = library.require_records()
    parser = tantivy.Index(SCHEMA)
    register_tokenizers(parser)
    searcher = tantivy.Index.open(str(library.folder.search / snapshot.state.header.edition)).searcher()

    def peer(text: str) -> None:
        query = parser.parse_query(text, ["title", "abstract"], conjunction_by_default=True)
        searcher.search(query, DEFAULT_LIMIT)

    runs: dict[str, Callable[[str], object]] = {
        "medsift": lambda text: search(library, text),
        "medsift_facets": lambda text: facets(library, text),
        "tantivy_parser": peer,
    }
    milliseconds: dict[str, list[float]] = {name: [] for name in runs}
    queries = keyword_queries(snapshot, arguments.queries + _WARMING, arguments.seed)
    if arguments.edirect:
        beside_edirect(library, arguments.edirect.absolute(), queries)
    for text in queries:
        for name, run in runs.items():
            started = time.perf_counter()
            run(text)
            milliseconds[name].append(1_000 * (time.perf_counter() - started))
    figures = {
        name: np.percentile(times[_WARMING:], [50, 95, 100]).tolist() for name, times in milliseconds.items()
    }
    report(
        [f"{snapshot.size:,} records", "Median, ms", "95%, ms", "Slowest, ms"],
        [[name, *values] for name, values in figures.items()],
        {
            "records": snapshot.size,
            "queries": len(queries) - _WARMING,
            "mesh_loaded": bool(vocabulary(library.path).descriptors),
            **{
                name: dict(zip(("median_ms", "p95_ms", "max_ms"), v, strict=True))
                for name, v in figures.items()
            },
        },
    )


if __name__ == "__main__":
    main()
