"""Do real strategies run, are their hits right, and how long do they take?

Running: each of the 187 published strategies goes through the search use case. One that is refused is listed
with its message.

Hits: on the two whole NLM files, with MeSH's descriptors loaded, every distinct term and group of those
strategies, and seeded random queries, must give the same set as the plain matcher. So must each strategy's
search details when run as a query.

Ovid: the same for the 48 Ovid MEDLINE strategies, each of their lines and each of their terms.

Round trip: each PubMed strategy is written for Ovid, and that for PubMed again. Where the hits then differ,
every term whose own round trip changes its hits must have a notice at its place.

Fuzzing: mangled queries must give hits or a QueryError within a second or two, and what parses must print and
parse again to the same tree.

Time: with `--data`, on that data folder alone. Each strategy is searched with its count, notices and first
page, and then its facets are counted, as on the page. The files are warm, but nothing is remembered from any
other strategy.
"""

import argparse
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from random import Random

import numpy as np
import orjson

from benchmarks.common import cached_library, nlm_files, report, shared_data
from indexer.mesh import vocabulary
from indexer.query import Node, ParsedQuery, QueryError, Span, Term, parse, to_text
from indexer.query.translation import write_for
from indexer.query.tree import terms, walk
from indexer.search.compile import compile_query
from indexer.search.evaluator import AnyQuery
from indexer.search.hits import matching_pmids
from indexer.search.index_lookups import index_lookups
from indexer.snapshot.snapshot import Snapshot
from medsift.data.mesh import load_mesh
from medsift.library import Library
from medsift.searching.facets import facets
from medsift.searching.search import search
from tests.reference.matcher import PlainMatcher
from tests.reference.query_generator import loosely, mangled, random_tree

DESCRIPTORS = "mesh/descriptors.xml.gz"


def strategies(file: str = "strategies") -> dict[str, str]:
    lines = shared_data(f"queries/{file}.jsonl").read_bytes().splitlines()
    return {entry["id"]: entry["query"] for entry in map(orjson.loads, lines)}


def runnable(library: Library, queries: dict[str, str]) -> dict[str, str]:
    kept = {}
    for name, query in queries.items():
        try:
            search(library, query)
            kept[name] = query
        except QueryError as error:
            print(f"{name}: {error}")
    return kept


def compare(snapshot: Snapshot, reference: PlainMatcher, cases: Iterable[tuple[str, Node]]) -> dict[str, int]:
    """The product gets the text, and the reference the tree."""
    counts = {"checked": 0, "not_empty": 0, "different": 0}
    for text, tree in cases:
        found, expected = set(matching_pmids(snapshot, text).tolist()), reference.hits(tree)
        counts["checked"] += 1
        counts["not_empty"] += bool(expected)
        if found != expected:
            counts["different"] += 1
            print(
                f"{text[:200]}: extra {sorted(found - expected)[:3]}, missing {sorted(expected - found)[:3]}"
            )
    return counts


def there_and_back(snapshot: Snapshot, query: ParsedQuery | Node) -> tuple[str, set[Span]]:
    """PubMed's text after a visit to Ovid, and the places that were marked on the way there."""
    lookups = index_lookups(snapshot)
    ovid = write_for("ovid", query, lookups)
    return write_for("pubmed", parse(ovid.text, syntax="ovid"), lookups).text, {
        mark.span for mark in ovid.marks
    }


def round_trips(snapshot: Snapshot, queries: Iterable[str]) -> dict[str, int]:
    def is_same(one: AnyQuery, other: AnyQuery) -> bool:
        return np.array_equal(matching_pmids(snapshot, one), matching_pmids(snapshot, other))

    def survives(term: Term) -> bool:
        try:
            return is_same(term, there_and_back(snapshot, term)[0])
        except QueryError:  # it was left out
            return False

    counts = {"checked": 0, "same_hits": 0, "marked": 0, "different": 0}
    for query in queries:
        parsed = parse(query)
        back, marked = there_and_back(snapshot, parsed)
        if is_same(parsed, back):
            outcome = "same_hits"
        else:
            changed = [term for term in terms(parsed.tree) if not survives(term)]
            unmarked = [to_text(term) for term in changed if term.span not in marked]
            outcome = "marked" if changed and not unmarked else "different"
            print(f"round trip, {outcome}: {unmarked or [to_text(term) for term in changed]}")
        counts["checked"] += 1
        counts[outcome] += 1
    return counts


def fuzz(library: Library, seeds: list[str], count: int, seed: int) -> dict[str, float]:
    random = Random(seed)
    figures = {"checked": count, "ran": 0, "failed": 0, "slowest_s": 0.0}
    for _ in range(count):
        text, started = mangled(random, seeds), time.perf_counter()
        try:
            tree = parse(text).tree
            search(library, text, limit=2)
            figures["ran"] += 1
            sound = _parses_to(to_text(tree), tree)
        except QueryError as error:
            sound = 0 <= error.position <= error.end <= len(text) and str(error).isprintable()
        figures["slowest_s"] = max(figures["slowest_s"], time.perf_counter() - started)
        if not sound:
            figures["failed"] += 1
            print(f"fuzzing: {text!r}")
    return figures


def _parses_to(text: str, tree: Node) -> bool:
    try:
        return parse(text).tree == tree
    except QueryError:
        return False


def timings(folder: Path, queries: Iterable[str]) -> dict[str, dict[str, float]]:
    seconds: dict[str, list[float]] = {"search": [], "facets": []}
    for query in queries:
        library = Library(folder)  # a snapshot of its own, so that nothing compiled is carried over
        library.snapshot()
        for name, use_case in (("search", search), ("facets", facets)):
            started = time.perf_counter()
            use_case(library, query)
            seconds[name].append(time.perf_counter() - started)
    return {
        name: dict(
            zip(("median_s", "p95_s", "max_s"), np.percentile(times, [50, 95, 100]).tolist(), strict=True)
        )
        for name, times in seconds.items()
    }


def check_hits(
    library: Library, queries: list[str], ovid: list[str], random_queries: int, seed: int
) -> dict[str, dict[str, int]]:
    snapshot, random = library.snapshot(), Random(seed)
    records = list(snapshot.records(snapshot.pmids()))
    reference = PlainMatcher(records, shared_data(DESCRIPTORS))
    trees = [parse(query).tree for query in queries]
    clauses = dict.fromkeys(node for tree in trees for node in walk(tree))
    drawn = [random_tree(random, records) for _ in range(random_queries)]
    ovid_lines = [line.tree for query in ovid for line in parse(query).lines]
    ovid_clauses = dict.fromkeys(node for tree in ovid_lines for node in (tree, *terms(tree)))
    cases = {
        "ovid_strategies": ((query, parse(query).tree) for query in ovid),
        "ovid_clauses": ((to_text(clause), clause) for clause in ovid_clauses),
        "strategies": zip(queries, trees, strict=True),
        "search_details": ((compile_query(snapshot, tree).details, tree) for tree in trees),
        "clauses": ((to_text(clause), clause) for clause in clauses),
        "random_queries": ((loosely(tree), tree) for tree in drawn),
    }
    return {name: compare(snapshot, reference, pairs) for name, pairs in cases.items()}


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("--data", type=Path, help="only time the strategies, on this data folder")
    options.add_argument("--random", type=int, default=2_000, help="how many random queries to check")
    options.add_argument("--fuzz", type=int, default=20_000, help="how many mangled queries to try")
    options.add_argument("--seed", type=int, default=0)
    arguments = options.parse_args()

    library = Library(arguments.data) if arguments.data else cached_library("queries", nlm_files())
    if not vocabulary(library.path).descriptors:
        if arguments.data:
            sys.exit(f"Load MeSH first: medsift mesh {shared_data(DESCRIPTORS)} --data {library.path}")
        load_mesh(library, [shared_data(DESCRIPTORS)])
    published = strategies()
    queries = list(runnable(library, published).values())
    sections: dict[str, dict[str, float] | dict[str, int]] = {**timings(library.path, queries)}
    if not arguments.data:
        every_ovid = strategies("ovid")
        ovid = list(runnable(library, every_ovid).values())
        sections["ovid"] = {
            "published": len(every_ovid),
            "ran": len(ovid),
            **timings(library.path, ovid)["search"],
        }
        sections["round_trip"] = round_trips(library.snapshot(), queries)
        sections |= check_hits(library, queries, ovid, arguments.random, arguments.seed)
        sections["fuzzing"] = fuzz(library, [*published.values(), *ovid], arguments.fuzz, arguments.seed)

    totals = {"records": library.snapshot().size, "published": len(published), "ran": len(queries)}
    rows = [("all", name, value) for name, value in totals.items()]
    figures = [
        (section, name, value) for section, values in sections.items() for name, value in values.items()
    ]
    report(
        ("Part", "Figure", "Value"),
        rows + figures,
        {**totals, "share_ran": len(queries) / len(published), **sections},
    )
    if any(values.get("different") or values.get("failed") for values in sections.values()):
        sys.exit(1)


if __name__ == "__main__":
    main()
