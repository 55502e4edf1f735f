"""Which of a topic's records are one paper. A paper goes by the id of one of its records.

The duplicate finder states likenesses, and people give verdicts. `merged` is what follows from both.
"""

import secrets
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from indexer.pmids import Pmids, is_member
from medsift.topics.store.database import batches, to_json
from medsift.topics.store.view import View


class Likeness(NamedTuple):
    first: int
    second: int
    doubt: str  # why a person must decide; empty if the finder is sure
    kept: bool = False  # the paper was judged as one, so it stays one whatever sources come and go


class Verdict(NamedTuple):
    first: int
    second: int
    same: bool


class Merged(NamedTuple):
    """The records that go by another's id, sorted, and those ids."""

    records: Pmids
    papers: Pmids

    def papers_of(self, records: Pmids) -> Pmids:
        papers, is_merged = records.copy(), is_member(records, self.records)
        papers[is_merged] = self.papers[np.searchsorted(self.records, records[is_merged])]
        return papers


def merged(view: View) -> Merged:
    rows = "FROM merged WHERE topic = ? ORDER BY merged.record"
    both = view.db.ids(f"SELECT record || ' ' || paper AS record {rows}", (view.id,))
    return Merged(both[::2].copy(), both[1::2].copy())


def papers_of(view: View, records: Iterable[int]) -> dict[int, int]:
    query = """SELECT value, coalesce((SELECT paper FROM merged WHERE topic = ? AND record = value), value)
        FROM json_each(?)"""
    found: dict[int, int] = {}
    for batch in batches(records):
        found.update(view.db.execute(query, (view.id, to_json(batch))))
    return found


def copies_of(view: View, papers: list[int]) -> dict[int, int]:
    """Every record of these papers, with its paper."""
    query = """SELECT record, paper FROM merged INDEXED BY merged_into
        WHERE topic = ? AND paper IN (SELECT value FROM json_each(?))"""
    return {paper: paper for paper in papers} | dict(view.db.execute(query, (view.id, to_json(papers))))


def set_merged(view: View, papers: Mapping[int, int]) -> set[int]:
    """Returns the records whose judgements must be settled again."""
    before = dict(view.db.execute("SELECT record, paper FROM merged WHERE topic = ?", (view.id,)))
    moved = {record for record in before.keys() | papers.keys() if before.get(record) != papers.get(record)}
    with view.db.step():
        view.db.executemany(
            "DELETE FROM merged WHERE topic = ? AND record = ?", ((view.id, r) for r in moved)
        )
        rows = ((view.id, record, papers[record]) for record in moved if record in papers)
        view.db.executemany("INSERT INTO merged VALUES (?, ?, ?)", rows)
        view.db.execute("UPDATE topics SET grouping = ? WHERE id = ?", (secrets.token_hex(8), view.id))
    return moved | {side[record] for side in (before, papers) for record in moved if record in side}


def grouping(view: View) -> str:
    """A name that changes whenever the topic's own records or their merges do."""
    return view.db.value("SELECT grouping FROM topics WHERE id = ?", (view.id,)) or ""


def likenesses(view: View) -> list[Likeness]:
    query = "SELECT first, second, doubt, kept FROM likenesses WHERE topic = ?"
    return [Likeness(a, b, doubt, bool(kept)) for a, b, doubt, kept in view.db.execute(query, (view.id,))]


def set_likenesses(view: View, found: Iterable[Likeness]) -> None:
    before, after = set(likenesses(view)), set(found)
    gone = ((view.id, each.first, each.second) for each in before - after)
    view.db.write_all("DELETE FROM likenesses WHERE (topic, first, second) = (?, ?, ?)", gone)
    view.db.write_all(
        "INSERT OR REPLACE INTO likenesses VALUES (?, ?, ?, ?, ?)",
        ((view.id, *each) for each in after - before),
    )


def verdicts(view: View) -> list[Verdict]:
    """Those that stand, latest first."""
    rows = view.db.execute(
        "SELECT first, second, same FROM verdicts v CROSS JOIN standing c ON c.id = v.change "
        "WHERE c.topic = ? ORDER BY v.change DESC, v.rowid",
        (view.id,),
    )
    return [Verdict(first, second, bool(same)) for first, second, same in rows]
