"""Bring a data folder up to date with NLM's files: all of PubMed at first, afterwards whatever is new."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from indexer.errors import UserError
from indexer.nlm.archive import NLM_PUBMED, Archive, Listed, open_archive
from indexer.nlm.budget import Meter, duration_text, estimate, size_text
from indexer.nlm.catalogue import Catalogue, read_catalogue
from indexer.nlm.downloads import download_ahead, ticking
from indexer.nlm.names import file_number
from indexer.nlm.plan import Changeover, Plan, arrival_floor, plan_changeover, plan_files
from indexer.progress import NoProgress, Progress
from indexer.snapshot.sources import Source, SourceKind
from indexer.snapshot.writer import ApplyReport, Writer
from medsift.library import Library
from medsift.usecases.update_mesh import update_mesh


@dataclass(frozen=True)
class UpdatePlan:
    source: str
    year: int
    baseline_files: int
    update_files: int
    download_bytes: int
    disk_bytes: int
    free_bytes: int
    fits: bool
    seconds: int
    summary: str
    notices: list[str]


@dataclass
class UpdateReport:
    files: int = 0
    added: int = 0
    revised: int = 0
    deleted: int = 0
    records: int = 0  # in the data folder afterwards
    mesh_files: list[str] = field(default_factory=list)
    summary: str = ""
    notices: list[str] = field(default_factory=list)


def chosen_mirror(mirror: str | Path | None = None) -> str | None:
    return str(mirror or os.environ.get("MEDSIFT_MIRROR", "")).strip() or None


def plan_update(
    library: Library, *, latest: int | None = None, mirror: str | Path | None = None, allow_gaps: bool = False
) -> UpdatePlan:
    """What `update` would do now. Reads the listings and changes nothing."""
    check_latest(latest)
    sources = library.snapshot().sources
    with closing(open_archive(chosen_mirror(mirror) or NLM_PUBMED)) as archive:
        catalogue = read_catalogue(archive)
    changeover = plan_changeover(catalogue, sources, latest)
    plan = plan_files(catalogue, [] if changeover else sources, latest, allow_gaps, changeover)
    return _describe(library, archive, catalogue, plan, changeover, latest, allow_gaps)


def update(
    library: Library,
    *,
    latest: int | None = None,
    mirror: str | Path | None = None,
    allow_gaps: bool = False,
    progress: Progress | None = None,
    on_plan: Callable[[UpdatePlan], None] | None = None,
) -> UpdateReport:
    """Apply every file that the folder lacks. Whatever stops it, the same call goes on from there.

    `latest` takes only that many of the newest baseline files. `on_plan` hears the estimate first.
    """
    check_latest(latest)
    mirror, progress = chosen_mirror(mirror), progress or NoProgress()
    with closing(open_archive(mirror or NLM_PUBMED)) as archive, Writer(library.folder) as writer:
        run = _Run(library, archive, writer, progress, latest, allow_gaps)
        report = run.report
        try:
            gap = run.apply_all(on_plan or (lambda _: None))
        except UserError as error:
            if report.files:
                kept = f"{_files(report.files)} applied and kept; run it again to go on."
                error.args = (f"{str(error).rstrip('.')}. {kept}",)
            raise
        report.mesh_files, report.notices = update_mesh(
            library, archive if mirror else None, run.downloads, progress
        )
    if gap and not allow_gaps:
        raise UserError(f"{gap} {_files(report.files)} applied. Try again later, or give --allow-gaps.")
    report.notices += [gap] if gap else []
    report.records = library.snapshot().size
    changes = f"{report.added:,} records added, {report.revised:,} revised, {report.deleted:,} deleted"
    done = f"{_files(report.files)} applied: {changes}." if report.files else "Nothing new."
    report.summary = f"{done} The index holds {report.records:,} records."
    return report


class _Run:
    def __init__(
        self,
        library: Library,
        archive: Archive,
        writer: Writer,
        progress: Progress,
        latest: int | None,
        allow_gaps: bool,
    ) -> None:
        self.report = UpdateReport()
        self.downloads = library.folder.scratch / "downloads"
        self._library = library
        self._archive = archive
        self._writer = writer
        self._progress = progress
        self._latest = latest
        self._allow_gaps = allow_gaps
        self._meter = Meter(progress, lambda: archive.trouble)

    def apply_all(self, on_plan: Callable[[UpdatePlan], None]) -> str:
        """Returns a sentence on what the archive lacks, if it lacks anything."""
        catalogue = self._read_catalogue()
        changeover = plan_changeover(catalogue, self._writer.applied, self._latest)
        if changeover:
            self._writer.start_edition(str(catalogue.year))
        plan = self._plan(catalogue, changeover)
        self._drop_downloads_but(plan.files)
        described = _describe(
            self._library, self._archive, catalogue, plan, changeover, self._latest, self._allow_gaps
        )
        on_plan(described)
        if not described.fits:
            raise UserError(_too_small(described, self._library))
        self._meter.expect(plan.files)

        if changeover and changeover.only_sample:
            # The sample is not worth serving through hours of building: the first real file replaces it.
            self._apply(plan.baseline[:1], SourceKind.BASELINE)
            self._writer.finish_edition()
            changeover = None
            plan = self._plan(catalogue, None)
        self._apply_plan(catalogue, plan)
        if changeover:
            plan = self._catch_up(catalogue.year, changeover) or plan
            if plan.gap and not self._allow_gaps:
                return f"{self._archive.address} lacks {plan.gap}, so last year's records stay in use."
            self._progress.update(0, None, "Switching to the new baseline")
            self._writer.finish_edition()
        return plan.gap and f"{self._archive.address} lacks {plan.gap}."

    def _catch_up(self, year: int, changeover: Changeover) -> Plan | None:
        """List again before the switch, since NLM may still have been uploading when the build began."""
        catalogue = self._read_catalogue()
        if catalogue.year != year:
            return None
        plan = self._plan(catalogue, changeover)
        self._meter.expect(plan.files)
        self._apply_plan(catalogue, plan)
        return plan

    def _read_catalogue(self) -> Catalogue:
        def tick() -> None:
            self._progress.update(0, None, self._archive.trouble or "Reading the list of files")

        return ticking(lambda: read_catalogue(self._archive), tick)

    def _plan(self, catalogue: Catalogue, changeover: Changeover | None) -> Plan:
        return plan_files(catalogue, self._writer.applied, self._latest, self._allow_gaps, changeover)

    def _apply_plan(self, catalogue: Catalogue, plan: Plan) -> None:
        self._apply(plan.baseline, SourceKind.BASELINE)
        self._apply(plan.updates, SourceKind.UPDATE, arrival_floor(catalogue, self._writer.applied))

    def _apply(self, files: Sequence[Listed], kind: SourceKind, floor: int = 0) -> None:
        counted = ApplyReport()

        def sources() -> Iterator[Source]:
            for path in download_ahead(self._archive, files, self.downloads, self._meter.tick):
                self._meter.obtained(path)
                yield Source(path, kind, arrival_floor=floor)

        def on_committed(source: Source, so_far: ApplyReport) -> None:
            (self.downloads / source.path.name).unlink(missing_ok=True)  # never the file of a folder mirror
            self.report.files += 1
            entries, counted.entries = so_far.entries - counted.entries, so_far.entries
            self._meter.committed(entries)

        if files:
            self._meter.start_batch()
            batch = self._writer.apply(sources(), self._meter, on_committed)
            self.report.added += batch.added
            self.report.revised += batch.revised
            self.report.deleted += batch.deleted

    def _drop_downloads_but(self, files: Sequence[Listed]) -> None:
        self.downloads.mkdir(exist_ok=True)
        needed = {file.name for file in files}
        for path in self.downloads.iterdir():
            if file_number(path.name) and path.name not in needed:
                path.unlink()


def _describe(
    library: Library,
    archive: Archive,
    catalogue: Catalogue,
    plan: Plan,
    changeover: Changeover | None,
    latest: int | None,
    allow_gaps: bool,
) -> UpdatePlan:
    cost = estimate(plan.files, library.path)
    summary = f"No new files at {archive.address}"
    if plan.files:
        summary = (
            f"To apply from {archive.address}: {len(plan.baseline):,} of the {max(catalogue.baseline):,} "
            f"baseline files of {catalogue.year} and {_files(len(plan.updates), 'update file')}, "
            f"{size_text(cost.download_bytes)}. Expect up to {size_text(cost.disk_bytes)} of disk "
            f"({size_text(cost.free_bytes)} free) and about {duration_text(cost.seconds)}, "
            "if the network keeps up."
        )
    notices = []
    if changeover and changeover.only_sample:
        notices.append("PubMed's records will replace the demo sample. Topics are kept.")
    elif changeover:
        notices.append(
            f"The baseline of {catalogue.year} is built beside the records in use, and then replaces them."
        )
        if changeover.latest != latest:
            notices.append(
                "It takes more baseline files than were asked for, so as to cover as much as before."
            )
    if plan.gap:
        consequence = "" if allow_gaps else " No update file after a gap is applied."
        notices.append(f"{archive.address} lacks {plan.gap}.{consequence}")
    return UpdatePlan(
        source=archive.address,
        year=catalogue.year,
        baseline_files=len(plan.baseline),
        update_files=len(plan.updates),
        download_bytes=cost.download_bytes,
        disk_bytes=cost.disk_bytes,
        free_bytes=cost.free_bytes,
        fits=cost.disk_bytes <= cost.free_bytes,
        seconds=cost.seconds,
        summary=summary,
        notices=notices,
    )


def _too_small(plan: UpdatePlan, library: Library) -> str:
    return (
        f"The disk of {library.path} is too small: this needs {size_text(plan.disk_bytes)}, and "
        f"{size_text(plan.free_bytes)} is free. Free some space, or take fewer baseline files with --latest."
    )


def check_latest(latest: int | None) -> None:
    if latest is not None and latest < 1:
        raise UserError("The number of baseline files to take must be 1 or more.")


def _files(count: int, noun: str = "file") -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
