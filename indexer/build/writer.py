"""The one writer of a data folder. Killed at any point, it leaves the last commit whole."""

import errno
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from types import TracebackType

import filelock
import msgspec
import numpy as np

from indexer.build.arrivals import arrival_stamps, pmids_read
from indexer.build.draft import Draft
from indexer.build.parts import Batch, Part, parse_file
from indexer.build.precedence import file_order, settle, sorted_tombstones
from indexer.build.rebuild import StoredRows, carry_over, kept_rows, last_state_file
from indexer.build.scope import ScopeFilter
from indexer.build.workers import PartJob, run_in_order
from indexer.columns.catalogue import COLUMNS
from indexer.damage import ADVICE
from indexer.documents.schema import SCHEMA_VERSION
from indexer.durable import sweep_unfinished
from indexer.errors import BadFileError, BusyError, DamagedError, RebuildNeededError, UserError
from indexer.features import FEATURES_VERSION
from indexer.pmids import Pmids, PmidsLike, is_member, pmid_set
from indexer.progress import NoProgress, Progress
from indexer.snapshot.folder import DataFolder, Editions
from indexer.snapshot.reader import open_snapshot
from indexer.snapshot.snapshot import Snapshot
from indexer.snapshot.sources import AppliedSource, Source, SourceKind
from indexer.snapshot.state import Header, StateFile
from indexer.stores.record_store import Columns, RecordFile

_SCOPED_KINDS = SourceKind.BASELINE, SourceKind.UPDATE
_NOT_WRITABLE = errno.EACCES, errno.EPERM, errno.EROFS


@dataclass
class ApplyReport:
    files: int = 0
    entries: int = 0  # records read, whether or not they stood
    added: int = 0
    revised: int = 0
    deleted: int = 0
    left_scope: int = 0  # revised so that they no longer match it
    skipped: list[str] = field(default_factory=list)  # files that were applied before
    failures: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


class Writer:
    """A context manager that holds the folder's lock. After an error, leave it and enter another."""

    def __init__(self, folder: DataFolder, keep: Callable[[], PmidsLike] = tuple) -> None:
        """`keep` gives the PMIDs that stay whatever the scope says, such as those that topics hold."""
        self.folder = folder
        self._keep = keep
        self._lock = filelock.FileLock(folder.lock, timeout=0)
        self._draft: Draft | None = None
        self._outgoing: Snapshot | None = None  # what readers see while a new baseline is built

    def __enter__(self) -> "Writer":
        with suppress(DamagedError):  # a reindex can mend that; a newer format must stay untouched
            self.folder.editions()
        self.folder.path.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire()
        except filelock.Timeout:
            raise BusyError(
                f"Another medsift process is writing to {self.folder.path}. Try again when it has finished."
            ) from None
        except OSError as error:
            if error.errno not in _NOT_WRITABLE:
                raise
            raise UserError(
                f"This account may not change {self.folder.path}: it is read-only, or another account's."
            ) from None
        try:
            sweep_unfinished(self.folder.path)
            self.folder.create()
            self.folder.sweep(self.folder.scratch)
        except OSError:
            self._lock.release()
            raise
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        try:
            if kind is None and self._draft and self._draft.state is self._draft.committed:
                self.tidy()
            self._close_draft(finish_merges=kind is None)
            self.folder.sweep(self.folder.scratch)
        finally:
            self._lock.release()

    @property
    def applied(self) -> list[AppliedSource]:
        return list(self._open_draft().state.header.sources)

    @property
    def size(self) -> int:
        """The records of the edition that is being written."""
        return self._open_draft().state.size

    def apply(
        self,
        sources: Iterable[Source],
        progress: Progress | None = None,
        on_committed: Callable[[Source, ApplyReport], None] | None = None,
        *,
        keep_going: bool = False,
    ) -> ApplyReport:
        """Commit each file as a whole. `on_committed` also hears of files that were applied before."""
        draft, report = self._open_draft(), ApplyReport()
        news_kinds = {SourceKind.UPDATE, SourceKind.LOCAL} if draft.state.size else {SourceKind.UPDATE}
        seen = {(source.number, source.digest) for source in self.applied}

        scope, version = draft.state.header.scope, draft.state.header.features_version
        added = self._added_by_user() if scope else pmid_set(())

        def scope_filter(source: Source) -> ScopeFilter | None:
            is_scoped = scope and source.kind in _SCOPED_KINDS
            return ScopeFilter(self.folder, scope, self._kept_with(added)) if is_scoped else None

        def jobs() -> Iterator[PartJob[tuple[Source, str]]]:
            for source in sources:
                identity = source.number, source.digest()
                if identity in seen:
                    report.skipped.append(source.label)
                    if on_committed:
                        on_committed(source, report)
                else:
                    seen.add(identity)
                    work = partial(
                        parse_file, path=source.path, features_version=version, scope=scope_filter(source)
                    )
                    yield PartJob((source, identity[1]), source.label, source.path.stat().st_size, work)

        total = sum(s.path.stat().st_size for s in sources) if isinstance(sources, Sequence) else None
        with closing(run_in_order(jobs(), self.folder.scratch, progress or NoProgress(), total)) as finished:
            for job in finished:
                source, digest = job.subject
                try:
                    batch = job.future.result()
                except BadFileError as error:
                    if not keep_going:
                        raise
                    report.failures.append(str(error))
                    continue
                self._take(source, digest, batch, source.kind in news_kinds, report)
                self._drop_rebuild()
                self._commit()
                if on_committed:
                    on_committed(source, report)
        if draft.compact(tidy=True):
            self._commit()
        report.notices += [f"{problem}; {ADVICE}." for problem in draft.damaged.values()]
        return report

    def start_edition(self, label: str, scope: str = "") -> None:
        """Write to a new edition beside the current one, going on with an unfinished one if it is alike.

        Of NLM's baseline and update files, it keeps the records that match `scope`.
        """
        self._close_draft()
        editions = self.folder.editions()
        current = open_snapshot(self.folder, editions.current)
        self._outgoing = current if current.sources else None  # with nothing to serve, switch at once
        if not (editions.next and self._outgoing and self._resume(editions.next, label, scope)):
            self._draft = Draft.create(self.folder, label, scope)
            beside = msgspec.structs.replace(editions, next=self._draft.edition)
            self.folder.set_editions(beside if self._outgoing else Editions(current=self._draft.edition))
        self._sweep()

    def abandon_edition(self) -> None:
        """Free the disk of an unfinished edition that is no longer wanted."""
        self._close_draft()
        self._outgoing = None
        self.folder.set_editions(msgspec.structs.replace(self.folder.editions(), next=None))
        self._sweep()

    def finish_edition(self, progress: Progress | None = None) -> None:
        """Switch readers to the new edition. Records that the user added or keeps come along."""
        draft = self._open_draft()
        if outgoing := self._outgoing:
            old, new = outgoing.state, draft.state
            known = pmid_set(np.concatenate([new.tombstones[:, 0], *(s.live_pmids() for s in new.segments)]))
            added = self._added_by_user()
            coming = self._coming_along(outgoing, self._kept_with(added), known)
            carry_over(self.folder, coming, draft, progress or NoProgress(), draft.compact)
            gone = ~is_member(old.tombstones[:, 0], known) & ~outgoing.contains(old.tombstones[:, 0])
            draft.state = replace(
                draft.state,
                tombstones=sorted_tombstones(new.tombstones, old.tombstones[gone]),
                added=added[is_member(added, known) | is_member(added, old.added)],
            )
            draft.note(
                sources=tuple(
                    dict.fromkeys((*(s for s in old.header.sources if not s.number), *new.header.sources))
                ),
                latest_arrival=max(old.header.latest_arrival, new.header.latest_arrival),
            )
            draft.commit()
        self.folder.set_editions(Editions(current=draft.edition))
        self._outgoing = None
        self._sweep()

    def reindex(self, progress: Progress | None = None) -> None:
        """Rebuild the search index and the feature streams from the record store alone, or go on doing so."""
        self._close_draft()
        editions, source = last_state_file(self.folder)
        stored, state = kept_rows(source), source.without_segments()
        # With the versions, so that a rebuild that another release began starts again.
        versions = f"{FEATURES_VERSION}.{SCHEMA_VERSION}"
        label = f"rebuild of {state.header.edition}-{state.header.generation} as {versions}"
        if not (editions.rebuilt and self._resume(editions.rebuilt, label, "")):
            self._draft = Draft.create(self.folder, label)
        draft = self._open_draft()
        self.folder.set_editions(msgspec.structs.replace(editions, rebuilt=draft.edition))
        self._sweep()
        done = sum(segment.kept_count for segment in draft.state.segments)
        carry_over(self.folder, stored, draft, progress or NoProgress(), self._commit, done)
        draft.compact(tidy=True)
        own = ("edition", "generation", "features_version", "schema_version")
        header = msgspec.structs.replace(state.header, **{n: getattr(draft.state.header, n) for n in own})
        draft.state = replace(state, header=header, segments=draft.state.segments)
        draft.commit()
        self.folder.set_editions(msgspec.structs.replace(editions, current=draft.edition, rebuilt=None))
        self._sweep()

    def tidy(self) -> None:
        """Remove what earlier sweeps had to leave, since Windows keeps a file while anyone has it mapped."""
        if self.folder.editions().current:
            self._sweep()

    def _take(self, source: Source, digest: str, batch: Batch, is_news: bool, report: ApplyReport) -> None:
        draft = self._open_draft()
        before, header = draft.state.size, draft.state.header
        order = file_order(source.number, draft.state)
        stores = [RecordFile(part.records) for part in batch.parts]
        settlement = settle(draft.state, stores, batch.deletions, batch.unmatched.revised, order)
        # Stamps rise even if the clock is set back, since "new since" compares them.
        latest = max(header.latest_arrival, self._outgoing.latest_arrival if self._outgoing else 0)
        now = max(time.time_ns() // 1_000_000, latest + 1)
        parts: list[tuple[Part, Columns]] = []
        for part, store in zip(batch.parts, stores, strict=True):
            arrived = arrival_stamps(store.pmids, source, is_news, now, header.scope, self._outgoing)
            for row in np.flatnonzero(is_member(store.pmids, pmid_set(settlement.known_arrivals))).tolist():
                arrived[row] = settlement.known_arrivals[int(store.pmids[row])]
            latest = max(latest, int(arrived.max()))
            parts.append((part, {"order": np.full(len(store), order, np.uint32), "arrived": arrived}))
        draft.add(parts, settlement)
        # An update's lower PMIDs are nearly all revisions, which were counted when they were first read.
        counted = max((s.highest_pmid for s in header.sources if s.kind in _SCOPED_KINDS), default=0)
        for pmids, rows in batch.unmatched.features:
            unseen = pmids > (counted if source.kind is SourceKind.UPDATE else 0)
            draft.state = replace(draft.state, left_out=draft.state.left_out.adding(rows, unseen))
        entry = AppliedSource(
            source.label, source.kind, source.number, digest, batch.records, batch.highest_pmid, now
        )
        draft.note(
            sources=(*header.sources, entry),
            latest_arrival=latest,
            data_date=_data_date(header, source, batch.last_revised),
        )
        report.files += 1
        report.entries += batch.records
        report.added += draft.state.size - before + settlement.deleted + settlement.left_scope
        report.revised += settlement.revised
        report.deleted += settlement.deleted
        report.left_scope += settlement.left_scope
        report.notices += [
            f"PMID {pmid} in {source.label} is too large to keep whole, so its longest parts were shortened."
            for pmid in sorted(batch.trimmed)
        ]

    def _added_by_user(self) -> Pmids:
        states = [self._open_draft().state, *([self._outgoing.state] if self._outgoing else [])]
        found = [pmids for state in states for pmids in (state.added, state.unnumbered())]
        if states[0].header.scope:  # with none, NLM's own copies of these come in any case
            found += [state.indexed_by_hand() for state in states]
        return pmid_set(np.concatenate(found))

    def _kept_with(self, added: Pmids) -> Pmids:
        return pmid_set(np.concatenate((added, pmid_set(self._keep()))))

    def _coming_along(self, outgoing: Snapshot, kept: Pmids, known: Pmids) -> list[StoredRows]:
        """The kept rows that the new edition lacks. A record that NLM dropped stays only for a topic."""
        header = self._open_draft().state.header
        read = (pmids_read(header) if header.scope in ("", outgoing.scope) else None) or range(0)
        kept = kept[~is_member(kept, known)]
        is_dropped = (kept >= read.start) & (kept < read.stop) & ~is_member(kept, outgoing.added_pmids())
        is_dropped &= ~is_member(kept, pmid_set(self._keep()))
        coming = []
        for segment in outgoing.segments:
            rows = np.sort(segment.store.find(kept[~is_dropped])[1])
            if len(rows := rows[segment.is_live(rows)]):
                store = RecordFile(self.folder.records_file(segment.files.name))
                coming.append(StoredRows(store, rows, np.ones(len(rows), bool)))
        return coming

    def _resume(self, edition: str, label: str, scope: str) -> bool:
        with suppress(DamagedError, RebuildNeededError):
            state = open_snapshot(self.folder, edition).state
            if (state.header.label, state.header.scope) == (label, scope):
                self._draft = Draft(self.folder, state)
        return self._draft is not None

    def _drop_rebuild(self) -> None:
        """An unfinished reindex is of no use once its source has changed."""
        if not self._outgoing and (editions := self.folder.editions()).rebuilt:
            self.folder.set_editions(msgspec.structs.replace(editions, rebuilt=None))

    def _commit(self) -> None:
        self._open_draft().commit()
        self._sweep()

    def _open_draft(self) -> Draft:
        if self._draft is None:
            editions = self.folder.editions()
            if editions.current:
                self._draft = Draft.open(self.folder, editions.current)
            else:
                self._draft = Draft.create(self.folder, "")
                self.folder.set_editions(msgspec.structs.replace(editions, current=self._draft.edition))
            self._sweep()
        return self._draft

    def _close_draft(self, *, finish_merges: bool = True) -> None:
        if self._draft:
            draft, self._draft = self._draft, None
            draft.close(finish_merges=finish_merges)

    def _sweep(self) -> None:
        """Remove the files that no edition needs. Call it only when the draft is just as it was committed."""
        folder, state = self.folder, self._open_draft().state
        keep = {
            folder.search / state.header.edition,
            folder.state_file(state.header.edition, state.header.generation),
        }
        names = {segment.files.name for segment in state.segments}
        for edition in folder.editions().names() - {state.header.edition}:
            keep.update([folder.search / edition, *folder.state_files(edition)])
            for path in folder.state_files(edition):
                try:
                    names.update(StateFile(folder, path).segment_names)
                except UserError:
                    return  # we cannot tell what it needs
        keep.update(map(folder.records_file, names), map(folder.stream_file, names))
        keep.update(folder.column_file(name, column) for name in names for column in COLUMNS)
        folder.sweep(folder.records, folder.streams, folder.columns, folder.search, keep=keep)


def _data_date(header: Header, source: Source, newest: int) -> int:
    """Where there are numbered files, they alone tell: a few other records say nothing of the rest."""
    has_numbered = any(applied.number for applied in header.sources)
    if has_numbered == bool(source.number):
        return max(header.data_date, newest)
    return header.data_date if has_numbered else newest
