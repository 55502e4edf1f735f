"""The order in which a screener meets a topic's unjudged records."""

from dataclasses import dataclass, field, replace
from zlib import crc32

import numpy as np

from indexer.errors import UserError
from indexer.pmids import Pmids, is_member, pmid_set
from indexer.query import Notice
from indexer.records.record import LOCAL_IDS, Record
from indexer.search import hits
from indexer.search.compile import compile_query
from indexer.snapshot.snapshot import Snapshot
from indexer.turns import pace
from medsift.examples import MAX_EXAMPLES, usable_texts
from medsift.library import Library
from medsift.searching.best_match import first_hits
from medsift.topics import scope
from medsift.topics.access import reading_topic
from medsift.topics.examples import text_records
from medsift.topics.judging import require_full_text_stage
from medsift.topics.records import topic_snapshot
from medsift.topics.requests import QueueRequest
from medsift.topics.scope import NO_IDS, Holdings, count_among, united
from medsift.topics.settings import ranking_options
from medsift.topics.store import dismissals, judgements, own_records, samples
from medsift.topics.store.judgements import Judged
from medsift.topics.store.topic import Topic
from ranker.ranking import rank as ranker
from ranker.ranking.rank import Ranking, RankOptions


@dataclass(kw_only=True)
class ReadingOrder:
    """With no record read yet. It runs: those that wait for a second vote, the ranked, and then the rest."""

    topic: Topic
    snapshot: Snapshot  # with the topic's own records
    examples: Judged
    count: int = 0  # of all the unjudged records
    ids: Pmids = field(default_factory=lambda: NO_IDS)
    waiting: int = 0  # how many of the first wait for a second vote
    ranking: Ranking | None = None
    notices: list[Notice] = field(default_factory=list)
    arrivals: Pmids = field(default_factory=lambda: NO_IDS)  # for the source `new`: all of its records

    def score(self, place: int) -> float | None:
        scores = self.ranking.scores if self.ranking else ()
        return float(scores[place - self.waiting]) if 0 <= place - self.waiting < len(scores) else None


def reading_order(
    library: Library, request: QueueRequest, *, second_votes_first: bool = True
) -> ReadingOrder:
    pace(heavy=request.limit != 0)  # many screeners' queues at once would hold up their judgements
    index, source, limit = library.snapshot(), request.source, request.limit
    with reading_topic(library, request.topic, request.by, at_length=True) as view:
        topic, holdings = view.topic, scope.holdings_of(index, view)
        done, waiting = judgements.screening_state(view, request.stage)
        order = ReadingOrder(topic=topic, snapshot=index, examples=judgements.examples(view))
        texts = text_records(view)
        if request.stage == "full_text":
            require_full_text_stage(view)
            sought = judgements.labelled(view, "abstract", "relevant")
            return _in_given_order(order, sought, done, request)
        if source == "sample":
            sample = samples.latest(view)
            drawn = holdings.merged.papers_of(np.array(sample.drawn if sample else (), np.uint32))
            drawn = drawn[np.sort(np.unique(drawn, return_index=True)[1])]
            return _in_given_order(order, drawn[~index.is_deleted(drawn)], done, request)
        read_arrivals = dismissals.read_arrivals(view) if source == "new" else NO_IDS
        # The tray's cleared references, for one, are in the topic but not up for screening.
        own = np.array(own_records.ids(view, texts=False) if not holdings.is_review else (), np.uint32)
        screener = view.judge
    if source != "new" or limit != 0:
        order.snapshot = topic_snapshot(library, topic.id)
    snapshot, query = order.snapshot, request.query if source == "search" else topic.settings.query
    if source == "new":
        has_subject = bool(query or len(order.examples.relevant) or texts)
        candidates: Pmids | None = _arrivals(index, topic, read_arrivals) if has_subject else NO_IDS
    elif source == "search":
        within = scope.fixed_scope(index, topic, holdings) if request.in_sources else None
        candidates = hits.matching_pmids(snapshot, query, within)
    else:
        # Members that are done with would only cost a copy of the hits.
        unjudged = holdings.members[~is_member(holdings.members, done)]
        candidates = _ranking_scope(index, topic, replace(holdings, members=unjudged))
    if query and limit != 0 and source != "new":
        key = ("topic notices", query, compile_query(snapshot, query).details)
        order.notices = snapshot.cached(key, lambda: compile_query(snapshot, query, check_hits=True).notices)

    waiting = waiting if source == "ranking" and second_votes_first else NO_IDS
    hidden = united(done, waiting, holdings.merged_pmids, own[~is_member(own, holdings.members)])
    if candidates is None:
        order.count = len(waiting) + snapshot.size - int(snapshot.contains(hidden).sum())
    else:
        order.count = len(waiting) + len(candidates) - count_among(hidden, candidates)
        order.arrivals = scope.without(candidates, hidden) if source == "new" else NO_IDS
    skipped = pmid_set(request.skip)
    first = _shuffled(waiting[~is_member(waiting, skipped)], screener)[:limit]
    order.ids, order.waiting = first, len(first)
    if len(first) != limit and order.count > len(waiting):
        rest = None if limit is None else limit - len(first)
        options = ranking_options(topic.settings, rest)
        if source == "search" or holdings.is_review or topic.settings.model == "default":
            # The candidates already keep to the dates. Only MScanner also draws its background from them.
            options = replace(options, first_date=None, last_date=None)
        ids = _best(order, texts, candidates, united(hidden, skipped), query, options)
        if source == "ranking" and len(ids) != rest and candidates is not None:
            unranked = holdings.members[~snapshot.contains(holdings.members)]
            unranked = unranked[~is_member(unranked, united(hidden, skipped, ids))]
            ids = np.concatenate((ids, unranked))[:rest]
        order.ids = np.concatenate((first, ids))
    return order


def _in_given_order(order: ReadingOrder, ids: Pmids, done: Pmids, request: QueueRequest) -> ReadingOrder:
    ids = ids[~is_member(ids, done)]
    return replace(order, count=len(ids), ids=ids[~is_member(ids, pmid_set(request.skip))][: request.limit])


def _ranking_scope(index: Snapshot, topic: Topic, holdings: Holdings) -> Pmids | None:
    if topic.settings.query or holdings.is_review:
        return scope.fixed_scope(index, topic, holdings)
    dated = scope.admitted(index, topic)
    return (
        dated
        if dated is None
        else scope.with_more(dated, holdings.members[holdings.members >= LOCAL_IDS.start])
    )


def _arrivals(index: Snapshot, topic: Topic, read: Pmids) -> Pmids:
    arrived = scope.without(index.arrivals(topic.read_up_to), read)
    found = scope.admitted(index, topic, arrived) if len(arrived) else None
    return arrived if found is None else found


def _shuffled(ids: Pmids, screener: str) -> Pmids:
    """The order tells nothing of the first votes, and sends each screener to another record."""
    return ids[np.argsort(ids * np.uint32(crc32(screener.encode()) | 1))]


def _best(
    order: ReadingOrder,
    texts: list[Record],
    candidates: Pmids | None,
    hidden: Pmids,
    query: str,
    options: RankOptions,
) -> Pmids:
    snapshot, examples, limit = order.snapshot, order.examples, options.limit
    texts = usable_texts(snapshot, texts)
    if texts or snapshot.contains(examples.relevant).any():
        if len(examples.relevant) + len(examples.irrelevant) > MAX_EXAMPLES:
            raise UserError(f"A ranking takes at most {MAX_EXAMPLES:,} examples.")
        order.ranking = ranker.rank(
            snapshot, examples.relevant, examples.irrelevant, options, candidates, hidden, texts=texts
        )
        return order.ranking.pmids
    if candidates is None:
        return NO_IDS
    # With nothing to learn from: the query's best matches, and then the highest ids.
    depth = None if limit is None else limit + len(hidden)
    best = first_hits(snapshot, query, depth).pmids if query else NO_IDS
    best = best[is_member(best, candidates)]
    others = candidates[::-1][: None if depth is None else depth + len(best)]
    ids = np.concatenate((best, others[~is_member(others, pmid_set(best))]))
    return ids[~is_member(ids, hidden)][:limit]
