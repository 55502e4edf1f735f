"""Which arrivals are new to a topic, and the weeks in which they came."""

from datetime import date, datetime, time, timedelta

import numpy as np

from indexer.pmids import Pmids, is_member, pmid_set
from indexer.search import hits
from indexer.snapshot.snapshot import Snapshot
from medsift.topics.screening.scope import NO_IDS, admitted, united, without
from medsift.topics.store.documents import Watch
from medsift.topics.store.topic import Topic

WATCHED_FOR = 366 * 86_400_000  # milliseconds after its arrival in which a record may come to match


def unread(index: Snapshot, topic: Topic, watch: Watch, read: Pmids) -> Pmids:
    """What has arrived since the topic's mark, and what came earlier but has matched its query only since."""
    fresh = _admitted(index, topic, index.arrivals(topic.read_up_to))
    late = matched_late(index, topic, watch)
    return without(united(fresh, late) if len(late) else fresh, read)


def matched_late(index: Snapshot, topic: Topic, watch: Watch) -> Pmids:
    if not watch.query:
        return NO_IDS
    late = _admitted(index, topic, without(_watched(index, watch, topic.read_up_to), pmid_set(watch.matched)))
    if len(late) and watch.query != topic.settings.query:  # a wider query does not make old news new
        return hits.matching_pmids(index, watch.query, late)
    return late


def watch_after_mark(index: Snapshot, topic: Topic, watch: Watch, mark: int) -> Watch:
    """For moving the topic's mark forwards. Those that matched late stay new until they are read."""
    if not topic.settings.query:
        return Watch()
    since = max(watch.since if watch.query else topic.read_up_to, mark - WATCHED_FOR)
    matched = _admitted(index, topic, _watched(index, Watch(since=since), mark))
    return Watch(
        query=topic.settings.query,
        since=since,
        matched=without(matched, matched_late(index, topic, watch)).tolist(),
    )


def monday_of(day: date) -> date:
    return day - timedelta(days=day.weekday())


def week_stamps(day: date) -> tuple[int, int]:
    """Of the start of this day's week and of the next, by the server's clock."""
    first, last = (datetime.combine(monday_of(day) + timedelta(days=days), time()) for days in (0, 7))
    return int(first.timestamp() * 1000), int(last.timestamp() * 1000)


def of_week(index: Snapshot, ids: Pmids, day: date) -> Pmids:
    first, last = week_stamps(day)
    ids = ids[index.contains(ids)]
    stamps = index.arrival_stamps(ids)
    return ids[(first <= stamps) & (stamps < last)]


def in_week(index: Snapshot, topic: Topic, day: date) -> Pmids:
    """All that arrived for the topic in this day's week, whether or not it has been read."""
    return of_week(index, since_creation(index, topic, week_stamps(day)[0] - 1), day)


def since_creation(index: Snapshot, topic: Topic, after: int = 0) -> Pmids:
    """With the rest of the week in which the topic was made."""
    if topic.created_at:
        after = max(after, week_stamps(datetime.fromisoformat(topic.created_at).astimezone().date())[0] - 1)
    return _admitted(index, topic, index.arrivals(after))


def _watched(index: Snapshot, watch: Watch, mark: int) -> Pmids:
    arrived = index.arrivals(watch.since) if watch.since < mark else NO_IDS
    return np.compress(~is_member(arrived, index.arrivals(mark)), arrived)


def _admitted(index: Snapshot, topic: Topic, arrived: Pmids) -> Pmids:
    found = admitted(index, topic, arrived) if len(arrived) else None
    return arrived if found is None else found
