"""Reading the log of format 1, in which each entry held a record's whole state: label, note and tags."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import orjson

from medsift.references.reference import Label
from medsift.topics.store import history
from medsift.topics.store.catalogue import Catalogue
from medsift.topics.store.database import Database
from medsift.topics.store.history import Change, Entry, RecordId
from medsift.topics.store.sources import UNUSABLE, TopicSource
from medsift.topics.store.view import View

_IMPORTED = "Imported "


@dataclass(slots=True)
class OldEntry:
    pmid: RecordId
    label: Label | None = None
    note: str = ""
    tags: list[str] = field(default_factory=list)
    judge: str = ""
    judged_at: str = ""
    imported: bool = False
    title: str = ""


@dataclass
class OldChange:
    id: int
    made_at: str
    made_by: str
    description: str
    repeated: int  # an import's entries that repeated another, and those that matched no record
    unmatched: int
    undone_at: str | None
    undone_by: str | None
    entries: list[OldEntry] = field(default_factory=list)


def converted(changes: Iterable[OldChange]) -> Iterator[Change]:
    """Each entry becomes its differences from the one that stands before it, so no judgement alters."""
    states: dict[int, OldEntry] = {}
    losses: set[tuple[str, int, int]] = set()
    for old in changes:
        change = Change(
            id=old.id,
            made_at=old.made_at,
            made_by=old.made_by,
            description=old.description,
            undone_at=old.undone_at,
            undone_by=old.undone_by,
        )
        for entry in old.entries:
            change.entries += _differences(states.get(entry.pmid) or OldEntry(entry.pmid), entry)
        loss = (old.description, old.repeated, old.unmatched)
        if old.description.startswith(_IMPORTED):
            # Format 1 kept only the entries that changed something, and counted a file's losses once.
            repeated, unmatched = (0, 0) if loss in losses else loss[1:]
            change.sightings = [e.pmid for e in old.entries if e.label] + [UNUSABLE] * unmatched
            name = old.description.removeprefix(_IMPORTED)
            change.source = TopicSource(name=name, detail=name, entries=len(change.sightings) + repeated)
        if not old.undone_at:
            states |= {entry.pmid: entry for entry in old.entries}
            losses.add(loss)
        yield change


def carry_over(db: Database) -> None:
    """Move a file's old log into the new tables."""
    logs: dict[int, list[OldChange]] = defaultdict(list)
    query = """SELECT pmid, label, note, tags, judge, judged_at, imported FROM format_1_entries
        WHERE change = ? ORDER BY id"""
    for number, topic, *made in db.execute("SELECT * FROM format_1_changes ORDER BY id").fetchall():
        old = OldChange(number, *made)
        for pmid, label, note, tags, *signed in db.execute(query, (number,)):
            old.entries.append(OldEntry(pmid, label, note, orjson.loads(tags), *signed))
        logs[topic].append(old)
    db.execute("DROP TABLE format_1_entries")
    db.execute("DROP TABLE format_1_changes")
    catalogue = Catalogue(db)
    for topic, changes in logs.items():
        view = View(catalogue, catalogue.find(topic), "")
        for change in converted(changes):
            history.append(view, change)


def _differences(before: OldEntry, after: OldEntry) -> list[Entry]:
    record, entries = after.pmid, []
    label = Entry(record, "abstract", after.label or "", "", after.judge, after.judged_at, after.imported)
    is_signed_anew = after.label and (after.judge, after.judged_at) != (before.judge, before.judged_at)
    if after.label != before.label or is_signed_anew:
        entries.append(label)
    if after.note != before.note:
        entries.append(Entry(record, "note", after.note))
    entries += [Entry(record, "untag", tag) for tag in before.tags if tag not in after.tags]
    entries += [Entry(record, "tag", tag) for tag in after.tags if tag not in before.tags]
    return entries or [label]
