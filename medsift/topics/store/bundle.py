"""A whole topic as one value, and as one file: gzipped JSON that names its format."""

import gzip
import io
import zlib
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import groupby
from typing import Any

import msgspec

from indexer.entities.kinds import Kind
from indexer.errors import BadFileError, UserError
from indexer.records.record import MAX_PMID, Record, is_local
from medsift.topics.store import (
    dismissals,
    documents,
    format_1,
    history,
    merges,
    own_records,
    runs,
    samples,
    titles,
)
from medsift.topics.store.database import BATCH
from medsift.topics.store.dismissals import DismissedKind
from medsift.topics.store.documents import Exports, Struck, Vocabulary, Watch
from medsift.topics.store.history import Change, Entry, RecordId
from medsift.topics.store.judgements import LABELS
from medsift.topics.store.merges import Likeness
from medsift.topics.store.own_records import OwnRecord
from medsift.topics.store.runs import Run
from medsift.topics.store.samples import Sample
from medsift.topics.store.topic import TopicField, TopicSettings
from medsift.topics.store.view import View

FORMAT = 3
SUFFIX = ".medsift"
MAX_UNPACKED_BYTES = 300_000_000  # about a million judgements
_MOST_ENTRIES = 1_000_000  # of one import of format 1
_VALUES = {"abstract": LABELS, "full_text": (*LABELS, "not_retrieved"), "text": ("relevant",)}


@dataclass(kw_only=True)
class _Marked:
    medsift_topic: int


@dataclass(kw_only=True)
class _EveryFormat(_Marked):
    name: str
    created_at: str
    settings: TopicSettings
    read_up_to: int
    runs: list[Run]
    samples: list[Sample]
    dismissed: list[tuple[RecordId, DismissedKind]]


@dataclass(kw_only=True)
class _Format1(_EveryFormat):
    changes: list[format_1.OldChange]


@dataclass(kw_only=True)
class Bundle(_EveryFormat):
    """Members are left out: an account means nothing on another server."""

    changes: list[Change]  # oldest first
    titles: dict[RecordId, str]
    own_records: list[OwnRecord]
    likenesses: list[Likeness]
    pubmed_records: list[Record] = field(default_factory=list)  # for an index that lacks them
    fields: list[TopicField] = field(default_factory=list)
    watch: Watch = field(default_factory=Watch)
    exports: Exports = field(default_factory=Exports)
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    struck: Struck = field(default_factory=Struck)


def gather(view: View) -> Bundle:
    """With every vote. The caller decides who may have that."""
    topic, changes = view.topic, list(history.whole(view))
    likenesses = merges.likenesses(view)  # the records come last, so as to cover whatever was added meanwhile
    own = list(own_records.read(view, own_records.ids(view)))
    records = {r for change in changes for r in change.records} | {each.pmid for each in own if each.pmid}
    return Bundle(
        medsift_topic=FORMAT,
        name=topic.name,
        created_at=topic.created_at,
        settings=topic.settings,
        read_up_to=topic.read_up_to,
        changes=changes,
        titles={p: t for p, t in titles.of_records(view, sorted(records)).items() if t and not is_local(p)},
        own_records=own,
        likenesses=likenesses,
        fields=topic.fields,
        runs=[runs.find(view, heading.number) for heading in runs.headings(view)],
        samples=samples.every(view),
        dismissed=dismissals.every(view),
        watch=documents.get(view, Watch),
        exports=documents.get(view, Exports),
        vocabulary=documents.get(view, Vocabulary),
        struck=documents.get(view, Struck),
    )


def install(view: View, bundle: Bundle) -> None:
    """Fill a new topic with the bundle's contents. The caller settles it."""
    own_records.add(view, bundle.own_records)
    merges.set_likenesses(view, bundle.likenesses)
    for is_large, changes in groupby(bundle.changes, lambda c: len(c.entries) + len(c.sightings) > BATCH):
        for batch in view.db.in_steps(changes):
            with nullcontext() if is_large else view.db.step():
                for change in batch:
                    history.append(view, replace(change, id=0))
    titles.keep(view.db, bundle.titles.items(), from_index=False)
    with view.db.step():
        for run in bundle.runs:
            runs.add(view, run)
        for sample in bundle.samples:
            samples.add(view, sample)
    dismissals.add(view, bundle.dismissed)
    for document in (bundle.watch, bundle.exports, bundle.vocabulary, bundle.struck):
        documents.put(view, document)


def to_bytes(bundle: Bundle) -> bytes:
    text = msgspec.json.encode(bundle)
    if len(text) > MAX_UNPACKED_BYTES:
        raise UserError("The topic is too large to pack. Move a backup of all topics instead.")
    return gzip.compress(text, compresslevel=6, mtime=0)


def from_bytes(data: bytes, name: str) -> Bundle:
    try:
        text = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_UNPACKED_BYTES + 1)
        if len(text) > MAX_UNPACKED_BYTES:
            raise BadFileError(
                f"{name} unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB, which is the limit."
            )
        if (format := msgspec.json.decode(text, type=_Marked).medsift_topic) > FORMAT:
            raise BadFileError(f"{name} was written by a newer medsift. Upgrade medsift to open it.")
        bundle = msgspec.json.decode(text, type=Bundle) if format > 1 else _from_format_1(text)
    except EOFError as error:
        raise BadFileError(f"{name} is cut short. Copy it again.") from error
    except gzip.BadGzipFile as error:
        raise BadFileError(
            f"{name} is not a whole topic (a {SUFFIX} file), or is damaged. "
            "To bring in a list of references, import it into a topic."
        ) from error
    except (zlib.error, msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise BadFileError(f"{name} is damaged, or is no medsift topic: {str(error)[:200]}.") from error
    if not _is_consistent(bundle):
        raise BadFileError(f"{name} is damaged: it holds an impossible time, count or list.")
    return bundle


def _from_format_1(text: bytes) -> Bundle:
    old = msgspec.json.decode(text, type=_Format1)
    losses = [count for change in old.changes for count in (change.repeated, change.unmatched)]
    if min(losses, default=0) < 0 or sum(losses) > 10 * _MOST_ENTRIES:
        raise msgspec.ValidationError("it holds an impossible count")
    kept = {entry.pmid: entry.title for change in old.changes for entry in change.entries if entry.title}
    changed: dict[str, Any] = {"changes": list(format_1.converted(old.changes))}
    return Bundle(**vars(old) | changed, titles=dict(sorted(kept.items())), own_records=[], likenesses=[])


def _is_possible(entry: Entry) -> bool:
    return not entry.value or entry.value in _VALUES.get(entry.aspect, (entry.value,))


def _is_consistent(bundle: Bundle) -> bool:
    own = {each.record.pmid for each in bundle.own_records}
    records = {record for change in bundle.changes for record in change.records}
    records |= {record for likeness in bundle.likenesses for record in likeness[:2]}
    times = [
        *(time for c in bundle.changes for time in (c.made_at, c.undone_at or c.made_at)),
        *(e.judged_at for c in bundle.changes for e in c.entries if e.judged_at),
        *(sample.drawn_at for sample in bundle.samples),
        *(export.at for export in bundle.exports.made),
        *(run.heading.saved_at for run in bundle.runs),
        *(str(run.heading.data_date) for run in bundle.runs if run.heading.data_date),
        *filter(None, [bundle.created_at]),
    ]
    try:
        for time in set(times):
            datetime.fromisoformat(time)
    except ValueError:
        return False
    return (
        all(0 <= stamp < 2**53 for stamp in (bundle.read_up_to, bundle.watch.since or 0))
        and all(len(entry) > 2 and entry[0] in tuple(Kind) for entry in bundle.vocabulary.entries)
        and len(own) == len(bundle.own_records)
        and len({each.id for each in bundle.fields}) == len(bundle.fields)
        and all(is_local(each.record.pmid) and 0 <= each.pmid <= MAX_PMID for each in bundle.own_records)
        and all(0 < record.pmid <= MAX_PMID for record in bundle.pubmed_records)
        and all(0 < record <= MAX_PMID or record in own for record in records)
        and all(_is_possible(entry) for change in bundle.changes for entry in change.entries)
        and all(len(c.sightings) <= (c.source.entries if c.source else 0) for c in bundle.changes)
        and all(len(run.contents.pmids) == len(run.contents.scores) for run in bundle.runs)
        and all(len(set(s.drawn) & set(s.rest)) == len(s.drawn) > 0 for s in bundle.samples)
    )
