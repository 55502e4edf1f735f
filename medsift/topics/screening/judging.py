"""Judging records in a topic or the tray, and reading those judgements."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from indexer.errors import NotFoundError, UserError
from indexer.pmids import Pmids, is_member, pmid_array
from indexer.records.record import MAX_PMID, is_local
from medsift.annotating.annotator import Annotator
from medsift.library import Library
from medsift.tasks import task
from medsift.topics.log import editing
from medsift.topics.log.access import (
    may_settle,
    reading_topic,
    request_name,
    require_arbiter,
    require_own_name,
    working_on,
    writing_topic,
)
from medsift.topics.log.editing import RECORDS_SHOWN, Saved
from medsift.topics.log.offering import offered
from medsift.topics.screening.arrivals import of_week
from medsift.topics.screening.requests import (
    AnnotateRequest,
    JudgedRequest,
    JudgementFilters,
    JudgeRequest,
    ListJudgementsRequest,
)
from medsift.topics.store import history, judgements, merges, own_records, receipts, titles
from medsift.topics.store.catalogue import TopicKey
from medsift.topics.store.database import BATCH
from medsift.topics.store.deciding import decide, logs_of
from medsift.topics.store.history import Entry
from medsift.topics.store.judgements import Counts, Judged, Judgement
from medsift.topics.store.topic import Stage
from medsift.topics.store.topics_file import TopicsFile
from medsift.topics.store.user_text import clean_note, one_line
from medsift.topics.store.view import View

_TAG_FLAGS = {"tags": "--tag", "add_tags": "--add-tag", "remove_tags": "--remove-tag"}


@dataclass(kw_only=True)
class JudgementList:
    count: int
    counts: Counts
    results: list[Judgement]


@offered("POST /{topic}/judgements", "judge label pmids", **_TAG_FLAGS)
@task(JudgeRequest)
def judge(library: Library, request: JudgeRequest) -> Saved:
    """Give records a label, or take it away. When this answers, the change is on the disk."""
    if request.label == "not_retrieved" and request.stage != "full_text":
        raise UserError("Only a full text can be not retrieved. Judge it at the stage full_text.")
    if request.reason and request.label != "irrelevant":
        raise UserError("Only an irrelevant record has a reason for exclusion.")
    return _save(library, request, request.pmids)


@offered("POST /{topic}/notes", "note pmid note", **_TAG_FLAGS)
@task(AnnotateRequest)
def annotate(library: Library, request: AnnotateRequest) -> Saved:
    """Change a record's note or tags, and leave its label alone."""
    if request.note is None and request.tags is None and not (request.add_tags or request.remove_tags):
        raise UserError("Give a note or a tag.")
    return _save(library, request, pmid_array([request.pmid]).tolist())


@offered("GET /{topic}/judgements", "judgements")
@task(ListJudgementsRequest)
def list_judgements(library: Library, request: ListJudgementsRequest) -> JudgementList:
    """List a topic's judgements, latest first."""
    matching = matching_ids(library, request)
    with reading_topic(library, request.topic, request.by, at_length=True) as view:
        page = judgements.of_records(view, matching[request.offset :][: request.limit])
        counts = judgements.counts(view)
    return JudgementList(
        count=len(matching), counts=counts, results=with_titles(library, list(page.values()))
    )


def matching_ids(library: Library, request: ListJudgementsRequest) -> Pmids:
    """Latest first, whatever the request's limit."""
    with reading_topic(library, request.topic, request.by, at_length=True) as view:
        ids = judgements.matching(view, request.stage, request.label or "", *request.tag_and_text)
    return narrowed(library, view.id, ids, request)


def narrowed(library: Library, topic: int, ids: Pmids, filters: JudgementFilters) -> Pmids:
    """To a week's arrivals, and to those that name something."""
    ids = of_week(library.snapshot(), ids, filters.week) if filters.week else ids
    return Annotator(library, topic).naming(ids, filters.naming)


@task(JudgedRequest)
def judged_pmids(library: Library, request: JudgedRequest) -> Judged:
    """A topic's PMIDs by label. Records that have no PMID are left out."""
    with reading_topic(library, request.topic, request.by) as view:
        return Judged(*(ids[ids <= MAX_PMID] for ids in vars(judgements.judged(view)).values()))


def topic_pmids(library: Library, topic: TopicKey | None = None) -> Pmids:
    """The PMIDs that a topic needs in the index, or with None those of everyone's topics and trays."""
    if topic is None:
        with TopicsFile(library.path).reading() as db:
            ids = judgements.of_everyone(db, None)
    else:
        with reading_topic(library, topic) as view:
            ids = judgements.of_everyone(view.db, view.id)
    return ids[ids <= MAX_PMID]


def judgements_of(
    library: Library, topic: TopicKey, ids: Iterable[int], by: str = ""
) -> dict[int, Judgement]:
    """For the records that have a label, a note or a tag. With two screeners, these are the judge's own."""
    with reading_topic(library, topic, by) as view:
        return judgements.of_records(view.own, ids)


def tags_on_offer(library: Library, topic: TopicKey, by: str = "") -> list[str]:
    """The topic's own tags in their order, then the others in use. A tag keeps its place, and so its key."""
    with reading_topic(library, topic, by) as view:
        offered = {tag.casefold(): tag for tag in view.topic.settings.tags}
        for tag in judgements.tags_used(view):
            offered.setdefault(tag.casefold(), tag)
    return list(offered.values())


def with_titles(library: Library, listed: list[Judgement]) -> list[Judgement]:
    """Fill in the titles of records that reached the index after they were judged."""
    untitled = {judgement.id: judgement for judgement in listed if not judgement.title}
    for record in library.snapshot().records(list(untitled)):
        untitled[record.pmid].title = record.display_title
    return listed


def require_records(view: View, ids: Iterable[int]) -> None:
    """Any PMID can be judged, but another id must be one of this topic's references."""
    local = list(filter(is_local, ids))
    if unknown := set(local) - own_records.outlines(view, local).keys():
        raise NotFoundError(f"{min(unknown)} is neither a PMID nor one of the topic's records.")


def _save(library: Library, request: JudgeRequest | AnnotateRequest, ids: list[int]) -> Saved:
    editing.check_size(len(ids))
    # Titles are read before the write lock is taken.
    indexed = {record.pmid: record.display_title for record in library.snapshot().records(sorted(set(ids)))}
    name, opening = request_name(library, request), working_on if len(ids) > BATCH else writing_topic
    with opening(library, request.topic, request.by) as view:
        overruled: list[Judgement] = []
        too_late: set[int] = set()
        if (number := receipts.find(view.db, name)) is None:
            require_own_name(library, view, request.by)
            require_records(view, ids)
            papers = list(dict.fromkeys(merges.papers_of(view, ids).values()))
            change = history.new_change(view, "Note or tags" * isinstance(request, AnnotateRequest))
            stored = judgements.of_records(view.own, papers)
            if isinstance(request, JudgeRequest):
                if request.unless_decided and view.is_double:
                    too_late = _decided_by_others(view, request, papers)
                open_ones = [paper for paper in papers if paper not in too_late]
                change.entries = _label_entries(library, view, request, open_ones, stored)
                relabelled = (e.record for e in change.entries[:RECORDS_SHOWN] if not e.agreed)
                earlier = (stored[paper] for paper in relabelled if paper in stored)
                overruled = [
                    each
                    for each in earlier
                    if editing.stored_label(each, request.stage)[0] not in ("", request.label)
                ]
                change.entries += history.on_other_copies(view, {e.record: e for e in change.entries})
            change.entries += _remark_entries(view, request, papers, stored)
            if request.remove_tags and view.is_double and may_settle(library, view.topic):
                change.entries += _others_untagged(request, stored)
            editing.mark_late(view, change.entries, request.stage)
            titles.keep(view.db, indexed.items())
            number = editing.commit(view, change, name)
        answer = editing.saved(view, number, ids)
    answer.not_indexed = sorted({pmid for pmid in ids if not is_local(pmid)} - indexed.keys())
    answer.overruled, answer.too_late = overruled, sorted(too_late)
    return answer


def _decided_by_others(view: View, request: JudgeRequest, papers: list[int]) -> set[int]:
    """Those whose decision this judgement would alter, though this judge had no part in it."""
    found = set()
    for paper, logs in logs_of(view, papers).items():
        decision = decide(logs.get(request.stage, []))
        if not decision or decision.value == "waiting" or (request.agreed and decision.value == "conflict"):
            continue
        # Where conflicts are shut, the answer must not tell how the others voted.
        differs = decision.value != request.label or view.topic.settings.shuts(request.stage)
        parts = decision.opinions if request.agreed else [*decision.opinions, *decision.votes.values()]
        if differs and all(entry.judge != view.judge for entry in parts):
            found.add(paper)
    return found


def _label_entries(
    library: Library, view: View, request: JudgeRequest, papers: list[int], stored: dict[int, Judgement]
) -> list[Entry]:
    """With one screener any judgement settles a conflict, so `agreed` adds nothing there."""
    stage, label, agreed = request.stage, request.label or "", request.agreed and view.is_double
    if agreed:
        _require_settleable(library, view, stage, papers)
        stored = judgements.of_records(view, papers)
    if stage == "full_text" and label:
        _require_sought(view, papers)
    given, entries = None if request.reason is None else one_line(request.reason, "A reason"), []
    for paper in papers:
        before, reason = stored.get(paper) or judgements.unjudged(paper), given
        old_label, old_reason = editing.stored_label(before, stage, agreed)
        is_settling = agreed or (not view.is_double and before.undecided == "conflict")
        if is_settling and (stage, label) == ("full_text", "irrelevant") and not reason:
            reason = old_reason or _only_reason(before)
        if label != old_label or reason not in (None, old_reason) or (is_settling and not agreed):
            entries.append(Entry(paper, stage, label, reason or "", imported=request.imported, agreed=agreed))
    if stage == "abstract" and label != "relevant" and not request.confirm:
        editing.require_none_assessed(view, [entry.record for entry in entries])
    return entries


def _require_settleable(library: Library, view: View, stage: Stage, papers: list[int]) -> None:
    require_arbiter(library, view.topic)
    is_open = is_member(papers, judgements.labelled(view.decisions, stage))
    if not is_open.all():
        view.require_unshut("Settling a conflict", stage)
        if (is_blind := is_member(papers, judgements.with_hidden_votes(view, stage))).any():
            raise UserError(
                f"{papers[is_blind.argmax()]} still waits for a second vote, so cannot be settled."
            )


def _only_reason(judged: Judgement) -> str:
    """A settled exclusion with no reason of its own takes the screeners', if they gave just one."""
    given = {v.reason.casefold(): v.reason for v in judged.votes if v.stage == "full_text" and v.reason}
    if len(given) != 1:
        offered = f" The screeners gave {' and '.join(map(repr, given.values()))}." * bool(given)
        raise UserError(f"Give the reason for excluding {judged.id}.{offered}")
    return next(iter(given.values()))


def require_full_text_stage(view: View) -> None:
    if view.topic.settings.stages != 2:
        raise UserError(f'"{view.topic.name}" has no full-text stage. Set its stages to 2.')


def _require_sought(view: View, papers: list[int]) -> None:
    require_full_text_stage(view)
    if not (is_sought := is_member(papers, judgements.sought(view))).all():
        view.require_unshut("The full-text stage", "abstract")
        raise UserError(
            f"{papers[is_sought.argmin()]} is not relevant by title and abstract, so has no next stage."
        )


def _others_untagged(request: JudgeRequest | AnnotateRequest, stored: dict[int, Judgement]) -> list[Entry]:
    unwanted = {tag.casefold() for tag in request.cleaned_tags()[2]}
    return [
        Entry(paper, "untag", tag, agreed=True)
        for paper, judged in stored.items()
        for tag in judged.others_tags
        if tag.casefold() in unwanted
    ]


def _remark_entries(
    view: View, request: JudgeRequest | AnnotateRequest, papers: list[int], stored: dict[int, Judgement]
) -> Iterator[Entry]:
    whole, add, remove = request.cleaned_tags()
    note, was = (None if text is None else clean_note(text) for text in (request.note, request.note_was))
    kept = {tag.casefold() for tag in whole or ()}
    for paper in papers if note is not None or whole is not None or add or remove else ():
        before = stored.get(paper) or judgements.unjudged(paper)
        if note is not None and (text := editing.both_notes(before.note, note, was)) != before.note:
            yield Entry(paper, "note", text)
            if before.note:
                yield from (Entry(copy, "note", "") for copy in history.noted_records(view, paper))
        dropped = [] if whole is None else [tag for tag in before.tags if tag.casefold() not in kept]
        yield from editing.tag_entries(
            paper, before.tags, dict.fromkeys([*(whole or ()), *add]), dropped + remove
        )
