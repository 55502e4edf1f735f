"""The log of a topic's changes: adding to it, listing it and undoing.

Undoing only marks a change, and each entry is about one aspect of one record. So changes can be undone in
any order, and undoing an import spares what was judged or noted after it.

A large change is written in steps, so that judging goes on meanwhile. It counts for nothing until its last
step marks it complete.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Annotated, Any

import msgspec

from indexer.errors import NotFoundError, UserError
from indexer.pmids import Pmids, pmid_set
from indexer.records.record import LOCAL_IDS
from medsift.topics.store import catalogue, merges, sources
from medsift.topics.store.database import now, to_json
from medsift.topics.store.deciding import Logged
from medsift.topics.store.merges import Verdict
from medsift.topics.store.sources import UNUSABLE, TopicSource
from medsift.topics.store.view import HIDDEN_ENTRY, Aspect, View

RecordId = Annotated[int, msgspec.Meta(ge=1, lt=LOCAL_IDS.stop)]  # checked when read from a file

# A source that is counted is no secret, though the labels that it brought may be.
_VISIBLE = f"""c.topic = :topic AND c.complete AND (NOT :is_double OR json_extract(c.source, '$.counted')
    OR NOT EXISTS (SELECT 1 FROM entries e INDEXED BY entries_of_change
        WHERE e.change = c.id AND {HIDDEN_ENTRY}))"""
_ENTRY_COLUMNS = "record, aspect, value, reason, judge, judged_at, imported, agreed, alone, late"


class Entry(msgspec.Struct, omit_defaults=True, gc=False):
    record: RecordId
    aspect: Aspect
    value: str  # the label, note, tag, field's value or study's key; empty takes it away
    reason: str = ""  # for an exclusion, or else the field's id or the study's name
    judge: str = ""  # these two default to the change's
    judged_at: str = ""
    imported: bool = False
    agreed: bool = False  # it settles a conflict
    alone: bool = False  # it was made while one judgement decided
    late: bool = False  # a remark that was made while the full text was being assessed


@dataclass(kw_only=True)
class Change:
    """One action of a user: a judgement, a note, an import, a merge, a cleared tray."""

    id: int = 0
    made_at: str
    made_by: str
    description: str = ""
    source: TopicSource | None = None
    undone_at: str | None = None
    undone_by: str | None = None
    size: int = 0  # its records; none if it only reports an event, such as unblinding
    entries: list[Entry] = field(default_factory=list)
    sightings: list[Annotated[int, msgspec.Meta(ge=UNUSABLE, lt=LOCAL_IDS.stop)]] = field(
        default_factory=list
    )
    verdicts: list[Verdict] = field(default_factory=list)

    @property
    def records(self) -> set[int]:
        paired = (record for verdict in self.verdicts for record in verdict[:2])
        return {*(entry.record for entry in self.entries), *self.sightings, *paired} - {UNUSABLE}


def new_change(view: View, description: str = "") -> Change:
    return Change(made_at=now(), made_by=view.judge, description=description)


def begin(view: View, change: Change) -> None:
    """Give the change its place in the order. Whatever is judged from now on overrules it."""
    with view.db.step():
        catalogue.make_room(view.db, view.topic)
        inserted = view.db.execute(
            "INSERT INTO changes (id, topic, made_at, made_by, description) VALUES (?, ?, ?, ?, ?)",
            (change.id or None, view.id, change.made_at, change.made_by, change.description),
        )
        change.id = inserted.lastrowid or 0


def fill(view: View, change: Change) -> None:
    view.db.write_all(
        "INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            (view.id, change.id, e.record, e.aspect, e.value, e.reason, judge, at, *flags)
            for e in change.entries
            for judge, at in [(e.judge or change.made_by or "unknown", e.judged_at or change.made_at)]
            for flags in [(e.imported, e.agreed, e.alone, e.late)]
        ),
    )
    sightings = ((change.id, *each) for each in enumerate(change.sightings, 1))
    view.db.write_all("INSERT INTO sightings VALUES (?, ?, ?)", sightings)
    view.db.write_all("INSERT INTO verdicts VALUES (?, ?, ?, ?)", ((change.id, *v) for v in change.verdicts))
    change.size = len(change.records)


def complete(view: View, change: Change) -> None:
    view.db.write_all(
        "UPDATE changes SET (complete, source, size, undone_at, undone_by) = (1, ?, ?, ?, ?) WHERE id = ?",
        [
            (
                change.source and to_json(change.source),
                change.size,
                change.undone_at,
                change.undone_by,
                change.id,
            )
        ],
    )


def append(view: View, change: Change) -> None:
    """All three at once. The caller settles the change's records."""
    begin(view, change)
    fill(view, change)
    complete(view, change)


def discard_incomplete(view: View) -> None:
    """Only for the holder of the topic's lock."""
    for (number,) in view.db.execute(
        "SELECT id FROM changes WHERE topic = ? AND complete = 0", (view.id,)
    ).fetchall():
        with view.db.step():
            for table in ("entries", "sightings", "verdicts"):
                view.db.execute(f"DELETE FROM {table} WHERE change = ?", (number,))
            view.db.execute("DELETE FROM changes WHERE id = ?", (number,))


def set_undone(view: View, change: Change, undone: bool) -> None:
    if not change.size and not change.source:
        raise UserError(f"Change {change.id} only reports an event. There is nothing in it to undo.")
    query = """SELECT judge FROM entries
        WHERE change = ? AND judge != ? AND NOT agreed
        AND aspect NOT IN ('text', 'study', 'out', 'field') LIMIT 1"""
    if view.is_double and not change.source and (other := view.db.value(query, (change.id, view.judge))):
        raise UserError(f"Only {other} can undo or redo their own screening.")
    if (change.undone_at is not None) != undone:
        change.undone_at, change.undone_by = (now(), view.judge) if undone else (None, None)
        complete(view, change)


def records_of(view: View, change: int) -> list[int]:
    """Those that have an entry in the change."""
    return view.db.ids("SELECT DISTINCT record FROM entries WHERE change = ?", (change,)).tolist()


def has_verdicts(view: View, change: int) -> bool:
    return bool(view.db.value("SELECT 1 FROM verdicts WHERE change = ? LIMIT 1", (change,)))


def overruled(view: View, change: int) -> int:
    """How many of the change's records a later change governs, and so stay as they are."""
    query = """SELECT count(DISTINCT e.record) FROM entries e WHERE e.change = ?1 AND EXISTS (
        SELECT 1 FROM entries later INDEXED BY entries_of_record CROSS JOIN standing c ON c.id = later.change
        WHERE (later.topic, later.record, later.aspect) = (e.topic, e.record, e.aspect)
        AND later.change > e.change AND e.aspect NOT IN ('tag', 'untag')
        AND (e.aspect != 'field' OR later.reason = e.reason)
        AND (NOT ?2 OR (later.judge, later.agreed) = (e.judge, e.agreed)))"""
    return int(view.db.value(query, (change, view.is_double)))


def latest_standing(view: View) -> int:
    """The latest change by this judge that has not been undone."""
    query = "SELECT max(id) FROM standing WHERE topic = ? AND made_by = ? AND (size OR source IS NOT NULL)"
    if (number := view.db.value(query, (view.id, view.judge))) is None:
        raise UserError(f"{view.judge} has no change to undo in this topic.")
    return int(number)


def numbers(view: View, record: int | None = None) -> list[int]:
    """The changes that the view shows, to the topic or to one paper, latest first."""
    where, values = _VISIBLE, view.values
    if record is not None:
        where += f""" AND c.id IN (SELECT change FROM entries e
            WHERE topic = :topic AND record IN (SELECT value FROM json_each(:copies))
            AND NOT {HIDDEN_ENTRY})"""
        values["copies"] = to_json(list(merges.copies_of(view, [merges.papers_of(view, [record])[record]])))
    return view.db.ids(
        f"SELECT c.id AS record FROM changes c WHERE {where} ORDER BY c.id DESC", values
    ).tolist()


def find(view: View, number: int, most_entries: int = 0, record: int | None = None) -> Change:
    """With its first few entries, or with those about one paper."""
    row = view.db.execute(
        "SELECT made_at, made_by, description, source, undone_at, undone_by, size FROM changes c "
        f"WHERE c.id = CAST(:number AS INTEGER) AND {_VISIBLE}",
        view.values | {"number": str(number)},
    ).fetchall()
    if not row:
        raise NotFoundError(f"The topic has no change {number}.")
    ((made_at, made_by, description, source, undone_at, undone_by, size),) = row
    copies = record and to_json(list(merges.copies_of(view, [merges.papers_of(view, [record])[record]])))
    rows = view.db.execute(
        f"""SELECT {_ENTRY_COLUMNS} FROM entries e WHERE change = :number AND NOT {HIDDEN_ENTRY}
        AND (:copies IS NULL OR record IN (SELECT value FROM json_each(:copies)))
        ORDER BY id LIMIT :most""",
        view.values | {"number": number, "copies": copies, "most": most_entries},
    )
    return Change(
        id=number,
        made_at=made_at,
        made_by=made_by,
        description=description,
        source=source and msgspec.json.decode(source, type=TopicSource),
        undone_at=undone_at,
        undone_by=undone_by,
        size=size,
        entries=list(map(_entry, rows)),
    )


def _entry(row: Any) -> Entry:
    record, aspect, value, reason, judge, judged_at, *flags = row
    return Entry(record, aspect, value, reason, judge, judged_at, *map(bool, flags))


def whole(view: View) -> Iterator[Change]:
    """Every change with all that it holds, oldest first, whoever is blind."""
    view = replace(view, topic=replace(view.topic, settings=replace(view.topic.settings, screeners=1)))
    for number in reversed(numbers(view)):
        change = find(view, number, most_entries=-1)
        change.sightings = sources.sightings(view, number).tolist() if change.source else []
        rows = view.db.execute("SELECT first, second, same FROM verdicts WHERE change = ?", (number,))
        change.verdicts = [Verdict(first, second, bool(same)) for first, second, same in rows]
        yield change


def noted_records(view: View, paper: int) -> list[int]:
    """The paper's other records that have had a note, which a new note on the paper must replace."""
    others = [record for record in merges.copies_of(view, [paper]) if record != paper]
    query = """SELECT DISTINCT record FROM entries WHERE topic = ? AND aspect = 'note'
        AND record IN (SELECT value FROM json_each(?)) AND (NOT ? OR judge = ?)"""
    return (
        view.db.ids(query, (view.id, to_json(others), view.is_double, view.judge)).tolist() if others else []
    )


def on_other_copies(view: View, labels: dict[int, Entry]) -> list[Entry]:
    """Each paper's new label again, for its other records that have had one. Theirs might otherwise stand."""
    papers = merges.copies_of(view, list(labels))
    others = [record for record, paper in papers.items() if record != labels[paper].record]
    query = """SELECT DISTINCT record, aspect, CASE WHEN agreed THEN '' ELSE judge END FROM entries
        INDEXED BY entries_of_record WHERE topic = ? AND record IN (SELECT value FROM json_each(?))"""
    repeated = {}
    for record, aspect, seat in view.db.execute(query, (view.id, to_json(others))) if others else ():
        entry = labels[papers[record]]
        is_final = entry.agreed or not view.is_double
        if aspect == entry.aspect and (is_final or seat == (entry.judge or view.judge)):
            repeated[record] = msgspec.structs.replace(entry, record=record)
    return list(repeated.values())


def restated(entry: Logged, paper: int, **flags: bool) -> Entry:
    """A label again, under its own signature and time."""
    said = (paper, entry.aspect, entry.value, entry.reason, entry.judge, entry.judged_at, entry.imported)
    return msgspec.structs.replace(_entry((*said, entry.agreed, entry.alone, False)), **flags)


def remarked_late(view: View, papers: list[int]) -> set[int]:
    """Those on which this judge has made a late remark, whose words a later one may repeat."""
    copies = merges.copies_of(view, papers)
    query = """SELECT record FROM entries INDEXED BY entries_of_record
        WHERE topic = ? AND record IN (SELECT value FROM json_each(?)) AND judge = ? AND late"""
    return {copies[r] for r in view.db.ids(query, (view.id, to_json(list(copies)), view.judge)).tolist()}


def first_changes(view: View, papers: list[int], but: int = 0) -> dict[int, int]:
    """The change in which each paper was first judged, leaving one aside."""
    copies = merges.copies_of(view, papers)
    query = """SELECT record, change FROM entries e INDEXED BY entries_of_record CROSS JOIN standing c
        ON c.id = e.change WHERE e.topic = ? AND record IN (SELECT value FROM json_each(?))
        AND aspect IN ('abstract', 'full_text') AND value != '' AND change != ? ORDER BY change DESC"""
    rows = view.db.execute(query, (view.id, to_json(list(copies)), but))
    return {copies[record]: change for record, change in rows}


def worked_on(view: View, but: int = 0) -> Pmids:
    """The records that a person has judged or noted, or an import that stands."""
    query = """SELECT record FROM entries e JOIN changes c ON c.id = e.change
        WHERE e.topic = ? AND (source IS NULL OR (undone_at IS NULL AND c.id != ?))"""
    return pmid_set(view.db.ids(query, (view.id, but)))


def last_active(view: View) -> dict[str, str]:
    query = "SELECT made_by, max(made_at) FROM changes WHERE topic = ? AND complete AND size GROUP BY made_by"
    return dict(view.db.execute(query, (view.id,)))
