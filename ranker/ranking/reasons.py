"""Why a record scored as it did."""

from dataclasses import dataclass

import numpy as np

from indexer.features import named_features
from indexer.records.record import Record
from ranker.models.model import Model


@dataclass(frozen=True)
class Reason:
    term: str
    type: str
    weight: float


def reasons(model: Model, record: Record) -> list[Reason]:
    """Every feature of the record that counts, from the strongest for it to the strongest against."""
    features = named_features(record, model.weights.stream)
    weights = model.weights.of(np.fromiter(features, np.uint64)).tolist()
    found = [
        Reason(feature.name, feature.type.label, weight)
        for feature, weight in zip(features.values(), weights, strict=True)
        if weight
    ]
    return sorted(found, key=lambda reason: (-reason.weight, reason.term))
