"""A worker's job: turn records into finished files for every store, in one pass.

A *part* is a future segment in the scratch folder. Nothing in it counts until the writer commits it.
"""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import numpy as np

from indexer.build.scope import ScopeFilter, Unmatched
from indexer.bulk_features import feature_rows
from indexer.columns.catalogue import SEARCH_COLUMNS
from indexer.columns.column import Column, lay_out_all
from indexer.documents.schema import document
from indexer.errors import BadFileError
from indexer.features import Stream
from indexer.records.pubmed_xml import read_pubmed_xml
from indexer.records.record import Deletion, Record
from indexer.snapshot.folder import new_name
from indexer.stores.array_file import write_arrays
from indexer.stores.feature_rows import join_rows
from indexer.stores.record_store import (
    RECORD_COLUMNS,
    Columns,
    RecordFile,
    Rows,
    encode_record,
    record_columns,
    write_records,
)
from indexer.stores.stream import FeatureRows, write_stream
from indexer.stores.stream_build import build_stream
from indexer.trimming import within_limits

MAX_FILE_ENTRIES = 2_000_000  # NLM's files hold 30,000
PART_RECORDS = 32_768
_PART_BYTES = 192 << 20
_GROUP_BYTES = 4 << 20
_PROGRESS_FILE = "progress"


@dataclass(frozen=True)
class Part:
    folder: Path
    name: str

    @property
    def records(self) -> Path:
        return self.folder / f"{self.name}.records"

    @property
    def stream(self) -> Path:
        return self.folder / f"{self.name}.stream"

    def column(self, column: Column) -> Path:
        return self.folder / f"{self.name}.{column.name}"

    @property
    def documents(self) -> Path:
        """Tantivy's JSON, a line for each row."""
        return self.folder / f"{self.name}.jsonl"


@dataclass
class Batch:
    """All that one source file holds. The counts include the records that a scope left out."""

    parts: list[Part] = field(default_factory=list)
    deletions: list[Deletion] = field(default_factory=list)
    unmatched: Unmatched = field(default_factory=Unmatched)
    trimmed: set[int] = field(default_factory=set)
    records: int = 0
    highest_pmid: int = 0
    last_revised: int = 0


def parse_file(folder: Path, path: Path, features_version: int, scope: ScopeFilter | None = None) -> Batch:
    batch = Batch()
    reported = time.monotonic()

    def report(bytes_read: int) -> None:
        nonlocal reported
        if time.monotonic() - reported > 0.2:
            reported = time.monotonic()
            with (folder / _PROGRESS_FILE).open("a") as file:  # cutting a file short would wait for the disk
                print(bytes_read, file=file)

    def records() -> Iterator[Record]:
        for number, entry in enumerate(read_pubmed_xml(path, report, batch.trimmed.add)):
            if number == MAX_FILE_ENTRIES:
                raise BadFileError(
                    f"{path}: it holds more than the limit of {MAX_FILE_ENTRIES:,} entries; split it"
                )
            if isinstance(entry, Deletion):
                batch.deletions.append(entry)
                continue
            batch.records += 1
            batch.highest_pmid = max(batch.highest_pmid, entry.pmid)
            batch.last_revised = max(batch.last_revised, entry.revised)
            yield entry

    kept = scope.matching(records(), batch.unmatched) if scope else records()
    batch.parts = write_parts(folder, kept, batch.trimmed, features_version)
    return batch


def bytes_parsed(folder: Path) -> int:
    try:
        return int((folder / _PROGRESS_FILE).read_text().split()[-1])
    except (OSError, IndexError):  # not started yet
        return 0


def rebuild_rows(folder: Path, records_file: Path, rows: Rows, features_version: int) -> Batch:
    store = RecordFile(records_file)
    return Batch(write_parts(folder, map(store.read, rows.tolist()), set(), features_version))


def write_parts(
    folder: Path, records: Iterable[Record], trimmed: set[int], features_version: int
) -> list[Part]:
    """The PMIDs of records that had to be shortened go into `trimmed`."""
    records = iter(records)
    return [
        _write_part(Part(folder, new_name()), chain([first], records), trimmed, features_version)
        for first in records
    ]


def _write_part(part: Part, records: Iterator[Record], trimmed: set[int], features_version: int) -> Part:
    encoded: list[bytes] = []
    columns: list[Columns] = []
    features: list[FeatureRows] = []

    def groups() -> Iterator[list[Record]]:
        with part.documents.open("wb", buffering=1 << 20) as documents:
            for group in _groups(records, encoded, trimmed):
                columns.append(record_columns(group))
                documents.writelines([document(record) + b"\n" for record in group])
                features.append(feature_rows(group, Stream.DEFAULT, version=features_version))
                yield group

    for column, arrays in lay_out_all(SEARCH_COLUMNS, groups()).items():
        with write_arrays(part.column(column)) as out:
            out.add(arrays)
    write_records(
        part.records,
        encoded,
        {name: np.concatenate([group[name] for group in columns]) for name in RECORD_COLUMNS},
    )
    encoded.clear()
    write_stream(part.stream, build_stream(Stream.DEFAULT, join_rows(features)))
    return part


def _groups(records: Iterator[Record], encoded: list[bytes], trimmed: set[int]) -> Iterator[list[Record]]:
    """Take and encode records until the part is full, which bounds a worker's memory whatever the file."""
    group: list[Record] = []
    size = yielded = 0
    for record in records:
        encoded.append(encode_record(record))
        group.append(within_limits(record, encoded[-1]))
        if group[-1] is not record:
            encoded[-1] = encode_record(group[-1])
            trimmed.add(record.pmid)
        size += len(encoded[-1])
        if len(encoded) == PART_RECORDS or size > _PART_BYTES:
            break
        if size - yielded > _GROUP_BYTES:
            yield group
            group, yielded = [], size
    if group:
        yield group
