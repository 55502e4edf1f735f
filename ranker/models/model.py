"""What training gives, whichever the model."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from enum import Enum

import numpy as np
from numpy.typing import NDArray

from indexer.features import TYPE_COUNT, FeatureType, Keys, Stream, key_types
from indexer.pmids import Pmids
from indexer.stores.stream import FeatureRows
from ranker.models.examples import NO_EXAMPLES, ExampleSet
from ranker.questions.matching import Matches
from ranker.scan.weights import Weights

Counts = NDArray[np.int64]
Floats = NDArray[np.float64]


class Part(Enum):
    """A part of a score that is no feature's. Each has a type and a name, as reasons do."""

    NO_MESH = "allowance", "No MeSH"
    NO_ABSTRACT = "allowance", "No abstract"
    NO_REFERENCES = "allowance", "No reference list"
    REFERENCES = "references", "Shared references"
    THEME = "theme", "Its theme's share"

    def __init__(self, type: str, term: str) -> None:
        self.type, self.term = type, term


@dataclass(frozen=True)
class SecondStage:
    """The candidates' scores. Each is the sum of its first-stage score, the shares of its features and of a
    question's wordings, its other parts, and a base that all have in common."""

    pmids: Pmids  # sorted
    scores: Floats
    features: FeatureRows
    shares: Floats  # beside `features.keys`
    matches: Matches
    parts: dict[Part, Floats]

    def row_of(self, pmid: int) -> int | None:
        row = int(np.searchsorted(self.pmids, pmid))
        return row if row < len(self.pmids) and self.pmids[row] == pmid else None

    def shares_of(self, row: int) -> dict[int, float]:
        part = slice(*self.features.offsets[row : row + 2])
        return dict(zip(self.features.keys[part].tolist(), self.shares[part].tolist(), strict=True))


@dataclass(frozen=True)
class SharedTop:
    """The top of a ranking by several themes, in its order."""

    models: Sequence["Model"]  # of the themes
    pmids: Pmids
    scores: Floats
    themes: NDArray[np.intp]  # the one that placed each record
    own_scores: Floats  # by that theme's model

    def place_of(self, pmid: int) -> int | None:
        return next(iter(np.flatnonzero(self.pmids == pmid).tolist()), None)


@dataclass(frozen=True)
class Model:
    """The counts line up with `weights.keys`."""

    weights: Weights
    relevant: int  # examples
    background: int  # the other records that they were compared with
    relevant_counts: Counts
    background_counts: Counts
    examples: ExampleSet = field(default=NO_EXAMPLES, kw_only=True)  # the relevant ones
    # The default model has one of these. Records that are in neither are scored by `weights` alone.
    second: SecondStage | None = field(default=None, kw_only=True)
    shared_top: SharedTop | None = field(default=None, kw_only=True)

    def theme_of(self, pmid: int) -> int | None:
        """Which of several themes placed the record, counting from 1."""
        place = self.shared_top.place_of(pmid) if self.shared_top else None
        return int(self.shared_top.themes[place]) + 1 if self.shared_top and place is not None else None

    def closely_read(self) -> tuple[Pmids, Floats]:
        """The candidates of the second stage, and their scores in the ranking."""
        top = self.shared_top or self.second
        return (top.pmids, top.scores) if top else (np.empty(0, np.uint32), np.empty(0))


def type_flags(types: Collection[FeatureType]) -> NDArray[np.bool_]:
    return np.array([kind in types for kind in range(TYPE_COUNT)])


def feature_counts(rows: FeatureRows, types: Collection[FeatureType]) -> tuple[Keys, Counts]:
    """The sorted features of these records, and how many of them have each."""
    keys, counts = np.unique(rows.keys, return_counts=True)
    chosen = type_flags(types)[key_types(keys)]
    return keys[chosen], counts[chosen]


def count_among(keys: Keys, met: Keys) -> Counts:
    """How often each key is met."""
    met = np.sort(met)
    return np.searchsorted(met, keys, "right") - np.searchsorted(met, keys)


def indexed_counts(examples: ExampleSet, stream: Stream, keys: Keys, counts: Counts) -> Counts:
    """The examples' `counts` of these keys, less those of their texts."""
    return counts - count_among(keys, examples.text_features(stream).keys) if examples.texts else counts


def spread(keys: Keys, counts: Counts, over: Keys) -> Counts:
    """The counts of `keys` in their places among `over`, which holds them all."""
    spread_out = np.zeros(len(over), np.int64)
    spread_out[np.searchsorted(over, keys)] = counts
    return spread_out
