"""The papers that a field cites most, set against how often everyone cites them."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np

from indexer.features import Stream
from indexer.pmids import Pmids, lowest_hashes
from indexer.records.record import Record
from indexer.search.citations import most_cited_first, times_cited, with_reference_list
from indexer.search.hits import find, first_of
from indexer.snapshot.lookups import rows_between
from indexer.snapshot.row_sets import RowSet
from medsift.overview.field import Field, remembered, sample_of
from medsift.summaries import RecordSummary, summarise
from ranker.models import first_stage
from ranker.models.examples import NO_EXAMPLES, ExampleSet
from ranker.scan.weights import Weights

KEY_PAPERS, OTHERS = 10, 5
FEWEST_CITATIONS = 2  # of a key paper, by the field
RECENT_YEARS = 3
_CANDIDATES = 500
_TYPICAL_FROM = 200  # records
_REVIEWS = 'review[pt] OR "systematic review"[pt] OR "meta-analysis"[pt]'
_NOTICES = '"published erratum"[pt] OR "retraction of publication"[pt] OR comment[pt] OR haserratumfor'
_LAST_DAY = 9999_12_31


@dataclass(kw_only=True)
class KeyPaper(RecordSummary):
    cited_here: int  # by the records that are described
    cited_by: int  # by all the records of the index
    is_indexed: bool  # or else only its PMID is known


@dataclass(kw_only=True)
class KeyPapers:
    key_papers: list[KeyPaper]  # which need not be among the records
    recent_papers: list[KeyPaper]
    reviews: list[KeyPaper]
    with_references: int  # of the records. Only these can cite
    all_with_references: int  # of the whole index


@remembered
def key_papers_of(field: Field) -> KeyPapers:
    """The sample proposes the papers, and their counts are those of the whole field."""
    snapshot, sample, chooser = field.snapshot, sample_of(field), _Chooser(field)
    works, counts = np.unique(sample.cited, return_counts=True)
    works = works[np.argsort(-counts, kind="stable")[: 20 * _CANDIDATES]]
    works = works[~snapshot.is_deleted(works)]

    def best_among(rows: RowSet, listed: list[KeyPaper]) -> list[KeyPaper]:
        rows -= snapshot.rows([paper.pmid for paper in listed]) | find(snapshot, _NOTICES)
        most_cited = first_of(most_cited_first(snapshot, rows), _CANDIDATES)
        return chooser.best(np.union1d(most_cited, works[rows.has(works)][:_CANDIDATES]), OTHERS)

    key = chooser.best(works[:_CANDIDATES], KEY_PAPERS, FEWEST_CITATIONS)
    if (wanted := OTHERS - sum(paper.is_indexed for paper in key)) > 0:  # a bare PMID is nothing to read
        others = works[snapshot.contains(works) & ~np.isin(works, [paper.pmid for paper in key])]
        key += chooser.best(others[:_CANDIDATES], wanted, FEWEST_CITATIONS)
    first_year = max(min(int(sample.years.max(initial=0)), date.today().year) - RECENT_YEARS + 1, 1)
    recent = best_among(field.rows & rows_between(snapshot, "date", first_year * 10_000, _LAST_DAY), key)
    return KeyPapers(
        key_papers=key,
        recent_papers=recent,
        reviews=best_among(field.rows & find(snapshot, _REVIEWS), key + recent),
        with_references=chooser.own_lists,
        all_with_references=chooser.all_lists,
    )


class _Chooser:
    """Of papers that are cited alike, as new ones are, the most typical of the field come first."""

    def __init__(self, field: Field) -> None:
        self._snapshot, self._rows = field.snapshot, field.rows
        listing = with_reference_list(field.snapshot)
        self.own_lists, self.all_lists = len(listing & field.rows), len(listing)
        self._examples = ExampleSet(lowest_hashes(sample_of(field).pmids, _TYPICAL_FROM, seed=0))

    def best(self, candidates: Pmids, count: int, fewest: int = 0) -> list[KeyPaper]:
        if not len(candidates):
            return []
        snapshot = self._snapshot
        here, everywhere = times_cited(snapshot, candidates, self._rows), times_cited(snapshot, candidates)
        lift = here * float(self.all_lists) / np.maximum(everywhere * float(self.own_lists), 1)
        # A standard method is cited a few times as often here as elsewhere, and a field's own classic a
        # thousand times. The least weight keeps an order where the field is the whole index.
        scores = here * (np.log(np.maximum(lift, 1)) ** 3 + 0.01)
        order = np.lexsort((-self._typical.score(snapshot.features(Stream.DEFAULT, candidates)), -scores))
        order = order[here[order] >= fewest][:count]
        records = {record.pmid: record for record in snapshot.records(candidates[order])}
        return [
            KeyPaper(
                **vars(summarise(records.get(pmid) or Record(pmid))),
                cited_here=int(here[place]),
                cited_by=int(everywhere[place]),
                is_indexed=pmid in records,
            )
            for place, pmid in zip(order.tolist(), candidates[order].tolist(), strict=True)
        ]

    @cached_property
    def _typical(self) -> Weights:
        return first_stage.train(self._snapshot, self._examples, NO_EXAMPLES).weights
