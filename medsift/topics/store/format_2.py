"""Carrying over a log of format 1 or 2, in which today's settings and not each entry held the rule."""

from collections import defaultdict
from dataclasses import replace

from medsift.topics.store import history, merges, settling
from medsift.topics.store.catalogue import Catalogue
from medsift.topics.store.database import Database, batches
from medsift.topics.store.deciding import Logged, decide, logs_of, most_inclusive
from medsift.topics.store.history import Entry
from medsift.topics.store.topic import STAGES, Stage, Topic, stored_topics
from medsift.topics.store.view import DECIDED, View

# How the history told of each change of blindness, and the stages that were then shut.
_BLINDNESS = {"Screeners are blind": STAGES, "full texts are blind": STAGES[1:], "Unblinded": ()}


def carry_over(db: Database) -> None:
    """A topic whose settings are damaged keeps its log as it is."""
    trays = [
        Topic(id=n, name="tray") for (n,) in db.execute("SELECT id FROM topics WHERE id <= 0").fetchall()
    ]
    for topic in trays + stored_topics(db)[0]:
        view = View(Catalogue(db), topic, "medsift")
        view = replace(view, topic=give_rules(view))
        if not topic.is_tray:
            view.catalogue.update(view.topic)
        settling.settle_all(view)


def give_rules(view: View) -> Topic:
    """So that every decision comes out as before. Returns the topic, with when its conflicts were shut."""
    shut_since, full_texts_from = _blindness(view)
    with view.db.step():
        view.db.execute(
            """UPDATE entries SET alone = NOT ?2,
            late = ?2 AND aspect IN ('note', 'tag', 'untag') AND change > ?3 WHERE topic = ?1""",
            (view.id, view.is_double, full_texts_from if view.topic.settings.stages == 2 else 2**53),
        )
    change = history.new_change(view, "Kept the judgements of merged papers")
    for papers in batches(sorted(set(merges.merged(view).papers.tolist()))):
        for logs in logs_of(view, papers).values():
            change.entries += [entry for s in STAGES if s in logs for entry in _as_before(view, logs[s])]
    if change.entries:
        history.append(view, change)
    return replace(view.topic, shut_since=shut_since)


def _blindness(view: View) -> tuple[dict[Stage, int], int]:
    """When each stage was last shut, and when the full texts could first be assessed."""
    shut_since: dict[Stage, int] = {}
    opened: list[int] = []
    query = "SELECT id, description FROM changes WHERE topic = ? AND NOT size AND source IS NULL ORDER BY id"
    for number, description in view.db.execute(query, (view.id,)).fetchall():
        for stages in [stages for words, stages in _BLINDNESS.items() if words in description][:1]:
            # The first time, earlier judgements became hidden votes.
            shut_since = {stage: shut_since.get(stage, number * bool(opened)) for stage in stages}
            opened += [number] * ("abstract" not in stages)
    return shut_since, min(opened, default=2**53 if view.topic.settings.shuts("abstract") else 0)


def _as_before(view: View, log: list[Logged]) -> list[Entry]:
    """Of copies that differed, the most inclusive stood in each seat. Now they would be a conflict."""
    now = decide(log, is_tray=view.topic.is_tray)
    if not now or len({entry.record for entry in log}) == 1:
        return []
    seats: dict[str, list[Logged]] = defaultdict(list)
    for entry in log:
        seats[entry.judge if view.is_double and not entry.agreed else DECIDED].append(entry)
    stood = [
        most_inclusive({e.record: e for e in entries if e.agreed or not entries[-1].agreed}.values())
        for entries in seats.values()
    ]
    before = decide([entry._replace(record=0) for entry in stood])
    if before and (before.value, before.entry.reason) == (now.value, now.entry.reason):
        return []
    return [history.restated(entry, record) for record in sorted({e.record for e in log}) for entry in stood]
