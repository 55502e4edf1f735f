"""A topic's records in the field's formats, with who judged them, when and why."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from indexer.pmids import is_member, pmid_set
from indexer.records.record import MAX_PMID
from medsift.annotating.annotator import Annotator
from medsift.library import Library
from medsift.plurals import counted
from medsift.references.entry import ExportEntry
from medsift.references.export import Download, export_file
from medsift.tasks import task
from medsift.topics.log.access import reading_topic, runs_as_review
from medsift.topics.log.offering import offered
from medsift.topics.log.records import read_records
from medsift.topics.reports.handing_on import judged_since, remembered
from medsift.topics.reports.requests import ExportTopicRequest
from medsift.topics.reports.studies import named_studies, study_keys
from medsift.topics.screening.judging import narrowed
from medsift.topics.screening.scope import NO_IDS, united
from medsift.topics.store import documents, judgements, sources
from medsift.topics.store.database import batches
from medsift.topics.store.documents import Exports
from medsift.topics.store.judgements import Judgement, Vote
from medsift.topics.store.topic import Stage


@offered("GET /{topic}/export")
@task(ExportTopicRequest)
def export_topic(library: Library, request: ExportTopicRequest) -> Download:
    """Export a topic's records, screened or not, with their judgements, notes and tags."""
    label = request.label or ("relevant" if request.since else None)
    with reading_topic(library, request.topic, request.by) as view:
        last_stage, is_review = view.topic.settings.last_stage, runs_as_review(view)
        implied = "full_text" if label == "not_retrieved" else last_stage if request.since else "abstract"
        stage: Stage = request.stage or implied
        if label:
            ids = judgements.labelled(view, stage, label)
        else:
            ids = united(judgements.every(view), sources.members(view))
        if stage == "full_text":
            ids = ids[is_member(ids, judgements.labelled(view, "abstract", "relevant"))]
        if any(request.tag_and_text):
            tagged = pmid_set(judgements.matching(view, stage, "", *request.tag_and_text))
            ids = ids[is_member(ids, tagged)]
        if request.since:
            ids = judged_since(view, ids, stage, request.since)
        # What the team's exports are known to have held must tell of no hidden vote.
        accepted = NO_IDS if view.topic.settings.shuts(last_stage) else judgements.included(view.decisions)
        groups = judgements.studies(view)
        exports = documents.get(view, Exports).made
    ids = narrowed(library, view.id, ids, request)
    are_included = is_review and (label, stage) == ("relevant", last_stage)
    studies = len(study_keys(groups, ids.tolist())) if are_included else None
    entries = export_entries(library, view.id, ids, request.by, stage if label else request.stage)
    name, named = f"{view.topic.name} {label or ''}", Annotator(library, view.id).entities
    download = export_file(library.snapshot(), entries, request.format, name, named)
    written = ids[ids <= MAX_PMID] if request.format == "pmid" else ids
    if len(accepted := accepted[is_member(accepted, written)]):
        download.chunks = remembered(library, view.id, accepted, download.chunks)
    download.is_empty = not len(ids)
    if any(request.tag_and_text) and not len(tagged):
        download.remarks.append("No record has that tag or text.")
    elif request.since == "last" and exports and not len(ids):
        download.remarks.append(
            f"Nothing is new since the last export. `--since export-{len(exports) - 1}` repeats it."
        )
    if request.format == "pmid" and (lacking := int((ids > MAX_PMID).sum())):
        download.remarks.append(
            f"Left out {lacking:,} of the {len(ids):,}, which have no PMID. The other formats hold all."
        )
    if studies is not None:
        download.remarks.append(
            f"These are {counted(len(ids), 'report')} of {counted(studies, 'study', 'studies')}."
        )
    return download


def export_entries(
    library: Library, topic: int, ids: Iterable[int], by: str, stage: Stage | None = None
) -> Iterator[ExportEntry]:
    """A short transaction for each batch, so that a slow download never holds up judging."""
    with reading_topic(library, topic, by, at_length=True) as view:
        named = defaultdict(list)
        for added in sources.counted(view):
            named[added.source.name].append(added)
        held = {name: sources.papers(view, listed) for name, listed in named.items()}
        included = judgements.included(view).tolist() if runs_as_review(view) else []
        studies = named_studies(read_records(library.snapshot(), view, included), judgements.studies(view))
    study_of = {paper: name for name, papers in studies.items() for paper in papers}
    for batch in batches(map(int, ids)):
        with reading_topic(library, topic, by, at_length=True) as view:
            judged, records = (
                judgements.of_records(view, batch),
                read_records(library.snapshot(), view, batch),
            )
        holds = {name: is_member(batch, papers) for name, papers in held.items()}
        for place, each in enumerate(batch):
            entry = _entry(
                judged.get(each) or judgements.unjudged(each), stage, view.topic.settings.stages == 2
            )
            entry.pmid, entry.record, entry.study = each, records[each], study_of.get(each, "")
            entry.sources = [name for name, is_held in holds.items() if is_held[place]]
            yield entry


def _entry(judged: Judgement, stage: Stage | None, has_two_stages: bool) -> ExportEntry:
    entry = ExportEntry(judged.id, note=judged.note, tags=judged.tags, title=judged.title)
    first = judged.label and Vote(
        stage="abstract",
        label=judged.label,
        reason=judged.reason,
        judge=judged.judge,
        judged_at=judged.judged_at,
        agreed=False,
    )
    second = judged.full_text if has_two_stages and judged.label == "relevant" else None
    if shown := {"abstract": first, "full_text": second, None: second or first}[stage]:
        voters = [vote for vote in judged.votes if vote.stage == shown.stage]
        deciders = [vote for vote in voters if vote.agreed] or voters or [shown]
        entry.judgement, entry.reason, entry.stage = shown.label, shown.reason, shown.stage * has_two_stages
        entry.judged_by = "; ".join(vote.judge for vote in deciders)
        entry.judged_at = max(vote.judged_at for vote in deciders)
    entry.votes = list(map(_described, judged.votes or ([first, second] if first and second else [])))
    return entry


def _described(vote: Vote) -> str:
    why = f" ({vote.reason})" if vote.reason else ""
    what = f"{'agreed ' * vote.agreed}{vote.label}{why}{' by full text' * (vote.stage == 'full_text')}"
    return f"{vote.judge}: {what}, {vote.judged_at}"
