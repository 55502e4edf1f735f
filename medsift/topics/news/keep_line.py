"""Place a topic's new records by triage. The line is stored, and so holds still while they are judged."""

import threading
from contextlib import suppress
from dataclasses import replace
from enum import Enum, auto

import numpy as np

from indexer.errors import UserError
from indexer.pmids import Pmids, is_member, pmid_set
from indexer.progress import NoProgress
from indexer.snapshot.snapshot import Snapshot
from medsift.library import Library
from medsift.topics.log.access import reading_topic, view_of
from medsift.topics.news.requests import FEWEST_RELEVANT, MOST_DECIDED
from medsift.topics.screening.queues import ReadingOrder
from medsift.topics.store import documents
from medsift.topics.store.documents import Line
from medsift.topics.store.topics_file import TopicsFile

_LEARNING = threading.Lock()


class Occasion(Enum):
    SHOWING = auto()
    PREPARING = auto()  # before the user has asked
    REDRAWING = auto()


def current_line(library: Library, order: ReadingOrder, by: str, occasion: Occasion) -> Line | None:
    """The stored line, with any later arrivals placed. One is drawn if none of its records is still new.

    None if the topic has too few relevant records. `order` must hold the best `MOST_DECIDED`.
    """
    snapshot, line = library.snapshot(), _stored(library, order, by)
    if occasion is not Occasion.REDRAWING and line.was_shown and _is_ready(snapshot, line, order):
        return line
    with _LEARNING:  # a page waits for a line that is being prepared, and does not learn it again
        line = _stored(library, order, by)
        if occasion is Occasion.REDRAWING or not _serves(snapshot, line, order):
            examples = order.examples
            relevant, irrelevant = (
                ids[snapshot.contains(ids)] for ids in (examples.relevant, examples.irrelevant)
            )
            if len(relevant) < FEWEST_RELEVANT:
                return None
            chosen = None if occasion is Occasion.REDRAWING else line.chosen
            line = _drawn(snapshot, relevant, irrelevant, order, chosen)
        elif not _is_ready(snapshot, line, order):
            line = _extended(snapshot, line, order)
        line.was_shown |= occasion is not Occasion.PREPARING
        # Readers keep a line too, and a folder that cannot be written is no reason to fail.
        with suppress(UserError), TopicsFile(library.path).writing() as db:
            documents.put(view_of(library, db, order.topic.id, by), line)
        return line


def _extended(snapshot: Snapshot, line: Line, order: ReadingOrder) -> Line:
    """With the later arrivals, and without what lies before the topic's mark."""
    placed = pmid_set(line.places)
    is_kept = is_member(placed, order.arrivals) | is_member(placed, snapshot.arrivals(order.topic.read_up_to))
    places = {pmid: line.places[pmid] for pmid in placed[is_kept].tolist()}
    places |= _placed(snapshot, line, _unplaced(snapshot, line, order))
    return replace(line, places=places, up_to=snapshot.latest_arrival)


def _stored(library: Library, order: ReadingOrder, by: str) -> Line:
    with reading_topic(library, order.topic.id, by) as view:
        return documents.get(view, Line)


def _serves(snapshot: Snapshot, line: Line, order: ReadingOrder) -> bool:
    """One that nobody has seen need not hold still."""
    if not line.was_shown and line.judged != (len(order.examples.relevant), len(order.examples.irrelevant)):
        return False
    can_learn = all(
        snapshot.contains(ids).sum() >= FEWEST_RELEVANT for ids in (line.relevant, line.irrelevant)
    )
    return can_learn and bool(is_member(pmid_set(line.places), order.arrivals).any())


def _is_ready(snapshot: Snapshot, line: Line, order: ReadingOrder) -> bool:
    return _serves(snapshot, line, order) and not len(_unplaced(snapshot, line, order))


def _unplaced(snapshot: Snapshot, line: Line, order: ReadingOrder) -> Pmids:
    """Every judgement shuffles the ranking's far end, which is no reason to place more records."""
    is_stirred = order.count > MOST_DECIDED and line.up_to == snapshot.latest_arrival
    best = pmid_set(order.ids[: MOST_DECIDED // 2 if is_stirred else MOST_DECIDED])
    return best[~is_member(best, pmid_set(line.places))]


def _drawn(
    snapshot: Snapshot, relevant: Pmids, irrelevant: Pmids, order: ReadingOrder, chosen: float | None
) -> Line:
    from ranker.triage.line import advised_recall, training_records  # scipy is slow to import

    learnt = training_records(snapshot, relevant, irrelevant, order.arrivals)
    line = Line(
        relevant=learnt[0].tolist(),
        irrelevant=learnt[1].tolist(),
        judged=(len(order.examples.relevant), len(order.examples.irrelevant)),
        chosen=chosen,
        up_to=snapshot.latest_arrival,
    )
    line.places = _placed(snapshot, line, pmid_set(order.ids[:MOST_DECIDED]))
    line.advised = advised_recall(np.array(list(line.places.values())))
    return line


def _placed(snapshot: Snapshot, line: Line, batch: Pmids) -> dict[int, float]:
    from ranker.triage.batch import Triage
    from ranker.triage.line import CLASSIFIER, places_of
    from ranker.triage.training import TriageOptions

    relevant, irrelevant = (
        ids[snapshot.contains(ids)] for ids in map(pmid_set, (line.relevant, line.irrelevant))
    )
    groups = Triage(snapshot, relevant, irrelevant, {}, NoProgress()).decide(batch, TriageOptions(CLASSIFIER))
    return {
        pmid: place
        for group in groups
        for pmid, place in zip(group.pmids.tolist(), places_of(group, group.scores).tolist(), strict=True)
    }
