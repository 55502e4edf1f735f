"""The first page of a search in plain words: its best hits in order, and the closest of the other records."""

from typing import NamedTuple

import numpy as np

from indexer.features import Stream
from indexer.pmids import Pmids
from indexer.records.record import Record
from indexer.snapshot.snapshot import Snapshot
from ranker.models import first_stage
from ranker.models.examples import NO_EXAMPLES, ExampleSet
from ranker.models.model import Model
from ranker.ranking.stages import reordered
from ranker.scan.top import Scored, eligible_rows, top_scores
from ranker.scan.weights import SCALE

CLOSEST_READ = 150  # records
_FOLLOWED = 10  # of the best, where too few records have any of the words
# Just above zero, and past the scan's allowance for rounding, so it skips records with none of the words.
_LEAST_SCORE = 2 / SCALE


class Answers(NamedTuple):
    hits: Pmids
    closest: Pmids


def best_answers(snapshot: Snapshot, text: str, hits: Pmids, *, with_closest: bool) -> Answers:
    """Rank the hits as the question's candidates. Any closest records are ranked with them, and help."""
    question = ExampleSet(NO_EXAMPLES.pmids, [Record(0, title=text)]).with_questions_read(snapshot)
    model = first_stage.train(snapshot, question, NO_EXAMPLES)
    if not model.weights.values.any():
        return Answers(hits, hits[:0])
    pmids = hits
    if with_closest:
        pmids = _with_best_others(snapshot, model, pmids)
        if 0 < len(pmids) < CLOSEST_READ:
            like = first_stage.train(snapshot, ExampleSet(np.sort(pmids[:_FOLLOWED])), NO_EXAMPLES)
            pmids = _with_best_others(snapshot, like, pmids)[:CLOSEST_READ]
    candidates = Scored(pmids, model.weights.score(snapshot.features(Stream.DEFAULT, pmids)))
    _, (ranked, _) = reordered(snapshot, model, candidates, question, NO_EXAMPLES, Stream.DEFAULT.types)
    is_hit = np.isin(ranked, hits)
    return Answers(ranked[is_hit], ranked[~is_hit])


def _with_best_others(snapshot: Snapshot, model: Model, pmids: Pmids) -> Pmids:
    others = eligible_rows(snapshot, hidden=[np.sort(pmids)])
    found = top_scores(snapshot, model.weights, CLOSEST_READ, others, min_score=_LEAST_SCORE)
    return np.concatenate((pmids, found.pmids))
