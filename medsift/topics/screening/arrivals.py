"""Which arrivals are new to a topic, and the weeks in which they came."""

from datetime import date, datetime, time, timedelta

from indexer.pmids import Pmids, pmid_set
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
    if watch.since is None:
        return NO_IDS
    watched = _between(index, watch.since, topic.read_up_to)
    return _admitted(index, topic, without(watched, pmid_set(watch.matched)))


def watch_after_mark(index: Snapshot, topic: Topic, watch: Watch, mark: int, still_new: Pmids) -> Watch:
    """For moving the mark forwards. All that the topic admits up to it is read, but for `still_new`."""
    since = max(topic.read_up_to if watch.since is None else watch.since, mark - WATCHED_FOR)
    watched = _between(index, since, mark)
    matched = without(_admitted(index, topic, watched), still_new)
    return Watch(since=since, matched=matched.tolist()) if len(matched) < len(watched) else Watch()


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


def _between(index: Snapshot, since: int, mark: int) -> Pmids:
    return without(index.arrivals(since), index.arrivals(mark)) if since < mark else NO_IDS


def _admitted(index: Snapshot, topic: Topic, arrived: Pmids) -> Pmids:
    found = admitted(index, topic, arrived) if len(arrived) else None
    return arrived if found is None else found
