"""Every mention of a gene, chemical, disease or variant, as data, a table or PubTator's format."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from indexer.entities.kinds import Entity, Kind
from indexer.errors import UserError
from indexer.pmids import Pmids, pmid_array, some
from indexer.records.record import Record, is_local
from medsift.annotating.annotator import Annotator, CommonEntity, Mention, commonest, missing_vocabularies
from medsift.exporting.requests import MAX_ANNOTATED, EntitiesRequest
from medsift.files import csv_line
from medsift.library import Library
from medsift.searching.search import search_pmids
from medsift.tasks import task

_COLUMNS = ("pmid", "kind", "id", "name", "hgnc", "text", "field", "start", "end", "sentence")
# After a full stop that is no initial or abbreviation, and before what can start a sentence.
_SENTENCE_BREAK = re.compile(
    r"\n+|(?<=[.?!])(?<!\bvs\.)(?<!\bal\.)(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bFig\.)(?<!\bSt\.)"
    r" +(?=[A-Z0-9(\[\"“α-ω]|[a-z]+[A-Z0-9])"
)
_BREAKS = re.compile(r"[^\S ]")
_MESH_ID = re.compile(r"[CD][0-9]{6,9}")


@dataclass(kw_only=True)
class QuotedMention(Mention):
    sentence: str


@dataclass(kw_only=True)
class AnnotatedRecord:
    pmid: int | None
    id: int  # its PMID, or a number for a reference that has none
    title: str
    abstract: str
    mentions: list[QuotedMention]


@dataclass(kw_only=True)
class EntitiesAnswer:
    results: list[AnnotatedRecord]
    commonest: list[CommonEntity]
    missing: list[int]  # PMIDs that the index lacks
    notices: list[str]


@task(EntitiesRequest)
def entities(
    library: Library, request: EntitiesRequest, *, references: list[Record] | None = None
) -> EntitiesAnswer:
    """Find the genes, chemicals, diseases and variants in records' titles and abstracts.

    `references` are further records, which the index need not have.
    """
    annotator, notices = Annotator(library, request.topic), missing_vocabularies(library)
    ids = _wanted(library, request, notices, bool(references))
    if len(ids) + len(references or ()) > MAX_ANNOTATED:
        raise UserError(f"This takes at most {MAX_ANNOTATED:,} records. An export has no limit.")
    found = {record.pmid: record for record in library.snapshot().records(ids)}
    if request.topic is not None:
        from medsift.topics.log.records import records_of  # most commands need no topic

        own = records_of(library, request.topic, [each for each in ids.tolist() if each not in found])
        found |= {each: record for each, record in own.items() if record.title}
    if missing := [each for each in ids.tolist() if each not in found]:
        notices.append(f"Records that are not in the index are left out: {some(pmid_array(missing))}.")
    results, named = [], []
    is_wanted = annotator.test_for_all(request.naming)
    for record in [*(found[each] for each in ids.tolist() if each in found), *(references or ())]:
        annotated = _annotated(annotator, record)
        once = {(m.kind, m.id): Entity(m.kind, m.id, m.name, m.hgnc) for m in annotated.mentions}
        if is_wanted(list(once.values())):
            results.append(annotated)
            named.append(once.values())
    return EntitiesAnswer(results=results, commonest=commonest(named), missing=missing, notices=notices)


def table_chunks(answer: EntitiesAnswer) -> Iterator[bytes]:
    """CSV, with a row for each mention. Without the byte-order mark, Excel would misread Greek letters."""
    yield csv_line((*_COLUMNS, "title")).encode("utf-8-sig")
    for record in answer.results:
        rows = ((record.pmid, *(getattr(m, c) for c in _COLUMNS[1:]), record.title) for m in record.mentions)
        yield "".join(map(csv_line, rows)).encode(errors="replace")


def pubtator_chunks(answer: EntitiesAnswer) -> Iterator[bytes]:
    """Its offsets run through the title, one more character, and the abstract."""
    for record in answer.results:
        lines = [f"{record.id}|t|{_flat(record.title)}", f"{record.id}|a|{_flat(record.abstract)}"]
        for mention in record.mentions:
            shift = (len(record.title) + 1) * (mention.field == "abstract")
            is_mesh = mention.kind in (Kind.CHEMICAL, Kind.DISEASE) and _MESH_ID.fullmatch(mention.id)
            cells = (
                *(record.id, mention.start + shift, mention.end + shift, _flat(mention.text)),
                *(_pubtator_type(mention), "MESH:" * bool(is_mesh) + mention.id),
            )
            lines.append("\t".join(map(str, cells)))
        yield "\n".join([*lines, "", ""]).encode(errors="replace")


def _flat(text: str) -> str:
    """On one line, and of the same length. Readers split a line at its bars."""
    return _BREAKS.sub(" ", text).replace("|", "¦")


def _pubtator_type(mention: Mention) -> str:
    if mention.kind is not Kind.VARIANT:
        return mention.kind.value.capitalize()
    return (
        "SNP"
        if mention.id.startswith("rs")
        else "ProteinMutation"
        if mention.id.startswith("p")
        else "DNAMutation"
    )


def _wanted(library: Library, request: EntitiesRequest, notices: list[str], has_others: bool) -> Pmids:
    if request.query is not None:
        hits = search_pmids(library, request.query, limit=request.limit)
        if hits.count > len(hits.pmids):
            notices.append(f"Only the first {len(hits.pmids):,} of {hits.count:,} hits are read.")
        return hits.pmids
    if request.examples is not None or has_others:
        return pmid_array(
            dict.fromkeys(pmid_array(() if request.examples is None else request.examples).tolist())
        )
    if request.topic is None:
        raise UserError("Give a list of records, a query or a topic.")
    from medsift.topics.log.names import relevant_ids

    return relevant_ids(library, request.topic)


def _annotated(annotator: Annotator, record: Record) -> AnnotatedRecord:
    title, abstract = record.display_title, record.abstract
    starts = [0, *(found.end() for found in _SENTENCE_BREAK.finditer(abstract)), len(abstract)]

    def sentence(mention: Mention) -> str:
        if mention.field == "title":
            return title
        first, last = (bisect_right(starts, place) for place in (mention.start, mention.end - 1))
        return abstract[starts[first - 1] : starts[last]].strip()

    return AnnotatedRecord(
        pmid=None if is_local(record.pmid) else record.pmid,
        id=record.pmid,
        title=title,
        abstract=abstract,
        mentions=[
            QuotedMention(**vars(m), sentence=sentence(m)) for m in annotator.mentions(title, abstract)
        ],
    )
