"""A ranking as the workspace shows it: computed once, then filtered, sorted and paged."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256

import msgspec
import numpy as np

from indexer.mesh.store import stored_files
from indexer.pmids import Pmids, is_member
from indexer.query import Notice
from indexer.query.edit import keyword_clause, literal
from indexer.query.tree import Operator, joined
from indexer.search.citations import with_times_cited
from indexer.search.compile import Translation, compile_query
from indexer.search.highlight import Highlighter
from indexer.search.hits import matching_pmids, sort_pmids
from indexer.text import words
from medsift.annotating.annotator import Annotator
from medsift.annotating.requests import MOST_READ
from medsift.library import Library
from medsift.ranking.rank import RankedRecord, RunSummary, Theme, requested_ranking, run_summary, themes
from medsift.ranking.requests import RankRequest
from medsift.references.entry import ExportEntry
from medsift.summaries import RecordSummary, summarise
from medsift.workspace.subtopics import SubtopicFilter, passing
from ranker.models.model import Part
from ranker.ranking.keywords import Keyword, keywords
from ranker.ranking.names import is_telling
from ranker.ranking.rank import Ranking
from ranker.ranking.reasons import Reason, reasons

REASONS_IN_A_ROW = 5
REASONS_FOR, REASONS_AGAINST = 12, 6
LEAST_SHOWN = 0.05  # of the weight of the strongest reason


@dataclass(kw_only=True)
class ReasonedRecord(RankedRecord):
    reasons: list[str]
    theme: int | None  # that placed it, counting from 1, where several share the top


@dataclass(kw_only=True)
class RankingPage:
    count: int  # after the filter
    ranked: int
    is_cut_off: bool  # by the limit
    results: list[ReasonedRecord]
    keywords: list[tuple[Keyword, str]]  # each with the clause that finds it
    themes: list[Theme]
    only_example: RecordSummary | None
    only_text: str | None
    missing: list[int]
    summary: RunSummary
    notices: list[Notice]
    details: str
    translations: list[Translation]


@dataclass(kw_only=True)
class Weighing:
    """The features that weigh most for and against one record."""

    score: float | None  # none if the record is not in the ranking
    reasons_for: list[Reason]
    reasons_against: list[Reason]

    def spans(self, text: str) -> list[tuple[int, int, str]]:
        """Where their wordings stand in `text`, each as `for` or `against`."""
        return [
            (start, end, side)
            for side, found in (("for", self.reasons_for), ("against", self.reasons_against))
            if (terms := [literal(wording, "tiab") for each in found for wording in each.wordings])
            for start, end in Highlighter(joined(Operator.OR, terms)).spans(text)
        ]


class ShownRanking:
    """The query `filter`, `naming` and `subtopics` thin the finished ranking, and leave its ranks alone."""

    def __init__(
        self,
        library: Library,
        request: RankRequest,
        filter: str,
        order: str,
        naming: Sequence[str] = (),
        subtopics: Sequence[SubtopicFilter] = (),
    ) -> None:
        self._snapshot, self._request = library.require_records(), request
        self._filter, self._order = filter, order
        self._naming, self._annotator = naming, Annotator(library)
        self._subtopics = subtopics
        options = sha256(msgspec.msgpack.encode(dict(request), enc_hook=np.ndarray.tobytes)).digest()
        vocabulary = stored_files(
            library.path
        )  # a query's hits change with MeSH, which is no part of a snapshot
        self._ranking: Ranking = self._snapshot.cached(
            ("shown ranking", options, vocabulary), lambda: requested_ranking(library, request)
        )

    def page(self, offset: int, limit: int, query: str = "") -> RankingPage:
        """`query` is the one in the search box, whose notices and details the page shows too."""
        snapshot, ranking, texts = self._snapshot, self._ranking, self._request.texts
        compiled = compile_query(snapshot, query, check_hits=True) if query else None
        places = self._places()
        shown = places[offset : offset + limit]
        is_alone = len(ranking.examples) + len(texts) == 1
        return RankingPage(
            count=len(places),
            ranked=len(ranking.pmids),
            is_cut_off=len(ranking.pmids) == self._request.limit,
            results=[
                ReasonedRecord(
                    **vars(summarise(record)),
                    rank=int(place) + 1,
                    score=float(ranking.scores[place]),
                    cited_by=cited_by,
                    reasons=_chief_terms(reasons(snapshot, ranking.model, record)),
                    theme=ranking.model.theme_of(record.pmid),
                )
                for place, (record, cited_by) in zip(
                    shown, with_times_cited(snapshot, ranking.pmids[shown]), strict=True
                )
            ],
            keywords=[
                (keyword, keyword_clause(keyword.type, keyword.term))
                for keyword in keywords(snapshot, ranking.model)
            ],
            themes=themes(snapshot, ranking) if len(ranking.themes) > 1 else [],
            only_example=next(map(summarise, snapshot.records(ranking.examples)), None) if is_alone else None,
            only_text=texts[0] if is_alone and texts else None,
            missing=ranking.missing.tolist(),
            summary=run_summary(snapshot, ranking, self._request.for_ranker()),
            notices=compiled.notices if compiled else [],
            details=compiled.details if compiled else "",
            translations=compiled.translations if compiled else [],
        )

    def pmids(self) -> Pmids:
        """Of all pages, in their order."""
        return self._ranking.pmids[self._places()]

    def entries(self) -> Iterator[ExportEntry]:
        pmids, scores = self._ranking.pmids, self._ranking.scores
        return (ExportEntry(int(pmids[at]), at + 1, float(scores[at])) for at in self._places().tolist())

    def weigh(self, pmid: int) -> Weighing:
        ranking, record = self._ranking, self._snapshot.record(pmid)
        found = _worth_showing(reasons(self._snapshot, ranking.model, record)) if record else []
        # Of words that weigh the same, repeated ones say the most.
        repeats = Counter(words(f"{record.title} {record.title} {record.abstract_body}") if record else ())
        favoured = {reason.term.lower() for reason in found if reason.weight > 0}
        against = [reason for reason in found if reason.weight < 0 and reason.term.lower() not in favoured]
        against.sort(key=lambda reason: (reason.weight, -repeats[reason.term.lower()]))
        scores = ranking.scores[ranking.pmids == pmid]
        return Weighing(
            score=float(scores[0]) if len(scores) else None,
            reasons_for=_strongest(found, REASONS_FOR),
            reasons_against=_once_each(against)[:REASONS_AGAINST],
        )

    def _places(self) -> np.ndarray:
        """Where in the ranking the records to show are, in the order to show them."""
        ranked = pmids = self._ranking.pmids
        if self._filter:
            pmids = pmids[is_member(pmids, matching_pmids(self._snapshot, self._filter, among=pmids))]
        pmids = passing(self._snapshot, pmids, self._subtopics)
        if self._naming:
            pmids = self._annotator.naming(pmids[:MOST_READ], self._naming)
        by_pmid = np.argsort(ranked)
        return by_pmid[
            np.searchsorted(ranked, sort_pmids(self._snapshot, pmids, self._order), sorter=by_pmid)
        ]


def _worth_showing(found: list[Reason]) -> list[Reason]:
    """Less the slight ones, and the words of any study."""
    found = [
        r for r in found if r.type != Part.THEME.type and (not r.wordings or any(map(is_telling, r.wordings)))
    ]
    least = LEAST_SHOWN * max((abs(reason.weight) for reason in found), default=0)
    return [reason for reason in found if abs(reason.weight) >= least]


def _chief_terms(found: list[Reason]) -> list[str]:
    features = [reason for reason in _worth_showing(found) if reason.type != Part.NO_MESH.type]
    return [reason.term for reason in _strongest(features, REASONS_IN_A_ROW)]


def _strongest(found: list[Reason], count: int) -> list[Reason]:
    return _once_each([reason for reason in found if reason.weight > 0])[:count]


def _once_each(found: list[Reason]) -> list[Reason]:
    """For MScanner, one term can be a word and a heading."""
    first: dict[str, Reason] = {}
    for reason in found:
        first.setdefault(reason.term.lower(), reason)
    return list(first.values())
