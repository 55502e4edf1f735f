"""How answers about judgements and the history are printed."""

from collections.abc import Iterator

from medsift.topics.log.undoing import ShownChange, ShownEntry
from medsift.topics.screening.conflicts import ConflictList
from medsift.topics.screening.team import TeamProgress
from medsift.topics.store.judgements import Judgement


def judgement_line(each: Judgement) -> str:
    label, second = each.label or each.undecided or "unjudged", each.full_text
    extras = [f"({each.reason})"] * bool(each.reason) + [f"[{tag}]" for tag in each.tags]
    extras += [f"Full text: {second.label} {second.reason}".strip()] if second else []
    extras += [f"Note: {' '.join(each.note.split())}"] * bool(each.note)
    extras += [f"{name}={' '.join(value.split())}" for name, value in each.fields.items()]
    lead = f"{each.judged_at[:10]:10}  {each.judge}  {each.id:>10} {label:<10}"
    return " ".join([lead, each.title[:80], *extras])


def conflict_lines(answer: ConflictList) -> Iterator[str]:
    yield f"{answer.count:,} to settle; {answer.waiting:,} wait for a second vote"
    for pair in answer.pairs:
        kappa = "undefined" if pair.kappa is None else f"{pair.kappa:.2f}"
        names = " and ".join(pair.screeners)
        yield f"{names}: {pair.agreement:.0%} agreement on {pair.records:,}, kappa {kappa}"
    for each in answer.results:
        votes = (f"{v.judge}: {v.label} {v.reason}".strip() for v in each.votes if v.stage == answer.stage)
        yield f"{each.id:>10} {each.title[:70]} ({'; '.join(votes)})"


def change_line(change: ShownChange) -> str:
    what = f"{change.size:,} records" * bool(change.size)
    if change.size == 1 and change.entries:
        said = (
            f"{_about(e)}: {' '.join(e.value.split()) or 'none'}"
            for e in change.entries
            if e.aspect not in ("study", "out")
        )
        what = f"{change.entries[0].id} {change.entries[0].title[:60]} ({'; '.join(said)})"
    parts = (change.made_at, change.made_by, "(undone)" * bool(change.undone_at), change.description, what)
    return f"{change.id:>6}  " + "  ".join(filter(None, parts))


def team_lines(answer: TeamProgress) -> Iterator[str]:
    for each in answer.stages:
        parts = {
            "with no vote": each.untouched,
            "wait for a second vote": each.waiting,
            "wait to be unblinded": each.shut,
            "wait for an arbiter": each.conflicts,
        }
        open_ones = "".join(f", {count:,} {what}" for what, count in parts.items() if count)
        name = "Full texts" if each.stage == "full_text" else "Titles and abstracts"
        yield f"{name}: {each.decided:,} of {each.papers:,} decided{open_ones}"
        for person in answer.people:
            awaited = f", and can give {n:,} a second vote" if (n := person.awaited[each.stage]) else ""
            yield f"  {person.name} ({person.role}) has judged {person.judged[each.stage]:,}{awaited}"


def _about(entry: ShownEntry) -> str:
    return entry.reason if entry.aspect == "field" else entry.aspect.replace("_", " ")
