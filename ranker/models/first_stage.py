"""The default model's first stage: naive Bayes weights, each scaled by how many of the examples bear it out.

No weight is below 0, so a record pays nothing for its other words, and its sum is scaled by its length.
"""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from indexer.features import TYPE_COUNT, WORD_TYPES, FeatureType, Stream, key_types, union_keys
from indexer.snapshot.snapshot import Snapshot
from indexer.stores.stream import FeatureRows
from ranker.models.examples import ExampleSet
from ranker.models.model import Counts, Floats, Model, count_among, feature_counts, indexed_counts, spread
from ranker.questions.question import feature_weights
from ranker.scan.weights import LENGTH_PIVOT, MAX_WEIGHT, Weights, has_mesh

PRIOR_STRENGTH = 5.0  # the corpus counts as this many examples
DISCOUNT = 0.5  # off each count of examples, so that what they share outweighs the rare words of just one
IRRELEVANT_SHARE = 0.2  # of what sets the irrelevant examples apart
RAREST = 1 / 300  # of the examples; a feature of fewer would weigh next to nothing
MOST_WITHOUT_MESH = 3.0  # where the examples have hardly any text, a few words cannot stand in for their MeSH
MOST_WITHOUT_ABSTRACT = 1.3


def train(
    snapshot: Snapshot,
    examples: ExampleSet,
    irrelevant: ExampleSet,
    types: Collection[FeatureType] = Stream.DEFAULT.types,
) -> Model:
    rows = examples.features(snapshot, Stream.DEFAULT)
    own_keys, counts = feature_counts(rows, types)
    own_keys, counts = own_keys[enough := counts >= RAREST * len(examples)], counts[enough]
    asked = feature_weights(snapshot, examples.terms)
    asked_keys = np.fromiter(asked, np.uint64, len(asked))
    keys = union_keys(own_keys, asked_keys)
    counts = spread(own_keys, counts, keys)

    corpus_counts = snapshot.prior_counts(keys)
    corpus_share = np.maximum(corpus_counts, 1) / snapshot.prior_size
    share = _smoothed_share(np.maximum(counts, 1), len(examples), corpus_share)
    log_ratio = np.log(share / corpus_share)
    if len(irrelevant):
        # Rejected records are usually near misses. Only what sets them apart from the examples counts against
        # a feature, or the topic's own words would lose their weight.
        rejected = count_among(keys, irrelevant.features(snapshot, Stream.DEFAULT).keys)
        against = np.log(_smoothed_share(rejected, len(irrelevant), corpus_share) / share)
        log_ratio -= IRRELEVANT_SHARE * np.maximum(against, 0)
    values = np.maximum(counts - DISCOUNT, 0) * np.maximum(log_ratio, 0)
    # A question's terms weigh as the features of one example do, in whichever wording a record has them.
    places = np.searchsorted(keys, asked_keys)
    weighed = (1 - DISCOUNT) * np.fromiter(asked.values(), float, len(asked))
    values[places] = weighed if examples.is_all_questions else np.maximum(values[places], weighed)
    values *= corpus_counts > 0
    values *= MAX_WEIGHT / (np.sqrt((values**2).sum()) or 1)  # one scale for any number of examples

    weights = Weights(Stream.DEFAULT, keys, values, by_length=True)
    if examples.is_all_questions:
        weights = replace(weights, without_mesh=_lift_for_headings(examples))
    else:
        weights = replace(
            weights,
            without_mesh=_lift_without_mesh(weights, counts, rows),
            without_abstract=_lift_without_abstract(weights, counts, rows),
        )
    return Model(
        weights,
        len(examples),
        snapshot.prior_size - len(examples.pmids),
        counts,
        corpus_counts - indexed_counts(examples, Stream.DEFAULT, keys, counts),
        examples=examples,
    )


def _lift_without_mesh(weights: Weights, counts: Counts, rows: FeatureRows) -> float:
    """What MeSH adds to the sum of a typical example that has some."""
    is_mesh, sums = key_types(weights.keys) == FeatureType.MESH, weights.values * counts
    from_text = sums[~is_mesh].sum() / (len(rows.offsets) - 1)
    from_mesh = sums[is_mesh].sum() / max(has_mesh(rows).sum(), 1)
    return min(1 + from_mesh / from_text, MOST_WITHOUT_MESH) if from_text else 1


def _lift_for_headings(examples: ExampleSet) -> float:
    """What MeSH adds to a record that has each of a question's terms in its title."""
    if not (terms := [term for term in examples.terms if term.cues]):
        return 1
    with_heading = [any(key % TYPE_COUNT == FeatureType.MESH for key in term.cues) for term in terms]
    return 1 + float(np.mean(with_heading)) / len(WORD_TYPES)


def _lift_without_abstract(weights: Weights, counts: Counts, rows: FeatureRows) -> float:
    """The root of what its abstract adds to a typical example's score: much for a narrow subject, and little
    for one that a title can name. The whole of it would fill the top with bare titles."""
    examples, kinds = len(rows.offsets) - 1, key_types(weights.keys)
    sums = weights.values * np.maximum(counts - (examples > 1), 0)  # its own rare words flatter an abstract
    words, title, mesh = (sums[kinds == kind].sum() for kind in Stream.DEFAULT.types)
    if title + mesh <= 0:
        return 1
    sizes = np.bincount(key_types(rows.keys), minlength=TYPE_COUNT) / examples
    whole = (words + title + mesh) / np.sqrt(sizes.sum() + LENGTH_PIVOT)
    bare_length = 2 * sizes[FeatureType.TITLE] + sizes[FeatureType.MESH]  # a title's words are words too
    bare = (min(words, title) + title + mesh) / np.sqrt(bare_length + LENGTH_PIVOT)
    return float(np.clip(np.sqrt(whole / bare), 1, MOST_WITHOUT_ABSTRACT))


def _smoothed_share(counts: Counts, examples: int, corpus_share: Floats) -> Floats:
    return (counts + PRIOR_STRENGTH * corpus_share) / (examples + PRIOR_STRENGTH)
