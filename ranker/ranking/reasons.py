"""Why a record scored as it did."""

from dataclasses import dataclass

import numpy as np

from indexer.features import named_features
from indexer.records.record import Record
from ranker.models.model import Model

ALLOWANCE = "allowance"  # the type of a reason that stands in for a part that the record lacks


@dataclass(frozen=True)
class Reason:
    term: str
    type: str
    weight: float


def reasons(model: Model, record: Record) -> list[Reason]:
    """Everything that counts, from the strongest for the record to the strongest against.

    A candidate's reasons are the second stage's, and any other record's are the first stage's.
    """
    features = named_features(record, model.weights.stream)
    found = []
    if model.second and (row := model.second.row_of(record.pmid)) is not None:
        weights = model.second.shares_of(row)
        found.append(Reason("No MeSH", ALLOWANCE, float(model.second.mesh_allowances[row])))
        found.append(Reason("No abstract", ALLOWANCE, float(model.second.abstract_allowances[row])))
    else:
        weights = dict(
            zip(features, model.weights.of(np.fromiter(features, np.uint64)).tolist(), strict=True)
        )
    found += [Reason(name, kind.label, weights.get(key, 0.0)) for key, (kind, name) in features.items()]
    return sorted((r for r in found if r.weight), key=lambda reason: (-reason.weight, reason.term))
