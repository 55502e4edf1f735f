"""The tray of examples: a topic with no name yet, and one for each account. Tick and untick with `judge`."""

from dataclasses import dataclass, replace

from indexer.errors import UserError
from indexer.text import words
from medsift.library import Library
from medsift.tasks import task
from medsift.topics.log import access, editing
from medsift.topics.log.access import reading_topic, request_name, working_on
from medsift.topics.log.editing import Saved
from medsift.topics.log.examples import text_records
from medsift.topics.log.offering import offered
from medsift.topics.log.records import own_copies
from medsift.topics.log.requests import Repeatable, TopicChange
from medsift.topics.reading import next_records
from medsift.topics.screening.judging import with_titles
from medsift.topics.screening.texts import TextExample, shown_texts, text_entries
from medsift.topics.sources.intake import Incoming, IntakePlan
from medsift.topics.store import history, judgements, receipts
from medsift.topics.store.catalogue import TRAY
from medsift.topics.store.database import now
from medsift.topics.store.history import Entry
from medsift.topics.store.judgements import Counts, Judgement
from medsift.topics.store.view import View

NAME_PART_LENGTH = 60


@dataclass(kw_only=True)
class Tray:
    counts: Counts
    relevant: list[Judgement]
    irrelevant: list[Judgement]
    texts: list[TextExample]


@dataclass(kw_only=True)
class TrayMoved(Saved):
    left: int  # in the tray, since the topic has judged them otherwise


def read_tray(library: Library, limit: int | None = 100) -> Tray:
    """The tray's counts, its texts, and its latest examples of each kind."""
    with reading_topic(library, TRAY) as view:
        relevant, irrelevant = (
            list(judgements.of_records(view, judgements.matching(view, label=label)[:limit]).values())
            for label in ("relevant", "irrelevant")
        )
        tray = Tray(
            counts=judgements.counts(view), relevant=relevant, irrelevant=irrelevant, texts=shown_texts(view)
        )
    with_titles(library, relevant + irrelevant)
    return tray


@offered("POST /tray/clear?", "clear-tray")
@task(Repeatable)
def clear_tray(library: Library, request: Repeatable) -> Saved:
    """Empty the tray, as one change that can be undone."""
    name = request_name(library, request)
    with working_on(library, TRAY, request.by) as tray:
        if (number := receipts.find(tray.db, name)) is None:
            held = _held(tray)
            count = len(held) + len(judgements.texts(tray))  # the change also has each paper's other copies
            return replace(editing.saved(tray, _remove(tray, held, "Cleared", name)), changed=count)
        return editing.saved(tray, number)


@offered("POST /{topic}/add-tray?", "add-tray")
@task(TopicChange)
def add_tray(library: Library, request: TopicChange) -> TrayMoved:
    """Move the tray's examples into a topic. Any that the topic has judged otherwise stay in the tray."""
    name = request_name(library, request)
    with working_on(library, TRAY, request.by) as tray:
        if tray.catalogue.find(request.topic).is_tray:
            raise UserError("Name a topic to move the tray into.")
        with working_on(library, request.topic, request.by) as view:
            if (number := receipts.find(view.db, name)) is None:
                access.require_own_name(library, view, request.by)
                number = _move(library, tray, view, "Added from the tray", name, keep_signatures=False)
            return TrayMoved(**vars(editing.saved(view, number)), left=judgements.counts(tray).total)


def save_tray(library: Library, name: str = "", by: str = "", request: str = "") -> int:
    """Move the tray's examples into a new topic. With no name it is called after their top keywords."""
    invented = "" if name.strip() else _name_for(library)
    topic = access.new_topic(library, name.strip())
    with working_on(library, TRAY, by) as tray:
        if number := receipts.find(tray.db, request):
            return number
        if not len(judgements.every(tray)) and not judgements.texts(tray):
            raise UserError("The tray is empty. Tick some records first.")
        with tray.db.step():
            topic = tray.catalogue.create(
                replace(topic, name=topic.name or tray.catalogue.spare_name(invented))
            )
            receipts.add(tray.db, request, topic.id)
        with working_on(library, topic.id, by) as view:
            _move(library, tray, view, "Saved from the tray", "", keep_signatures=True)
    return topic.id


def _held(tray: View) -> list[Judgement]:
    """Oldest first."""
    return list(judgements.of_records(tray, judgements.matching(tray)[::-1]).values())


def _move(
    library: Library, tray: View, view: View, description: str, request: str, keep_signatures: bool
) -> int | None:
    """The topic has them before the tray lets go, so that an interruption loses nothing."""
    snapshot, held = library.snapshot(), _held(tray)
    ids = [each.id for each in held]
    absent = [each for each, is_held in zip(ids, snapshot.contains(ids), strict=True) if not is_held]
    own = {record.pmid: record for record in own_copies(tray, absent)}
    incoming = [
        Incoming(
            pmid=each.pmid or 0,
            record=own.get(each.id),
            label=each.label,
            note=each.note,
            tags=each.tags,
            place=f"record {each.id}",
            title=each.title,
            judged=each if keep_signatures else None,
        )
        for each in held
    ]
    change = history.new_change(view, description)
    change.entries = text_entries(view, text_records(tray)[::-1])
    plan = IntakePlan(snapshot, view, incoming)
    number = plan.carry_out(change, request).change
    moved = [each for place, each in enumerate(held) if place not in plan.refused]
    _remove(tray, moved, f"Moved to {view.topic.name}")
    return number


def _remove(tray: View, held: list[Judgement], description: str, request: str = "") -> int | None:
    change = history.new_change(tray, description)
    change.entries = [Entry(each, "text", "") for each in judgements.texts(tray)]
    for each in held:
        noted = [each.id, *history.noted_records(tray, each.id)] if each.note else []
        change.entries += [Entry(each.id, "abstract", "")] * bool(each.label)
        change.entries += [Entry(record, "note", "") for record in noted]
        change.entries += editing.tag_entries(each.id, each.tags, (), each.tags)
    cleared = {entry.record: entry for entry in change.entries if entry.aspect == "abstract"}
    change.entries += history.on_other_copies(tray, cleared)
    return editing.commit(tray, change, request)


def _name_for(library: Library) -> str:
    """Such as `Migraine Disorders, sumatriptan`. A keyword that repeats a word of another adds nothing."""
    chosen: list[str] = []
    for keyword in next_records(library, TRAY, limit=1).keywords if library.snapshot().size else ():
        if len(chosen) < 2 and set(words(keyword.term)).isdisjoint(words(" ".join(chosen))):
            chosen.append(keyword.term[:NAME_PART_LENGTH])
    name = ", ".join(chosen)
    return name[0].upper() + name[1:] if name else f"Topic of {now()[:10]}"
