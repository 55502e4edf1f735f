"""Search in PubMed's query language."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from indexer.errors import UserError
from indexer.pmids import Pmids, PmidsLike
from indexer.query import Notice, ParsedQuery, expand, parse
from indexer.query.messages import NoticeKind
from indexer.records.record import Record
from indexer.search import hits
from indexer.search.citations import with_times_cited
from indexer.search.compile import CompiledQuery, Translation, compile_query, count_lines
from indexer.search.highlight import Highlighter, Spans
from indexer.snapshot.snapshot import Snapshot
from medsift.annotating.annotator import Annotator
from medsift.annotating.requests import MOST_READ
from medsift.examples import gather_examples
from medsift.library import Library
from medsift.ranking.rank import run_ranking
from medsift.ranking.requests import RankingOptions
from medsift.searching.best_match import OrderedHits
from medsift.searching.requests import SearchRequest
from medsift.searching.suggestions import Alternative, alternatives, can_be_widened, corrected_query
from medsift.summaries import RecordSummary, summarise
from medsift.tasks import task

MAX_RESULTS = 1_000_000  # whole records in one answer; `search_pmids` and exports have no limit
MOST_HIGHLIGHTED = 1_000


@dataclass(kw_only=True)
class Hit(RecordSummary):
    """Matches are `[start, end]` in characters. Only the first 1,000 results of an answer have them."""

    rank: int
    cited_by: int | None  # records of the index; None until a large index has been prepared
    title_matches: Spans
    snippet: str
    snippet_matches: Spans


@dataclass(kw_only=True)
class LineCount:
    number: int
    text: str
    count: int


@dataclass(kw_only=True)
class SearchAnswer:
    query: str  # stands alone: searches from the history are put in
    syntax: str  # as it was read
    count: int
    offset: int
    order: str
    results: list[Hit]
    closest: list[Hit]  # for plain words whose hits do not fill the first page: the likest other records
    suggestion: str | None  # the query with its spelling corrected
    alternatives: list[Alternative]
    notices: list[Notice]  # their positions are in the query as it was given
    details: str  # exactly what ran
    translations: list[Translation]
    lines: list[LineCount]  # empty unless the query has numbered lines
    missing: list[int]  # examples that the index lacks


@dataclass(kw_only=True)
class PmidAnswer:
    count: int
    pmids: Pmids
    notices: list[Notice]
    missing: list[int]


@task(SearchRequest)
def search(library: Library, request: SearchRequest) -> SearchAnswer:
    """Search in the query language of PubMed or Ovid. With examples, the hits most like them come first."""
    answer, results = streamed_search(library, request)
    return replace(answer, results=list(results))


def streamed_search(library: Library, request: SearchRequest) -> tuple[SearchAnswer, Iterator[Hit]]:
    """The answer without its results, and those as they are read."""
    library = library.for_request()
    snapshot, parsed = library.require_records(), parse(request.query, request.history, request.syntax)
    lines = _line_counts(snapshot, parsed)  # first, because the search proper uses what this works out
    compiled = compiled_among(snapshot, parsed, request.among)
    offset, most = request.offset, MAX_RESULTS + 1
    ordered = OrderedHits(snapshot, parsed, compiled, request.sorted_by)
    found = _find(
        library, compiled, ordered, request, most if request.limit is None else min(request.limit, most)
    )
    if len(found.pmids) > MAX_RESULTS:
        raise UserError(f"An answer holds at most {MAX_RESULTS:,} records; use `--format pmid` or an export.")
    is_first_page = offset == 0 and request.limit != 0 and not request.naming and request.among is None
    suggestion = corrected_query(snapshot, parsed) if is_first_page else None
    room = request.limit - found.count if is_first_page and request.limit else 0
    meant = None if found.count else suggestion
    closest, highlighter = (
        with_times_cited(snapshot, ordered.closest(room, meant)),
        ordered.highlighter(meant),
    )
    is_widened = is_first_page and can_be_widened(parsed, found.count)
    answer = SearchAnswer(
        query=expand(request.query, request.history, request.syntax),
        syntax=parsed.syntax,
        count=found.count,
        offset=offset,
        order=request.sorted_by,
        results=[],
        closest=[_hit(*each, found.count + number, highlighter) for number, each in enumerate(closest, 1)],
        suggestion=suggestion,
        alternatives=alternatives(snapshot, parsed, found.count, ordered.records_read())
        if is_widened
        else [],
        notices=found.notices,
        details=compiled.details,
        translations=compiled.translations,
        lines=lines,
        missing=found.missing,
    )
    return answer, (
        _hit(*each, offset + number, highlighter if number <= MOST_HIGHLIGHTED else None)
        for number, each in enumerate(with_times_cited(snapshot, found.pmids), 1)
    )


@task(SearchRequest)
def search_pmids(library: Library, request: SearchRequest) -> PmidAnswer:
    """The hits of `search` in the same order, without reading their records. `limit` defaults to all."""
    snapshot, parsed = library.require_records(), parse(request.query, request.history, request.syntax)
    compiled = compiled_among(snapshot, parsed, request.among)
    ordered = OrderedHits(snapshot, parsed, compiled, request.sorted_by)
    return _find(
        library, compiled, ordered, request, request.limit if "limit" in request.model_fields_set else None
    )


def compiled_among(snapshot: Snapshot, parsed: ParsedQuery, among: PmidsLike | None) -> CompiledQuery:
    compiled = compile_query(snapshot, parsed, check_hits=True)
    return compiled if among is None else replace(compiled, among=snapshot.rows(among))


def highlighter_for(library: Library, query: str) -> Highlighter:
    """Marks the query's words in any text, such as an opened abstract."""
    snapshot, parsed = library.snapshot(), parse(query)
    return OrderedHits(snapshot, parsed, compile_query(snapshot, parsed), None).highlighter()


def _find(
    library: Library, compiled: CompiledQuery, ordered: OrderedHits, request: SearchRequest, limit: int | None
) -> PmidAnswer:
    snapshot, offset = library.snapshot(), request.offset
    if request.naming:
        plain = request.model_copy(update={"naming": [], "offset": 0})
        read = _find(library, compiled, ordered, plain, MOST_READ)
        pmids = Annotator(library, request.topic).naming(read.pmids, request.naming)
        partly = f"Only the first {MOST_READ:,} of {read.count:,} hits were read for what they name."
        notices = [*read.notices, *[Notice(NoticeKind.IGNORED, partly, 0, 0)] * (read.count > MOST_READ)]
        return replace(read, count=len(pmids), pmids=pmids[offset:][:limit], notices=notices)
    if not request.has_examples and not request.model_fields_set & {"examples", "irrelevant"}:
        page = ordered.page(offset, limit)
        return PmidAnswer(count=page.count, pmids=page.pmids, notices=compiled.notices, missing=[])
    if request.sorted_by != "best_match":
        raise UserError("Hits can be ordered by examples or by a field, but not by both.")
    examples, found = gather_examples(library, request), hits.find(snapshot, compiled)
    end = len(found) if limit is None else min(offset + limit, len(found))
    ranking = run_ranking(
        snapshot,
        examples.relevant,
        RankingOptions(limit=end).for_ranker(),
        irrelevant=examples.irrelevant,
        texts=examples.texts,
        irrelevant_texts=examples.irrelevant_texts,
        hits=found,
    )
    # A ranking leaves its examples out, but here they are hits like any other: the most and least alike.
    first, last = (pmids[found.has(pmids)] for pmids in (examples.relevant, examples.irrelevant))
    return PmidAnswer(
        count=len(found),
        pmids=np.concatenate([first, ranking.pmids, last]).astype(np.uint32)[offset:end],
        notices=compiled.notices,
        missing=examples.missing.tolist(),
    )


def _hit(record: Record, cited_by: int | None, rank: int, highlighter: Highlighter | None) -> Hit:
    summary = summarise(record)
    if not highlighter:
        return Hit(
            **vars(summary), rank=rank, cited_by=cited_by, title_matches=[], snippet="", snippet_matches=[]
        )
    snippet = highlighter.snippet(record.abstract)
    return Hit(
        **vars(summary),
        rank=rank,
        cited_by=cited_by,
        title_matches=highlighter.spans(summary.title, "title"),
        snippet=snippet.text,
        snippet_matches=snippet.matches,
    )


def _line_counts(snapshot: Snapshot, parsed: ParsedQuery) -> list[LineCount]:
    if not parsed.numbered:
        return []
    return [
        LineCount(number=line.number, text=line.text, count=count)
        for line, count in zip(parsed.lines, count_lines(snapshot, parsed), strict=True)
    ]
