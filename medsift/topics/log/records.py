"""A topic's records, whether the index holds them or the topic does."""

import threading
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from msgspec.structs import replace

from indexer.records.record import Record, is_local
from indexer.snapshot.local import LocalRecords
from indexer.snapshot.snapshot import Snapshot
from medsift.library import Library
from medsift.topics.log.access import reading_topic
from medsift.topics.store import kept_records, merges, own_records, titles
from medsift.topics.store.catalogue import TopicKey
from medsift.topics.store.database import batches
from medsift.topics.store.judgements import pmid_of
from medsift.topics.store.view import View

TOPICS_KEPT_READY = 8


class _Ready(NamedTuple):
    state: object  # while it stays the same, so do the contents
    contents: object
    local: LocalRecords


class _ReadyTopics:
    """The own records of the topics used lately, whose features and search index take a while to make."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.kept: dict[int, _Ready] = {}


def topic_snapshot(library: Library, topic: TopicKey) -> Snapshot:
    """The index together with the topic's papers that it lacks, for ranking and searching them as one."""
    snapshot, ready = library.snapshot(), library.shared(_ReadyTopics)
    with reading_topic(library, topic, at_length=True) as view:
        if not (grouping := merges.grouping(view)):
            return snapshot
        with ready.lock:
            kept = ready.kept.pop(view.id, None)
            if not kept or kept.state != (grouping, snapshot.name):
                references = own_records.present(view)
                held = merges.papers_of(view, [*references, *kept_records.pmids(view)])
                papers = _absent(snapshot, sorted(set(held.values())))
                contents = (references, papers)
                local = (
                    kept.local
                    if kept and kept.contents == contents
                    else LocalRecords(own_copies(view, papers))
                )
                kept = _Ready((grouping, snapshot.name), contents, local)
            ready.kept[view.id] = kept
            if len(ready.kept) > TOPICS_KEPT_READY:
                del ready.kept[next(iter(ready.kept))]
    return snapshot.with_records(kept.local) if len(kept.local.pmids) else snapshot


def own_copies(view: View, papers: list[int]) -> Iterator[Record]:
    """The topic's own record of each paper that has one. For a PMID it is PubMed's, or the fullest copy."""
    for wanted in batches(papers):
        kept = {record.pmid: record for record in kept_records.read(view, wanted)}
        yield from kept.values()
        batch = [paper for paper in wanted if paper not in kept]
        chosen = {paper: paper for paper in batch if is_local(paper)}
        copies = merges.copies_of(view, [paper for paper in batch if not is_local(paper)])
        outlines = own_records.outlines(view, filter(is_local, copies))
        chosen |= {copies[record]: record for record in sorted(outlines, key=lambda r: outlines[r].length)}
        papers_of = {record: paper for paper, record in chosen.items()}
        for own in own_records.read(view, papers_of):
            yield replace(own.record, pmid=papers_of[own.record.pmid])


def read_records(snapshot: Snapshot, view: View, ids: list[int]) -> dict[int, Record]:
    """One for each id. Where neither the index nor the topic has it, it is only the title that was kept."""
    found = {record.pmid: record for record in snapshot.records(ids)}
    found |= {record.pmid: record for record in own_copies(view, [i for i in ids if i not in found])}
    lost = titles.of_records(view, [i for i in ids if i not in found])
    return found | {pmid: Record(pmid, title=title) for pmid, title in lost.items()}


def records_of(library: Library, topic: TopicKey, ids: Iterable[int]) -> dict[int, Record]:
    with reading_topic(library, topic, at_length=True) as view:
        return read_records(library.snapshot(), view, [int(each) for each in ids])


def identity(record: int) -> dict[str, Any]:
    """How an answer names a record."""
    return {"id": record, "pmid": pmid_of(record)}


def _absent(snapshot: Snapshot, ids: list[int]) -> list[int]:
    return [each for each, is_held in zip(ids, snapshot.contains(ids), strict=True) if not is_held]
