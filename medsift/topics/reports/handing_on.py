"""Which accepted records have been exported, so that the next export can hold only the others."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime

import numpy as np

from indexer.errors import UserError
from indexer.pmids import Pmids, is_member, pmid_set
from medsift.library import Library
from medsift.topics.log.access import reading_topic, writing_topic
from medsift.topics.store import documents, judgements, merges
from medsift.topics.store.database import batches, now
from medsift.topics.store.documents import Export, Exports
from medsift.topics.store.topic import Stage
from medsift.topics.store.view import View


def earlier_exports(library: Library, topic: int) -> list[Export]:
    with reading_topic(library, topic) as view:
        return documents.get(view, Exports).made


def judged_since(view: View, ids: Pmids, stage: Stage, since: str) -> Pmids:
    """`since` is a date, `last`, or `export-3` for all that the first three exports lacked."""
    made = documents.get(view, Exports).made
    if since == "last" or since.startswith("export"):
        count = len(made) if since == "last" else int(since.removeprefix("export-"))
        if count > len(made):
            raise UserError(f"There is no export {count:,}: this topic has had {len(made):,}.")
        return ids[~is_member(ids, _held(view, made[:count]))]
    first, later = date.fromisoformat(since), []
    for batch in batches(ids.tolist()):
        for each in judgements.of_records(view, batch).values():
            vote = each.full_text if stage == "full_text" else each
            if (
                vote
                and vote.judged_at
                and datetime.fromisoformat(vote.judged_at).astimezone().date() >= first
            ):
                later.append(each.id)
    return pmid_set(later)


def remembered(library: Library, topic: int, accepted: Pmids, chunks: Iterator[bytes]) -> Iterator[bytes]:
    """The file's chunks. It counts as an export once all of it has gone, unless a reader made it."""
    yield from chunks
    with suppress(UserError), writing_topic(library, topic) as view:
        made = documents.get(view, Exports).made
        if len(fresh := np.setdiff1d(accepted, _held(view, made))):
            documents.put(view, Exports(made=[*made, Export(at=now(), ids=fresh.tolist())]))


def _held(view: View, exports: list[Export]) -> Pmids:
    """A reference may have become part of another paper since."""
    return pmid_set(merges.merged(view).papers_of(pmid_set(each for made in exports for each in made.ids)))
