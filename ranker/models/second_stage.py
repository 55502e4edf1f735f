"""The default model's second stage, which adds to the scores of the first stage's best candidates.

Two linear scorers vote beside the first stage: an SVM that sets the examples against their near misses, and
needs several examples; and likeness to the best candidates, which stand in for examples while those are few.
A sum of linear scorers is linear, so each feature of a record still has its own share of the score.
"""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from indexer.features import FeatureType, Stream, key_types
from indexer.pmids import Pmids, lowest_hashes
from indexer.snapshot.snapshot import Snapshot
from indexer.stores.stream import FeatureRows
from ranker.models import allowances
from ranker.models.coupling import coupling
from ranker.models.examples import ExampleSet
from ranker.models.model import Floats, Part, SecondStage
from ranker.models.row_memory import RECENT_RECORDS, stored_rows
from ranker.models.svm import fit_svm
from ranker.models.vectors import MESH_TYPES, tfidf_vectors
from ranker.questions.matching import Matches, match
from ranker.scan.top import Scored
from ranker.scan.weights import Weights, has_abstract

CANDIDATES = 1_000
# Text is read for these, so their number is bounded. The first stage learns from all that are given.
MAX_EXAMPLES = 1_000
MAX_IRRELEVANT = 2_000
RANDOM_RECORDS = 100

# Beside the first stage's one vote. As examples come, the say passes from the best candidates to the SVM.
FEEDBACK_VOTES, SVM_VOTES = 3.5, 4.5
HALF_TRUST_EXAMPLES = 5
JUDGED_GAIN = 3  # many irrelevant examples add this many times the SVM's votes
FEEDBACK_RECORDS = 10
# In units of the best first score: for a question's best match, and for the likest to its best matches.
QUESTION_VOTES = 3.0
ANSWERS_FOLLOWED = 20

# Beside an abstract's squared length of about 700, this keeps bare titles from leading. It fades as
# irrelevant examples come, since a screener would otherwise meet the relevant bare titles last.
WORD_PIVOT = 100.0

# The SVM's C for all candidates together, and the weights of the two kinds of examples beside theirs.
COST, RELEVANT_WEIGHT, IRRELEVANT_WEIGHT = 50, 3, 0.2
SPARED = 30
HALF_TRUST_IRRELEVANT = 20
DOUBLING_EXAMPLES = 200  # so many double C

_LEAST_SPREAD = 0.01  # of first-stage scores, so that candidates which tie there are still put in order


def score_candidates(
    snapshot: Snapshot,
    first: Weights,
    candidates: Scored,
    examples: ExampleSet,
    irrelevant: ExampleSet,
    types: Collection[FeatureType],
) -> SecondStage:
    """Learn from the examples and from the candidates themselves, of which there must be some.

    No score falls, so the candidates stay above all other records.
    """
    by_pmid, count = np.argsort(candidates.pmids), len(candidates.pmids)
    pmids, first_scores = candidates.pmids[by_pmid], candidates.scores[by_pmid]
    random = snapshot.sample(RANDOM_RECORDS)
    groups = [
        ExampleSet(pmids),
        ExampleSet(random),
        ExampleSet(lowest_hashes(examples.pmids, MAX_EXAMPLES, seed=0), examples.texts[:MAX_EXAMPLES]),
        ExampleSet(_nearest_misses(snapshot, first, irrelevant.pmids), irrelevant.texts[:MAX_IRRELEVANT]),
    ]
    sizes = [len(group) for group in groups]
    judged = sizes[3] / (sizes[3] + HALF_TRUST_IRRELEVANT)
    rows, keys = tfidf_vectors(snapshot, groups, types, WORD_PIVOT * (1 - judged))

    # Random records fill out a small set of candidates, whose own spread would be mostly chance.
    vectors = rows[: max(count, len(random))]
    filling = first.score(snapshot.features(Stream.DEFAULT, random[: vectors.shape[0] - count]))
    spread = max(np.concatenate((first_scores, filling)).std(), _LEAST_SPREAD)

    matches = Matches([], np.zeros((count, 0)))
    if examples.terms:
        matches = match(examples.terms, RECENT_RECORDS.of(stored_rows(snapshot, pmids)), snapshot.prior_size)
        votes = QUESTION_VOTES * len(examples.questions) / len(examples) * (first_scores.max() or 1)
        matches = matches._replace(shares=matches.shares * votes / (matches.shares.sum(axis=1).max() or 1))
    so_far = first_scores + matches.shares.sum(axis=1)

    trust = sizes[2] / (sizes[2] + HALF_TRUST_EXAMPLES)
    if examples.is_all_questions:
        order = np.argsort(-so_far, kind="stable")
        weights = _likeness_to_best(vectors, so_far, order) * QUESTION_VOTES * first_scores.max()
    else:
        centre = rows[count + sizes[1] : sum(sizes[:3])].sum(axis=0)
        order = np.argsort(-so_far / spread - (vectors @ _vote(vectors, centre))[:count], kind="stable")
        best = vectors[order[:FEEDBACK_RECORDS]]
        feedback = (best @ centre) ** 2 @ best  # the likest to the examples count most
        weights = spread * (1 - trust) * FEEDBACK_VOTES * _vote(vectors, feedback)
    if len(irrelevant) or not examples.is_all_questions:
        svm_votes = trust * SVM_VOTES * (1 + JUDGED_GAIN * judged)
        weights += spread * svm_votes * _vote(vectors, _svm_weights(rows, sizes, order, judged))

    vectors = vectors[:count]
    features = FeatureRows(vectors.indptr, keys[vectors.indices])
    is_mesh = np.isin(key_types(keys), MESH_TYPES)
    from_text, from_mesh = vectors @ (weights * ~is_mesh), vectors @ (weights * is_mesh)
    parts = {Part.NO_MESH: allowances.for_mesh(from_text, from_mesh, vectors @ is_mesh > 0)}
    scores = so_far + from_text + from_mesh + parts[Part.NO_MESH]
    if not examples.is_all_questions and FeatureType.WORD in types:
        parts[Part.NO_ABSTRACT] = allowances.for_abstract(scores, first_scores, has_abstract(features))
        scores += parts[Part.NO_ABSTRACT]
    if len(groups[2].pmids) and len(types) == len(Stream.DEFAULT.types):
        parts[Part.REFERENCES], parts[Part.NO_REFERENCES] = coupling(snapshot, pmids, scores, groups[2].pmids)
        scores += parts[Part.REFERENCES] + parts[Part.NO_REFERENCES]
    scores -= (scores - first_scores).min()
    return SecondStage(pmids, scores, features, vectors.data * weights[vectors.indices], matches, parts)


def _likeness_to_best(vectors: csr_array, scores: Floats, order: NDArray[np.intp]) -> Floats:
    """Weights for what sets a question's best answers apart from the rest. The likest record gets 1."""
    best = order[:ANSWERS_FOLLOWED]
    say = scores[best] ** 2
    weights = np.maximum(say @ vectors[best] / (say.sum() or 1) - vectors.mean(axis=0), 0)
    return weights / ((vectors @ weights).max() or 1)


def _nearest_misses(snapshot: Snapshot, first: Weights, irrelevant: Pmids) -> Pmids:
    if len(irrelevant) <= MAX_IRRELEVANT:
        return irrelevant
    irrelevant = lowest_hashes(irrelevant, 3 * MAX_IRRELEVANT, seed=0)
    scores = first.score(snapshot.features(Stream.DEFAULT, irrelevant))
    return irrelevant[np.argsort(-scores, kind="stable")[:MAX_IRRELEVANT]]


def _svm_weights(rows: csr_array, sizes: list[int], order: NDArray[np.intp], judged: float) -> Floats:
    """Candidates and random records serve as irrelevant ones until judgements take their place.

    The best candidates are spared, since many are relevant. The random records keep the subject itself in the
    weights when nearly all candidates are relevant, or when there are only a few.
    """
    candidates, random, examples, irrelevant = sizes
    totals = np.array([1 - judged, 1 - judged, RELEVANT_WEIGHT, IRRELEVANT_WEIGHT * judged])
    # Among few candidates, no one of them is to weigh as much as a judgement.
    counted = np.maximum([max(candidates, random) - SPARED, random, examples, irrelevant], 1)
    costs = np.repeat(COST * (1 + examples / DOUBLING_EXAMPLES) * totals / counted, sizes)
    costs[order[:SPARED]] = 0
    # A feature of one record alone teaches nothing, and lets the SVM explain that record away.
    is_shared = np.bincount(rows.indices, minlength=rows.shape[1]) > 1
    shared = csr_array((rows.data * is_shared[rows.indices], rows.indices, rows.indptr), shape=rows.shape)
    return fit_svm(shared, np.repeat([False, False, True, False], sizes), costs)


def _vote(rows: csr_array, weights: Floats) -> Floats:
    """The weights on a scale where the candidates' scores have a standard deviation of 1."""
    spread = (rows @ weights).std()
    return weights / spread if spread > 1e-9 else weights
