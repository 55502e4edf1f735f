"""Judging records in a topic or the tray, and reading, correcting and undoing those judgements."""

import getpass
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from indexer.errors import UserError
from indexer.records.record import MAX_PMID
from medsift.library import Library
from medsift.topics import catalogue, history, judgements
from medsift.topics.catalogue import TRAY, TopicKey
from medsift.topics.database import TopicsFile, now
from medsift.topics.history import Change, Edit
from medsift.topics.judgements import LABELS, Counts, Judged, Judgement, Label
from medsift.topics.wording import clean_note, one_line, phrases

MAX_RECORDS_PER_CHANGE = 500_000
ENTRIES_SHOWN = 5


@dataclass(kw_only=True)
class Saved:
    """Confirms that a change is on the disk."""

    change: int | None  # pass it to `undo`; none if everything was already so
    changed: int
    counts: Counts
    not_indexed: list[int]  # saved all the same


@dataclass(kw_only=True)
class Undone:
    change: Change
    kept: int  # records that were changed again later, and stay as they are
    counts: Counts


@dataclass(kw_only=True)
class JudgementList:
    count: int
    counts: Counts
    results: list[Judgement]


@dataclass(kw_only=True)
class History:
    count: int
    changes: list[Change]


def judged_pmids(library: Library, topic: TopicKey = TRAY) -> Judged:
    with TopicsFile(library.path).reading() as db:
        return judgements.judged(db, catalogue.find(db, topic).id)


def judgements_of(library: Library, topic: TopicKey, pmids: Iterable[int]) -> dict[int, Judgement]:
    """The judgements of those of `pmids` that have a label, a note or a tag."""
    with TopicsFile(library.path).reading() as db:
        return judgements.of_records(db, catalogue.find(db, topic).id, pmids)


def list_judgements(
    library: Library,
    topic: TopicKey = TRAY,
    *,
    label: str | None = None,
    tag: str = "",
    text: str = "",
    limit: int | None = 50,
    offset: int = 0,
) -> JudgementList:
    """A topic's judgements, latest first."""
    with TopicsFile(library.path).reading() as db:
        number = catalogue.find(db, topic).id
        count, page = judgements.matching(
            db,
            number,
            label=checked_label(label),
            tag=one_line(tag, "A tag"),
            text=one_line(text, "The text to find"),
            limit=limit,
            offset=offset,
        )
        return JudgementList(count=count, counts=judgements.counts(db, number), results=page)


def judge(
    library: Library,
    topic: TopicKey,
    pmids: Iterable[int],
    label: str | None,
    *,
    note: str | None = None,
    tags: Sequence[str] | None = None,
    by: str = "",
    imported: bool = False,
) -> Saved:
    """Give records a label, or take it away with None. `imported` marks a list that was not read here."""
    checked = checked_label(label)
    edits = [Edit(pmid=int(pmid), label=checked, note=note, tags=_listed(tags)) for pmid in pmids]
    return save_edits(library, topic, edits, new_change(by), imported=imported)


def annotate(
    library: Library,
    topic: TopicKey,
    pmid: int,
    *,
    note: str | None = None,
    tags: Sequence[str] | None = None,
    by: str = "",
) -> Saved:
    """Set a record's note or tags, and leave its label alone."""
    edit = Edit(pmid=pmid, keep_label=True, note=note, tags=_listed(tags))
    return save_edits(library, topic, [edit], new_change(by, "Note or tags"))


def save_edits(
    library: Library, topic: TopicKey, edits: Sequence[Edit], change: Change, *, imported: bool = False
) -> Saved:
    """Check the edits and store them as one change, all or nothing."""
    if len(edits) > MAX_RECORDS_PER_CHANGE:
        raise UserError(f"At most {MAX_RECORDS_PER_CHANGE:,} records can be judged at once.")
    for edit in edits:
        check_pmid(edit.pmid)
        edit.note = None if edit.note is None else clean_note(edit.note)
        edit.tags = None if edit.tags is None else phrases(edit.tags, "tags")
    pmids = sorted({edit.pmid for edit in edits})
    titles = {record.pmid: record.display_title for record in library.snapshot().records(pmids)}
    with TopicsFile(library.path).writing() as db:
        number = catalogue.find_open(db, topic).id
        made = history.apply(db, number, edits, change, imported)
        judgements.keep_titles(db, titles.items())
        return Saved(
            change=made.id if made else None,
            changed=made.size if made else 0,
            counts=judgements.counts(db, number),
            not_indexed=[pmid for pmid in pmids if pmid not in titles],
        )


def undo(
    library: Library, topic: TopicKey, change: int | None = None, *, by: str = "", redo: bool = False
) -> Undone:
    """Undo a change, by default this judge's latest. `redo` lets an undone change stand again."""
    by = judge_name(by)
    with TopicsFile(library.path).writing() as db:
        number = catalogue.find_open(db, topic).id
        if change is None:
            change = history.latest_standing(db, number, by)
        kept = history.set_undone(db, number, change, by, undone=not redo)
        _, (found,) = history.changes(db, number, number=change, entry_limit=ENTRIES_SHOWN)
        return Undone(change=found, kept=kept, counts=judgements.counts(db, number))


def topic_history(
    library: Library, topic: TopicKey, *, pmid: int | None = None, limit: int | None = 50, offset: int = 0
) -> History:
    """The changes to a topic or to one of its records, latest first, each with its first few records."""
    if pmid is not None:
        check_pmid(pmid)
    with TopicsFile(library.path).reading() as db:
        number = catalogue.find(db, topic).id
        count, page = history.changes(
            db, number, pmid=pmid, limit=limit, offset=offset, entry_limit=ENTRIES_SHOWN
        )
        return History(count=count, changes=page)


def new_change(by: str, description: str = "") -> Change:
    return Change(made_at=now(), made_by=judge_name(by), description=description)


def judge_name(given: str = "") -> str:
    """The given name, or else that of the account that runs medsift."""
    if name := one_line(given, "A judge's name"):
        return name
    with suppress(OSError, KeyError):  # a container's user may have no name
        return getpass.getuser()
    return "unknown"


def checked_label(label: str | None) -> Label | None:
    if not label:
        return None
    for known in LABELS:
        if label.strip().lower() == known:
            return known
    raise UserError(f'"{label[:40]}" is no judgement. Use one of: {", ".join(LABELS)}.')


def check_pmid(pmid: int) -> None:
    if not 1 <= pmid <= MAX_PMID:
        raise UserError(f"{pmid} is not a PMID.")


def _listed(tags: Sequence[str] | None) -> list[str] | None:
    if tags is None:
        return None
    return [tags] if isinstance(tags, str) else list(tags)
