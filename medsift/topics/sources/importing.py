"""Importing a reference list into a topic, with its labels or to be screened."""

from dataclasses import dataclass, replace
from hashlib import sha256
from typing import cast

import msgspec

from indexer.errors import UserError
from indexer.records.record import LOCAL_IDS
from indexer.snapshot.snapshot import Snapshot
from medsift.files import csv_line
from medsift.library import Library
from medsift.references.export import Download, file_stem
from medsift.references.resolution import Resolution, ResolvedEntry
from medsift.tasks import task
from medsift.topics.log.access import (
    is_in_charge,
    reading_topic,
    request_name,
    require_charge,
    require_own_name,
    runs_as_review,
    working_on,
)
from medsift.topics.sources.intake import Incoming, Intake, IntakePlan
from medsift.topics.sources.requests import ImportRequest
from medsift.topics.store import history, receipts, sources
from medsift.topics.store.sources import TopicSource
from medsift.topics.store.user_text import MAX_NAME_LENGTH, one_line
from medsift.topics.store.view import View


@dataclass(kw_only=True)
class ImportReport(Intake):
    resolution: Resolution
    overwrite: bool  # whether the file wins the conflicts


@task(ImportRequest)
def import_references(library: Library, request: ImportRequest) -> ImportReport:
    """Import a list of references, whole or not at all. Importing it again changes nothing.

    An entry with no PMID becomes a record of the topic. An earlier judgement that conflicts stays.
    """
    resolution, snapshot = request.resolution, library.snapshot()
    with reading_topic(library, request.topic, request.by) as view:
        is_tray = view.topic.is_tray
    incoming = _incoming(snapshot, request, is_tray)
    if request.dry_run:
        with reading_topic(library, request.topic, request.by, at_length=True) as view:
            intake = _plan(library, view, request, incoming).preview()
        return ImportReport(**vars(intake), resolution=resolution, overwrite=request.overwrite)
    if not any(each.pmid or each.record for each in incoming):
        raise UserError(f"Nothing to import from {resolution.name}: {resolution.summary}.")
    if not (request.label or request.source or resolution.label_column):
        raise UserError(
            f"{resolution.name} has no labels. Import it as unscreened, relevant, irrelevant or seen."
        )
    name = request_name(library, request)
    with working_on(library, request.topic, request.by) as view:
        if any(each.label for each in incoming):
            require_own_name(library, view, request.by)
        plan = _plan(library, view, request, incoming)
        source = cast(TopicSource, plan.source)
        if (done := receipts.find(view.db, name)) is None:
            named = f" as {source.name}" * (source.name != source.detail)
            intake = plan.carry_out(history.new_change(view, f"Imported {source.detail}{named}"), name)
        else:
            intake = plan.preview()
            intake.change = done or None
    return ImportReport(**vars(intake), resolution=resolution, overwrite=request.overwrite)


def import_account(resolution: Resolution) -> Download:
    """Every entry of a file with what became of it, as CSV."""
    rows = ((e.place, e.status, e.pmid, e.matched_by, e.label, e.reason, e.title) for e in resolution.entries)
    header = ("place", "status", "pmid", "matched_by", "label", "reason", "title")
    return Download(
        filename=f"{file_stem(resolution.name)}-entries.csv",
        media_type="text/csv; charset=utf-8",
        chunks=iter(["".join(map(csv_line, (header, *rows))).encode("utf-8-sig", errors="replace")]),
    )


def _incoming(snapshot: Snapshot, request: ImportRequest, is_tray: bool) -> list[Incoming]:
    """An entry keeps its own record unless it states an indexed PMID, so that any match can be undone."""
    entries = request.resolution.entries
    stated = [entry.pmid for entry in entries if entry.pmid and entry.matched_by == "pmid"]
    indexed = {pmid for pmid, is_held in zip(stated, snapshot.contains(stated), strict=True) if is_held}

    def needs_record(entry: ResolvedEntry) -> bool:
        if not entry.pmid:  # a bare DOI can be screened, but is no use as an example
            return bool(entry.paper.text) if is_tray else entry.paper.is_identifiable
        return bool(entry.paper.title) and not (entry.matched_by == "pmid" and entry.pmid in indexed)

    return [
        Incoming(
            pmid=entry.pmid or 0,
            record=entry.paper.record(LOCAL_IDS.start) if needs_record(entry) else None,
            label=None if request.label == "unscreened" else request.label or entry.label,
            note=entry.note,
            tags=entry.tags,
            place=entry.place,
            title=entry.title,
        )
        for entry in entries
    ]


def _plan(library: Library, view: View, request: ImportRequest, incoming: list[Incoming]) -> IntakePlan:
    """A file that only brings labels, as our exports do, is no source. One that is partly screened is."""
    source = _source(library, view, request, incoming)
    plan = IntakePlan(library.snapshot(), view, incoming, source, request.overwrite)
    if source.counted or view.topic.is_tray or not is_in_charge(library, view.topic) or not plan.has_unread():
        return plan
    return replace(plan, source=_source(library, view, request, incoming, to_screen=True))


def _source(
    library: Library, view: View, request: ImportRequest, incoming: list[Incoming], to_screen: bool = False
) -> TopicSource:
    file_name = one_line(request.resolution.name[:MAX_NAME_LENGTH], "A name")
    name = one_line(request.source, "A source's name")
    if view.topic.is_tray and (name or request.label == "unscreened"):
        raise UserError("The tray holds only examples. Start a topic to screen a list.")
    digest = sha256()
    for entry in request.resolution.entries:
        digest.update(msgspec.json.encode((entry.paper, entry.matched_by == "pmid" and entry.pmid)))
    # To a blind screener, a source named `includes.ris` would give the votes away.
    is_search = request.label == "unscreened" or (request.label and not view.is_double)
    counted = bool(name or is_search or to_screen) and not view.topic.is_tray
    unscreened = counted and any(not each.label for each in incoming)
    if unscreened or (counted and runs_as_review(view)):
        require_charge(library, view.topic, "change its sources")
    trials = sum(bool(entry.paper.trial) for entry in request.resolution.entries)
    twins = (each.source.name for each in sources.counted(view) if each.source.digest == digest.hexdigest())
    return TopicSource(
        name=name or next(twins, file_name),
        detail=file_name,
        entries=len(incoming),
        unscreened=unscreened,
        register=True if request.is_register is None and 2 * trials > len(incoming) else request.is_register,
        counted=counted,
        digest=digest.hexdigest(),
    )
