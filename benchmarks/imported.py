"""Reviews made of imported references that have no PMID: `python -m benchmarks.imported [--scale]`.

Screening: each review's candidates are written as RIS with their titles and abstracts alone, and imported as
unscreened into a topic on the demo's index. They are then screened through the topic's own queue, under the
rules of `benchmarks.screening`, whose figure for the indexed records stands beside. Candidates that the topic
merges count as one paper, which is relevant if either is. With `--headings` the files also have the
records' subject headings as keywords, as the exports of Ovid and Embase do.

Scale: the RIS files of `benchmarks.duplicates` are imported with no PMIDs by the command, into a folder with
no index. Meanwhile another topic is judged, to see how long the import keeps a judgement waiting.
"""

import argparse
import shutil
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from msgspec.structs import replace

import medsift
from benchmarks.common import demo_library, report, review_labels, review_library
from benchmarks.duplicates import SIZES, _write_search
from benchmarks.screening import BATCH, REPEATS, Labels, product, starts, work_saved
from benchmarks.serving import COMMAND
from indexer.pmids import Pmids, pmid_array, pmid_set
from indexer.records.record import LOCAL_IDS, Record
from medsift.library import Library
from medsift.references.entry import ExportEntry
from medsift.references.writers.ris import ris_entry
from medsift.topics.log.access import reading_topic
from medsift.topics.store import merges, sources
from ranker.ranking.rank import RankOptions


def _imported(library: Library, name: str, records: Sequence[Record], headings: bool) -> dict[int, int]:
    """Returns the paper that each candidate became."""
    bare = (
        Record(LOCAL_IDS.start, title=r.title, sections=r.sections, mesh=r.mesh * headings) for r in records
    )
    text = "".join(ris_entry(ExportEntry(record.pmid), record) for record in bare)
    medsift.create_topic(library, name)
    change = medsift.import_references(
        library, name, medsift.resolve(library, text), label="unscreened"
    ).change
    with reading_topic(library, name) as view:
        papers = merges.merged(view).papers_of(sources.sightings(view, change or 0)).tolist()
    return {record.pmid: paper for record, paper in zip(records, papers, strict=True) if paper}


def _saved_in_topic(library: Library, name: str, labels: Labels, first_read: list[int]) -> float:
    def screener(relevant: Sequence[int], irrelevant: Sequence[int]) -> Pmids:
        medsift.judge(library, name, [each for each in relevant if each not in judged], "relevant")
        medsift.judge(library, name, [each for each in irrelevant if each not in judged], "irrelevant")
        judged.update(relevant, irrelevant)
        return pmid_array([result.id for result in medsift.next_records(library, name, limit=BATCH).results])

    judged: set[int] = set()
    saved = work_saved(screener, labels, first_read)
    medsift.judge(library, name, list(judged), None)
    return saved


def screening(repeats: int, most: int, headings: bool) -> None:
    snapshot, rows = review_library().snapshot(), {}
    with tempfile.TemporaryDirectory() as folder:
        library = Library(shutil.copytree(demo_library().path, Path(folder) / "data"))
        for name, labels in sorted(review_labels().items()):
            if len(labels) > most:
                continue
            papers = _imported(library, name, list(snapshot.records(sorted(labels))), headings)
            relevant = {paper for pmid, paper in papers.items() if labels[pmid]}
            by_paper = {paper: paper in relevant for paper in papers.values()}
            indexed = product(snapshot, pmid_set(labels), RankOptions(limit=BATCH))
            runs = [
                (
                    _saved_in_topic(library, name, by_paper, [papers[pmid] for pmid in first_read]),
                    work_saved(indexed, labels, first_read),
                )
                for first_read in (starts(name, repeat, labels) for repeat in range(repeats))
            ]
            rows[name] = np.mean(runs, axis=0).tolist()
    imported, in_index = np.mean(list(rows.values()), axis=0).tolist()
    report(
        ["Review", "imported", "indexed"],
        [[name, *row] for name, row in (rows | {"Mean": [imported, in_index]}).items()],
        {"work_saved": imported, "work_saved_indexed": in_index, "repeats": repeats, "by_review": rows},
    )


def _import_by_command(folder: Path) -> dict[str, Any]:
    library = Library(folder / "data")
    for name in ("Review", "Other"):
        medsift.create_topic(library, name)
    medsift.judge(library, "Other", [1], "seen")  # so that nothing is still to be loaded
    arguments = ["topic", "import", "Review", str(folder / "search.ris"), "--as", "unscreened"]
    start, waits, memory, cpu = time.perf_counter(), list[float](), 0, 0.0
    with psutil.Popen([*COMMAND, *arguments, "--data", library.path], stdout=subprocess.DEVNULL) as process:
        while process.status() != psutil.STATUS_ZOMBIE:
            memory, cpu = max(memory, process.memory_info().rss), sum(process.cpu_times()[:2])
            asked = time.perf_counter()
            medsift.judge(library, "Other", [len(waits) + 2], "seen")
            waits.append(time.perf_counter() - asked)
            time.sleep(0.1)
    seconds, counts = time.perf_counter() - start, medsift.topic_progress(library, "Review").prisma
    return {
        "entries": counts.identified,
        "removed": counts.duplicates_removed,
        "seconds": seconds,
        "cpu_seconds": cpu,
        "megabytes": memory / 2**20,
        "longest_judgement_seconds": max(waits),
    }


def scale() -> None:
    snapshot, runs = demo_library().snapshot(), []
    records = [replace(record, pmid=LOCAL_IDS.start) for record in snapshot.records(snapshot.pmids())]
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            _write_search(Path(folder) / "search.ris", records, size)
            runs.append(_import_by_command(Path(folder)))
    report(list(runs[0]), [list(run.values()) for run in runs], {"imports": runs})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--headings", action="store_true")
    parser.add_argument("--scale", action="store_true", help="time large imports instead")
    parser.add_argument("--most", type=int, default=10_000, help="leave out reviews with more candidates")
    parser.add_argument("--repeats", type=int, default=REPEATS, help="runs of each review")
    arguments = parser.parse_args()
    scale() if arguments.scale else screening(arguments.repeats, arguments.most, arguments.headings)


if __name__ == "__main__":
    main()
