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
from medsift.topics.log.access import reading_topic
from medsift.topics.log.examples import text_records
from medsift.topics.log.records import topic_snapshot
from medsift.topics.screening import scope
from medsift.topics.screening.arrivals import in_week, unread
from medsift.topics.screening.judging import require_full_text_stage
from medsift.topics.screening.requests import QueueRequest
from medsift.topics.screening.scope import NO_IDS, Holdings, count_among, ranking_options, united
from medsift.topics.store import dismissals, documents, judgements, merges, own_records, samples
from medsift.topics.store.documents import Watch
from medsift.topics.store.judgements import Judged
from medsift.topics.store.topic import Topic
from medsift.topics.store.view import View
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

    def at(self, places: np.ndarray) -> "ReadingOrder":
        """Only the records at these places. Any that wait for a second vote must still come first."""
        order = replace(self, ids=self.ids[places], waiting=int((places < self.waiting).sum()))
        if self.ranking:
            ranked = places[(places >= self.waiting) & (places < self.waiting + len(self.ranking.pmids))]
            scores = self.ranking.scores[ranked - self.waiting]
            order.ranking = replace(self.ranking, pmids=self.ids[ranked], scores=scores)
        return order


@dataclass(frozen=True, kw_only=True)
class _Desk:
    """What every queue by title and abstract starts from."""

    topic: Topic
    screener: str
    holdings: Holdings
    examples: Judged
    texts: list[Record]
    done: Pmids  # they need nothing more from this screener
    waiting: Pmids  # for this screener's second vote
    set_aside: Pmids  # in the topic, but never up for screening: copies, and the tray's cleared references


def ranking_queue(
    library: Library, request: QueueRequest, *, second_votes_first: bool = True
) -> ReadingOrder:
    """All that is to be screened: the sources' papers, the query's hits, or else the whole index."""
    desk = _desk(library, request)
    members = desk.holdings.members
    # Members that are done with would only cost a copy of the hits.
    unjudged = replace(desk.holdings, members=members[~is_member(members, desk.done)])
    snapshot = topic_snapshot(library, desk.topic.id)
    candidates = _ranking_scope(library, desk.topic, unjudged)
    desk = desk if second_votes_first else replace(desk, waiting=NO_IDS)
    order = _ranked(snapshot, desk, candidates, desk.topic.settings.query, request)
    if candidates is not None and len(order.ids) != request.limit:
        unranked = unjudged.members[~snapshot.contains(unjudged.members)]
        unranked = unranked[is_member(unranked, candidates)]
        unranked = unranked[~is_member(unranked, united(desk.waiting, pmid_set(request.skip), order.ids))]
        order.ids = np.concatenate((order.ids, unranked))[: request.limit]
    return order


def search_queue(library: Library, request: QueueRequest) -> ReadingOrder:
    desk = replace(_desk(library, request), waiting=NO_IDS)
    snapshot = topic_snapshot(library, desk.topic.id)
    within = scope.fixed_scope(library, desk.topic, desk.holdings) if request.in_sources else None
    candidates = hits.matching_pmids(snapshot, request.query, within)
    return _ranked(snapshot, desk, candidates, request.query, request)


def arrivals_queue(library: Library, request: QueueRequest) -> ReadingOrder:
    desk, index = replace(_desk(library, request), waiting=NO_IDS), library.snapshot()
    with reading_topic(library, desk.topic.id, request.by) as view:
        read, watch = dismissals.read_arrivals(view), documents.get(view, Watch)
    query = desk.topic.settings.query
    has_subject = query or len(desk.examples.relevant) or desk.texts
    if request.week:
        arrivals = in_week(index, desk.topic, request.week)
    else:
        arrivals = unread(index, desk.topic, watch, read) if has_subject else NO_IDS
    snapshot = index if request.limit == 0 else topic_snapshot(library, desk.topic.id)
    order = _ranked(snapshot, desk, arrivals, query, request)
    return replace(order, arrivals=scope.without(arrivals, united(desk.done, desk.set_aside)), notices=[])


def sample_queue(library: Library, request: QueueRequest) -> ReadingOrder:
    """In the order drawn."""
    index = library.snapshot()
    with reading_topic(library, request.topic, request.by, at_length=True) as view:
        sample = samples.latest(view)
        drawn = merges.merged(view).papers_of(np.array(sample.drawn if sample else (), np.uint32))
        drawn = drawn[np.sort(np.unique(drawn, return_index=True)[1])]
        done, _ = judgements.screening_state(view, "abstract")
        return _in_given_order(index, view, drawn[~index.is_deleted(drawn)], done, request)


def full_text_queue(library: Library, request: QueueRequest) -> ReadingOrder:
    with reading_topic(library, request.topic, request.by, at_length=True) as view:
        require_full_text_stage(view)
        done, waiting = judgements.screening_state(view, "full_text")
        sought = judgements.sought(view)
        second_votes_first = sought[np.argsort(~is_member(sought, waiting), kind="stable")]
        return _in_given_order(library.snapshot(), view, second_votes_first, done, request)


def _desk(library: Library, request: QueueRequest) -> _Desk:
    pace(heavy=request.limit != 0)  # many screeners' queues at once would hold up their judgements
    with reading_topic(library, request.topic, request.by, at_length=True) as view:
        holdings = scope.holdings_of(library.snapshot(), view)
        done, waiting = judgements.screening_state(view, "abstract")
        own = np.array(() if holdings.is_review else own_records.ids(view, texts=False), np.uint32)
        return _Desk(
            topic=view.topic,
            screener=view.judge,
            holdings=holdings,
            examples=judgements.examples(view),
            texts=text_records(view),
            done=done,
            waiting=waiting,
            set_aside=united(holdings.merged_pmids, own[~is_member(own, holdings.members)]),
        )


def _ranked(
    snapshot: Snapshot, desk: _Desk, candidates: Pmids | None, query: str, request: QueueRequest
) -> ReadingOrder:
    """Those that wait for a second vote, and then the best candidates. None stands for every record."""
    order, limit = ReadingOrder(topic=desk.topic, snapshot=snapshot, examples=desk.examples), request.limit
    if query and limit != 0:
        key = ("topic notices", query, compile_query(snapshot, query).details)
        order.notices = snapshot.cached(key, lambda: compile_query(snapshot, query, check_hits=True).notices)
    hidden, skipped = united(desk.done, desk.waiting, desk.set_aside), pmid_set(request.skip)
    if candidates is None:
        others = snapshot.size - int(snapshot.contains(hidden).sum())
    else:
        others = len(candidates) - count_among(hidden, candidates)
    first = _shuffled(desk.waiting[~is_member(desk.waiting, skipped)], desk.screener)[:limit]
    order.count, order.ids, order.waiting = len(desk.waiting) + others, first, len(first)
    if len(first) != limit and others:
        settings = desk.topic.settings
        options = ranking_options(settings, None if limit is None else limit - len(first))
        if request.source == "search" or desk.holdings.is_review or settings.model == "default":
            # The candidates already keep to the dates. Only MScanner also draws its background from them.
            options = replace(options, first_date=None, last_date=None)
        best = _best(order, desk.texts, candidates, united(hidden, skipped), query, options)
        order.ids = np.concatenate((first, best))
    return order


def _in_given_order(
    index: Snapshot, view: View, ids: Pmids, done: Pmids, request: QueueRequest
) -> ReadingOrder:
    ids = ids[~is_member(ids, done)]
    listed = ids[~is_member(ids, pmid_set(request.skip))][: request.limit]
    return ReadingOrder(
        topic=view.topic, snapshot=index, examples=judgements.examples(view), count=len(ids), ids=listed
    )


def _ranking_scope(library: Library, topic: Topic, holdings: Holdings) -> Pmids | None:
    if topic.settings.query or holdings.is_review:
        return scope.fixed_scope(library, topic, holdings)
    dated = scope.admitted(library.snapshot(), topic)
    return (
        dated
        if dated is None
        else scope.with_more(dated, holdings.members[holdings.members >= LOCAL_IDS.start])
    )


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
