"""The record of a search, with what PRISMA-S asks a methods section to report."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from importlib.metadata import version
from itertools import chain

from indexer.errors import UserError
from indexer.pmids import is_member
from indexer.query.translation import to_pubmed
from indexer.records.dates import iso_date
from indexer.search import hits
from indexer.search.compile import compile_query
from indexer.search.index_lookups import index_lookups
from medsift.data.coverage import coverage
from medsift.data.mesh import mesh_status
from medsift.library import Library
from medsift.strategy.check import MissedRecord, missed_records, strategy_inputs
from medsift.strategy.requests import SearchRecordRequest
from medsift.tasks import task

MAX_HITS = 1_000_000
LOCAL_COUNTS = (
    "These counts are from a local copy of NLM's records, searched by medsift. They are not PubMed's: its "
    "records, phrase index and term mapping differ. Run the final search in PubMed, and report its date and "
    "counts."
)
USED_EXAMPLES = "If the examples were used to develop the strategy, the share found overstates its recall."


@dataclass(kw_only=True)
class RecordedLine:
    number: int
    text: str
    count: int


@dataclass(kw_only=True)
class SearchRecord:
    caution: str = LOCAL_COUNTS
    date: str
    software: str
    snapshot: str
    records: int
    data_date: str | None
    is_sample: bool
    scope: str  # the query that the copy is limited to, if any
    coverage: str
    latest_file: str | None  # of NLM's numbered files
    mesh_files: list[str]
    lines: list[RecordedLine]
    query: str  # one line, as near as PubMed allows
    syntax: str  # of the lines
    count: int
    notices: list[str]
    found: list[int]  # examples
    missed: list[MissedRecord]
    missing: list[int]  # examples that the index lacks
    pmids: list[int]  # all hits


@task(SearchRecordRequest)
def search_record(library: Library, request: SearchRecordRequest) -> SearchRecord:
    """What a methods section reports of a search. Examples are optional."""
    corpus, lines, known = strategy_inputs(library, request)
    snapshot = corpus.snapshot
    corpus.count_lines(lines.parsed)
    notices = compile_query(snapshot, lines.parsed).notices
    if (count := corpus.count(lines.parsed.tree)) > MAX_HITS:
        raise UserError(f"A search record lists at most {MAX_HITS:,} hits, and this search has {count:,}.")
    pmids = hits.matching_pmids(snapshot, lines.parsed)
    is_found = is_member(known.relevant, pmids)
    counts = corpus.counts([line.tree for line in lines.lines])
    held = coverage(library)
    latest = max((s for s in snapshot.sources if s.number), key=lambda source: source.number, default=None)
    return SearchRecord(
        date=date.today().isoformat(),
        software=f"medsift {version('medsift')}",
        snapshot=snapshot.name,
        records=snapshot.size,
        data_date=iso_date(snapshot.data_date),
        is_sample=held.is_sample,
        scope=snapshot.scope,
        coverage=held.summary,
        latest_file=latest.name if latest else None,
        mesh_files=[loaded.source for loaded in mesh_status(library).loaded],
        lines=[
            RecordedLine(number=line.number, text=" ".join(line.text.split()), count=count)
            for line, count in zip(lines.lines, counts, strict=True)
        ],
        query=to_pubmed(lines.parsed.tree, index_lookups(snapshot)),
        syntax=lines.parsed.syntax,
        count=len(pmids),
        notices=[notice.message for notice in notices],
        found=known.relevant[is_found].tolist(),
        missed=missed_records(snapshot, lines, known.relevant[~is_found]),
        missing=known.missing.tolist(),
        pmids=pmids.tolist(),
    )


def record_text(record: SearchRecord) -> str:
    return "".join(f"{line}\n" for line in chain(_search(record), _examples(record), _hits(record)))


def _heading(title: str) -> list[str]:
    return ["", title, "-" * len(title)]


def _search(record: SearchRecord) -> Iterator[str]:
    yield from ("Search record", "=============", "", record.caution, "")
    yield f"Date searched: {record.date}"
    yield f"Database: {'a sample' if record.is_sample else 'a local copy'} of NLM's PubMed records"
    yield f"Coverage: {record.coverage}"
    if record.scope:
        yield f"Scope: this copy holds only the records that match {record.scope}"
    yield f"Platform: {record.software}"
    current = f", current to {record.data_date}" if record.data_date else ""
    yield f"Snapshot: {record.snapshot}, {record.records:,} records{current}"
    yield f"Latest NLM file: {record.latest_file or 'none'}"
    yield f"MeSH: {', '.join(record.mesh_files) or 'not loaded, so headings were not exploded'}"
    yield "Limits and filters: none but those in the lines below"
    yield f"Records found: {record.count:,}"
    yield from _heading("Strategy, in Ovid MEDLINE's syntax" if record.syntax == "ovid" else "Strategy")
    yield "Line\tSearch\tRecords"
    yield from (f"#{line.number}\t{line.text}\t{line.count:,}" for line in record.lines)
    yield from (
        *_heading("As one line, for PubMed" + (", as near as it allows" if record.syntax == "ovid" else "")),
        record.query,
    )
    if record.notices:
        yield from (*_heading("Notes on how it was read"), *record.notices)


def _examples(record: SearchRecord) -> Iterator[str]:
    yield from _heading("Known relevant records")
    if not (total := len(record.found) + len(record.missed)):
        yield "The strategy was not tested against known records."
        return
    yield f"The strategy finds {len(record.found):,} of {total:,}. {USED_EXAMPLES}"
    yield f"Found: {' '.join(map(str, record.found)) or 'none'}"
    yield f"Missed:{'' if record.missed else ' none'}"
    for missed in record.missed:
        yield f"{missed.pmid}\t{' '.join(missed.title.split())}\t{'; '.join(map(str, missed.dropped_by))}"
    if record.missing:
        yield f"Not in the snapshot, so not tested: {' '.join(map(str, record.missing))}"


def _hits(record: SearchRecord) -> Iterator[str]:
    yield from _heading(f"PMIDs of the {record.count:,} records found")
    yield from map(str, record.pmids)
