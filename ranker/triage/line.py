"""A keep-or-drop line that is placed by recall: triage's aim for a batch in which few records are relevant.

A record's *place* is the share of the relevant records that are expected to score above it. Places mean the
same in every group of a batch, and do not depend on how many irrelevant records were judged.
"""

from dataclasses import replace

import numpy as np
from scipy.special import ndtr

from indexer.pmids import Pmids, pmid_set
from indexer.snapshot.snapshot import Snapshot
from ranker.evaluation.curves import bandwidth
from ranker.evaluation.held_out import random_others
from ranker.evaluation.measures import Confusion, Floats
from ranker.ranking.rank import RankOptions, rank
from ranker.triage.batch import MIN_TRAINING, CandidateGroup
from ranker.triage.names import Classifier

CLASSIFIER = Classifier.LINEAR_BLEND  # it is quick, and suits any number of judgements
MOST_LEARNT = 500  # of each kind
RANDOM_RECORDS = 450
DOUBTFUL = 1 / 3  # of those
ADVISED_RECALLS = np.linspace(0.85, 0.95, 11).round(2)
RECALL_PER_DOUBLING = 0.03  # twice the reading must find at least this share more
QUICKLY_READ = 10  # records, so that doubling one or two costs little


def training_records(
    snapshot: Snapshot, relevant: Pmids, irrelevant: Pmids, batch: Pmids, seed: int = 0
) -> tuple[Pmids, Pmids]:
    """Random records join the irrelevant ones: rejects are near misses, but a batch may hold anything."""
    judged = np.union1d(relevant, irrelevant)
    drawn = random_others(snapshot, RANDOM_RECORDS, seed, np.union1d(judged, batch))
    if len(drawn) + len(irrelevant) < 2 * MIN_TRAINING:  # the index holds nothing else
        drawn = random_others(snapshot, RANDOM_RECORDS, seed, judged)
    relevant, irrelevant = (
        pmid_set(snapshot.sample(MOST_LEARNT, seed, kind)) for kind in (relevant, irrelevant)
    )
    # In an index of one subject many of them are relevant, so the likeliest are not used.
    if doubtful := int(len(drawn) * DOUBTFUL):
        drawn = np.setdiff1d(
            drawn, rank(snapshot, relevant, irrelevant, RankOptions(limit=doubtful), drawn).pmids
        )
    return relevant, np.union1d(irrelevant, drawn)


def places_of(group: CandidateGroup, scores: Floats) -> Floats:
    held_out = group.decider.scores[group.decider.labels]
    width = bandwidth(held_out)
    return sum((ndtr((each - scores) / width) for each in held_out), np.zeros(len(scores))) / len(held_out)


def advised_recall(places: Floats) -> float:
    """The highest, unless the last few relevant records would lie among very many others."""
    reading = np.searchsorted(np.sort(places), ADVISED_RECALLS)
    return float(
        ADVISED_RECALLS[np.argmax(ADVISED_RECALLS - RECALL_PER_DOUBLING * np.log2(reading + QUICKLY_READ))]
    )


def cut_at(group: CandidateGroup, recall: float) -> CandidateGroup:
    """The group with its scores moved, so that a score is above 0 where its place is below `recall`."""
    from scipy.optimize import brentq  # slow to import

    decider = group.decider
    reach = float(np.abs(decider.scores).max()) + 10 * bandwidth(decider.scores[decider.labels])
    threshold = brentq(lambda score: places_of(group, np.array([score]))[0] - recall, -reach, reach)
    held_out = decider.scores - threshold
    moved = replace(
        decider,
        score=lambda counts: decider.score(counts) - threshold,
        scores=held_out,
        expected=replace(decider.expected, confusion=Confusion.of(decider.labels, held_out > 0)),
    )
    return replace(group, scores=group.scores - threshold, decider=moved)
