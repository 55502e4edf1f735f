"""Train on relevant and irrelevant records, and decide which of a batch to keep."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from indexer.errors import UserError
from indexer.pmids import Pmids, is_member, pmid_set, some
from indexer.progress import NoProgress, Progress
from indexer.records.jats import SUFFIXES
from indexer.search.hits import matching_pmids
from indexer.snapshot.snapshot import Snapshot
from medsift.analysis.requests import MAX_TRAINING, MIN_EXAMPLES, TriageRequest
from medsift.analysis.triage_answer import Decision, TriageAnswer, TriageSettings, describe_group, pooled
from medsift.examples import gather_examples
from medsift.library import Library
from medsift.summaries import summarise
from medsift.tasks import task
from ranker.evaluation.measures import wilson_interval
from ranker.triage import line
from ranker.triage.articles import find_full_texts
from ranker.triage.batch import MIN_TRAINING, CandidateGroup, Triage
from ranker.triage.decision import Goal
from ranker.triage.names import Classifier
from ranker.triage.training import TriageOptions, fold_count

MAX_CANDIDATES = 200_000
FEW_TRAINING = 20
_DAY = 86_400_000


@task(TriageRequest)
def triage(
    library: Library,
    request: TriageRequest,
    *,
    full_text: str | Path | None = None,
    progress: Progress | None = None,
) -> TriageAnswer:
    """Decide on the records that meet all of `candidates`, `query` and `arrivals`; with none, only validate.

    `full_text` is a folder of JATS files. It is no part of the request, which must not name a server's files.
    """
    snapshot, progress = library.require_records(), progress or NoProgress()
    if full_text and request.full_texts:
        raise UserError("Give full texts as a folder or as documents, but not both.")
    kinds, goal = frozenset(request.without), Goal(request.cost_of_a_miss)
    by_recall, classifier = request.aims_for_recall, request.classifier
    classifier = line.CLASSIFIER if by_recall and classifier is Classifier.AUTO else classifier
    options = TriageOptions(classifier, goal, request.tune or by_recall, kinds, request.seed)
    given = gather_examples(library, request, fewest=MIN_EXAMPLES, most=MAX_TRAINING)
    batch, absent = _batch(snapshot, request)
    is_judged = is_member(batch, given.all)
    judged, batch = batch[is_judged], batch[~is_judged]
    relevant, irrelevant = given.relevant, given.irrelevant
    if by_recall:
        relevant, irrelevant = line.training_records(snapshot, relevant, irrelevant, batch, request.seed)
    if len(irrelevant) < MIN_TRAINING:
        raise UserError(
            f"Too few irrelevant examples: triage needs at least {MIN_TRAINING}, and the index has "
            f"{len(irrelevant)} of those given. With relevant examples alone, aim for recall or rank instead."
        )

    notices = given.notices
    for which, left_out in (("not in the index", absent), ("also training records", judged)):
        if len(left_out):
            notices.append(f"Candidates that are {which} are left out: {some(left_out)}.")
    with folder_of([("article.xml", text.encode(errors="replace")) for text in request.full_texts]) as sent:
        full_texts, about_files = find_full_texts(
            snapshot, np.append(given.all, batch), full_text or sent, progress
        )
    notices += about_files
    trained = Triage(snapshot, relevant, irrelevant, full_texts, progress)
    groups = trained.decide(batch, options, request.leave_out)
    recall = None
    if by_recall:
        places = np.concatenate([line.places_of(group, group.scores) for group in groups])
        recall = request.recall or line.advised_recall(places)
        groups = [line.cut_at(group, recall) for group in groups]
    aim = "recall" if by_recall else "utility" if goal.miss_cost else "f1"
    if min(len(relevant), len(irrelevant)) < FEW_TRAINING:
        notices.append(
            f"With under {FEW_TRAINING} examples of a kind, the threshold and the figures are rough."
        )

    pmids, scores = (
        np.concatenate([getattr(group, part) for group in groups]) for part in ("pmids", "scores")
    )
    order = np.lexsort((pmids, -scores))
    results = [
        Decision(**vars(summarise(record)), score=score, keep=score > 0)
        for record, score in zip(snapshot.records(pmids[order]), scores[order].tolist(), strict=True)
    ]
    return TriageAnswer(
        examples_name=given.name,
        results=results,
        kept=int((scores > 0).sum()),
        classifier=groups[0].decider.classifier.value,
        expected=pooled(groups, options.goal),
        groups=[describe_group(group, options.goal) for group in groups],
        settings=TriageSettings(
            snapshot=snapshot.name,
            relevant=len(given.relevant),
            irrelevant=len(given.irrelevant),
            optimise=None if options.as_published else aim,
            recall=recall,
            miss_cost=options.goal.utility_cost,
            without=sorted(kind.value for kind in kinds),
            folds=fold_count(trained.labels),
            seed=request.seed,
        ),
        missing=pmid_set(np.concatenate([given.missing, absent])).tolist(),
        already_judged=judged.tolist(),
        notices=notices + trained.notices + _unlike_training(groups[0]),
    )


@contextmanager
def folder_of(files: Sequence[tuple[str, bytes]]) -> Iterator[Path | None]:
    """A folder for `full_text`, from the names and contents of uploaded files; None if there are none."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for number, (name, content) in enumerate(files, 1):
            plain_name = re.sub(r"[^\w.-]", "_", name)[-100:]
            if not plain_name.lower().endswith(SUFFIXES):
                raise UserError(f"{plain_name} is not a JATS file: full texts end in .nxml or .xml.")
            Path(folder, f"{number}-{plain_name}").write_bytes(content)
        yield Path(folder) if files else None


def _unlike_training(group: CandidateGroup) -> list[str]:
    """A batch of which far less is kept has fewer relevant records, so the expected precision is too high."""
    sweep, confusion = group.decider.sweep, group.decider.expected.confusion
    usual = (confusion.true_positives + confusion.false_positives) / (sweep.relevant + sweep.irrelevant)
    share = float(np.mean(group.scores > 0)) if len(group.scores) else usual
    if wilson_interval(share, len(group.scores))[1] >= usual / 2:
        return []
    return [
        f"This batch is unlike the training records: {share:.1%} of it is kept, against {usual:.1%} of them. "
        "Precision may be well below the figure given."
    ]


def _batch(snapshot: Snapshot, request: TriageRequest) -> tuple[Pmids, Pmids]:
    """The batch, and the listed candidates that the snapshot lacks."""
    sets, absent = [], pmid_set([])
    if request.candidates is not None:
        given = pmid_set(request.candidates)
        if not len(given):
            raise UserError("The list of candidates is empty.")
        present = snapshot.contains(given)
        sets, absent = [given[present]], given[~present]
    if request.query and request.query.strip():
        sets.append(matching_pmids(snapshot, request.query))
    if request.arrivals is not None:
        if not snapshot.latest_arrival:
            raise UserError(
                "No records have arrived since the index was built. `medsift update` brings new ones."
            )
        sets.append(snapshot.arrivals(snapshot.latest_arrival - request.arrivals * _DAY))
    batch, *others = sorted(sets, key=len) or [absent]
    for other in others:
        batch = batch[is_member(batch, other)]
    if sets and not len(batch):
        cause = (
            "None of the candidates is in the index"
            if len(sets) == 1 and len(absent)
            else "No record matches"
        )
        raise UserError(f"{cause}, so there is nothing to decide on.")
    if len(batch) > MAX_CANDIDATES:
        raise UserError(
            f"A batch of {len(batch):,} is over the limit of {MAX_CANDIDATES:,}. Narrow it with a query."
        )
    return batch, absent
