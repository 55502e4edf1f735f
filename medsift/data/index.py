"""Add NLM's files to the index, rebuild it, and check it."""

from dataclasses import dataclass
from pathlib import Path

from indexer.build.check import CheckReport, check_folder
from indexer.build.writer import ApplyReport, Writer
from indexer.errors import UserError
from indexer.progress import NoProgress, Progress
from indexer.snapshot.sources import Source
from medsift.accounts import require_administrator
from medsift.accounts.database import accounts_problems, has_accounts
from medsift.data.requests import FolderRequest, IndexRequest
from medsift.data.settings import settings_problems
from medsift.library import Library
from medsift.tasks import task
from medsift.topics.store.topics_file import TopicsFile

_SUFFIXES = (".xml", ".xml.gz")


@dataclass(kw_only=True)
class IndexAnswer(ApplyReport):
    records: int  # now in the index


@task(IndexRequest)
def index(library: Library, request: IndexRequest, *, progress: Progress | None = None) -> IndexAnswer:
    """Index files and folders of them. A bad file changes nothing, and is listed under `failures`."""
    require_administrator(library)
    sources = [Source(file) for path in request.paths for file in _files_at(path)]
    with Writer(library.folder) as writer:
        report = writer.apply(sources, progress, keep_going=True)
    return IndexAnswer(**vars(report), records=library.following_updates().snapshot().size)


@task(FolderRequest)
def reindex(library: Library, request: FolderRequest, *, progress: Progress | None = None) -> int:
    """Rebuild the search index and the feature streams from the record store. Returns the record count."""
    require_administrator(library)
    if not library.folder.records.is_dir():
        library.require_records()
    with Writer(library.folder) as writer:
        writer.reindex(progress)
    return library.following_updates().snapshot().size


@task(FolderRequest)
def check(library: Library, request: FolderRequest, *, progress: Progress | None = None) -> CheckReport:
    """Verify every file of the records, MeSH, topics, accounts and settings, and that the stores agree."""
    require_administrator(library)
    problems = [
        *TopicsFile(library.path).problems(),
        *accounts_problems(library),
        *settings_problems(library),
    ]
    others = sum([TopicsFile(library.path).path.exists(), has_accounts(library)])
    if library.folder.records.is_dir():
        report = check_folder(library.folder, progress or NoProgress())
    else:
        if not problems and not others:
            library.require_records()
        report = CheckReport(ok=True)
    report.files += others
    report.problems += problems
    report.ok = not report.problems
    return report


def _files_at(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise UserError(f"{path}: no such file or folder")
    # macOS leaves a hidden `._name` beside each file on a foreign disk.
    files = [
        p for p in path.rglob("*") if p.name.lower().endswith(_SUFFIXES) and p.name[0] != "." and p.is_file()
    ]
    if not files:
        raise UserError(f"{path}: the folder holds no .xml or .xml.gz file")
    return sorted(files)
