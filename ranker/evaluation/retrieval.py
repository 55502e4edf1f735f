"""The thesis's retrieval test: learn from earlier examples, and seek the later ones among later records."""

from dataclasses import dataclass, replace

import numpy as np

from indexer.errors import UserError
from indexer.pmids import Pmids, is_member
from indexer.records.dates import iso_date
from indexer.snapshot.snapshot import Snapshot
from ranker.evaluation.held_out import DEPTH
from ranker.ranking.rank import LAST_DATE, RankOptions, rank

MAX_DEPTH = 1_000_000
_POINTS = 200


@dataclass
class AtRank:
    rank: int
    found: int
    precision: float
    recall: float


@dataclass
class QueryResult:
    """A query's hits have no order, so its precision is level and its recall grows evenly."""

    query: str
    whole: AtRank  # having read all its hits
    ranking: AtRank | None  # the ranking, having read as many; None past MAX_DEPTH
    rank_to_match: int | None  # where the ranking has found as many, if it does within the depth


@dataclass
class Retrieval:
    split_date: str
    trained_on: int
    sought: int
    unused: int  # examples with no date, or one after the end
    records: int  # in the later period
    by_rank: list[AtRank]
    query: QueryResult | None


def retrieval_test(
    snapshot: Snapshot,
    examples: Pmids,
    irrelevant: Pmids,
    options: RankOptions,
    query: tuple[str, Pmids] | None = None,
) -> Retrieval:
    """The later period is the date range of `options`. `query` is a query's text and its hits."""
    split, column = options.first_date or 0, options.date_column
    later = snapshot.dated(split, options.last_date or LAST_DATE, column)

    def earlier(pmids: Pmids) -> Pmids:
        dates = snapshot.dates(pmids, column)
        return pmids[(dates > 0) & (dates < split)]

    training, sought = earlier(examples), examples[is_member(examples, later)]
    if not len(training) or not len(sought):
        raise UserError(
            f"The retrieval test needs examples on both sides of {iso_date(split)}, but {len(training):,} "
            f"are before it and {len(sought):,} after. {date_range(snapshot.dates(examples, column))}"
        )
    hits = later[:0] if query is None else query[1][is_member(query[1], later)]
    depth = min(max(DEPTH, len(hits)), MAX_DEPTH)
    ranking = rank(snapshot, training, earlier(irrelevant), replace(options, limit=depth))
    found = np.concatenate([[0], np.cumsum(is_member(ranking.pmids, sought))])

    def at(place: int, count: int) -> AtRank:
        return AtRank(place, count, count / place if place else 0.0, count / len(sought))

    last = len(ranking.pmids)
    places = {*np.geomspace(1, last, _POINTS).round().astype(int).tolist(), *(10**n for n in range(7))}
    result = None
    if query is not None:
        matched = int(is_member(sought, hits).sum())
        same_effort = at(len(hits), int(found[len(hits)])) if len(hits) <= last else None
        to_match = int(np.searchsorted(found, matched)) if found[-1] >= matched else None
        result = QueryResult(query[0], at(len(hits), matched), same_effort, to_match)
    return Retrieval(
        iso_date(split) or "",
        len(training),
        len(sought),
        len(examples) - len(training) - len(sought),
        len(later),
        [at(place, int(found[place])) for place in sorted(places) if place <= last],
        result,
    )


def date_range(dates: np.ndarray) -> str:
    """A sentence that helps the user choose a date."""
    known = dates[dates > 0]
    if not len(known):
        return "None of the examples has a date."
    return f"The examples run from {iso_date(int(known.min()))} to {iso_date(int(known.max()))}."
