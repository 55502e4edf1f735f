"""The features that best sum up the examples, by TF-IDF."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from indexer.features import Feature, FeatureType, Keys, Stream, key_types, named_features
from indexer.pmids import Pmids
from indexer.snapshot.snapshot import Snapshot
from ranker.models.model import Counts, Model

_UNITS = """mg kg ml dl ng pg mug microg mul microl mum microm mm cm nm mmol mumol micromol nmol pmol mol iu
mmhg kda hz min hr ci sd"""
_UNIT = "|".join(_UNITS.split())
_JUNK = re.compile(rf"[\d.,-]*(?:{_UNIT})\d?|\d[\d.,-]*[a-z]{{0,2}}|[pnr]\d?", re.IGNORECASE)
_WORD_TYPES = (FeatureType.WORD, FeatureType.W)


@dataclass(frozen=True)
class Keyword:
    term: str
    type: str
    tfidf: float
    weight: float
    examples: int  # that have it
    records: int  # others that have it


def tfidf(relevant_counts: Counts, background_counts: Counts, records: int) -> NDArray[np.float64]:
    return relevant_counts * np.log(records / np.maximum(relevant_counts + background_counts, 1))


def keywords(snapshot: Snapshot, model: Model, examples: Pmids, limit: int = 30) -> list[Keyword]:
    weights = model.weights
    scores = tfidf(model.relevant_counts, model.background_counts, model.relevant + model.background)
    # A title word is a word too, and a feature of no other record leads nowhere.
    useful = (scores > 0) & (model.background_counts > 0)
    if (is_title := key_types(weights.keys) == FeatureType.TITLE).sum() < len(is_title):
        useful &= ~is_title
    places = np.flatnonzero(useful)
    places = places[np.argsort(-scores[places], kind="stable")]
    found: list[Keyword] = []
    for place, feature in zip(
        places, feature_names(snapshot, weights.stream, examples, weights.keys[places]), strict=True
    ):
        if not (feature.type in _WORD_TYPES and _JUNK.fullmatch(feature.name)):
            counts = int(model.relevant_counts[place]), int(model.background_counts[place])
            found.append(
                Keyword(
                    feature.name,
                    feature.type.label,
                    float(scores[place]),
                    float(weights.values[place]),
                    *counts,
                )
            )
        if len(found) >= limit:
            break
    return found


def feature_names(snapshot: Snapshot, stream: Stream, pmids: Pmids, keys: Keys) -> Iterator[Feature]:
    """Name each key in turn. The stream holds no names, so this reads one of `pmids` that has the key."""
    rows = snapshot.features(stream, pmids)
    names: dict[int, Feature] = {}
    for key in map(int, keys):
        if key not in names:
            holder = np.searchsorted(rows.offsets, np.argmax(rows.keys == np.uint64(key)), "right") - 1
            names |= named_features(next(snapshot.records(pmids[holder : holder + 1])), stream)
        yield names[key]
