"""What a data folder holds. Cheap enough for every page's footer."""

from contextlib import suppress
from dataclasses import dataclass

from indexer.errors import DamagedError
from indexer.records.dates import iso_date
from indexer.snapshot.sources import SourceKind
from medsift.data.coverage import coverage
from medsift.data.settings import read_settings
from medsift.library import Library


@dataclass(kw_only=True)
class Status:
    records: int
    data_date: str | None  # of the newest revision that NLM made
    is_sample: bool
    scope: str  # the query that NLM's records must match to be kept, if any
    is_unfinished: bool  # it has only some of the baseline files that were asked for
    needs_rebuild: bool  # after an upgrade
    warning: str  # if the server's last update or backup failed
    snapshot: str
    files: int  # applied so far
    segments: int
    dead_rows: int  # replaced or deleted, and waiting for compaction
    folder: str
    format: int


def status(library: Library) -> Status:
    """What the data folder holds."""
    snapshot = library.snapshot()
    return Status(
        records=snapshot.size,
        data_date=iso_date(snapshot.data_date),
        is_sample=any(source.kind is SourceKind.SAMPLE for source in snapshot.sources),
        scope=snapshot.scope,
        is_unfinished=_is_unfinished(library),
        needs_rebuild=snapshot.state.header.needs_rebuild,
        warning=_warning(library),
        snapshot=snapshot.name,
        files=len(snapshot.sources),
        segments=len(snapshot.segments),
        dead_rows=sum(len(segment.store) - segment.kept_count for segment in snapshot.segments),
        folder=str(library.path),
        format=library.folder.editions().format,
    )


def _is_unfinished(library: Library) -> bool:
    with suppress(DamagedError):
        if latest := read_settings(library).latest:
            held = library.snapshot().cached("coverage", lambda: coverage(library))
            return held.baseline_files < (
                held.baseline_total if latest == "all" else min(latest, held.baseline_total)
            )
    return False


def _warning(library: Library) -> str:
    try:
        settings = read_settings(library)
    except DamagedError:
        return "The settings file is damaged"
    outcomes = {
        "update": settings.nightly_update and settings.last_update,
        "backup": settings.nightly_backup and settings.last_backup,
    }
    failed = [name for name, last in outcomes.items() if last and last.state == "failed"]
    return f"The last {' and '.join(failed)} failed" if failed else ""
