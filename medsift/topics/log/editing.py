"""From what someone asks for to the entries that differ from what is stored, and from those to the disk."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from indexer.errors import UnconfirmedError, UserError
from medsift.plurals import counted
from medsift.topics.log import merging
from medsift.topics.store import history, judgements, merges, receipts, settling
from medsift.topics.store.history import Change, Entry
from medsift.topics.store.judgements import Counts, Judgement
from medsift.topics.store.topic import Stage
from medsift.topics.store.user_text import MAX_PHRASES, clean_note
from medsift.topics.store.view import View

MAX_RECORDS_PER_CHANGE = 500_000
RECORDS_SHOWN = 5


@dataclass(kw_only=True)
class Saved:
    """Confirms that a change is on the disk."""

    change: int | None  # pass it to `undo`; none if everything was already so
    changed: int
    counts: Counts
    current: list[Judgement] = field(default_factory=list)  # how its first few records stand now
    not_indexed: list[int] = field(default_factory=list)  # saved all the same
    overruled: list[Judgement] = field(default_factory=list)  # the first few earlier labels that it replaced
    in_conflict: list[int] = field(default_factory=list)  # papers whose merged copies were judged differently
    differing_fields: list[str] = field(
        default_factory=list
    )  # of merged copies, where the later value stands
    too_late: list[int] = field(
        default_factory=list
    )  # papers that were passed over, as `unless_decided` asks


def check_size(records: int) -> None:
    if records > MAX_RECORDS_PER_CHANGE:
        raise UserError(f"One change can hold at most {MAX_RECORDS_PER_CHANGE:,} records.")


def stored_label(before: Judgement, stage: Stage, agreed: bool = False) -> tuple[str, str]:
    """The label and reason that a new judgement would replace."""
    if agreed:
        vote = next((vote for vote in before.votes if vote.agreed and vote.stage == stage), None)
    elif stage == "full_text":
        vote = before.full_text
    else:
        return before.label or "", before.reason
    return (vote.label, vote.reason) if vote else ("", "")


def both_notes(stored: str, note: str, was: str | None = None) -> str:
    """`note` was written over `was`. If the stored note has changed since, neither text is lost."""
    if was is None or stored in (was, "") or stored in note:
        return note
    added = note.removeprefix(was).strip()
    return stored if added in stored else clean_note(f"{stored}\n{added}")


def tag_entries(
    record: int, stored: Sequence[str], add: Iterable[str], remove: Iterable[str] = ()
) -> list[Entry]:
    held = {tag.casefold(): tag for tag in stored}
    gone = [Entry(record, "untag", held.pop(tag.casefold())) for tag in remove if tag.casefold() in held]
    new = [Entry(record, "tag", tag) for tag in add if tag.casefold() not in held]
    if len(held) + len(new) > MAX_PHRASES:
        raise UserError(f"There can be at most {MAX_PHRASES} tags.")
    return gone + new


def mark_late(view: View, entries: list[Entry], stage: Stage | None) -> None:
    """A remark on a paper that is at its full text may tell of that vote, unless `stage` says not."""
    if not (view.is_double and view.topic.settings.stages == 2):
        return
    made = [entry for entry in entries if entry.aspect in ("note", "tag", "untag", "field")]
    papers = merges.papers_of(view, {entry.record for entry in made})
    late = history.remarked_late(view, list(papers.values())) if made else set()
    if made and stage != "abstract":
        late |= set(judgements.sought(view).tolist())
    for entry in made:
        entry.late = papers[entry.record] in late


def require_none_assessed(view: View, papers: list[int]) -> None:
    """For papers that may be about to lose their place among the relevant by title and abstract."""
    if view.topic.settings.stages == 1 or not papers:
        return
    found = judgements.of_records(view.decisions, papers).values()
    if assessed := {each.id for each in found if each.label == "relevant" and each.full_text}:
        raise UnconfirmedError(
            f"This may take {counted(len(assessed), 'paper')} out of the review after a full-text decision."
        )


def commit(view: View, change: Change, request: str = "", *, regroup: bool = False) -> int | None:
    """Store the change, unless it is empty, and bring the judgements into line. Returns its number."""
    if not (change.entries or change.verdicts or change.source):
        receipts.add(view.db, request, receipts.NOTHING)
        return None
    for entry in change.entries:
        entry.alone = not view.is_double
    if not change.id:
        history.begin(view, change)
    history.fill(view, change)
    is_long_job = not view.db.in_transaction
    with view.db.step():
        history.complete(view, change)
        receipts.add(view.db, request, change.id)
        if is_long_job:
            settling.mark_unsettled(view)
    settle_change(view, {entry.record for entry in change.entries}, regroup=regroup)
    return change.id


def settle_change(view: View, records: set[int], *, regroup: bool = False) -> None:
    if regroup:
        records = records | merging.regroup(view) | set(settling.taken_out(view))
    settling.settle(view, sorted(records))
    if not view.db.in_transaction:
        settling.mark_unsettled(view, False)


def saved(view: View, change: int | None, records: Sequence[int] = ()) -> Saved:
    return Saved(
        change=change or None,
        changed=history.find(view, change).size if change else 0,
        counts=judgements.counts(view),
        current=current(view, records),
    )


def current(view: View, records: Sequence[int]) -> list[Judgement]:
    """As this judge's screen should show the first few."""
    shown = list(dict.fromkeys(records))[:RECORDS_SHOWN]
    found = judgements.of_records(view.own, shown)
    return [found.get(record) or judgements.unjudged(record) for record in shown]
