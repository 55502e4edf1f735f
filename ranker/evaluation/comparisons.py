"""Variants of a model, each cross-validated on the same records and folds."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from itertools import combinations

from indexer.features import FeatureType, Stream
from indexer.progress import Progress
from indexer.snapshot.snapshot import Snapshot
from ranker.evaluation.held_out import HeldOut, Study, hold_out
from ranker.evaluation.measures import Floats, Sweep
from ranker.evaluation.thesis import PUBLISHED_SELECTION, Selection, ThesisCorpus, Variant
from ranker.models.examples import ExampleSet
from ranker.models.model import Model
from ranker.models.mscanner import MIN_GAIN_RATIO, MScannerModel, Smoothing
from ranker.ranking.rank import ModelName, RankOptions, train

_MODELS = {
    "default": RankOptions(),
    "default, first stage alone": RankOptions(second_stage=False),
    "mscanner": RankOptions(model=ModelName.MSCANNER),
}
_TYPE_SETS = ("WMQIA", "MQI", "W", "M", "Q", "I", "A")
_SELECTIONS = (
    *(Selection(records=count) for count in (0, 1, 2, 3, 4, 8)),
    *(Selection(gain_ratio=ratio) for ratio in (1e-6, 1e-5, MIN_GAIN_RATIO, 1e-4, 1e-3)),
    Selection(gain_ratio=MIN_GAIN_RATIO, records=2),
    Selection(examples=1),
)


class Aspect(StrEnum):
    MODELS = "models"
    TYPES = "types"
    SMOOTHING = "smoothing"
    SELECTION = "selection"


@dataclass
class Outcome:
    variant: str
    roc_area: float
    roc_standard_error: float
    average_precision: float
    break_even: float
    selected: int | None  # features; MScanner alone selects
    occurring: int | None


@dataclass
class Comparison:
    aspect: str
    model: str  # whose variants these are; empty when the models themselves are compared
    outcomes: list[Outcome]


class Validator:
    """Cross-validates either model on one study, and does no piece of work twice."""

    def __init__(self, snapshot: Snapshot, study: Study, progress: Progress) -> None:
        self._snapshot, self._study, self._progress = snapshot, study, progress
        self._held_out: dict[RankOptions, HeldOut] = {}

    @cached_property
    def _corpus(self) -> ThesisCorpus:
        self._progress.update(0, None, "Gathering features")
        return ThesisCorpus(self._snapshot, self._study)

    def held_out(self, options: RankOptions) -> HeldOut:
        options = replace(options, feature_types=options.types)
        if options not in self._held_out:
            note = f"Ranking with examples held out ({_names(options.types)})"
            self._held_out[options] = hold_out(self._snapshot, self._study, options, self._progress, note)
        return self._held_out[options]

    def scores(self, options: RankOptions) -> Floats:
        if options.model is ModelName.MSCANNER:
            return self._corpus.cross_validate(Variant(options.types, options.smoothing))
        return self.held_out(options).scores

    def model(self, options: RankOptions) -> Model:
        """Trained on the whole study."""
        if options.model is ModelName.MSCANNER:
            model = self._corpus.model(Variant(options.types, options.smoothing))
            return replace(model, examples=ExampleSet(self._study.examples))
        return train(self._snapshot, self._study.examples, self._study.irrelevant, options)

    def compare(self, aspect: Aspect, options: RankOptions) -> Comparison:
        if aspect is Aspect.MODELS:
            outcomes = [self._outcome(name, self.scores(model)) for name, model in _MODELS.items()]
            return Comparison(aspect.value, "", outcomes)
        if aspect is Aspect.TYPES and options.model is ModelName.DEFAULT:
            kinds = Stream.DEFAULT.types
            subsets = [types for size in range(len(kinds), 0, -1) for types in combinations(kinds, size)]
            outcomes = [
                self._outcome(_names(types), self.scores(replace(options, feature_types=types)))
                for types in subsets
            ]
            return Comparison(aspect.value, options.model.value, outcomes)
        start = (
            Variant(options.types, options.smoothing) if options.model is ModelName.MSCANNER else Variant()
        )
        variants, outcomes = list(_variants(aspect, start)), []
        for done, (name, variant) in enumerate(variants):
            self._progress.update(done, len(variants), f"Comparing {aspect}: {name}")
            outcomes.append(
                self._outcome(name, self._corpus.cross_validate(variant), self._corpus.model(variant))
            )
        return Comparison(aspect.value, ModelName.MSCANNER.value, outcomes)

    def _outcome(self, name: str, scores: Floats, model: MScannerModel | None = None) -> Outcome:
        sweep = Sweep.of(self._study.labels, scores)
        return Outcome(
            name,
            sweep.roc_area(),
            sweep.roc_standard_error(),
            sweep.average_precision(),
            sweep.break_even()[0],
            int(model.selected.sum()) if model else None,
            len(model.selected) if model else None,
        )


def _variants(aspect: Aspect, start: Variant) -> Iterator[tuple[str, Variant]]:
    if aspect is Aspect.SELECTION:
        yield from ((str(selection), replace(start, selection=selection)) for selection in _SELECTIONS)
        return
    if aspect is Aspect.SMOOTHING:
        named = {smoothing.value: replace(start, smoothing=smoothing) for smoothing in Smoothing}
    else:
        named = {
            name: replace(start, types=tuple(FeatureType[letter] for letter in name)) for name in _TYPE_SETS
        }
    for name, variant in named.items():
        yield name, replace(variant, selection=PUBLISHED_SELECTION)
        yield f"{name}, no selection", replace(variant, selection=Selection())


def _names(types: tuple[FeatureType, ...]) -> str:
    return " + ".join(kind.label for kind in types)
