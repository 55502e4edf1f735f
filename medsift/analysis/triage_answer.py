"""What triage answers with."""

from dataclasses import astuple, dataclass

import numpy as np

from medsift.summaries import RecordSummary
from ranker.evaluation.curves import Curve, precision_recall_curve, score_densities
from ranker.evaluation.measures import Confusion, wilson_interval
from ranker.triage.batch import CandidateGroup, describe
from ranker.triage.decision import Goal
from ranker.triage.training import Trial


@dataclass(kw_only=True)
class Decision(RecordSummary):
    score: float  # above 0 is kept; not a probability
    keep: bool


@dataclass(kw_only=True)
class Measures:
    precision: float
    recall: float
    f1: float
    utility: float


@dataclass(kw_only=True)
class Expected(Measures):
    """On a batch like the training records. The intervals are 95%."""

    precision_interval: tuple[float, float]
    recall_interval: tuple[float, float]
    utility_of_keeping_all: float


@dataclass(kw_only=True)
class Tried(Measures):
    name: str  # of a classifier, or of the type of feature left out
    average_precision: float


@dataclass(kw_only=True)
class TypeCount:
    type: str
    selected: int  # by chi-square
    features: int


@dataclass(kw_only=True)
class StrongFeature:
    type: str
    name: str
    relevant: int
    irrelevant: int
    chi_square: float


@dataclass(kw_only=True)
class GroupSummary:
    """The candidates with the same parts, such as "without MeSH", share a classifier and a threshold."""

    records: str
    candidates: int
    kept: int
    classifier: str
    expected: Expected
    classifiers: list[Tried]
    left_out: list[Tried]
    feature_types: list[TypeCount]
    strongest_features: list[StrongFeature]
    precision_recall: Curve
    relevant_density: Curve
    irrelevant_density: Curve


@dataclass(kw_only=True)
class TriageSettings:
    snapshot: str
    relevant: int
    irrelevant: int
    optimise: str | None  # None for a published classifier at its published threshold
    recall: float | None  # that was aimed for
    miss_cost: float
    without: list[str]
    folds: int
    seed: int


@dataclass(kw_only=True)
class TriageAnswer:
    examples_name: str
    results: list[Decision]
    kept: int
    classifier: str  # of the largest group
    expected: Expected
    groups: list[GroupSummary]
    settings: TriageSettings
    missing: list[int]  # examples and candidates that the index lacks
    already_judged: list[int]
    notices: list[str]


def pooled(groups: list[CandidateGroup], goal: Goal) -> Expected:
    """The groups' held-out results, each weighing as much as its share of the batch."""
    shares = [max(len(group.pmids), 1) for group in groups]
    counts = np.average([astuple(group.decider.expected.confusion) for group in groups], 0, shares)
    confusion = Confusion(*counts.tolist())
    seen = float(np.average([group.decider.labels.sum() for group in groups], weights=shares))
    kept = seen * confusion.recall / confusion.precision if confusion.precision else 0
    sweep = groups[0].decider.sweep
    return Expected(
        **_measures(confusion, goal),
        precision_interval=wilson_interval(confusion.precision, kept),
        recall_interval=wilson_interval(confusion.recall, seen),
        utility_of_keeping_all=Confusion(sweep.relevant, sweep.irrelevant, 0).utility(goal.utility_cost),
    )


def describe_group(group: CandidateGroup, goal: Goal) -> GroupSummary:
    decider = group.decider
    relevant, irrelevant = score_densities(
        *(decider.scores[rows] for rows in (decider.labels, ~decider.labels))
    )
    return GroupSummary(
        records=describe(group.parts),
        candidates=len(group.pmids),
        kept=int((group.scores > 0).sum()),
        classifier=decider.classifier.value,
        expected=pooled([group], goal),
        classifiers=[_tried(name, trial, goal) for name, trial in decider.trials.items()],
        left_out=[_tried(kind, trial, goal) for kind, trial in group.left_out.items()],
        feature_types=[
            TypeCount(type=kind.value, selected=selected, features=features)
            for kind, (selected, features) in group.selected.items()
        ],
        strongest_features=[
            StrongFeature(
                type=feature.kind.value, name=feature.name, relevant=r, irrelevant=i, chi_square=statistic
            )
            for feature, r, i, statistic in group.strongest
        ],
        precision_recall=precision_recall_curve(decider.sweep),
        relevant_density=relevant,
        irrelevant_density=irrelevant,
    )


def _tried(name: str, trial: Trial, goal: Goal) -> Tried:
    return Tried(
        name=str(name), average_precision=trial.average_precision, **_measures(trial.confusion, goal)
    )


def _measures(confusion: Confusion, goal: Goal) -> dict[str, float]:
    utility = confusion.utility(goal.utility_cost)
    return {
        "precision": confusion.precision,
        "recall": confusion.recall,
        "f1": confusion.f1,
        "utility": utility,
    }
