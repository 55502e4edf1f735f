"""Telling the user when a judged record is retracted, deleted or duplicated."""

from contextlib import suppress
from dataclasses import dataclass

from indexer.errors import UserError
from indexer.pmids import is_member
from indexer.records.record import MAX_PMID
from medsift.library import Library
from medsift.references.reference import Label
from medsift.tasks import task
from medsift.topics.log.access import reading_topic, writing_topic
from medsift.topics.log.offering import offered
from medsift.topics.log.requests import TopicRequest
from medsift.topics.news import record_changes
from medsift.topics.news.requests import DismissRequest
from medsift.topics.screening.judging import with_titles
from medsift.topics.store import dismissals, judgements, titles
from medsift.topics.store.dismissals import NoticeKind
from medsift.topics.store.topics_file import TopicsFile


@dataclass(kw_only=True)
class UpkeepNotice:
    pmid: int
    title: str
    label: Label | None
    kind: NoticeKind
    message: str
    related: list[int]  # the retraction notice, or the other copies
    dismissed: bool


@dataclass(kw_only=True)
class Upkeep:
    notices: list[UpkeepNotice]  # relevant records first
    not_indexed: list[int]  # judged, but never in this index

    @property
    def open(self) -> list[UpkeepNotice]:
        return [notice for notice in self.notices if not notice.dismissed]


@offered("GET /{topic}/upkeep")
@task(TopicRequest)
def check_upkeep(library: Library, request: TopicRequest) -> Upkeep:
    """List the judged records that are retracted, deleted or duplicated."""
    snapshot = library.snapshot()
    with reading_topic(library, request.topic, request.by, at_length=True) as view:
        pmids = judgements.judged(view).all
        pmids = pmids[pmids <= MAX_PMID]
        was_indexed = is_member(pmids, titles.once_indexed(view.db, pmids))
        dismissed = set(dismissals.every(view))
        indexed = snapshot.contains(pmids)
        # An index that is missing or still to be built has deleted nothing.
        gone = snapshot.is_deleted(pmids) | (was_indexed & ~indexed & bool(snapshot.size))
        findings = record_changes.of_indexed(
            snapshot, pmids[indexed], lambda wanted: titles.kept_from_index(view.db, wanted)
        )
        concerned = judgements.of_records(view, [*findings, *pmids[gone].tolist()])
    findings |= record_changes.of_gone(
        snapshot, {p: j.title for p, j in concerned.items() if p not in findings}
    )
    if latecomers := [(r.pmid, r.display_title) for r in snapshot.records(pmids[indexed & ~was_indexed])]:
        # Their titles must outlive a deletion too, but a read-only folder is no reason to fail.
        with suppress(UserError), TopicsFile(library.path).stepping() as db:
            titles.keep(db, latecomers)
    notices = [
        UpkeepNotice(
            pmid=judgement.id,
            title=judgement.title,
            label=judgement.label,
            kind=finding.kind,
            message=finding.message,
            related=list(finding.related),
            dismissed=(judgement.id, finding.kind) in dismissed,
        )
        for judgement in with_titles(library, list(concerned.values()))
        for finding in findings[judgement.id]
    ]
    notices.sort(key=lambda n: (n.dismissed, n.label != "relevant", n.kind == "duplicated", n.pmid))
    return Upkeep(notices=notices, not_indexed=pmids[~indexed & ~gone].tolist())


@offered("POST /{topic}/upkeep/dismiss")
@task(DismissRequest)
def dismiss_notices(library: Library, request: DismissRequest) -> Upkeep:
    """Stop announcing the present notices. They stay listed."""
    chosen = None if request.pmids is None else set(request.pmids)
    notices = [n for n in check_upkeep.run(library, request).open if chosen is None or n.pmid in chosen]
    with writing_topic(library, request.topic, request.by) as view:
        dismissals.add(view, [(notice.pmid, notice.kind) for notice in notices])
    return check_upkeep.run(library, request)
