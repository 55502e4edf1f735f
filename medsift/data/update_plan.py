"""What an update would do and cost, said before it starts."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from indexer.errors import DamagedError, UserError
from indexer.nlm.archive import NLM_PUBMED, Archive, open_archive
from indexer.nlm.budget import INDEX_BYTES_PER_RECORD, duration_text, estimate, expected_size, size_text
from indexer.nlm.catalogue import NlmListing, read_catalogue
from indexer.nlm.plan import Changeover, first_wanted, plan_changeover, plan_files
from indexer.progress import Cancelled
from indexer.snapshot.snapshot import Snapshot
from indexer.snapshot.sources import SourceKind
from indexer.snapshot.state import StateFile
from medsift.accounts import require_administrator
from medsift.data.coverage import coverage
from medsift.data.requests import UpdateRequest
from medsift.data.scope import scope_with_text_words
from medsift.data.settings import read_settings
from medsift.library import Library
from medsift.plurals import counted
from medsift.tasks import task

NO_MIRROR = "nlm"


@dataclass(frozen=True)
class UpdatePlan:
    source: str
    year: int
    latest: int | None  # these two as asked, or as remembered
    scope: str
    suggested_scope: str | None  # if the scope misses records that have no MeSH
    baseline_files: int
    update_files: int
    download_bytes: int
    disk_bytes: int
    free_bytes: int
    fits: bool
    seconds: int
    summary: str
    notices: list[str]
    has_gap: bool
    far_fewer: str  # a warning, if the finished new records wait for `allow_fewer`


@dataclass(frozen=True)
class Wanted:
    """A request, with whatever it leaves out taken from what was asked before."""

    latest: int | None  # None is all
    scope: str
    allow_gaps: bool
    allow_fewer: bool
    is_scope_given: bool


@task(UpdateRequest)
def plan_update(library: Library, request: UpdateRequest, *, mirror: str | Path | None = None) -> UpdatePlan:
    """What `update` would do now. Reads the listings and changes nothing."""
    require_administrator(library)
    with opened_archive(library, mirror) as archive:
        return describe_update(library, read_catalogue(archive), wanted_of(library, request))


def wanted_of(library: Library, request: UpdateRequest) -> Wanted:
    settings, held = read_settings(library), coverage(library)
    # Update files are applied last, so a folder that has some but only part of the baseline was meant so.
    is_part = held.update_files and 0 < held.baseline_files < held.baseline_total
    latest = request.latest or settings.latest or (held.baseline_files if is_part else "all")
    scope = next(scope for scope in (request.scope, settings.scope, held.scope) if scope is not None)
    files = None if latest == "all" else latest
    return Wanted(files, scope, request.allow_gaps, request.allow_fewer, request.scope is not None)


def chosen_mirror(library: Library, mirror: str | Path | None = None) -> str | None:
    chosen = _named_mirror(mirror) or read_settings(library).mirror
    return None if chosen == NO_MIRROR else chosen


@contextmanager
def opened_archive(library: Library, mirror: str | Path | None) -> Iterator[Archive]:
    chosen = chosen_mirror(library, mirror)
    is_remembered = chosen and not _named_mirror(mirror)
    try:
        with closing(open_archive(chosen or NLM_PUBMED)) as archive:
            yield archive
    except UserError as error:
        if is_remembered and str(chosen) in str(error) and not isinstance(error, Cancelled):
            way_back = f"This mirror is remembered; `medsift update --mirror {NO_MIRROR}` goes back to NLM."
            error.args = (f"{str(error).rstrip('.')}. {way_back}",)
        raise


def describe_update(library: Library, catalogue: NlmListing, wanted: Wanted) -> UpdatePlan:
    current = library.snapshot()
    changeover = plan_changeover(catalogue, current, wanted.latest, wanted.scope)
    applied = list(current.sources)
    begun = part_built(library, catalogue.year)
    begun = begun if changeover and begun and begun.header.scope == wanted.scope else None
    if changeover:
        applied = list(begun.header.sources) if begun else []
    plan = plan_files(catalogue, applied, wanted.latest, wanted.allow_gaps, changeover)
    share = _kept_share(current, wanted.scope)
    held_share = 1 - (first_wanted(catalogue, wanted.latest) - 1) / max(catalogue.baseline)
    sizes = [[expected_size(file) for file in files] for files in (plan.baseline, plan.updates)]
    cost = estimate(sizes[0], sizes[1], library.path, held_share, share or 0)
    summary = f"No new files at {catalogue.address}"
    if plan.files:
        part = f"{len(plan.baseline):,} of the {max(catalogue.baseline):,}"
        baseline = f"{part} baseline files of {catalogue.year} and " if plan.baseline else ""
        summary = (
            f"To apply: {baseline}{counted(len(plan.updates), 'update file')}, "
            f"{size_text(cost.download_bytes)} from {catalogue.address}. "
            f"Expect up to {size_text(cost.disk_bytes)} of disk "
            f"({size_text(cost.free_bytes)} free) and about {duration_text(cost.seconds)}, "
            "if the network keeps up."
        )
    notices = list(_changeover_notices(changeover, catalogue, current, wanted)) if changeover else []
    if wanted.scope and plan.files:
        more = f" Each million of them takes {size_text(1e6 * INDEX_BYTES_PER_RECORD)} more of the disk."
        notices.append(f"Only records that match {wanted.scope} are kept.{more if share is None else ''}")
    if plan.gap:
        notices.append(f"{catalogue.address} lacks {plan.gap}.")
    return UpdatePlan(
        source=catalogue.address,
        year=catalogue.year,
        latest=wanted.latest,
        scope=wanted.scope,
        suggested_scope=scope_with_text_words(library, wanted.scope),
        baseline_files=len(plan.baseline),
        update_files=len(plan.updates),
        download_bytes=cost.download_bytes,
        disk_bytes=cost.disk_bytes,
        free_bytes=cost.free_bytes,
        fits=cost.disk_bytes <= cost.free_bytes,
        seconds=cost.seconds,
        summary=summary,
        notices=notices,
        has_gap=bool(plan.gap),
        far_fewer=far_fewer(current, begun.row_count) if begun and not plan.files else "",
    )


def far_fewer(current: Snapshot, records: int) -> str:
    """A warning if so few new records should not replace the present ones unasked."""
    if 2 * records >= current.size:
        return ""
    return f"The new records number only {records:,}, and would replace {current.size:,}."


def _named_mirror(mirror: str | Path | None) -> str:
    return str(mirror or os.environ.get("MEDSIFT_MIRROR", "")).strip()


def _kept_share(current: Snapshot, scope: str) -> float | None:
    """None for a scope that has not been tried."""
    if not scope:
        return 1
    read = sum(source.records for source in current.sources)
    return min(1, current.size / read) if read and scope == current.scope else None


def _changeover_notices(
    changeover: Changeover, catalogue: NlmListing, current: Snapshot, wanted: Wanted
) -> Iterator[str]:
    if any(source.kind is SourceKind.SAMPLE for source in current.sources):
        yield "PubMed's records will replace the demo sample. Topics are kept."
    elif not changeover.at_once:
        yield f"The baseline of {catalogue.year} is built beside the records in use, and then replaces them."
    if changeover.first < first_wanted(catalogue, wanted.latest):
        yield "It takes more baseline files than were asked for, so as to cover as much as before."
    if wanted.scope != current.scope and not changeover.at_once:
        yield "The scope changes, so every file is read again. The records of your topics are kept."


def part_built(library: Library, year: int) -> StateFile | None:
    """The new edition of this year that an interrupted run left."""
    edition = library.folder.editions().next
    for path in library.folder.state_files(edition)[-1:] if edition else []:
        with suppress(DamagedError):  # a writer may just have moved on
            state = StateFile(library.folder, path)
            return state if state.header.label == str(year) else None
    return None
