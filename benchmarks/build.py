"""Full indexing of synthetic NLM files, beside `pubmed_parser` merely parsing them.

    python -m benchmarks.build [--records 200000] [--keep FOLDER]

`medsift index` runs as a command on all cores, into an empty folder, and is timed from start to exit.
The peer runs as its users run it, in one process, on the first two files. Memory is the peak, over the
command and its workers, of what is resident apart from mapped files. Size counts the whole data folder.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.common import CACHE, private_memory, report
from benchmarks.synthetic_files import synthetic_files
from medsift.library import Library


def peer_rate(files: list[Path]) -> float:
    import pubmed_parser

    start = time.perf_counter()
    records = sum(1 for path in files for _ in pubmed_parser.parse_medline_xml(str(path)))
    return records / (time.perf_counter() - start)


def build(files: list[Path], folder: Path) -> tuple[float, int]:
    """The seconds taken, and the peak memory."""
    start, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "medsift", "index", "--data", str(folder), *map(str, files)]
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(map(private_memory, [process, *process.children(recursive=True)])))
            time.sleep(0.2)
    if process.returncode:
        sys.exit("Indexing failed")
    return time.perf_counter() - start, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=200_000)
    parser.add_argument("--keep", type=Path, help="build in this new folder, for the search benchmarks")
    arguments = parser.parse_args()
    if arguments.keep and arguments.keep.exists():
        sys.exit(f"{arguments.keep} exists already")
    files = synthetic_files(arguments.records)
    peer = peer_rate(files[:2])
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        folder = arguments.keep or Path(scratch)
        seconds, peak = build(files, folder)
        records = Library(folder).snapshot().size
        sizes = {
            store: sum(path.stat().st_size for path in (folder / store).rglob("*") if path.is_file())
            / records
            for store in ("records", "search", "stream", ".")
        }
    rate = records / seconds
    report(
        [f"{records:,} synthetic records", "Records a second", "Bytes a record", "Peak memory, GB"],
        [
            ["medsift index", round(rate), round(sizes["."]), peak / 1e9],
            *([f"  {store}", "", round(sizes[store]), ""] for store in ("records", "search", "stream")),
            ["pubmed_parser, parsing only", round(peer), "", ""],
        ],
        {
            "records": records,
            "synthetic": True,
            "seconds": seconds,
            "records_per_second": rate,
            "speedup_vs_pubmed_parser": rate / peer,
            "bytes_per_record": sizes["."],
            "peak_memory_bytes": peak,
        },
    )


if __name__ == "__main__":
    main()
