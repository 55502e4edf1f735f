"""Saved runs: a ranking with everything that went into it. A run never changes once saved."""

from dataclasses import dataclass, replace
from typing import Any

import msgspec

from indexer.errors import NotFoundError
from indexer.pmids import is_member, pmid_set
from medsift.topics.store import catalogue, judgements
from medsift.topics.store.database import to_json
from medsift.topics.store.history import RecordId
from medsift.topics.store.judgements import Counts
from medsift.topics.store.topic import TopicSettings
from medsift.topics.store.view import View


@dataclass(kw_only=True)
class RunHeading:
    number: int = 0  # counted from 1 within its topic; 0 if not saved
    name: str
    saved_at: str
    saved_by: str
    snapshot: str
    records: int  # in the snapshot
    data_date: int
    settings: TopicSettings
    counts: Counts
    limit: int
    results: int


@dataclass(kw_only=True)
class RunKeyword:
    term: str
    type: str
    weight: float
    examples: int  # that have it
    records: int  # others that have it


@dataclass(kw_only=True)
class RunContents:
    relevant: list[RecordId]
    irrelevant: list[RecordId]
    excluded: list[RecordId]  # judged otherwise
    pmids: list[RecordId]  # the results, in order
    scores: list[float]
    keywords: list[RunKeyword]
    summary: dict[str, Any]


@dataclass(kw_only=True)
class Run:
    heading: RunHeading
    contents: RunContents


def add(view: View, run: Run) -> RunHeading:
    catalogue.make_room(view.db, view.topic)
    earlier = view.db.value("SELECT count(*) FROM runs WHERE topic = ?", (view.id,))
    heading = replace(run.heading, number=earlier + 1)
    view.db.execute(
        "INSERT INTO runs (topic, heading, contents) VALUES (?, ?, ?)",
        (view.id, to_json(heading), to_json(run.contents)),
    )
    return heading


def headings(view: View) -> list[RunHeading]:
    """A run holds the votes of whoever saved it, so it is hidden while one of those is."""
    rows = view.db.execute("SELECT heading FROM runs WHERE topic = ? ORDER BY id", (view.id,))
    saved = [msgspec.json.decode(heading, type=RunHeading) for (heading,) in rows]
    savers = {heading.saved_by for heading in saved if view.is_double}
    hidden = {name: judgements.with_hidden_votes(view, "abstract", name) for name in savers}

    def shows_votes(heading: RunHeading) -> bool:
        if not len(secret := hidden.get(heading.saved_by, ())):
            return False
        run = _contents(view, heading.number)
        return bool(is_member(run.relevant + run.irrelevant + run.excluded, pmid_set(secret)).any())

    return [heading for heading in saved if not shows_votes(heading)]


def find(view: View, number: int) -> Run:
    for heading in headings(view):
        if heading.number == number:
            return Run(heading=heading, contents=_contents(view, number))
    raise NotFoundError(f"The topic has no run {number}.")


def _contents(view: View, number: int) -> RunContents:
    query = "SELECT contents FROM runs WHERE topic = ? ORDER BY id LIMIT 1 OFFSET ?"
    return msgspec.json.decode(view.db.value(query, (view.id, number - 1)), type=RunContents)
