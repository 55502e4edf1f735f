"""An edition that is open for writing. Changes build up unseen, and `commit` makes them current at once."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import compress
from typing import Any

import msgspec
import numpy as np

from indexer.build.compaction import compact
from indexer.build.parts import Part
from indexer.build.precedence import Settlement
from indexer.columns.catalogue import SEARCH_COLUMNS
from indexer.documents.index import DocumentWriter
from indexer.documents.schema import document
from indexer.durable import move_durably
from indexer.errors import IndexWriteError
from indexer.held_files import patiently
from indexer.pmids import Pmids, pmid_set
from indexer.snapshot.folder import DataFolder, new_name
from indexer.snapshot.reader import open_snapshot
from indexer.snapshot.segment import Segment, open_files
from indexer.snapshot.state import Header, State, write_state
from indexer.stores.record_store import Columns, RecordFile, decode_record, merge_records


class Draft:
    def __init__(self, folder: DataFolder, state: State, *, create: bool = False) -> None:
        self._folder = folder
        self.state = self.committed = state
        self.damaged: dict[str, str] = {}  # what is wrong with each segment that a merge had to pass over
        self._uncommitted: list[Pmids] = []  # the records that have changed since the last commit
        self._must_resend = False
        self._documents = DocumentWriter(folder.search / self.edition, create=create)

    @staticmethod
    def open(folder: DataFolder, edition: str) -> "Draft":
        return Draft(folder, patiently(lambda: open_snapshot(folder, edition)).state)

    @staticmethod
    def create(folder: DataFolder, label: str, scope: str = "") -> "Draft":
        draft = Draft(folder, State(Header(new_name(), label=label, scope=scope)), create=True)
        draft.commit()
        return draft

    @property
    def edition(self) -> str:
        return self.state.header.edition

    def note(self, **changes: Any) -> None:
        """Change fields of the header."""
        self.state = replace(self.state, header=msgspec.structs.replace(self.state.header, **changes))

    def add(self, parts: Sequence[tuple[Part, Columns]], settlement: Settlement) -> None:
        """Take in parts, each with its origin columns, and mask the rows that the settlement names."""
        segments = [*self.state.segments, *(self._adopt(part, origin) for part, origin in parts)]
        for number, statuses in settlement.changes.items():
            segments[number] = segments[number].changed(
                **{status.value: rows for status, rows in statuses.items()}
            )
        uncovered = [segments[number].store.read(row) for number, row in settlement.uncovered]
        arrived = segments[len(self.state.segments) :]
        self._uncommitted += [pmid_set([*settlement.withdrawn, *(record.pmid for record in uncovered)])]
        self._uncommitted += [segment.live_pmids() for segment in arrived]
        if not self._must_resend:
            self._must_resend = True
            with suppress(IndexWriteError):  # the commit tries again
                self._documents.remove(settlement.withdrawn)
                self._documents.add(document(record).decode() for record in uncovered)
                for (part, _), segment in zip(parts, arrived, strict=True):
                    with part.documents.open(encoding="utf-8", newline="\n") as lines:
                        self._documents.add(compress(lines, segment.live().tolist()))
                self._must_resend = False
        added = pmid_set(np.concatenate((self.state.added, pmid_set(settlement.added_by_user))))
        self.state = replace(
            self.state, segments=tuple(segments), tombstones=settlement.tombstones, added=added
        )

    def compact(self, *, tidy: bool = False) -> bool:
        """Whether anything changed."""
        before = self.state.segments
        self.state = replace(self.state, segments=compact(self._folder, before, self.damaged, tidy=tidy))
        return self.state.segments != before

    def commit(self) -> None:
        self.compact()
        self.note(generation=self.state.header.generation + 1)
        write_state(self._folder, self.state)
        patiently(self._commit_documents)
        self.committed = self.state

    def close(self, *, finish_merges: bool) -> None:
        """Drop whatever is uncommitted."""
        self._documents.close(finish_merges=finish_merges)

    def _commit_documents(self) -> None:
        """Tantivy gives up at the first file that it cannot replace, and loses what it was sent."""
        if self._must_resend:
            self._documents.start()
            changed = pmid_set(np.concatenate([pmid_set(()), *self._uncommitted]))
            self._documents.remove(changed.tolist())
            for segment in self.state.segments:
                rows = np.sort(segment.store.find(changed)[1])
                records = map(decode_record, segment.store.encoded_rows(rows[segment.is_live(rows)]))
                self._documents.add(document(record).decode() for record in records)
        self._must_resend = True
        self._documents.commit(self.state.header.generation)
        self._must_resend, self._uncommitted = False, []

    def _adopt(self, part: Part, origin: Columns) -> Segment:
        store = RecordFile(part.records)
        merge_records(self._folder.records_file(part.name), [(store, np.arange(len(store)))], **origin)
        move_durably(part.stream, self._folder.stream_file(part.name))
        for column in SEARCH_COLUMNS:
            move_durably(part.column(column), self._folder.column_file(part.name, column.name))
        return Segment.all_live(open_files(self._folder, part.name))
