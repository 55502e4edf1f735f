"""How good is my ranking? The thesis's validation report, and what it means for a reader."""

from dataclasses import dataclass

import numpy as np

from indexer.errors import UserError
from indexer.progress import NoProgress, Progress
from indexer.search.hits import matching_pmids
from indexer.snapshot.snapshot import Snapshot
from medsift.analysis.requests import MIN_EXAMPLES, MIN_NEGATIVES, EvaluateRequest
from medsift.analysis.top_hits import search_behind
from medsift.examples import Examples, gather_examples
from medsift.library import Library
from medsift.summaries import RecordSummary, summarise
from medsift.tasks import task
from ranker.evaluation import curves, reading
from ranker.evaluation.comparisons import Aspect, Comparison, Validator
from ranker.evaluation.curves import Curve, Histogram
from ranker.evaluation.held_out import DEPTH, Study, random_others
from ranker.evaluation.measures import Floats, Sweep
from ranker.evaluation.reading import RecallEstimate
from ranker.evaluation.retrieval import Retrieval, retrieval_test
from ranker.models.model import Model
from ranker.models.mscanner import MScannerModel
from ranker.ranking.keywords import Keyword, keywords
from ranker.ranking.rank import ModelName

MAX_EXAMPLES = 100_000  # of both kinds together
DEFAULT_NEGATIVES = 10_000
FEW_EXAMPLES = 10
KEYWORDS_SHOWN = 20


@dataclass(kw_only=True)
class EvaluationSettings:
    """Enough to repeat the evaluation."""

    snapshot: str
    records: int
    model: str
    feature_types: list[str]
    smoothing: str | None
    second_stage: bool
    examples: list[int]
    irrelevant: list[int]
    negatives: int
    negatives_are_random: bool
    folds: int
    seed: int


@dataclass(kw_only=True)
class Stray(RecordSummary):
    rank: int  # when held out; an estimate unless `exact`
    exact: bool


@dataclass(kw_only=True)
class Plots:
    roc: Curve
    precision_recall: Curve
    relevant_density: Curve
    irrelevant_density: Curve
    weights: Histogram


@dataclass(kw_only=True)
class FeatureSummary:
    """Of the model that is trained on all the folds. Only MScanner selects, and has a base and a prior."""

    selected: int
    occurring: int
    base: float | None
    prior: float | None
    keywords: list[Keyword]


@dataclass(kw_only=True)
class Evaluation:
    examples_name: str
    roc_area: float
    roc_standard_error: float
    average_precision: float
    break_even: float
    break_even_score: float
    prevalence: float  # the average precision of a random order
    interpolated_precision: list[float]  # at recall 0, 0.1, ... 1
    advice: RecallEstimate | None
    recall_by_depth: list[RecallEstimate]
    no_estimate_because: str | None  # the examples are no fair sample, so those two are empty
    out_of_place: list[Stray]
    retrieval: Retrieval | None
    comparisons: list[Comparison]
    features: FeatureSummary
    plots: Plots
    settings: EvaluationSettings
    missing: list[int]
    notices: list[str]


@task(EvaluateRequest)
def evaluate(library: Library, request: EvaluateRequest, *, progress: Progress | None = None) -> Evaluation:
    """Measure how good a ranking is, and how far down it to read."""
    snapshot, progress = library.require_records(), progress or NoProgress()
    options = request.ranker_options()
    aspects = list(Aspect) if "all" in request.compare else [Aspect(name) for name in request.compare]
    given = gather_examples(library, request, fewest=MIN_EXAMPLES, most=MAX_EXAMPLES)
    study, is_random = plan_study(snapshot, given, request)

    retrieval, query = None, (request.query or "").strip()
    if request.split_date:
        progress.update(0, None, "Running the retrieval test")
        hits = (query, matching_pmids(snapshot, query)) if query else None
        retrieval = retrieval_test(snapshot, given.relevant, given.irrelevant, request.later_period(), hits)

    validator = Validator(snapshot, study, progress)
    places, scores = validator.held_out(options).places, validator.scores(options)
    comparisons = [validator.compare(aspect, options) for aspect in aspects]
    progress.update(0, None, "Writing the report")
    sweep, trained = Sweep.of(study.labels, scores), validator.model(options)
    unfairness = _unfairness(snapshot, given, places, request.found_by)
    estimates = [] if unfairness else reading.recall_estimates(places, snapshot.size - len(given.relevant))
    break_even, break_even_score = sweep.break_even()
    return Evaluation(
        examples_name=given.name,
        roc_area=sweep.roc_area(),
        roc_standard_error=sweep.roc_standard_error(),
        average_precision=sweep.average_precision(),
        break_even=break_even,
        break_even_score=break_even_score,
        prevalence=float(study.labels.mean()),
        interpolated_precision=sweep.interpolated_precision(),
        advice=reading.advised(estimates) if estimates else None,
        no_estimate_because=unfairness,
        recall_by_depth=estimates,
        out_of_place=_strays(snapshot, study, places),
        retrieval=retrieval,
        comparisons=comparisons,
        features=_features(snapshot, study, trained),
        plots=_plots(study, scores, sweep, trained),
        settings=EvaluationSettings(
            snapshot=snapshot.name,
            records=snapshot.size,
            model=options.model.value,
            feature_types=[kind.label for kind in options.types],
            smoothing=options.smoothing.value if options.model is ModelName.MSCANNER else None,
            second_stage=request.second_stage,
            examples=given.relevant.tolist(),
            irrelevant=given.irrelevant.tolist(),
            negatives=int((~study.labels).sum()),
            negatives_are_random=is_random,
            folds=study.fold_count,
            seed=request.seed,
        ),
        missing=given.missing.tolist(),
        notices=_notices(given, is_random and request.negatives is None),
    )


def plan_study(snapshot: Snapshot, given: Examples, request: EvaluateRequest) -> tuple[Study, bool]:
    """The study, and whether its negatives are random. They are the irrelevant examples if those will do."""
    is_random = request.negatives is not None or len(given.irrelevant) < MIN_NEGATIVES
    negatives = given.irrelevant
    if is_random:
        negatives = random_others(
            snapshot, request.negatives or DEFAULT_NEGATIVES, request.seed, given.relevant
        )
    if len(negatives) < MIN_NEGATIVES:
        raise UserError(
            f"Too few records: the index has {len(negatives)} besides the examples to tell them from."
        )
    return Study.of(given.relevant, negatives, given.irrelevant, request.folds, request.seed), is_random


def _unfairness(snapshot: Snapshot, given: Examples, places: Floats, found_by: str) -> str | None:
    """The user knows how the examples were found. Otherwise that is guessed from how alike they are."""
    if found_by != "unknown":
        return "These examples are the top of a search or a ranking" if found_by == "top_hits" else None
    if search := search_behind(snapshot, given.relevant):
        return f"These examples look like the top hits of a search such as “{search}”"
    if reading.lack_a_tail(places):
        return "These examples lead straight to each other, as the top of a search or a ranking does"
    return None


def _strays(snapshot: Snapshot, study: Study, places: Floats) -> list[Stray]:
    rows = reading.strays(places, snapshot.size - len(places))
    return [
        Stray(**vars(summarise(record)), rank=round(place), exact=place <= DEPTH)
        for record, place in zip(snapshot.records(study.examples[rows]), places[rows].tolist(), strict=True)
    ]


def _weighted(model: Model) -> np.ndarray:
    return model.selected if isinstance(model, MScannerModel) else np.ones(len(model.weights.keys), bool)


def _features(snapshot: Snapshot, study: Study, model: Model) -> FeatureSummary:
    published = model if isinstance(model, MScannerModel) else None
    return FeatureSummary(
        selected=int(_weighted(model).sum()),
        occurring=len(model.weights.keys),
        base=published.base if published else None,
        prior=published.prior if published else None,
        keywords=keywords(snapshot, model, KEYWORDS_SHOWN),
    )


def _plots(study: Study, scores: Floats, sweep: Sweep, model: Model) -> Plots:
    relevant, irrelevant = curves.score_densities(scores[study.labels], scores[~study.labels])
    return Plots(
        roc=curves.roc_curve(sweep),
        precision_recall=curves.precision_recall_curve(sweep),
        relevant_density=relevant,
        irrelevant_density=irrelevant,
        weights=curves.weight_histogram(model.weights.values[_weighted(model)]),
    )


def _notices(given: Examples, fell_back: bool) -> list[str]:
    notices = given.notices
    if len(given.relevant) < FEW_EXAMPLES:
        notices.append(
            f"{len(given.relevant)} examples are too few for firm figures: thirty give a fair idea."
        )
    if fell_back and len(given.irrelevant):
        notices.append("The irrelevant examples are too few to measure against, so random records stand in.")
    return notices
