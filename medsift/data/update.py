"""Bring a data folder up to date with NLM's files: all of PubMed at first, afterwards whatever is new."""

import errno
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from indexer.build.writer import ApplyReport, Writer
from indexer.errors import DamagedError, UserError
from indexer.held_files import discard
from indexer.mesh import loaded_files, vocabulary
from indexer.nlm.archive import Archive, Listed
from indexer.nlm.budget import Meter, size_text
from indexer.nlm.catalogue import NlmListing, read_catalogue
from indexer.nlm.downloads import download_ahead, ticking
from indexer.nlm.names import file_number
from indexer.nlm.plan import Changeover, FilePlan, arrival_floor, baseline_lack, plan_changeover, plan_files
from indexer.progress import Cancelled, NoProgress, Progress
from indexer.search.hits import matching_pmids
from indexer.snapshot.sources import Source, SourceKind
from medsift.accounts import require_administrator
from medsift.data.requests import UpdateRequest
from medsift.data.scope import unknown_headings, uses_mesh
from medsift.data.settings import read_settings, remember
from medsift.data.update_mesh import load_newer_mesh, no_mesh_files
from medsift.data.update_plan import (
    UpdatePlan,
    Wanted,
    chosen_mirror,
    describe_update,
    far_fewer,
    opened_archive,
    part_built,
    wanted_of,
)
from medsift.library import Library
from medsift.plurals import counted
from medsift.tasks import task
from medsift.topics.screening.judging import topic_pmids
from medsift.topics.sources.searches import rerun_living_reviews

_DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@dataclass
class UpdateReport:
    files: int = 0
    added: int = 0
    revised: int = 0
    deleted: int = 0
    left_scope: int = 0  # revised so that they no longer match it
    records: int = 0  # in the data folder afterwards
    scope: str = ""
    suggested_scope: str | None = None  # if the scope misses records that have no MeSH
    mesh_files: list[str] = field(default_factory=list)
    summary: str = ""
    notices: list[str] = field(default_factory=list)


@task(UpdateRequest)
def update(
    library: Library,
    request: UpdateRequest,
    *,
    mirror: str | Path | None = None,
    progress: Progress | None = None,
    on_plan: Callable[[UpdatePlan], None] | None = None,
) -> UpdateReport:
    """Apply every file that the folder lacks. Whatever stops it, the same call goes on from there.

    `mirror` is a folder or address to use in NLM's place, and is remembered. `on_plan` hears the estimate.
    """
    require_administrator(library)
    library = library.following_updates()
    keep = partial(topic_pmids, library)
    with opened_archive(library, mirror) as archive, Writer(library.folder, keep=keep) as writer:
        run = _Run(library, archive, writer, progress or NoProgress(), wanted_of(library, request), mirror)
        report = run.report
        try:
            gap = run.apply_all(on_plan or (lambda _: None))
        except UserError as error:
            if report.files and not run.is_refused:
                kept = f"{counted(report.files, 'file')} applied and kept; run it again to go on."
                error.args = (f"{str(error).rstrip('.')}. {kept}",)
            raise
        except OSError as error:
            if error.errno not in _DISK_FULL:
                raise
            raise UserError(
                f"Could not write in {library.path}: {error.strerror}. "
                "Nothing is lost: free some space, and run it again to go on."
            ) from None
    if gap and not request.allow_gaps:
        raise UserError(
            f"{gap} {counted(report.files, 'file')} applied. Try again later, or go past the gap with "
            "--allow-gaps or the box on the Data page."
        )
    report.notices += [gap] if gap else []
    with suppress(UserError):  # `check` and the topics' pages tell of a damaged topics file
        report.notices += rerun_living_reviews(library)
    report.records, report.scope = library.snapshot().size, library.snapshot().scope
    if report.scope and not len(matching_pmids(library.snapshot(), report.scope)):
        report.notices.append(f"No record matches the scope {report.scope}. Is it spelt rightly?")
    changes = (
        f"{counted(report.added, 'record')} added, {report.revised:,} revised, {report.deleted:,} deleted"
    )
    changes += f", {report.left_scope:,} no longer in scope" if report.left_scope else ""
    done = f"{counted(report.files, 'file')} applied: {changes}." if report.files else "Nothing new."
    report.summary = f"{done} The index holds {counted(report.records, 'record')}."
    return report


class _Run:
    def __init__(
        self,
        library: Library,
        archive: Archive,
        writer: Writer,
        progress: Progress,
        wanted: Wanted,
        mirror: str | Path | None,
    ) -> None:
        self.report, self.is_refused = UpdateReport(), False
        self._downloads = library.folder.scratch / "downloads"
        self._library = library
        self._archive = archive
        self._writer = writer
        self._progress = progress
        self._wanted = wanted
        self._given_mirror, self._before = mirror, read_settings(library)
        self._mirror = chosen_mirror(library, mirror)
        self._meter = Meter(progress, lambda: archive.trouble)

    def apply_all(self, on_plan: Callable[[UpdatePlan], None]) -> str:
        """Returns a sentence on what the archive lacks, if it lacks anything."""
        catalogue = self._begin(on_plan)
        self._downloads.mkdir(exist_ok=True)
        if self._wanted.scope:  # a scope is searched as any query is, so its headings must be known first
            self._update_mesh()
        if self._wanted.scope and self._wanted.is_scope_given:
            self._refuse_unknown_headings()
        self._remember()
        gap = self._update_records(catalogue)
        if not self._wanted.scope:
            self._update_mesh()
        return gap

    def _begin(self, on_plan: Callable[[UpdatePlan], None]) -> NlmListing:
        library = self._library
        if not any(source.kind is SourceKind.BASELINE for source in library.snapshot().sources):
            self._remember()  # or else a first run that failed would go on to all of PubMed
        catalogue = self._read_catalogue()
        if self._given_mirror:
            remember(library, mirror=self._mirror and self._archive.address)
        begun = part_built(library, catalogue.year)
        if begun and begun.header.scope != self._wanted.scope and self._wanted.is_scope_given:
            self._writer.abandon_edition()
        _ = self._writer.applied  # this sweeps up after a killed run, before the disk is measured
        plan = describe_update(library, catalogue, self._wanted)
        self.report.suggested_scope = plan.suggested_scope
        on_plan(plan)
        if not plan.fits:
            self._forget()
            raise UserError(
                f"The disk of {library.path} is too small: this needs {size_text(plan.disk_bytes)}, and "
                f"{size_text(plan.free_bytes)} is free. "
                "Free some space, or take less with --latest or --scope."
            )
        return catalogue

    def _refuse_unknown_headings(self) -> None:
        """In `humans[mh] OR mcie[mh]`, the slip would lose too few records for anyone to be asked."""
        if unknown := unknown_headings(self._library, self._wanted.scope):
            self._forget()
            raise UserError(f"The scope was not taken. {' '.join(unknown)}")

    def _remember(self) -> None:
        remember(self._library, latest=self._wanted.latest or "all", scope=self._wanted.scope)

    def _forget(self) -> None:
        """A request that is refused must not govern the next update."""
        self.is_refused = True
        scope = (
            self._library.snapshot().scope if self._before.scope == self._wanted.scope else self._before.scope
        )
        remember(self._library, latest=self._before.latest, scope=scope)

    def _update_records(self, catalogue: NlmListing) -> str:
        if changeover := self._changeover(catalogue):
            self._writer.start_edition(str(catalogue.year), self._wanted.scope)
        if not catalogue.updates:
            self.report.notices.append(f"{catalogue.address} lists no update files of {catalogue.year}.")
        plan = self._plan(catalogue, changeover)
        self._drop_downloads_but(plan.files)
        self._meter.expect(plan.files)

        if changeover and changeover.at_once:
            # The sample is not worth serving through hours of building: the first real file replaces it.
            self._apply(plan.baseline[:1], SourceKind.BASELINE)
            self._writer.finish_edition()
            changeover = None
            plan = self._plan(catalogue, None)
        self._apply_plan(catalogue, plan)
        if changeover:
            plan = self._switch_if_whole(catalogue, changeover)
        return plan.gap and f"{self._archive.address} lacks {plan.gap}."

    def _switch_if_whole(self, catalogue: NlmListing, changeover: Changeover) -> FilePlan:
        # List again, since NLM may still have been uploading when the build began.
        if (relisted := self._read_catalogue()).year == catalogue.year:
            catalogue = relisted
        plan = self._plan(catalogue, changeover)
        self._meter.expect(plan.files)
        self._apply_plan(catalogue, plan)
        lack = baseline_lack(catalogue, self._writer.applied, changeover)
        if lack := lack or ("" if self._wanted.allow_gaps else plan.gap):
            raise UserError(f"{self._archive.address} lacks {lack}, so the present records stay in use.")
        if (
            warning := far_fewer(self._library.snapshot(), self._writer.size)
        ) and not self._wanted.allow_fewer:
            self._forget()
            warning += " Is the scope spelt rightly?" * bool(self._wanted.scope)
            raise UserError(
                f"{warning} The present ones stay in use. To replace them, ask for the same again with "
                "--allow-fewer, or on the Data page with its box ticked. That needs no second download."
            )
        self._progress.update(0, None, "Switching to the new records")
        self._writer.finish_edition()
        return plan

    def _update_mesh(self) -> None:
        """Search works without MeSH, so a failure is only a notice, unless the scope needs it."""
        try:
            held = loaded_files(self._library.path)
        except DamagedError:
            held = set()  # loading it again mends it
        try:
            loaded = load_newer_mesh(self._library, self._mirror, held, self._downloads, self._progress)
        except Cancelled:
            raise
        except UserError as error:
            if uses_mesh(self._wanted.scope) and not held:
                raise UserError(f"The scope needs MeSH, which could not be loaded: {error}") from None
            self.report.notices.append(
                f"MeSH was not brought up to date, and will be tried again next time: {error}"
            )
        else:
            if uses_mesh(self._wanted.scope) and not vocabulary(self._library.path).descriptors:
                raise UserError(f"The scope needs MeSH. {no_mesh_files(self._mirror)}")
            self.report.mesh_files = loaded
            self.report.notices += [] if loaded or held else [no_mesh_files(self._mirror)]

    def _changeover(self, catalogue: NlmListing) -> Changeover | None:
        return plan_changeover(catalogue, self._library.snapshot(), self._wanted.latest, self._wanted.scope)

    def _read_catalogue(self) -> NlmListing:
        def tick() -> None:
            self._progress.update(0, None, self._archive.trouble or "Reading the list of files")

        return ticking(lambda: read_catalogue(self._archive), tick)

    def _plan(self, catalogue: NlmListing, changeover: Changeover | None) -> FilePlan:
        return plan_files(
            catalogue, self._writer.applied, self._wanted.latest, self._wanted.allow_gaps, changeover
        )

    def _apply_plan(self, catalogue: NlmListing, plan: FilePlan) -> None:
        self._apply(plan.baseline, SourceKind.BASELINE)
        self._apply(plan.updates, SourceKind.UPDATE, arrival_floor(catalogue, self._writer.applied))

    def _apply(self, files: Sequence[Listed], kind: SourceKind, floor: int = 0) -> None:
        counted = ApplyReport()

        def sources() -> Iterator[Source]:
            for path in download_ahead(self._archive, files, self._downloads, self._meter.tick):
                self._meter.obtained(path)
                yield Source(path, kind, arrival_floor=floor)

        def on_committed(source: Source, so_far: ApplyReport) -> None:
            discard(self._downloads / source.path.name)  # never the file of a folder mirror
            self.report.files += 1
            entries, counted.entries = so_far.entries - counted.entries, so_far.entries
            self._meter.committed(entries)

        if files:
            self._meter.start_batch()
            batch = self._writer.apply(sources(), self._meter, on_committed)
            self.report.added += batch.added
            self.report.revised += batch.revised
            self.report.deleted += batch.deleted
            self.report.left_scope += batch.left_scope
            self.report.notices += batch.notices

    def _drop_downloads_but(self, files: Sequence[Listed]) -> None:
        needed = {file.name for file in files}
        for path in self._downloads.iterdir():
            if file_number(path.name) and path.name not in needed:
                discard(path)
