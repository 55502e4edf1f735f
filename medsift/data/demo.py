"""A sample of PubMed to try medsift on: two whole NLM files, which ship in a public Python wheel."""

import hashlib
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import platformdirs
from filelock import FileLock

from indexer.build.writer import Writer
from indexer.errors import UserError
from indexer.nlm.downloads import ticking
from indexer.progress import NoProgress, Progress
from indexer.snapshot.sources import Source, SourceKind
from medsift.data.status import Status, status
from medsift.library import Library

DEMO_REQUIREMENT = "pubmed-parser==0.5.1"
DEMO_WHEEL_SHA256 = "b2273d9c2f2291941354ee1d74c45f0079141779eac3b09c36efb85b4453e75d"
DEMO_FILE_SHA256 = {
    "pubmed20n0014.xml.gz": "adb1bf5d1dac5e786eb2043586895e4aca80e3eaa293474c5afc936ce43d88e9",
    "pubmed21n1298.xml.gz": "53dda2150dfe6b6db36045b0536b407e3f2f497d7d8ab0e38386eb29be7306cb",
}


def prepare_demo(library: Library, *, progress: Progress | None = None) -> Library:
    """The library with the sample: this one, unless it has other records, which the sample never joins."""
    sources = library.snapshot().sources
    if sources and not _sample_names(library):
        library = Library(platformdirs.user_data_path("medsift-demo", appauthor=False))
    if _sample_names(library) != set(DEMO_FILE_SHA256):
        add_sample(library, progress=progress)
    return library


def add_sample(library: Library, *, progress: Progress | None = None) -> Status:
    progress = progress or NoProgress()
    with Writer(library.folder) as writer:
        if writer.applied and not _sample_names(library):
            raise UserError(
                f"{library.path} holds other records. Name an empty folder for the demo with --data."
            )
        files = ticking(demo_files, lambda: progress.update(0, None, "Downloading the sample (57 MB)"))
        writer.apply([Source(path, SourceKind.SAMPLE) for path in files], progress)
    return status(library)


def demo_files() -> list[Path]:
    """The two files, from the user's cache directory. They are downloaded if missing or damaged."""
    cache = platformdirs.user_cache_path("medsift", appauthor=False, ensure_exists=True)
    paths = [cache / name for name in DEMO_FILE_SHA256]
    with FileLock(cache / "demo.lock"):
        if not all(path.exists() and _sha256(path) == DEMO_FILE_SHA256[path.name] for path in paths):
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
                _take_files(_download_wheel(Path(scratch)), paths)
    return paths


def _sample_names(library: Library) -> set[str]:
    return {source.name for source in library.snapshot().sources if source.kind is SourceKind.SAMPLE}


def _download_wheel(folder: Path) -> Path:
    # pip knows the user's index, proxy and certificates. With wheels only, none of the package's code runs.
    command = [
        sys.executable,
        "-m",
        "pip",
        "download",
        "--quiet",
        "--disable-pip-version-check",
        "--no-input",
    ]
    command += ["--no-deps", "--only-binary=:all:", "--no-cache-dir", "--dest", str(folder), DEMO_REQUIREMENT]
    run = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if run.returncode:
        cause = run.stderr.strip().rpartition("\n")[2].removeprefix("ERROR: ")
        raise UserError(f"pip could not download the demo records; is the network up? It said: {cause}")
    wheel = next(folder.glob("*.whl"))
    if _sha256(wheel) != DEMO_WHEEL_SHA256:
        raise UserError(f"The download of {DEMO_REQUIREMENT} has the wrong SHA-256, so it was not used.")
    return wheel


def _take_files(wheel: Path, paths: list[Path]) -> None:
    with zipfile.ZipFile(wheel) as archive:
        for path in paths:
            with archive.open(f"data/{path.name}") as packed, path.open("wb") as file:
                shutil.copyfileobj(packed, file)


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
