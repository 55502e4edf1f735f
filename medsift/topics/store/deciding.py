"""From a paper's labels at one stage to its decision.

Each label keeps the rule under which it was given: `alone` if one judgement decided, `agreed` if it settles a
conflict, and otherwise one vote of two. So no later setting alters a decision. Each copy of a merged paper
keeps its own labels, and copies that differ are a conflict.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from medsift.topics.store import merges
from medsift.topics.store.database import to_json
from medsift.topics.store.view import DECIDED, NEVER, View

BY_INCLUSION = ("", "irrelevant", "seen", "not_retrieved", "maybe", "relevant")
VERDICTS = ("relevant", "irrelevant", "not_retrieved")


class Logged(NamedTuple):
    id: int
    change: int
    record: int
    aspect: str
    value: str
    reason: str
    judge: str
    judged_at: str
    imported: bool
    agreed: bool
    alone: bool
    late: bool


class Decision(NamedTuple):
    value: str  # a label, `waiting` or `conflict`
    entry: Logged
    opened: int  # the change with which its votes were in
    votes: dict[str, Logged]  # by screener
    opinions: list[Logged]  # all that count: on each copy its settlement, or else its votes


def logs_of(view: View, papers: list[int]) -> dict[int, dict[str, list[Logged]]]:
    """The entries that stand, by paper and aspect, oldest first."""
    copies = merges.copies_of(view, papers)
    rows = view.db.execute(
        """SELECT e.id, change, record, aspect, value, reason, judge, judged_at, imported, agreed, alone, late
        FROM entries e INDEXED BY entries_of_record CROSS JOIN standing c ON c.id = e.change
        WHERE e.topic = ? AND record IN (SELECT value FROM json_each(?)) ORDER BY e.change, e.id""",
        (view.id, to_json(list(copies))),
    )
    logs: dict[int, dict[str, list[Logged]]] = defaultdict(dict)
    for entry in map(Logged._make, rows):
        aspect = "tag" if entry.aspect == "untag" else entry.aspect
        logs[copies[entry.record]].setdefault(aspect, []).append(entry)
    return logs


def decide(log: Sequence[Logged], *, is_tray: bool = False) -> Decision | None:
    """None if the labels come to nothing. A tray has no conflicts: there the most inclusive copy stands."""
    copies: dict[int, dict[str, Logged]] = defaultdict(dict)
    for entry in log:
        if entry.alone:
            copies[entry.record].clear()
        copies[entry.record][DECIDED if entry.agreed else entry.judge] = entry
    standing = [[entry for entry in seats.values() if entry.value] for seats in copies.values()]
    opinions = [e for entries in standing for e in [e for e in entries if e.agreed] or entries]
    if not opinions:
        return None
    cast = sorted((e for entries in standing for e in entries if not e.agreed), key=_inclusion)
    votes = {entry.judge: entry for entry in cast}
    if are_final := all(map(_is_final, opinions)):  # then maybe and seen give way to a verdict
        verdicts = [entry for entry in opinions if entry.value in VERDICTS and not is_tray]
        opinions = verdicts or [most_inclusive(opinions)]
    if len(votes) < 2 and not any(map(_is_final, opinions)):
        return Decision("waiting", most_inclusive(opinions), NEVER, votes, opinions)
    last = max(opinions, key=lambda entry: (entry.agreed, bool(entry.reason), entry.id))
    # A flow diagram needs one reason for each excluded full text, so there the reasons must agree too.
    said = {(e.value, e.reason.casefold() * (e.aspect == "full_text")) for e in opinions}
    is_decided = len(said) == 1 and (are_final or last.value in VERDICTS)
    return Decision(last.value if is_decided else "conflict", last, _opened(log), votes, opinions)


def most_inclusive(entries: Iterable[Logged]) -> Logged:
    return max(entries, key=_inclusion)


def _inclusion(entry: Logged) -> tuple[int, int]:
    return BY_INCLUSION.index(entry.value), entry.id


def _is_final(entry: Logged) -> bool:
    return entry.alone or entry.agreed


def _opened(log: Sequence[Logged]) -> int:
    judges = set()
    for entry in log:
        judges |= {entry.judge} if entry.value else set()
        if len(judges) > 1 or (entry.value and _is_final(entry)):
            return entry.change
    return NEVER
