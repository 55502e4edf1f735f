"""A topic's records in full, to be read."""

from collections.abc import Iterable
from dataclasses import dataclass

from medsift.library import Library
from medsift.searching.show import RecordDetail, detail
from medsift.topics.log.access import reading_topic
from medsift.topics.log.records import _absent, identity, own_copies
from medsift.topics.store.catalogue import TopicKey


@dataclass(kw_only=True)
class TopicRecord(RecordDetail):
    id: int
    pmid: int | None  # type: ignore[assignment]


def details_of(library: Library, topic: TopicKey, ids: Iterable[int]) -> dict[int, TopicRecord]:
    """Those of the records that the index or the topic holds, in full."""
    snapshot, wanted = library.snapshot(), [int(each) for each in ids]
    with reading_topic(library, topic, at_length=True) as view:
        records = [*snapshot.records(wanted), *own_copies(view, _absent(snapshot, wanted))]
    return {r.pmid: TopicRecord(**vars(detail(r)) | identity(r.pmid)) for r in records}
