"""The records that a topic is about: its query's hits and its sources' papers.

A query may have millions of hits, so small sets are looked up in the hits, and never the other way round.
"""

from dataclasses import dataclass

import numpy as np

from indexer.pmids import Pmids, is_member, pmid_set
from indexer.records.record import MAX_PMID
from indexer.search import hits
from indexer.search.compile import compile_query
from indexer.snapshot.snapshot import Snapshot
from medsift.library import Library
from medsift.ranking.requests import RankingOptions
from medsift.tasks import request_of
from medsift.topics.log.records import topic_snapshot
from medsift.topics.store import merges, sources
from medsift.topics.store.database import to_json
from medsift.topics.store.merges import Merged
from medsift.topics.store.topic import Topic, TopicSettings
from medsift.topics.store.view import View
from ranker.ranking.rank import RankOptions, dated_records

NO_IDS = pmid_set(())


@dataclass(frozen=True)
class Holdings:
    """What a topic's sources have brought."""

    members: Pmids
    merged: Merged
    is_review: bool

    @property
    def merged_pmids(self) -> Pmids:
        """The index has these, but someone found them to be copies of another."""
        return self.merged.records[self.merged.records <= MAX_PMID]


def holdings_of(snapshot: Snapshot, view: View) -> Holdings:
    key = (
        "topic holdings",
        view.id,
        merges.grouping(view),
        to_json(sources.every(view)),  # after a restore, other changes may have the same numbers
    )
    return snapshot.cached(
        key,
        lambda: Holdings(sources.members(view), merges.merged(view), sources.is_review(view)),
    )


def admitted(snapshot: Snapshot, topic: Topic, among: Pmids | None = None) -> Pmids | None:
    """The indexed records that the topic's query and dates admit, or `among` if it has neither."""
    options = ranking_options(topic.settings)
    dates = (options.first_date, options.last_date)
    if dates != (None, None):
        dated = snapshot.cached(("topic dates", dates), lambda: dated_records(snapshot, options))
        among = dated if among is None or dated is None else among[is_member(among, dated)]
    return hits.matching_pmids(snapshot, topic.settings.query, among) if topic.settings.query else among


def query_hits(snapshot: Snapshot, topic: Topic) -> Pmids | None:
    """Those that `admitted` gives, if the query is a source. Judging asks again after every few keys."""
    if not topic.settings.query or topic.settings.query_narrows:
        return None
    settings = topic.settings
    key = (
        "topic hits",
        compile_query(snapshot, settings.query).details,
        settings.from_date,
        settings.to_date,
    )
    return snapshot.cached(key, lambda: admitted(snapshot, topic))


def fixed_scope(library: Library, topic: Topic, holdings: Holdings) -> Pmids | None:
    """All that is to be screened, judged or not. None without a query or an unscreened source."""
    if topic.settings.query_narrows and topic.settings.query:
        return admitted(topic_snapshot(library, topic.id), topic, holdings.members)
    found = query_hits(library.snapshot(), topic)
    if found is None:
        return holdings.members if holdings.is_review else None
    if is_member(holdings.merged_pmids, found).any():
        found = without(found, holdings.merged_pmids)
    return with_more(found, holdings.members)


def with_more(many: Pmids, few: Pmids) -> Pmids:
    extra = few[~is_member(few, many)]
    return np.insert(many, np.searchsorted(many, extra), extra) if len(extra) else many


def without(many: Pmids, few: Pmids) -> Pmids:
    return np.delete(many, np.searchsorted(many, few[is_member(few, many)]))


def count_among(few: Pmids, many: Pmids) -> int:
    return int(is_member(few, many).sum())


def united(*parts: Pmids) -> Pmids:
    return pmid_set(np.concatenate(parts))


def ranking_options(settings: TopicSettings, limit: int | None = None) -> RankOptions:
    options = {"model": settings.model, "from_date": settings.from_date, "to_date": settings.to_date}
    return request_of(RankingOptions, options | {"limit": limit}).for_ranker()
