"""The tray of examples: a topic with no name yet. Tick and untick with `topic_judging.judge`."""

from dataclasses import dataclass, replace

from indexer.errors import UserError
from medsift.library import Library
from medsift.topics import catalogue, history, judgements
from medsift.topics.catalogue import TRAY_ID, Settings, Topic
from medsift.topics.database import Database, TopicsFile, now
from medsift.topics.history import Change, Edit
from medsift.topics.judgements import Counts, Judgement
from medsift.usecases.topic_judging import Saved, new_change


@dataclass(kw_only=True)
class Tray:
    counts: Counts
    relevant: list[Judgement]
    irrelevant: list[Judgement]


def read_tray(library: Library, limit: int | None = 100) -> Tray:
    """The tray's counts, and its latest examples of each kind."""
    with TopicsFile(library.path).reading() as db:
        return Tray(
            counts=judgements.counts(db, TRAY_ID),
            relevant=judgements.matching(db, TRAY_ID, label="relevant", limit=limit)[1],
            irrelevant=judgements.matching(db, TRAY_ID, label="irrelevant", limit=limit)[1],
        )


def clear_tray(library: Library, *, by: str = "") -> Saved:
    """Empty the tray, as one change that can be undone."""
    with TopicsFile(library.path).writing() as db:
        made = _empty(db, judgements.matching(db, TRAY_ID)[1], new_change(by, "Cleared"))
    return Saved(
        change=made.id if made else None, changed=made.size if made else 0, counts=Counts(), not_indexed=[]
    )


def save_tray(library: Library, name: str = "", *, by: str = "") -> Topic:
    """Move the tray's examples into a new topic. With no name it is called after the day."""
    read_up_to = library.snapshot().latest_arrival
    with TopicsFile(library.path).writing() as db:
        _, held = judgements.matching(db, TRAY_ID)
        if not held:
            raise UserError("The tray is empty. Tick some records first.")
        name = name.strip() or catalogue.spare_name(db, f"Topic of {now()[:10]}")
        topic = catalogue.create(db, name, Settings(), read_up_to)
        history.append(db, topic.id, replace(new_change(by, "Saved from the tray"), entries=held[::-1]))
        _empty(db, held, new_change(by, f"Moved to {topic.name}"))
        return topic


def _empty(db: Database, held: list[Judgement], change: Change) -> Change | None:
    return history.apply(db, TRAY_ID, [Edit(pmid=each.pmid, note="", tags=[]) for each in held], change)
