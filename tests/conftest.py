"""Real indexes for all tests. Each is built once a run, or kept in $MEDSIFT_TEST_INDEXES between runs."""

import os
import shutil
import sys
from itertools import islice
from pathlib import Path

import filelock
import pytest
from lxml import etree

from indexer.build.writer import Writer
from indexer.documents.schema import SCHEMA_VERSION
from indexer.features import FEATURES_VERSION
from indexer.records.xml_stream import stream_entries
from indexer.snapshot.sources import Source, SourceKind
from medsift.data.demo import demo_files
from medsift.library import Library
from tests.support.records import write_xml

pytest_plugins = [
    "tests.support.browser",
    "tests.support.entities",
    "tests.support.fields",
    "tests.support.nlm_server",
    "tests.support.strategy",
    "tests.support.topics",
]

# It forks its children, and fills their disks by a limit that Windows lacks.
collect_ignore = ["test_interruption.py"] if sys.platform == "win32" else []

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(autouse=True)
def _no_real_data(monkeypatch, tmp_path):
    monkeypatch.setenv("MEDSIFT_DATA", str(tmp_path / "default-data"))
    for service in ("MEDSIFT_MIRROR", "MEDSIFT_EUTILS"):  # no test may reach NLM
        monkeypatch.setenv(service, "http://127.0.0.1:1/")


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the benchmark data in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def nlm_files():
    """A whole baseline file and a whole update file."""
    files = sorted((SHARED / "data" / "nlm").glob("pubmed2[01]n*.xml.gz"))
    return files or demo_files()


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    """`built_once(name, build)` gives a library that `build(library)` filled, shared by all test workers."""
    base = tmp_path_factory.getbasetemp()
    root = Path(
        os.environ.get("MEDSIFT_TEST_INDEXES")
        or (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base)
    )

    def library(name, build):
        folder = root / f"{name}-{FEATURES_VERSION}-{SCHEMA_VERSION}"
        with filelock.FileLock(f"{folder}.lock"):
            if not folder.exists():
                unfinished = tmp_path_factory.mktemp(name) / "data"
                build(Library(unfinished))
                shutil.move(unfinished, folder)
        return Library(folder)

    return library


@pytest.fixture(scope="session")
def real_library(built_once, nlm_files):
    """The demo's 50,783 records. Read-only."""

    def build(library):
        with Writer(library.folder) as writer:
            writer.apply([Source(path, SourceKind.SAMPLE) for path in nlm_files])

    return built_once("real", build)


@pytest.fixture(scope="session")
def small_library(built_once, nlm_files):
    """The first 1,500 entries of each real file. Read-only."""

    def build(library):
        sources = []
        for path in nlm_files:
            entries = islice(stream_entries(path, ["PubmedArticleSet"], ["PubmedArticle"]), 1_500)
            articles = [etree.tostring(entry, encoding="unicode") for entry in entries]
            sources.append(Source(write_xml(library.path.parent / path.name, articles)))
        with Writer(library.folder) as writer:
            writer.apply(sources)

    return built_once("small", build)


@pytest.fixture
def library(small_library, tmp_path):
    """A copy of the small library that a test may change."""
    return Library(shutil.copytree(small_library.path, tmp_path / "data"))
