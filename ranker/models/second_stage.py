"""The default model's second stage, which re-orders the first stage's best candidates.

Three linear scorers vote: the first stage; an SVM that sets the examples against their near misses, and needs
several examples; and likeness to the best candidates, which stands in for examples while they are few. A sum
of linear scorers is linear, so each feature of a record still has its own share of the score.
"""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from indexer.features import FeatureType, Stream, key_types
from indexer.pmids import Pmids, is_member, lowest_hashes
from indexer.snapshot.snapshot import Snapshot
from indexer.stores.stream import FeatureRows
from ranker.models.model import Floats, SecondStage, type_flags
from ranker.models.settings import Settings
from ranker.models.svm import fit_svm
from ranker.models.vectors import tfidf_vectors
from ranker.scan.weights import Weights

# Text is read for these, so their number is bounded. The first stage learns from all that are given.
MAX_EXAMPLES = 1_000
MAX_IRRELEVANT = 2_000
RANDOM_RECORDS = 100


def score_candidates(
    snapshot: Snapshot,
    first: Weights,
    candidates: Pmids,
    examples: Pmids,
    irrelevant: Pmids,
    types: Collection[FeatureType],
    settings: Settings,
) -> SecondStage:
    """Learn from the examples and from the candidates themselves, of which there must be some."""
    examples = lowest_hashes(examples, MAX_EXAMPLES, seed=0)
    irrelevant = _nearest_misses(snapshot, first, irrelevant)
    random = snapshot.sample(RANDOM_RECORDS)
    groups = [candidates, examples, irrelevant, random[~is_member(random, examples)]]
    rows, keys, has_abstract = tfidf_vectors(snapshot, np.concatenate(groups))
    kinds = key_types(keys)
    type_weights = np.array([1, settings.title_weight, settings.mesh_weight]) * type_flags(types)[:3]
    rows.data *= type_weights[kinds][rows.indices]

    count, trust = len(candidates), len(examples) / (len(examples) + settings.half_trust_examples)
    vectors = rows[:count]
    present = _with_values(vectors, np.ones(vectors.nnz))
    first_vote = _vote(present, first.of(keys))
    centre_vote = _vote(vectors, rows[count : count + len(examples)].mean(axis=0))
    order = np.argsort(-(present @ first_vote + vectors @ centre_vote), kind="stable")
    feedback_vote = _vote(vectors, vectors[order[: settings.feedback_records]].mean(axis=0))
    svm_vote = _vote(vectors, _svm_weights(rows, [len(group) for group in groups], order, settings))
    weights = trust * settings.svm_votes * svm_vote + (1 - trust) * settings.feedback_votes * feedback_vote
    shares = _with_values(vectors, first_vote[vectors.indices] + vectors.data * weights[vectors.indices])

    is_mesh = kinds == FeatureType.MESH
    from_text, from_mesh = shares @ ~is_mesh, shares @ is_mesh
    for_abstract = settings.abstract_allowance * from_text.std() * ~has_abstract[:count]
    for_abstract *= FeatureType.WORD in types
    for_mesh = _mesh_allowances(from_text + for_abstract, from_mesh, present @ is_mesh > 0)
    scores = from_text + from_mesh + for_mesh + for_abstract
    features = FeatureRows(shares.indptr, keys[shares.indices])
    return SecondStage(candidates, scores, features, shares.data, for_mesh, for_abstract)


def _nearest_misses(snapshot: Snapshot, first: Weights, irrelevant: Pmids) -> Pmids:
    if len(irrelevant) <= MAX_IRRELEVANT:
        return irrelevant
    scores = first.score(snapshot.features(Stream.DEFAULT, irrelevant))
    return irrelevant[np.argsort(-scores, kind="stable")[:MAX_IRRELEVANT]]


def _svm_weights(rows: csr_array, sizes: list[int], order: NDArray[np.intp], settings: Settings) -> Floats:
    """Candidates serve as irrelevant records until judgements take their place.

    The best of them are spared, since many are relevant. The random records keep the subject itself in the
    weights when nearly all candidates are relevant, or when there are only a few.
    """
    candidates, examples, irrelevant, random = sizes
    judged = irrelevant / (irrelevant + settings.half_trust_irrelevant)
    totals = np.array([1 - judged, settings.relevant_weight, judged, settings.random_weight])
    counted = np.maximum([candidates - settings.spared, examples, irrelevant, random], 1)
    costs = np.repeat(settings.cost * totals / counted, sizes)
    costs[order[: settings.spared]] = 0
    return fit_svm(rows, np.repeat([False, True, False, False], sizes), costs)


def _mesh_allowances(from_text: Floats, from_mesh: Floats, has_mesh: NDArray[np.bool_]) -> Floats:
    """A record without MeSH gets what MeSH gives to candidates whose text scores like its own."""
    if not has_mesh.any():
        return np.zeros(len(has_mesh))
    text, mesh = from_text - from_text[has_mesh].mean(), from_mesh[has_mesh]
    # The added variance flattens a line that rests on a handful of records.
    slope = max(text[has_mesh] @ mesh, 0) / (text[has_mesh] @ text[has_mesh] + text.var() or 1)
    return np.where(has_mesh, 0, mesh.mean() + slope * text)


def _vote(rows: csr_array, weights: Floats) -> Floats:
    """The weights on a scale where the candidates' scores have a standard deviation of 1."""
    spread = (rows @ weights).std()
    return weights / spread if spread > 1e-9 else weights


def _with_values(rows: csr_array, values: Floats) -> csr_array:
    return csr_array((values, rows.indices, rows.indptr), shape=rows.shape)
