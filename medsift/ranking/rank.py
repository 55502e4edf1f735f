"""Rank every record by its likeness to examples, and explain the result."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from indexer.bulk_features import feature_rows
from indexer.errors import NotFoundError, UserError
from indexer.features import Stream
from indexer.pmids import Pmids, PmidsLike, pmid_set
from indexer.records.record import Record
from indexer.search.citations import counts_to_show
from indexer.search.hits import find
from indexer.snapshot.row_sets import RowSet
from indexer.snapshot.snapshot import Snapshot
from medsift.examples import MAX_EXAMPLES, gather_examples
from medsift.library import Library
from medsift.ranking.requests import DEFAULT_LIMIT, ExplainRequest, RankRequest
from medsift.summaries import RecordSummary, summarise
from medsift.tasks import task
from ranker.models import first_stage
from ranker.models.examples import ExampleSet
from ranker.models.model import Model
from ranker.models.mscanner import FEWEST_RECORDS, MIN_GAIN_RATIO, MScannerModel
from ranker.models.row_memory import RECENT_RECORDS, stored_rows
from ranker.ranking import rank as ranker
from ranker.ranking.keywords import Keyword, keywords, theme_name
from ranker.ranking.rank import Ranking, RankOptions
from ranker.ranking.reasons import Reason, reasons
from ranker.scan.top import Scored
from ranker.scan.warming import page_in

_WARMING_RECORDS = 3_000  # whose words are then known to the second stage


@dataclass(kw_only=True)
class RankedRecord(RecordSummary):
    rank: int
    score: float  # for ordering only: not a probability
    cited_by: int | None  # records of the index; None until a large index has been prepared


@dataclass(kw_only=True)
class MScannerSummary:
    smoothing: str
    min_gain_ratio: float
    base: float
    prior: float
    features_selected: int
    features_occurring: int
    features_occurring_is_exact: bool


@dataclass(kw_only=True)
class RunSummary:
    model: str
    snapshot: str
    examples: int  # texts included
    texts: int
    irrelevant: int
    background: int
    feature_types: list[str]
    limit: int | None
    min_score: float | None
    candidates: int  # that the second stage weighed
    mscanner: MScannerSummary | None


@dataclass(kw_only=True)
class Theme:
    name: str
    examples: list[int]
    texts: int  # how many of its examples are texts


@dataclass(kw_only=True)
class RankAnswer:
    results: list[RankedRecord]
    keywords: list[Keyword]
    themes: list[Theme]  # largest first; an ordinary set of examples is one
    missing: list[int]  # examples that the index lacks
    summary: RunSummary


@dataclass(kw_only=True)
class Explanation:
    pmid: int
    score: float  # as the ranking gives it
    first_stage_score: float
    stage: int  # 2 for a candidate of the second stage, else 1
    base: float  # the part of the score that no reason accounts for
    reasons: list[Reason]  # from the strongest for the record to the strongest against


@task(RankRequest)
def rank(library: Library, request: RankRequest) -> RankAnswer:
    """Rank every record by its likeness to examples."""
    answer, results = streamed_answer(library, request)
    return replace(answer, results=list(results))


def streamed_answer(library: Library, request: RankRequest) -> tuple[RankAnswer, Iterator[RankedRecord]]:
    """The answer without its results, and those as they are read. Any refusal comes before the first."""
    library = library.for_request()
    snapshot, (ranking, pages) = library.require_records(), ranking_in_pages(library, request)
    answer = RankAnswer(
        results=[],
        keywords=keywords(snapshot, ranking.model),
        themes=themes(snapshot, ranking),
        missing=ranking.missing.tolist(),
        summary=run_summary(snapshot, ranking, request.for_ranker()),
    )
    return answer, _read_results(snapshot, pages)


def themes(snapshot: Snapshot, ranking: Ranking) -> list[Theme]:
    models = top.models if (top := ranking.model.shared_top) else [ranking.model]
    if len(models) < len(ranking.themes):  # one of them was asked for alone
        irrelevant = ExampleSet(ranking.irrelevant)
        models = [first_stage.train(snapshot, theme, irrelevant) for theme in ranking.themes]
    return [
        Theme(name=theme_name(snapshot, model), examples=theme.pmids.tolist(), texts=len(theme.texts))
        for theme, model in zip(ranking.themes, models, strict=True)
    ]


def ranked_records(snapshot: Snapshot, ranking: Ranking) -> list[RankedRecord]:
    return list(_read_results(snapshot, [Scored(ranking.pmids, ranking.scores)]))


def _read_results(snapshot: Snapshot, pages: Iterable[Scored]) -> Iterator[RankedRecord]:
    def read(pmids: Pmids) -> Iterator[Record]:
        yield from RECENT_RECORDS.of(stored_rows(snapshot, pmids[:DEFAULT_LIMIT]))
        yield from snapshot.records(pmids[DEFAULT_LIMIT:])

    scored = (
        each
        for page in pages
        for each in zip(read(page.pmids), page.scores, counts_to_show(snapshot, page.pmids), strict=True)
    )
    return (
        RankedRecord(**vars(summarise(record)), rank=place, score=float(score), cited_by=cited_by)
        for place, (record, score, cited_by) in enumerate(scored, 1)
    )


def ranking_in_pages(library: Library, request: RankRequest) -> tuple[Ranking, Iterator[Scored]]:
    """The start of the ranking, and all of its results, in memory that does not grow with their number."""
    library, options = library.for_request(), request.for_ranker()
    ranking = requested_ranking(library, request.model_copy(update={"limit": options.first_page.limit}))
    return ranking, ranker.pages(library.snapshot(), ranking, options)


def requested_ranking(library: Library, request: RankRequest) -> Ranking:
    examples = gather_examples(library, request)
    ranking = run_ranking(
        library.require_records(),
        examples.relevant,
        request.for_ranker(),
        irrelevant=examples.irrelevant,
        texts=examples.texts,
        irrelevant_texts=examples.irrelevant_texts,
        exclude=request.exclude,
        query=request.query,
        outside=request.outside,
        among=request.among,
    )
    return replace(ranking, missing=examples.missing)


def run_ranking(
    snapshot: Snapshot,
    examples: PmidsLike,
    options: RankOptions = ranker.DEFAULT_OPTIONS,
    *,
    irrelevant: PmidsLike = (),
    texts: Sequence[Record] = (),
    irrelevant_texts: Sequence[Record] = (),
    exclude: PmidsLike = (),
    query: str | None = None,
    outside: str | None = None,
    among: PmidsLike | None = None,
    hits: RowSet | None = None,
) -> Ranking:
    """The ranking as arrays, with no record read. For callers that page, stream or hold a snapshot."""
    examples, irrelevant, hidden = pmid_set(examples), pmid_set(irrelevant), pmid_set(exclude)
    if len(examples) + len(irrelevant) > MAX_EXAMPLES:
        raise UserError(f"A ranking takes at most {MAX_EXAMPLES:,} examples.")
    if query and query.strip():
        hits = find(snapshot, query, hits)
    if outside and outside.strip():
        hits = (snapshot.live if hits is None else hits) - find(snapshot, outside)
    return ranker.rank(
        snapshot,
        examples,
        irrelevant,
        options,
        None if among is None else pmid_set(among),
        hidden,
        texts=texts,
        irrelevant_texts=irrelevant_texts,
        hits=hits,
    )


def run_summary(snapshot: Snapshot, ranking: Ranking, options: RankOptions) -> RunSummary:
    return RunSummary(
        model=options.model.value,
        snapshot=snapshot.name,
        examples=ranking.model.relevant,
        texts=len(ranking.model.examples.texts),
        irrelevant=len(ranking.irrelevant),
        background=ranking.model.background,
        feature_types=[kind.label for kind in options.types],
        limit=options.limit,
        min_score=options.min_score,
        candidates=len(ranking.model.closely_read()[0]),
        mscanner=_mscanner_summary(snapshot, ranking.model, options),
    )


@task(ExplainRequest)
def explain(library: Library, request: ExplainRequest) -> Explanation:
    """What counts for and against one record in the ranking that `rank` makes from the same options."""
    snapshot, pmid = library.require_records(), request.pmid
    if not (record := snapshot.record(pmid)):
        raise NotFoundError(f"PMID {pmid} is not in the index.")
    model = requested_ranking(library, request.model_copy(update={"limit": 0})).model
    first_score = float(model.weights.score(snapshot.features(model.weights.stream, [pmid]))[0])
    (pmids, scores), found = model.closely_read(), reasons(snapshot, model, record)
    score = float(next(iter(scores[pmids == pmid]), first_score))
    return Explanation(
        pmid=pmid,
        score=score,
        first_stage_score=first_score,
        stage=2 if pmid in pmids else 1,
        base=score - sum(reason.weight for reason in found),
        reasons=found,
    )


def warm_up(library: Library) -> None:
    """Load every kernel and read what a ranking needs from the disk, so that the first waits for neither."""
    snapshot = library.snapshot()
    if snapshot.size:
        rank(library, snapshot.sample(2), limit=1)
        page_in(snapshot)
        feature_rows(list(snapshot.records(snapshot.sample(_WARMING_RECORDS))), Stream.DEFAULT)


def _mscanner_summary(snapshot: Snapshot, model: Model, options: RankOptions) -> MScannerSummary | None:
    if not isinstance(model, MScannerModel):
        return None
    occurring, is_exact = snapshot.cached(
        ("vocabulary", options.types, options.first_date, options.last_date, options.date_column),
        lambda: snapshot.census(
            model.weights.stream, ranker.dated_records(snapshot, options)
        ).vocabulary_size(options.types, FEWEST_RECORDS),
    )
    return MScannerSummary(
        smoothing=model.smoothing.value,
        min_gain_ratio=MIN_GAIN_RATIO,
        base=model.base,
        prior=model.prior,
        features_selected=int(model.selected.sum()),
        features_occurring=occurring,
        features_occurring_is_exact=is_exact,
    )
