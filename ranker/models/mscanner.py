"""MScanner, as in Poulter's thesis: Bernoulli naive Bayes against all other records."""

from bisect import bisect_left
from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.features import FeatureType, Keys, Stream, key_types, union_keys
from indexer.pmids import Pmids, is_member
from indexer.snapshot.snapshot import Snapshot
from ranker.models.examples import ExampleSet
from ranker.models.model import Counts, Floats, Model, feature_counts, indexed_counts, spread, type_flags
from ranker.scan.weights import Weights

MIN_GAIN_RATIO = 2e-5
FEWEST_RECORDS = 3  # the thesis drops features seen only once or twice


class Smoothing(StrEnum):
    SPLIT_LAPLACE = "split-laplace"
    BACKGROUND = "background"
    LAPLACE = "laplace"


class FeatureCounts(NamedTuple):
    """`r` of the relevant records and `i` of the irrelevant ones have each feature."""

    r: Counts
    i: Counts
    relevant: int
    irrelevant: int


@dataclass(frozen=True)
class MScannerModel(Model):
    smoothing: Smoothing
    base: float
    prior: float  # log odds
    selected: NDArray[np.bool_]


def prior_probability(relevant: int, irrelevant: int) -> float:
    return (relevant + 1) / (relevant + irrelevant + 2)


def probabilities(table: FeatureCounts, smoothing: Smoothing) -> tuple[Floats, Floats]:
    """Each feature's smoothed chance in a relevant record and in an irrelevant one."""
    r, i, relevant, irrelevant = table
    if smoothing is Smoothing.BACKGROUND:
        # A feature of every record, or of none, would otherwise have infinite odds.
        z = np.clip((r + i) / (relevant + irrelevant), 1e-12, 1 - 1e-12)
        return (r + z) / (relevant + 1), (i + z) / (irrelevant + 1)
    a = 1.0 if smoothing is Smoothing.LAPLACE else 2 * prior_probability(relevant, irrelevant)
    return (r + a) / (relevant + 2 * a), (i + 2 - a) / (irrelevant + 2 * (2 - a))


def gain_ratio(table: FeatureCounts) -> Floats:
    """Information gain about the class, from unsmoothed counts, over the entropy of the class."""
    r, i, relevant, irrelevant = table
    whole = _entropy(np.array(relevant), np.array(irrelevant))
    if not whole:
        return np.zeros(len(r))
    return 1 - (_entropy(r, i) + _entropy(relevant - r, irrelevant - i)) / whole


def _entropy(first: Counts, second: Counts) -> Floats:
    """The entropy of a split into two classes, times the number of records split."""
    total = first + second
    return sum(n * np.log(np.maximum(total, 1) / np.maximum(n, 1)) for n in (first, second))  # type: ignore[return-value]


def select(table: FeatureCounts, min_gain_ratio: float = MIN_GAIN_RATIO) -> NDArray[np.bool_]:
    return (table.r + table.i >= FEWEST_RECORDS) & (gain_ratio(table) >= min_gain_ratio)


def fit(keys: Keys, table: FeatureCounts, smoothing: Smoothing, selected: NDArray[np.bool_]) -> MScannerModel:
    """`keys` are sorted. Features that are not selected weigh nothing."""
    p, q = probabilities(table, smoothing)
    absent = np.log1p(-p) - np.log1p(-q)
    base = float(absent[selected].sum())
    chance = prior_probability(table.relevant, table.irrelevant)
    prior = float(np.log(chance / (1 - chance)))
    values = np.where(selected, np.log(p / q) - absent, 0.0)
    weights = Weights(Stream.MSCANNER, keys, values, base + prior)
    return MScannerModel(
        weights, table.relevant, table.irrelevant, table.r, table.i, smoothing, base, prior, selected
    )


def train(
    snapshot: Snapshot,
    examples: ExampleSet,
    types: Collection[FeatureType] = Stream.MSCANNER.types,
    smoothing: Smoothing = Smoothing.SPLIT_LAPLACE,
    background: Pmids | None = None,
) -> MScannerModel:
    """The background is every other record, unless it is given."""
    if background is not None:
        background = background[~is_member(background, examples.pmids)]
    census = snapshot.census(Stream.MSCANNER, background)
    others = census.size - len(examples.pmids) if background is None else census.size
    example_keys, example_counts = feature_counts(examples.features(snapshot, Stream.MSCANNER), types)
    fewest = _fewest_to_count_against(len(examples), others) - 0.5  # so that rounding loses no feature
    common_keys = census.frequent_keys(fewest / max(census.size, 1))
    keys = union_keys(example_keys, common_keys[type_flags(types)[key_types(common_keys)]])
    r = spread(example_keys, example_counts, keys)
    i = census.frequencies(keys) - (
        indexed_counts(examples, Stream.MSCANNER, keys, r) if background is None else 0
    )
    selected = select(FeatureCounts(r, i, len(examples), others))
    kept = selected | (r > 0)
    table = FeatureCounts(r[kept], i[kept], len(examples), others)
    return replace(fit(keys[kept], table, smoothing, selected[kept]), examples=examples)


def _fewest_to_count_against(relevant: int, irrelevant: int) -> int:
    """How many records must have a feature that no example has, for it to be selected."""

    def is_selected(count: int) -> bool:
        return bool(select(FeatureCounts(np.array([0]), np.array([count]), relevant, irrelevant))[0])

    return bisect_left(range(irrelevant + 1), True, key=is_selected)
