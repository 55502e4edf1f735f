"""A whole topic as one file or as a copy."""

from dataclasses import replace
from itertools import compress

import msgspec

from indexer.records.record import is_local
from indexer.snapshot.snapshot import Snapshot
from medsift.library import Library
from medsift.references.export import Download, file_stem
from medsift.tasks import task
from medsift.topics.keeping.requests import CopyTopicRequest, UnpackRequest
from medsift.topics.keeping.settings import checked_settings
from medsift.topics.log import access, merging
from medsift.topics.log.access import reading_topic
from medsift.topics.log.offering import offered
from medsift.topics.log.overview import TopicView, overview
from medsift.topics.log.requests import Repeatable, TopicRequest
from medsift.topics.store import bundle, format_2, judgements, kept_records, own_records, receipts, settling
from medsift.topics.store.bundle import Bundle
from medsift.topics.store.database import batches, now
from medsift.topics.store.topic import Topic
from medsift.topics.store.topics_file import TopicsFile
from medsift.topics.store.view import View


@offered("GET /{topic}/pack")
@task(TopicRequest)
def pack_topic(library: Library, request: TopicRequest) -> Download:
    """Write everything in a topic as one file, for `unpack_topic` on another machine."""
    with reading_topic(library, request.topic, request.by, at_length=True) as view:
        access.require_whole_sight(library, view, "A whole copy of the topic")
        whole = bundle.gather(view)
        _add_pubmed_records(whole, library.snapshot(), view)
    return Download(
        filename=file_stem(whole.name) + bundle.SUFFIX,
        media_type="application/octet-stream",
        chunks=iter([bundle.to_bytes(whole)]),
    )


@task(UnpackRequest)
def unpack_topic(library: Library, request: UnpackRequest) -> TopicView:
    """Make a new topic from a packed one. No topic that is already here changes."""
    whole = bundle.from_bytes(request.data, request.file_name)
    topic = replace(
        access.new_topic(library, request.name),
        created_at=whole.created_at or now(),
        settings=checked_settings(whole.settings),
        read_up_to=whole.read_up_to,
    )
    return _install(library, request, topic, whole, whole.name)


@offered("POST /{topic}/copy 201", "copy name")
@task(CopyTopicRequest)
def copy_topic(library: Library, request: CopyTopicRequest) -> TopicView:
    """Make a second topic with the same records, judgements, history, runs and settings."""
    with reading_topic(library, request.topic, request.by, at_length=True) as view:
        access.require_whole_sight(library, view, "A whole copy of the topic")
        whole = bundle.gather(view)
        whole.pubmed_records = list(kept_records.read(view, kept_records.pmids(view)))
    topic = replace(access.new_topic(library, request.name), settings=whole.settings)
    if not view.topic.is_tray:
        topic.read_up_to = whole.read_up_to
    if view.topic.members and not topic.owner:  # a copy with no members would be open to others
        topic.owner, topic.members, topic.roles = view.topic.owner, view.topic.members, view.topic.roles
    return _install(library, request, topic, whole, f"{whole.name} copy")


def _add_pubmed_records(whole: Bundle, snapshot: Snapshot, view: View) -> None:
    """The relevant ones first. Those that do not fit in half of a pack keep their titles."""
    pmids = {record for change in whole.changes for record in change.records}
    pmids = {pmid for pmid in pmids | {own.pmid for own in whole.own_records} if pmid and not is_local(pmid)}
    relevant = set(judgements.labelled(view, "abstract", "relevant").tolist())
    room = bundle.MAX_UNPACKED_BYTES // 2
    for batch in batches(sorted(pmids, key=lambda pmid: (pmid not in relevant, pmid))):
        found = {r.pmid: r for r in (*kept_records.read(view, batch), *snapshot.records(batch))}
        for record in (found[pmid] for pmid in batch if pmid in found):
            whole.titles[record.pmid] = record.display_title
            if (room := room - len(msgspec.json.encode(record))) >= 0:
                whole.pubmed_records.append(record)
    whole.titles = dict(sorted(whole.titles.items()))


def _install(
    library: Library, request: Repeatable, topic: Topic, whole: Bundle, default_name: str
) -> TopicView:
    """In steps, so that others judge meanwhile. The topic appears only once it is whole."""
    name, file = access.request_name(library, request), TopicsFile(library.path)
    with file.stepping() as db, file.lock("copies"):
        if number := receipts.find(db, name):
            return overview(access.view_of(library, db, number, request.by))
        catalogue = access.catalogue_of(library, db)
        made = catalogue.reserve(
            replace(topic, name=topic.name or catalogue.spare_name(default_name), fields=whole.fields)
        )
        view = View(catalogue, made, access.judge_name(library, request.by))
        bundle.install(view, whole)
        is_indexed = library.snapshot().contains([record.pmid for record in whole.pubmed_records])
        kept_records.add(view, compress(whole.pubmed_records, ~is_indexed))
        merging.regroup(view)
        if whole.medsift_topic < 3:
            format_2.give_rules(view)
        settling.settle_all(view)
        if own_records.without_pmid(view):
            own_records.set_matched_in(view, "another index")
        with db.step():
            catalogue.update(made)
            receipts.add(db, name, made.id)
        return overview(view)
