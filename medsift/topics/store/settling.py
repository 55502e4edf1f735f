"""Working out each paper's judgements from the entries that stand. It may be repeated at any time."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from medsift.topics.store import merges, remarks, sources
from medsift.topics.store.database import to_json
from medsift.topics.store.deciding import Logged, decide, logs_of
from medsift.topics.store.topic import STAGES
from medsift.topics.store.view import DECIDED, EARLY, NEVER, View


class _Row(NamedTuple):
    aspect: str
    seat: str
    value: str
    entry: int
    first_read: int | None = None
    opened: int = 0  # the change at which the paper opened by title and abstract
    opened_late: int = 0  # and by full text, if the row waits for that too


def settle(view: View, records: Iterable[int]) -> None:
    for batch in view.db.in_steps(records):
        with view.db.step():
            _settle(view, batch)


def settle_all(view: View) -> None:
    query = "SELECT record FROM entries WHERE topic = ?1 UNION SELECT record FROM judgements WHERE topic = ?1"
    settle(view, view.db.ids(query, (view.id,)).tolist())


def is_unsettled(view: View) -> bool:
    """Whether a long job has yet to bring the judgements into line with the log."""
    return bool(view.db.value("SELECT unsettled FROM topics WHERE id = ?", (view.id,)))


def mark_unsettled(view: View, unsettled: bool = True) -> None:
    view.db.write_all("UPDATE topics SET unsettled = ? WHERE id = ?", [(unsettled, view.id)])


def taken_out(view: View) -> list[int]:
    """The records that were ever taken out with a source. Any change of sources may bring them back."""
    query = "SELECT record FROM entries INDEXED BY entries_taken_out WHERE topic = ? AND aspect = 'out'"
    return view.db.ids(query, (view.id,)).tolist()


def _settle(view: View, records: list[int]) -> None:
    papers = list(set(merges.papers_of(view, records).values()))
    logs = logs_of(view, papers)
    out = {paper for paper, log in logs.items() if _was_taken_out(log)}
    out -= set(sources.members(view).tolist()) if out else set()
    view.db.execute(
        "DELETE FROM judgements WHERE topic = ? AND record IN (SELECT value FROM json_each(?))",
        (view.id, to_json(list(merges.copies_of(view, papers)))),
    )
    view.db.executemany(
        "INSERT INTO judgements VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            (view.id, paper, *row)
            for paper, log in logs.items()
            if paper not in out
            for row in _rows(view, log)
        ),
    )


def _was_taken_out(logs: dict[str, list[Logged]]) -> bool:
    """With every copy that is judged, and not judged or noted since."""
    if "out" not in logs or logs["out"][-1].id < max(log[-1].id for log in logs.values()):
        return False
    return {e.record for e in logs["out"]} >= {e.record for e in logs.get("abstract", ()) if e.value}


def _rows(view: View, logs: dict[str, list[Logged]]) -> Iterator[_Row]:
    decisions = {s: d for s in STAGES if s in logs and (d := decide(logs[s], is_tray=view.topic.is_tray))}
    opened, opened_late = (decisions[stage].opened if stage in decisions else NEVER for stage in STAGES)
    for stage, decision in decisions.items():
        gate, log = (opened, opened_late * (stage == "full_text")), logs[stage]
        yield _Row(stage, DECIDED, decision.value, decision.entry.id, _first_read(log), *gate)
        for judge, vote in decision.votes.items() if view.is_double else ():
            own = [entry for entry in log if entry.judge == judge]
            yield _Row(stage, judge, vote.value, vote.id, _first_read(own), *gate)
    for aspect in logs.keys() & remarks.ASPECTS:
        yield from _remark_rows(view, aspect, logs[aspect], opened, opened_late)
    for aspect in logs.keys() & ("text", "study"):
        if (last := logs[aspect][-1]).value:
            yield _Row(aspect, DECIDED, last.value, last.id)


def _remark_rows(view: View, aspect: str, log: list[Logged], opened: int, opened_late: int) -> Iterator[_Row]:
    said = remarks.by_judge(aspect, log)
    if not view.is_double:
        yield from [_Row(aspect, DECIDED, remarks.together(aspect, said), log[-1].id)] * bool(said)
        return
    late = {entry.judge for entry in log if entry.late}
    last = {entry.judge: entry.id for entry in log}
    for judge, value in said.items():
        yield _Row(aspect, judge, value, last[judge], None, opened, opened_late * (judge in late))
    early = [entry for entry in log if not entry.late]
    last = {entry.judge: entry.id for entry in early}
    for judge, value in remarks.by_judge(aspect, early).items() if late else ():
        if judge in late:
            yield _Row(EARLY + aspect, judge, value, last[judge], None, opened, opened_late)


def _first_read(log: Sequence[Logged]) -> int | None:
    first = next(entry for entry in log if entry.value)
    return None if first.imported else first.id
