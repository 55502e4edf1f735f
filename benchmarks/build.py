"""Full indexing of synthetic NLM files, beside EDirect, and beside `pubmed_parser` merely parsing them.

    python -m benchmarks.build [--records 200000] [--keep FOLDER] [--no-peers]

`medsift index` runs as a command on all cores, into an empty folder, and is timed from start to exit.
`pubmed_parser` runs as its users run it, in one process, on the first file. Memory is the peak, over the
command and its workers, of what is resident apart from mapped files. Size counts the whole data folder.
The serial share is the CPU time of the writer's own thread, over that of all threads and workers.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from benchmarks import edirect
from benchmarks.common import CACHE, private_memory, report
from benchmarks.serving import COMMAND
from benchmarks.synthetic_files import synthetic_files
from medsift.library import Library


def peer_rate(files: list[Path]) -> float:
    import pubmed_parser

    start = time.perf_counter()
    records = sum(1 for path in files for _ in pubmed_parser.parse_medline_xml(str(path)))
    return records / (time.perf_counter() - start)


def build(files: list[Path], folder: Path) -> dict[str, float]:
    start, peak, serial, cpu_seconds = time.perf_counter(), 0, 0.0, dict[int, float]()
    command = [*COMMAND, "index", "--data", str(folder), *map(str, files)]
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(map(private_memory, family)))
                cpu_seconds |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
                serial = sum(process.threads()[0][1:])
            time.sleep(0.2)
    if process.returncode:
        sys.exit("Indexing failed")
    cpu = sum(cpu_seconds.values())
    return {
        "seconds": time.perf_counter() - start,
        "peak": peak,
        "cpu_seconds": cpu,
        "serial_share": serial / cpu,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=200_000)
    parser.add_argument("--keep", type=Path, help="build in this new folder, for `benchmarks.search`")
    parser.add_argument("--no-peers", action="store_true")
    arguments = parser.parse_args()
    if arguments.keep and arguments.keep.exists():
        sys.exit(f"{arguments.keep} exists already")
    files = synthetic_files(arguments.records)
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        folder = (arguments.keep or Path(scratch)).absolute()
        figures = build(files, folder / "medsift")
        records = Library(folder / "medsift").snapshot().size
        sizes = {
            store: sum(p.stat().st_size for p in (folder / "medsift" / store).rglob("*") if p.is_file())
            for store in (".", "records", "search", "stream", "columns")
        }
        rows: list[list[Any]] = [["medsift index", records / figures["seconds"], sizes.pop(".") / records]]
        rows += [[f"  {store}", "", size / records] for store, size in sizes.items()]
        if not arguments.no_peers:
            edirect.prepare(folder / "edirect")
            start = time.perf_counter()
            edirect.build(files, folder / "edirect")
            rate = records / (time.perf_counter() - start)
            rows.append(["EDirect", rate, edirect.size(folder / "edirect") / records])
            rows.append(["pubmed_parser, parsing only", peer_rate(files[:1]), ""])
    print(f"medsift: at most {figures['peak'] / 1e9:.1f} GB, and {figures['serial_share']:.0%} serial")
    header = [f"{records:,} synthetic records", "Records a second", "Bytes a record"]
    rounded = [[name, *(cell and round(cell) for cell in cells)] for name, *cells in rows]
    report(header, rounded, {"records": records, "synthetic": True, **figures, "rows": rounded})


if __name__ == "__main__":
    main()
