"""Triage's keep-or-drop line through a topic's new records, quick enough to draw on every visit."""

import threading
from collections import deque
from dataclasses import dataclass

import numpy as np

from indexer.pmids import Pmids, PmidsLike, is_member, pmid_array, pmid_set
from indexer.progress import NoProgress
from indexer.snapshot.snapshot import Snapshot
from medsift.analysis.triage_answer import pooled
from medsift.examples import Examples
from medsift.library import Library
from medsift.topics.news.requests import FEWEST_JUDGED, MOST_DECIDED
from ranker.evaluation.held_out import random_others
from ranker.triage.batch import CandidateGroup, Triage
from ranker.triage.decision import Goal
from ranker.triage.names import Classifier
from ranker.triage.training import TriageOptions

MOST_LEARNT = 500  # of each kind
RANDOM_RECORDS = 300
RECALL_WORTH = 5  # a point of recall is worth this many points of the irrelevant records kept
STILL_CURRENT = 0.8  # a line serves while it was learnt from this share of each kind
_LINES_HELD = 8
_LEARNING = threading.Lock()


@dataclass(frozen=True, kw_only=True)
class KeepLine:
    above: Pmids  # both in the order of the batch
    below: Pmids
    recall: float  # the share of the batch's relevant records to expect above the line
    recall_interval: tuple[float, float]  # 95%


def keep_line(library: Library, examples: Examples, batch: PmidsLike) -> KeepLine | None:
    """None until there are enough judgements, or for an empty batch.

    Give the batch best first: what follows its first `MOST_DECIDED` records goes below the line unread.
    """
    snapshot, batch = library.require_records(), pmid_array(batch)
    batch = batch[snapshot.contains(batch)]
    if min(len(examples.relevant), len(examples.irrelevant)) < FEWEST_JUDGED or not len(batch):
        return None
    lines: deque[_Line] = snapshot.cached("keep lines", lambda: deque(maxlen=_LINES_HELD))
    with _LEARNING:  # a page waits for a line that is being prepared, and does not learn it again
        line = next((each for each in lines if each.serves(examples)), None)
        if line is None:
            lines.appendleft(line := _Line(snapshot, examples, batch))
    return line.through(batch)


class _Line:
    """A trained triage and its decisions so far, so that the line holds still while a batch is judged."""

    def __init__(self, snapshot: Snapshot, examples: Examples, batch: Pmids) -> None:
        self._judged = examples.relevant, examples.irrelevant
        relevant, irrelevant = (snapshot.sample(MOST_LEARNT, among=kind) for kind in self._judged)
        # A topic's rejects are near misses, but a batch may hold anything.
        unrelated = random_others(snapshot, RANDOM_RECORDS, 0, _joined([examples.all, batch]))
        irrelevant = np.union1d(irrelevant, unrelated)
        self._triage = Triage(snapshot, relevant, irrelevant, {}, NoProgress())
        goal = Goal(miss_cost=RECALL_WORTH * len(irrelevant) / len(relevant))
        self._options = TriageOptions(Classifier.LINEAR_BLEND, goal)
        self._relevant = len(relevant)
        self._groups: list[CandidateGroup] = []
        self._lock = threading.Lock()

    def serves(self, examples: Examples) -> bool:
        """Only for whoever holds every judgement that it was learnt from."""
        return all(
            len(learnt) >= STILL_CURRENT * len(held) and is_member(learnt, held).all()
            for learnt, held in zip(self._judged, (examples.relevant, examples.irrelevant), strict=True)
        )

    def through(self, batch: Pmids) -> KeepLine:
        wanted = pmid_set(batch[:MOST_DECIDED])
        with self._lock:
            if len(fresh := np.setdiff1d(wanted, _joined([group.pmids for group in self._groups]))):
                self._groups += self._triage.decide(fresh, self._options)
            groups = [part for group in self._groups if len((part := group.among(wanted)).pmids)]
        is_kept = is_member(batch, _joined([group.pmids[group.scores > 0] for group in groups]))
        expected = pooled(groups, self._options.goal)
        return KeepLine(
            above=batch[is_kept],
            below=batch[~is_kept],
            recall=expected.recall * self._relevant / (self._relevant + 1),  # the next may be the lowest yet
            recall_interval=expected.recall_interval,
        )


def _joined(parts: list[Pmids]) -> Pmids:
    return pmid_set(np.concatenate([pmid_set(()), *parts]))
