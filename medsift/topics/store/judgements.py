"""What a topic now says about each paper, as far as a view shows it. `settling` is the only writer."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, get_args

import numpy as np
import orjson

from indexer.pmids import Pmids, is_member, pmid_set
from indexer.records.record import is_local
from indexer.text import fold
from medsift.references.reference import Label
from medsift.topics.store import merges, titles
from medsift.topics.store.database import Database, batches, to_json
from medsift.topics.store.topic import Stage
from medsift.topics.store.view import DECIDED, HIDDEN_ENTRY, SHOWN_ROWS, View

LABELS: tuple[Label, ...] = get_args(Label)
AnyLabel = Literal[Label, "not_retrieved"]
Undecided = Literal["waiting", "conflict"]  # in the topic's seat: one vote so far, or votes that differ
UNDECIDED: tuple[Undecided, ...] = get_args(Undecided)

_AT_STAGE = "FROM judgements WHERE topic = ? AND aspect = ? AND seat = ?"


@dataclass(kw_only=True, slots=True)
class Vote:
    stage: Stage
    label: AnyLabel
    reason: str
    judge: str
    judged_at: str
    agreed: bool  # it settles a conflict


@dataclass(kw_only=True)
class Judgement:
    id: int  # the PMID, or else the record's number within its topic
    pmid: int | None
    label: Label | None = None  # by title and abstract. None: unjudged, though it may have a note
    reason: str = ""
    note: str = ""
    tags: list[str] = field(default_factory=list)
    judge: str = ""
    judged_at: str = ""
    imported: bool = False  # brought in with a list, not read here
    title: str = ""  # as last seen in the index, so that it outlives a deletion
    full_text: Vote | None = None
    undecided: Undecided | None = None
    votes: list[Vote] = field(default_factory=list)  # of the screeners, where there are two


@dataclass(kw_only=True)
class Counts:
    relevant: int = 0
    irrelevant: int = 0
    maybe: int = 0
    seen: int = 0

    @property
    def total(self) -> int:
        return self.relevant + self.irrelevant + self.maybe + self.seen


@dataclass(frozen=True)
class Judged:
    """A topic's papers by label."""

    relevant: Pmids
    irrelevant: Pmids
    maybe: Pmids
    seen: Pmids

    @property
    def other(self) -> Pmids:
        """Judged, and so kept out of rankings, but no example either way."""
        return np.sort(np.concatenate((self.maybe, self.seen)))

    @property
    def all(self) -> Pmids:
        return np.sort(np.concatenate((self.relevant, self.irrelevant, self.maybe, self.seen)))


def pmid_of(record: int) -> int | None:
    return None if is_local(record) else record


def unjudged(record: int) -> Judgement:
    return Judgement(id=record, pmid=pmid_of(record))


def of_records(view: View, records: Iterable[int]) -> dict[int, Judgement]:
    """For those that have a label, a note or a tag. A duplicate gets the judgement of its paper."""
    found: dict[int, Judgement] = {}
    for batch in batches(map(int, records)):
        papers = merges.papers_of(view, batch)
        judged = of_papers(view, list(papers.values()))
        found |= {record: judged[paper] for record, paper in papers.items() if paper in judged}
    return found


def of_papers(view: View, papers: list[int]) -> dict[int, Judgement]:
    rows = view.db.execute(
        "SELECT j.record, j.aspect, j.seat, j.value, e.reason, e.judge, e.judged_at, e.imported, e.agreed "
        "FROM judgements j JOIN entries e ON e.id = j.entry WHERE j.topic = ? AND j.aspect != 'text' "
        "AND j.record IN (SELECT value FROM json_each(?))",
        (view.id, to_json(papers)),
    ).fetchall()
    found: dict[int, Judgement] = {}
    for record, aspect, seat, value, reason, judge, judged_at, imported, agreed in rows:
        is_shown, is_remark = seat == view.seat(aspect), aspect in ("note", "tag")
        if not is_shown and (is_remark or view.seat(aspect) != DECIDED):
            continue
        each = found.get(record) or found.setdefault(record, unjudged(record))
        if aspect == "note":
            each.note = value
        elif aspect == "tag":
            each.tags = orjson.loads(value)
        elif value in UNDECIDED:
            each.undecided = value
        else:
            vote = Vote(
                stage=aspect,
                label=value,
                reason=reason,
                judge=judge,
                judged_at=judged_at,
                agreed=bool(agreed),
            )
            if seat != DECIDED or agreed:
                each.votes.append(vote)
            if is_shown and aspect == "full_text":
                each.full_text = vote
            elif is_shown:
                each.label, each.reason, each.judge, each.judged_at = value, reason, judge, judged_at
                each.imported = bool(imported)
    for record, title in titles.of_records(view, list(found)).items():
        found[record].title = title
    return found


def matching(view: View, stage: Stage = "abstract", label: str = "", tag: str = "", text: str = "") -> Pmids:
    """The papers whose judgements match, latest first. `text` is in the title or note, or is the id."""
    return view.db.ids(
        f"""SELECT j.record FROM judgements j WHERE {SHOWN_ROWS} GROUP BY j.record
        HAVING (:label = '' OR max(j.aspect = :stage AND j.value = :label))
        AND (:stage = 'abstract' OR max(j.aspect = :stage))
        AND (:tag = '' OR max(CASE WHEN j.aspect = 'tag'
             THEN EXISTS (SELECT 1 FROM json_each(j.value) t WHERE fold(t.value) = :tag) END))
        AND (:text = '' OR CAST(j.record AS TEXT) = :text OR instr(fold({titles.of("j.record")}), :text)
             OR max(CASE WHEN j.aspect = 'note' THEN instr(fold(j.value), :text) END))
        ORDER BY max(j.entry) DESC""",
        view.values | {"stage": stage, "label": label, "tag": fold(tag), "text": fold(text)},
    )


def every(view: View) -> Pmids:
    """The papers with a label, a note or a tag."""
    return pmid_set(view.db.ids(f"SELECT j.record FROM judgements j WHERE {SHOWN_ROWS}", view.values))


def labelled(view: View, stage: Stage, *labels: str) -> Pmids:
    """The papers with any of these labels, or with any at all."""
    wanted = " AND value IN (SELECT value FROM json_each(?))" if labels else ""
    values = (view.id, stage, view.seat(stage), *([to_json(labels)] if labels else []))
    return np.sort(view.db.ids(f"SELECT record {_AT_STAGE}{wanted}", values))


def counts(view: View) -> Counts:
    query, seat = f"SELECT count(*) {_AT_STAGE} AND value = ?", view.seat("abstract")
    return Counts(**{label: view.db.value(query, (view.id, "abstract", seat, label)) for label in LABELS})


def judged(view: View) -> Judged:
    return Judged(*(labelled(view, "abstract", label) for label in LABELS))


def examples(view: View) -> Judged:
    """What a ranking may learn from: the decisions, and this screener's own votes where there is none."""
    decided = judged(view)
    if view.seat("abstract") == view.own.seat("abstract"):
        return decided
    closed, own = decided.all, vars(judged(view.own))
    parts = (np.concatenate((ids, own[n][~is_member(own[n], closed)])) for n, ids in vars(decided).items())
    return Judged(*map(np.sort, parts))


def screening_state(view: View, stage: Stage) -> tuple[Pmids, Pmids]:
    """The papers that need nothing more from this judge, and those that wait for their second vote.

    Neither tells how anyone voted, so both may steer a blind screener's queue.
    """
    own = labelled(view.own, stage)
    if not view.is_double:
        return own, own[:0]
    query, values = f"SELECT record {_AT_STAGE} AND value", (view.id, stage, DECIDED)
    waiting = np.sort(view.db.ids(f"{query} = 'waiting'", values))
    closed = view.db.ids(f"{query} != 'waiting'", values)
    return pmid_set(np.concatenate((own, closed))), waiting[~is_member(waiting, own)]


def votes(view: View, stage: Stage) -> list[tuple[int, str, str]]:
    """Each screener's label for each paper."""
    view.require_sight("Comparing the screeners", stage)
    query = "SELECT record, seat, value FROM judgements WHERE topic = ? AND aspect = ? AND seat != ?"
    return view.db.execute(query, (view.id, stage, DECIDED)).fetchall()


def reading_order(view: View) -> Pmids:
    """The papers that were judged here, not imported, in the order first read."""
    query = f"SELECT record {_AT_STAGE} AND first_read IS NOT NULL ORDER BY first_read"
    return view.db.ids(query, (view.id, "abstract", view.seat("abstract")))


def exclusion_reasons(view: View, stage: Stage) -> dict[int, list[str]]:
    """Of the excluded papers that have any. By title and abstract, tags stand in for a reason."""
    rows = view.db.execute(
        """SELECT j.record, e.reason, t.value FROM judgements j JOIN entries e ON e.id = j.entry
        LEFT JOIN judgements t ON :stage = 'abstract'
            AND (t.topic, t.record, t.aspect, t.seat) = (j.topic, j.record, 'tag', :remarks)
        WHERE (j.topic, j.aspect, j.seat, j.value) = (:topic, :stage, :seat, 'irrelevant')
        AND (e.reason != '' OR t.value IS NOT NULL)""",
        view.values | {"stage": stage, "seat": view.seat(stage)},
    )
    return {record: [reason] if reason else orjson.loads(tags) for record, reason, tags in rows}


def tags_used(view: View) -> list[str]:
    """In the order of their first use."""
    rows = view.db.execute(
        "SELECT e.value FROM entries e INDEXED BY entries_of_tags WHERE e.topic = :topic "
        f"AND e.aspect = 'tag' AND NOT {HIDDEN_ENTRY} GROUP BY e.value ORDER BY min(e.id)",
        view.values,
    )
    return [tag for (tag,) in rows]


def texts(view: View) -> list[int]:
    """The ids of the texts that serve as examples, latest first."""
    return view.db.ids(f"SELECT record {_AT_STAGE} ORDER BY entry DESC", (view.id, "text", DECIDED)).tolist()


def of_everyone(db: Database, topic: int | None) -> Pmids:
    """Every record that a topic holds, or that any does, with no word of who judged it or how."""
    query = """SELECT record FROM judgements WHERE ?1 IS NULL OR topic = ?1
        UNION SELECT paper FROM merged WHERE ?1 IS NULL OR topic = ?1
        UNION SELECT record FROM standing c JOIN sightings ON change = c.id
        WHERE (?1 IS NULL OR topic = ?1) AND json_extract(source, '$.unscreened') AND record"""
    return pmid_set(db.ids(query, (topic,)))
