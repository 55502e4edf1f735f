"""What a topic now says about each paper, as far as a view shows it. `settling` is the only writer."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

import numpy as np
import orjson

from indexer.pmids import Pmids, is_member, pmid_set
from indexer.records.record import is_local
from indexer.text import fold
from medsift.references.reference import Label
from medsift.topics.store import merges, remarks, titles
from medsift.topics.store.database import Database, batches, to_json
from medsift.topics.store.deciding import Logged, decide, logs_of
from medsift.topics.store.topic import STAGES, Stage
from medsift.topics.store.view import (
    DECIDED,
    EARLY,
    HIDDEN_ENTRY,
    HIDDEN_VOTE,
    IS_OPEN,
    SHOWN_REMARK,
    View,
)

LABELS: tuple[Label, ...] = get_args(Label)
AnyLabel = Literal[Label, "not_retrieved"]
Undecided = Literal["waiting", "conflict"]  # in the topic's seat: one vote so far, or votes that differ
UNDECIDED: tuple[Undecided, ...] = get_args(Undecided)

_IN_TOPICS_SEAT = "FROM judgements j WHERE j.topic = :topic AND j.aspect = :stage AND j.seat = ''"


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
    votes: list[Vote] = field(default_factory=list)  # of the screeners, or of the copies in a conflict
    fields: dict[str, str] = field(default_factory=dict)  # those that are filled in, by name
    others_notes: str = ""  # of the other screeners, signed, once the record is open
    others_tags: list[str] = field(default_factory=list)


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
    found: dict[int, Judgement] = {}
    _add_labels(view, papers, found)
    _add_remarks(view, papers, found)
    for record, title in titles.of_records(view, list(found)).items():
        found[record].title = title
    return found


def _add_labels(view: View, papers: list[int], found: dict[int, Judgement]) -> None:
    is_shown = " OR ".join(map(view.labels, STAGES))
    of_others = IS_OPEN if view.reads != "own" else "0"
    rows = view.db.execute(
        f"""SELECT j.record, j.seat, {is_shown}, j.aspect, j.value, e.reason, e.judge, e.judged_at, e.agreed,
        e.imported FROM json_each(:papers) p
        CROSS JOIN judgements j ON (j.topic, j.record) = (:topic, p.value)
        JOIN entries e ON e.id = j.entry WHERE +j.aspect IN ('abstract', 'full_text')
        AND ({is_shown} OR j.seat != '' AND (j.seat = :judge OR {of_others}))""",
        view.values | {"papers": to_json(list(dict.fromkeys(papers)))},
    ).fetchall()
    conflicts = []
    for record, seat, shown, stage, value, reason, judge, at, agreed, imported in rows:
        each = found.get(record) or found.setdefault(record, unjudged(record))
        if value in UNDECIDED:
            each.undecided = value
            conflicts += [(record, stage)] * (value == "conflict")
            continue
        vote = Vote(stage=stage, label=value, reason=reason, judge=judge, judged_at=at, agreed=bool(agreed))
        if seat != DECIDED or (agreed and view.is_double):
            each.votes.append(vote)
        if shown and stage == "full_text":
            each.full_text = vote
        elif shown:
            each.label, each.reason, each.judge, each.judged_at = value, reason, judge, at
            each.imported = bool(imported)
    logs = logs_of(view, [record for record, _ in conflicts]) if conflicts else {}
    for record, stage in conflicts:  # a merge may set one person's two labels against each other
        decision = decide(logs[record].get(stage, []))
        said = {(e.judge, e.value, e.reason, e.agreed): e for e in (decision.opinions if decision else ())}
        others = [vote for vote in found[record].votes if vote.stage != stage]
        found[record].votes = others + [_vote(said[key]) for key in sorted(said)]


def _vote(entry: Logged) -> Vote:
    said: dict[str, Any] = {"stage": entry.aspect, "label": entry.value, "agreed": bool(entry.agreed)}
    return Vote(**said, reason=entry.reason, judge=entry.judge, judged_at=entry.judged_at)


def _add_remarks(view: View, papers: list[int], found: dict[int, Judgement]) -> None:
    rows = view.db.execute(
        f"""SELECT j.record, j.aspect, j.seat, j.value FROM json_each(:papers) p CROSS JOIN judgements j
        ON (j.topic, j.record) = (:topic, p.value) WHERE +{SHOWN_REMARK}""",
        view.values | {"papers": to_json(papers)},
    )
    said: dict[tuple[int, str], dict[str, str]] = defaultdict(dict)
    for record, aspect, seat, value in rows:
        said[record, aspect.removeprefix(EARLY)][seat] = value
    for (record, aspect), seats in said.items():
        each = found.get(record) or found.setdefault(record, unjudged(record))
        others = {seat: value for seat, value in seats.items() if seat not in (DECIDED, view.judge)}
        shown = {seat: value for seat, value in seats.items() if view.reads != "own" or seat not in others}
        if aspect == "note":
            each.note = remarks.signed(shown) if shown.keys() & others else remarks.together(aspect, shown)
            each.others_notes = remarks.signed(others)
        elif aspect == "tag":
            each.tags, each.others_tags = (
                orjson.loads(remarks.together(aspect, part) or "[]") for part in (shown, others)
            )
        else:
            filled = orjson.loads(remarks.together(aspect, seats))
            named = ((f.name, filled.get(str(f.id), (0, ""))[1]) for f in view.topic.fields_in_use)
            each.fields = {name: value for name, value in named if value}


def _shown_rows(view: View) -> str:
    """Of a record that is not open, only one's own: even the order of another's votes may tell of them."""
    labels = " OR ".join(map(view.labels, STAGES))
    if view.is_double and view.reads == "all":
        labels = f"j.aspect IN ('abstract', 'full_text') AND j.seat = iif({IS_OPEN}, '', :judge)"
    remark = SHOWN_REMARK + " AND j.seat IN ('', :judge)" * (view.reads == "own")
    return f"j.topic = :topic AND +({labels} OR {remark})"


def matching(view: View, stage: Stage = "abstract", label: str = "", tag: str = "", text: str = "") -> Pmids:
    """The papers whose judgements match, latest first. `text` is in the title or note, or is the id."""
    return view.db.ids(
        f"""SELECT j.record FROM judgements j WHERE {_shown_rows(view)} GROUP BY j.record
        HAVING (:label = '' OR max({view.labels(stage)} AND j.value = :label))
        AND (:stage = 'abstract' OR max(j.aspect = :stage))
        AND (:tag = '' OR max(CASE WHEN j.aspect LIKE '%tag'
             THEN EXISTS (SELECT 1 FROM json_each(j.value) t WHERE fold(t.value) = :tag) END))
        AND (:text = '' OR CAST(j.record AS TEXT) = :text OR instr(fold({titles.of("j.record")}), :text)
             OR max(CASE WHEN j.aspect LIKE '%note' THEN instr(fold(j.value), :text) END))
        ORDER BY max(j.entry) DESC""",
        view.values | {"stage": stage, "label": label, "tag": fold(tag), "text": fold(text)},
    )


def every(view: View) -> Pmids:
    """The papers with a label, a note or a tag."""
    return pmid_set(view.db.ids(f"SELECT j.record FROM judgements j WHERE {_shown_rows(view)}", view.values))


def labelled(view: View, stage: Stage, *labels: str) -> Pmids:
    """The papers with any of these labels, or with any at all."""
    wanted = " AND j.value IN (SELECT value FROM json_each(:labels))" if labels else ""
    query = f"SELECT record FROM judgements j WHERE {view.labels(stage)}{wanted}"
    return np.sort(view.db.ids(query, view.values | {"labels": to_json(labels)}))


def sought(view: View) -> Pmids:
    """The papers that are decided to be relevant by title and abstract."""
    return labelled(view.decisions, "abstract", "relevant")


def in_conflict(view: View, stage: Stage) -> Pmids:
    """A full text's conflict rests while its title and abstract are not decided to be relevant."""
    papers = labelled(view.decisions, stage, "conflict")
    return papers[is_member(papers, sought(view))] if stage == "full_text" and len(papers) else papers


def included(view: View) -> Pmids:
    """The papers that are relevant at every stage that the topic has."""
    papers = labelled(view, "abstract", "relevant")
    if view.topic.settings.stages == 1:
        return papers
    return papers[is_member(papers, labelled(view, "full_text", "relevant"))]


def counts(view: View) -> Counts:
    query = f"SELECT count(*) FROM judgements j WHERE {view.labels('abstract')} AND j.value = :label"
    return Counts(**{label: view.db.value(query, view.values | {"label": label}) for label in LABELS})


def judged(view: View) -> Judged:
    return Judged(*(labelled(view, "abstract", label) for label in LABELS))


def examples(view: View) -> Judged:
    """What a ranking may learn from: the decisions, and this screener's own votes where there is none."""
    decided = judged(view.decisions)
    if not view.is_double:
        return decided
    closed, own = decided.all, vars(judged(view.own))
    parts = (np.concatenate((ids, own[n][~is_member(own[n], closed)])) for n, ids in vars(decided).items())
    return Judged(*map(np.sort, parts))


def by_votes_in(view: View, stage: Stage) -> tuple[Pmids, Pmids]:
    """The papers whose votes are in, and those that wait for one. Neither tells how anyone voted."""
    query, values = f"SELECT record {_IN_TOPICS_SEAT} AND value", {"topic": view.id, "stage": stage}
    complete, waiting = (view.db.ids(f"{query} {sign} 'waiting'", values) for sign in ("!=", "="))
    return np.sort(complete), np.sort(waiting)


def screening_state(view: View, stage: Stage) -> tuple[Pmids, Pmids]:
    """The papers that need nothing more from this judge, and those that wait for their second vote."""
    complete, waiting = by_votes_in(view, stage)
    if not view.is_double:
        return complete, waiting[:0]
    own = labelled(view.own, stage)
    return pmid_set(np.concatenate((own, complete))), waiting[~is_member(waiting, own)]


def votes(view: View, stage: Stage) -> list[tuple[int, str, str]]:
    """Each screener's label for each paper that is open."""
    query = f"""SELECT record, seat, value FROM judgements j
        WHERE topic = :topic AND aspect = :stage AND seat != '' AND {IS_OPEN}"""
    return view.db.execute(query, view.values | {"stage": stage}).fetchall()


def voted_on(view: View, stage: Stage) -> dict[str, Pmids]:
    """The papers that each person has judged, with no word of how."""
    query = """SELECT e.judge, group_concat(j.record, ' ') FROM judgements j JOIN entries e ON e.id = j.entry
        WHERE j.topic = ? AND j.aspect = ? AND (j.seat != '') = ? GROUP BY e.judge"""
    rows = view.db.execute(query, (view.id, stage, view.is_double))
    return {judge: np.sort(np.fromstring(papers, np.uint32, sep=" ")) for judge, papers in rows}


def with_hidden_votes(view: View, stage: Stage | None = None, of: str | None = None) -> Pmids:
    """The papers that have a vote which this judge may not see, by anyone or by one screener."""
    query = f"""SELECT record FROM judgements j WHERE {HIDDEN_VOTE}
        AND j.aspect = coalesce(:stage, j.aspect) AND j.seat = coalesce(:of, j.seat)"""
    return pmid_set(view.db.ids(query, view.values | {"stage": stage, "of": of}))


def reading_order(view: View) -> Pmids:
    """The papers that were judged here, not imported, in the order first read."""
    query = f"""SELECT record FROM judgements j WHERE {view.labels("abstract")}
        AND first_read IS NOT NULL AND value != 'waiting' ORDER BY first_read"""
    return view.db.ids(query, view.values)


def exclusion_reasons(view: View, stage: Stage) -> dict[int, str]:
    """Of the excluded papers that have one."""
    query = f"""SELECT j.record, e.reason FROM judgements j JOIN entries e ON e.id = j.entry
        WHERE {view.labels(stage)} AND j.value = 'irrelevant' AND e.reason != ''"""
    return dict(view.db.execute(query, view.values))


def with_fields(view: View) -> Pmids:
    query = f"""SELECT record FROM judgements j
        WHERE topic = :topic AND aspect IN ('field', '{EARLY}field') AND {SHOWN_REMARK}"""
    return pmid_set(view.db.ids(query, view.values))


def studies(view: View) -> dict[int, tuple[str, str]]:
    """The key and the name of the study of each paper that someone has put in one."""
    query = """SELECT j.record, j.value, e.reason FROM judgements j JOIN entries e ON e.id = j.entry
        WHERE j.topic = ? AND j.aspect = 'study' ORDER BY e.id"""
    return {paper: (key, name) for paper, key, name in view.db.execute(query, (view.id,))}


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
    return view.db.ids(
        f"SELECT record {_IN_TOPICS_SEAT} ORDER BY entry DESC", {"topic": view.id, "stage": "text"}
    ).tolist()


def of_everyone(db: Database, topic: int | None) -> Pmids:
    """Every record that a topic holds, or that any does, with no word of who judged it or how."""
    query = """SELECT record FROM judgements WHERE ?1 IS NULL OR topic = ?1
        UNION SELECT paper FROM merged WHERE ?1 IS NULL OR topic = ?1
        UNION SELECT record FROM standing c JOIN sightings ON change = c.id
        WHERE (?1 IS NULL OR topic = ?1) AND json_extract(source, '$.unscreened') AND record"""
    return pmid_set(db.ids(query, (topic,)))
