"""The records that a topic holds itself: references as a file gave them, and texts that serve as examples."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import msgspec

from indexer.records.record import LOCAL_IDS, Record
from medsift.topics.store.database import batches, to_json
from medsift.topics.store.view import View

_decode = msgspec.json.Decoder(Record).decode


@dataclass(slots=True)
class OwnRecord:
    record: Record  # whose `pmid` is its id in the topic
    pmid: int = 0  # that the file stated, or that the index matched
    is_text: bool = False


class RecordOutline(NamedTuple):
    pmid: int
    length: int  # the longest copy of a paper is the one shown


def outline(own: OwnRecord) -> RecordOutline:
    return RecordOutline(own.pmid, len(own.record.title) + len(own.record.abstract))


def next_id(view: View) -> int:
    last = view.db.value("SELECT max(id) FROM own_records WHERE topic = ?", (view.id,))
    return last + 1 if last else LOCAL_IDS.start


def add(view: View, records: Iterable[OwnRecord]) -> None:
    view.db.write_all(
        "INSERT INTO own_records (topic, id, pmid, length, is_text, title, record) "
        "VALUES (?, ?, ?, ?, ?, ?, ?)",
        (
            (
                view.id,
                own.record.pmid,
                *outline(own),
                own.is_text,
                own.record.display_title,
                to_json(own.record),
            )
            for own in records
        ),
    )


def read(view: View, ids: Iterable[int]) -> Iterator[OwnRecord]:
    """In the order of their ids within each batch, skipping those that the topic lacks."""
    query = """SELECT record, pmid, is_text FROM own_records
        WHERE topic = ? AND id IN (SELECT value FROM json_each(?))"""
    for batch in batches(ids):
        for record, pmid, is_text in view.db.execute(query, (view.id, to_json(batch))).fetchall():
            yield OwnRecord(_decode(record), pmid, bool(is_text))


def ids(view: View, *, texts: bool | None = None) -> list[int]:
    query = (
        "SELECT id AS record FROM own_records WHERE topic = ?1 AND (?2 IS NULL OR is_text = ?2) ORDER BY id"
    )
    return view.db.ids(query, (view.id, texts)).tolist()


def outlines(view: View, wanted: Iterable[int]) -> dict[int, RecordOutline]:
    """Of those that are the topic's references."""
    query = """SELECT id, pmid, length FROM own_records
        WHERE topic = ? AND NOT is_text AND id IN (SELECT value FROM json_each(?))"""
    return {
        number: RecordOutline(pmid, length)
        for batch in batches(wanted)
        for number, pmid, length in view.db.execute(query, (view.id, to_json(batch))).fetchall()
    }


def present(view: View) -> dict[int, RecordOutline]:
    """The references of the imports that stand, and those that someone has worked on, with their copies."""
    found = view.db.ids(
        """SELECT record FROM standing c JOIN sightings ON change = c.id
        WHERE topic = ?1 AND source IS NOT NULL AND record >= ?2
        UNION SELECT record FROM entries e JOIN changes c ON c.id = e.change
        WHERE e.topic = ?1 AND record >= ?2 AND source IS NULL
        UNION SELECT first FROM likenesses WHERE topic = ?1 AND kept
        UNION SELECT second FROM likenesses WHERE topic = ?1 AND kept""",
        (view.id, LOCAL_IDS.start),
    )
    return outlines(view, found.tolist())


def set_pmids(view: View, pmids: dict[int, int]) -> None:
    rows = ((pmid, view.id, number) for number, pmid in pmids.items())
    view.db.write_all("UPDATE own_records SET pmid = ? WHERE topic = ? AND id = ?", rows)


def matched_in(view: View) -> str:
    """The snapshot in which the references with no PMID were last sought; empty if there are none."""
    return view.db.value("SELECT matched_in FROM topics WHERE id = ?", (view.id,)) or ""


def set_matched_in(view: View, snapshot: str) -> None:
    view.db.write_all("UPDATE topics SET matched_in = ? WHERE id = ?", [(snapshot, view.id)])


def without_pmid(view: View) -> list[int]:
    query = "SELECT id AS record FROM own_records WHERE topic = ? AND NOT is_text AND NOT pmid"
    return view.db.ids(query, (view.id,)).tolist()
