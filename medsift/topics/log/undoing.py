"""A topic's history, and undoing or redoing any change in it."""

from dataclasses import dataclass

from indexer.errors import UserError
from indexer.pmids import pmid_array
from medsift.library import Library
from medsift.tasks import task
from medsift.topics.log import editing, merging
from medsift.topics.log.access import (
    reading_topic,
    request_name,
    require_arbiter,
    require_charge_of_sources,
    require_own_name,
    working_on,
    writing_topic,
)
from medsift.topics.log.editing import RECORDS_SHOWN
from medsift.topics.log.offering import offered
from medsift.topics.log.removal import source_of, taking_out
from medsift.topics.log.requests import HistoryRequest, UndoRequest
from medsift.topics.store import history, judgements, merges, receipts, settling, titles
from medsift.topics.store.database import BATCH
from medsift.topics.store.history import Change
from medsift.topics.store.judgements import Counts, Judgement
from medsift.topics.store.view import Aspect, View

_ENTRIES_SHOWN = 2 * RECORDS_SHOWN


@dataclass(kw_only=True)
class ShownEntry:
    id: int
    pmid: int | None
    title: str
    aspect: Aspect
    value: str  # the label, note, tag or field's value; empty if it took one away
    reason: str  # for an exclusion, or else the name of the field or the study
    agreed: bool


@dataclass(kw_only=True)
class ShownChange:
    id: int
    made_at: str
    made_by: str
    description: str
    undone_at: str | None
    undone_by: str | None
    size: int  # in records
    can_be_undone: bool  # false for an event, such as unblinding
    entries: list[ShownEntry]  # the first few


@dataclass(kw_only=True)
class History:
    count: int
    changes: list[ShownChange]


@dataclass(kw_only=True)
class Undone:
    change: ShownChange
    kept: int  # records that were changed again later, and stay as they are
    counts: Counts
    current: list[Judgement]  # how the change's first few records stand now


@offered("GET /{topic}/history", "history")
@task(HistoryRequest)
def topic_history(library: Library, request: HistoryRequest) -> History:
    """List the changes to a topic or to one of its records, latest first."""
    record = None if request.pmid is None else int(pmid_array([request.pmid])[0])
    with reading_topic(library, request.topic, request.by, at_length=True) as view:
        numbers = history.numbers(view, record)
        page = numbers[request.offset :][: request.limit]
        return History(count=len(numbers), changes=[_shown(view, number, record) for number in page])


@offered("POST /{topic}/undo", "undo change")
@task(UndoRequest)
def undo(library: Library, request: UndoRequest) -> Undone:
    """Undo a judgement, a merge or a whole import, or let one stand again."""
    if request.redo and request.change is None:
        raise UserError("Say which change to redo. The history lists them.")
    name = request_name(library, request)
    with reading_topic(library, request.topic, request.by) as view:
        number = receipts.find(view.db, name) or request.change
        change = history.find(view, history.latest_standing(view) if number is None else number)
        source = source_of(view, change.id)
        regroup = bool(change.source or source) or history.has_verdicts(view, change.id)
    opening = working_on if regroup or change.size > BATCH else writing_topic
    with opening(library, view.id, request.by) as view:
        if receipts.find(view.db, name) is None:
            if source:  # undoing a removal lets the source stand again, and redoing it removes the source
                opposite = request.model_copy(update={"redo": not request.redo})
                _set_undone(library, view, history.find(view, source), opposite, name, regroup)
            if not (source and request.redo):
                _set_undone(
                    library, view, history.find(view, change.id), request, "" if source else name, regroup
                )
        shown = _shown(view, change.id)
        return Undone(
            change=shown,
            kept=history.overruled(view, change.id),
            counts=judgements.counts(view),
            current=editing.current(view, [entry.id for entry in shown.entries]),
        )


def _set_undone(
    library: Library, view: View, change: Change, request: UndoRequest, receipt: str, regroup: bool
) -> None:
    require_own_name(library, view, request.by)
    entries = history.find(view, change.id, most_entries=-1).entries
    is_of_sources = change.source and (change.source.counted or change.source.kind == "round")
    if is_of_sources or any(entry.aspect == "out" for entry in entries):
        require_charge_of_sources(library, view)
    if view.is_double and any(entry.agreed for entry in entries):
        require_arbiter(library, view.topic)
    if not request.confirm and (change.undone_at is not None) == request.redo:
        # Undoing a yes, or letting anything else stand again.
        risks = (e for e in entries if e.aspect == "abstract" and (e.value == "relevant") != request.redo)
        editing.require_none_assessed(view, [entry.record for entry in risks])
    out = None if request.redo or not change.source else taking_out(view, change, request.confirm)
    if out:
        merging.keep_worked_papers(view, change.id)
    is_long_job = not view.db.in_transaction
    with view.db.step():
        history.set_undone(view, change, not request.redo)
        if out and out.entries:
            history.append(view, out)
        receipts.add(view.db, receipt, change.id)
        if is_long_job:
            settling.mark_unsettled(view)
    if change.source:
        merging.find_again(library.snapshot(), view)
    editing.settle_change(view, set(history.records_of(view, change.id)), regroup=regroup)


def _shown(view: View, number: int, record: int | None = None) -> ShownChange:
    change = history.find(view, number, _ENTRIES_SHOWN, record)
    papers = merges.papers_of(view, (entry.record for entry in change.entries))
    first = list(dict.fromkeys(papers.values()))[:RECORDS_SHOWN]
    title, names = titles.of_records(view, first), {str(each.id): each.name for each in view.topic.fields}
    return ShownChange(
        id=change.id,
        made_at=change.made_at,
        made_by=change.made_by,
        description=change.description,
        undone_at=change.undone_at,
        undone_by=change.undone_by,
        size=change.size,
        can_be_undone=bool(change.size or change.source),
        entries=[
            ShownEntry(
                id=paper,
                pmid=judgements.pmid_of(paper),
                title=title[paper],
                aspect=entry.aspect,
                value=entry.value,
                reason=names.get(entry.reason, "") if entry.aspect == "field" else entry.reason,
                agreed=entry.agreed,
            )
            for entry in change.entries
            if (paper := papers[entry.record]) in title
        ],
    )
