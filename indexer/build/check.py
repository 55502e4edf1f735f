"""Verify every file's checksum, and that the three stores hold the same records."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from indexer.build.rebuild import last_state_file
from indexer.columns.catalogue import COLUMNS
from indexer.damage import ADVICE, cast_suspicion
from indexer.documents.checksums import index_files, verify_index_file
from indexer.errors import DamagedError, RebuildNeededError
from indexer.features import Stream, named_features
from indexer.mesh.store import open_unchanging, stored_files
from indexer.pmids import Pmids
from indexer.progress import Progress
from indexer.search.engine import count_hits, one_of
from indexer.snapshot.folder import DataFolder
from indexer.snapshot.reader import SnapshotReader
from indexer.snapshot.snapshot import Snapshot
from indexer.stores.array_file import ArrayFile
from indexer.stores.stream_rows import count_common

_SAMPLED_RECORDS = 2_000
_PMIDS_A_QUERY = 100_000
_REINDEX = "`medsift reindex` rebuilds this from the record store."
_RELOAD = "Remove the mesh folder, then load MeSH again with `medsift mesh --download`."
_RESTORE = (
    "The record store cannot be rebuilt from the rest. Restore it from a backup, or remove medsift.json and "
    "the records, search, stream and columns folders and get the records again. "
    "Topics are kept apart, and are safe."
)


@dataclass
class CheckReport:
    ok: bool = False
    records: int = 0
    files: int = 0
    problems: list[str] = field(default_factory=list)
    advice: str = ""


def check_folder(folder: DataFolder, progress: Progress) -> CheckReport:
    """Takes no lock, so it starts again if a writer changed the folder under a failed check."""
    while True:
        signature = _signature(folder)
        report = _check(folder, progress)
        if report.ok or _signature(folder) == signature:
            return report


def _signature(folder: DataFolder) -> object:
    try:
        return folder.signature(), folder.state_files(), stored_files(folder.path)
    except DamagedError:
        return None


def _check(folder: DataFolder, progress: Progress) -> CheckReport:
    report = CheckReport()
    try:
        editions, state_file = last_state_file(folder)
    except DamagedError as error:
        return CheckReport(problems=[str(error)], advice=_RESTORE)
    searched: list[Path] = []
    with suppress(DamagedError):  # opening the snapshot reports it
        searched = index_files(folder.search / str(editions.current))
    columns = (folder.column_file(name, column) for name in state_file.segment_names for column in COLUMNS)
    checks: list[tuple[Path, Callable[[Path], None], str]] = [
        *((folder.records_file(name), _verify_arrays, _RESTORE) for name in state_file.segment_names),
        *((folder.stream_file(name), _verify_arrays, _REINDEX) for name in state_file.segment_names),
        *((path, _verify_arrays, _REINDEX) for path in columns if path.exists()),
        *((path, verify_index_file, _REINDEX) for path in searched),
        *((path, _verify_mesh, _RELOAD) for path in stored_files(folder.path)),
    ]
    advice = []
    for path, verify, remedy in checks:
        progress.update(report.files, len(checks), "Reading every file")
        report.files += 1
        try:
            verify(path)
        except DamagedError as error:
            cast_suspicion(path)
            report.problems.append(str(error))
            advice.append(remedy)
    if set(advice) <= {_RELOAD}:  # the kernels trust the files, so damaged ones must not reach them
        try:
            snapshot = SnapshotReader(folder).current()
            report.records = snapshot.size
            problems = list(_disagreements(snapshot))
        except (DamagedError, RebuildNeededError) as error:
            problems = [str(error).removesuffix(f"; {ADVICE}")]
        report.problems += problems
        advice += [_REINDEX] * len(problems)
    remedies = [remedy for remedy in dict.fromkeys(advice) if remedy != _REINDEX or _RESTORE not in advice]
    report.advice, report.ok = " ".join(remedies), not report.problems
    return report


def _verify_arrays(path: Path) -> None:
    ArrayFile(path).verify()


def _verify_mesh(path: Path) -> None:
    try:
        with closing(open_unchanging(path)) as database:
            is_sound = database.execute("PRAGMA integrity_check(1)").fetchall() == [("ok",)]
            database.execute("SELECT source FROM about")  # an empty file is a sound database
    except sqlite3.Error:
        is_sound = False
    if not is_sound:
        raise DamagedError(f"{path} is cut short or damaged")


def _disagreements(snapshot: Snapshot) -> Iterator[str]:
    pmids = snapshot.pmids()
    if repeated := int((pmids[1:] == pmids[:-1]).sum()):
        yield f"{repeated:,} records are live twice in the record store"
    documents = snapshot.searcher.num_docs - 1  # less the marker
    if documents != len(pmids) or not all(
        _is_searchable(snapshot, pmids[start : start + _PMIDS_A_QUERY])
        for start in range(0, len(pmids), _PMIDS_A_QUERY)
    ):
        yield f"the search index ({documents:,} records) and the record store ({len(pmids):,}) differ"
    for segment in snapshot.segments:
        path = snapshot.folder.stream_file(segment.files.name)
        if (features := segment.files.stream()).rows != len(segment.store):
            yield f"{path} does not belong to its records"
            return
        if not np.array_equal(count_common(features, np.flatnonzero(segment.live())), segment.live_counts()):
            yield f"the feature counts of {path} are wrong"
    sample = snapshot.sample(_SAMPLED_RECORDS)
    offsets, keys = snapshot.stored_features(Stream.DEFAULT, sample)
    for row, record in enumerate(snapshot.records(sample)):
        named = named_features(record, Stream.DEFAULT, version=snapshot.features_version)
        if set(keys[offsets[row] : offsets[row + 1]].tolist()) != named.keys():
            yield f"the feature stream does not hold the features of PMID {record.pmid}"
            break


def _is_searchable(snapshot: Snapshot, pmids: Pmids) -> bool:
    return count_hits(snapshot.searcher, one_of("pmid", pmids.tolist())) == len(pmids)
