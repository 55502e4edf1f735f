"""Saving a topic's ranking as a run, comparing runs, and taking one away as a single download."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

import orjson

from indexer.errors import UserError
from medsift.annotating.annotator import Annotator
from medsift.files import csv_line
from medsift.library import Library
from medsift.ranking.rank import run_summary
from medsift.references.export import Download, export_file, file_stem
from medsift.references.reference import Label
from medsift.tasks import task
from medsift.topics.log.access import judge_name, reading_topic, request_name, writing_topic
from medsift.topics.log.offering import offered
from medsift.topics.log.records import read_records
from medsift.topics.log.requests import TopicRequest
from medsift.topics.reports.exporting import export_entries
from medsift.topics.reports.requests import (
    MAX_RUN_RESULTS,
    CompareRunsRequest,
    DownloadRunRequest,
    RunRequest,
    SaveRunRequest,
)
from medsift.topics.screening.queues import ranking_queue
from medsift.topics.screening.requests import QueueRequest
from medsift.topics.screening.scope import ranking_options
from medsift.topics.store import judgements, receipts, runs
from medsift.topics.store.database import now
from medsift.topics.store.judgements import Counts, pmid_of
from medsift.topics.store.runs import Run, RunContents, RunHeading, RunKeyword
from medsift.topics.store.user_text import one_line
from ranker.ranking.keywords import keywords

_RANKING_SETTINGS = ("query", "model", "from_date", "to_date")


@dataclass(kw_only=True)
class RunList:
    runs: list[RunHeading]


@dataclass(kw_only=True)
class RunResult:
    id: int
    pmid: int | None
    title: str
    rank: int
    score: float
    label: Label | None  # as judged by now


@dataclass(kw_only=True)
class RunView:
    heading: RunHeading
    results: list[RunResult]
    relevant: list[int]
    irrelevant: list[int]
    keywords: list[RunKeyword]
    summary: dict[str, Any]


@dataclass(kw_only=True)
class Move:
    id: int
    pmid: int | None
    title: str = ""
    before: int | None  # its rank in each run
    after: int | None
    reason: str = ""  # why it left, where that is known


@dataclass(kw_only=True)
class Difference:
    added: list[Any]
    removed: list[Any]


@dataclass(kw_only=True)
class RunComparison:
    earlier: RunHeading
    later: RunHeading
    shared: int  # results of both
    entered_count: int
    left_count: int
    entered: list[Move]  # these three lists stop at the limit
    left: list[Move]
    moved: list[Move]  # furthest first
    relevant: Difference
    irrelevant: Difference
    keywords: Difference
    settings: dict[str, list[str]]  # each one that differs, before and after


@offered("POST /{topic}/runs 201", "save-run name")
@task(SaveRunRequest)
def save_run(library: Library, request: SaveRunRequest) -> RunHeading:
    """Save the present ranking with its snapshot, examples and settings, unless it is just saved."""
    run = _run_now(library, request, request.limit, one_line(request.name, "A run's name"))
    name = request_name(library, request)
    with writing_topic(library, request.topic, request.by) as view:
        if number := receipts.find(view.db, name):
            return runs.find(view, number).heading
        earlier = runs.headings(view)
        is_repeat = earlier and earlier[-1] == replace(
            run.heading, number=earlier[-1].number, saved_at=earlier[-1].saved_at
        )
        if is_repeat and runs.find(view, earlier[-1].number).contents.pmids == run.contents.pmids:
            heading = earlier[-1]
        else:
            heading = runs.add(view, run)
        receipts.add(view.db, name, heading.number)
        return heading


@offered("GET /{topic}/runs", "runs")
@task(TopicRequest)
def list_runs(library: Library, request: TopicRequest) -> RunList:
    """List the saved runs."""
    with reading_topic(library, request.topic, request.by) as view:
        return RunList(runs=runs.headings(view))


@offered("GET /{topic}/runs/{number}")
@task(RunRequest)
def get_run(library: Library, request: RunRequest) -> RunView:
    """Show a saved run, with how its results have been judged since."""
    with reading_topic(library, request.topic, request.by, at_length=True) as view:
        run = runs.find(view, request.number)
        contents = run.contents
        places = range(len(contents.pmids))[request.offset :][: request.limit]
        pmids = [contents.pmids[place] for place in places]
        records, judged = read_records(library.snapshot(), view, pmids), judgements.of_records(view, pmids)
    return RunView(
        heading=run.heading,
        results=[
            RunResult(
                id=pmid,
                pmid=pmid_of(pmid),
                title=records[pmid].title,
                rank=place + 1,
                score=contents.scores[place],
                label=judged[pmid].label if pmid in judged else None,
            )
            for place, pmid in zip(places, pmids, strict=True)
        ],
        relevant=contents.relevant,
        irrelevant=contents.irrelevant,
        keywords=contents.keywords,
        summary=contents.summary,
    )


@offered("GET /{topic}/runs/{earlier}/compare", "compare earlier later")
@task(CompareRunsRequest)
def compare_runs(library: Library, request: CompareRunsRequest) -> RunComparison:
    """Compare a saved run with a later one, or with the ranking as it is now, to the same depth."""
    with reading_topic(library, request.topic, request.by) as view:
        old = runs.find(view, request.earlier)
        later = None if request.later is None else runs.find(view, request.later)
    new = later or _run_now(library, request, max(1, min(old.heading.limit, MAX_RUN_RESULTS)), "Now")
    limit = request.limit
    before, after = ({p: rank for rank, p in enumerate(run.contents.pmids, 1)} for run in (old, new))
    entered = [
        Move(id=p, pmid=pmid_of(p), before=None, after=rank) for p, rank in after.items() if p not in before
    ]
    left = [
        Move(id=p, pmid=pmid_of(p), before=rank, after=None) for p, rank in before.items() if p not in after
    ]
    movers = [p for p in after if p in before and before[p] != after[p]]
    movers.sort(key=lambda pmid: -abs(before[pmid] - after[pmid]))
    moved = [Move(id=p, pmid=pmid_of(p), before=before[p], after=after[p]) for p in movers[:limit]]
    shown = entered[:limit] + left[:limit] + moved
    with reading_topic(library, request.topic, request.by, at_length=True) as view:
        records = read_records(library.snapshot(), view, [move.id for move in shown])
    reasons = dict.fromkeys(new.contents.excluded, "judged maybe or seen")
    reasons |= dict.fromkeys(new.contents.relevant, "judged relevant")
    reasons |= dict.fromkeys(new.contents.irrelevant, "judged irrelevant")
    for move, indexed in zip(shown, library.snapshot().contains([m.id for m in shown]), strict=True):
        move.title = records[move.id].title
        if move.after is None:
            move.reason = reasons.get(move.id, "" if indexed or not move.pmid else "no longer in the index")
    settings = {n: [getattr(run.heading.settings, n) for run in (old, new)] for n in _RANKING_SETTINGS}
    return RunComparison(
        earlier=old.heading,
        later=new.heading,
        shared=len(after) - len(entered),
        entered_count=len(entered),
        left_count=len(left),
        entered=entered[:limit],
        left=left[:limit],
        moved=moved,
        relevant=_difference(old.contents.relevant, new.contents.relevant),
        irrelevant=_difference(old.contents.irrelevant, new.contents.irrelevant),
        keywords=_difference(*([k.term for k in run.contents.keywords] for run in (old, new))),
        settings={name: values for name, values in settings.items() if values[0] != values[1]},
    )


@offered("GET /{topic}/runs/{number}/download")
@task(DownloadRunRequest)
def download_run(library: Library, request: DownloadRunRequest) -> Download:
    """Give a zip of a run's results, examples, keywords and summary, or its results in an export format."""
    with reading_topic(library, request.topic, request.by) as view:
        found, run = view.topic, runs.find(view, request.number)
    snapshot, contents, name = library.snapshot(), run.contents, f"{found.name} run {request.number}"
    ranked = zip(export_entries(library, found.id, contents.pmids, request.by), contents.scores, strict=True)
    results = (replace(entry, rank=rank, score=score) for rank, (entry, score) in enumerate(ranked, 1))
    named = Annotator(library, found.id).entities
    if request.format != "zip":
        return export_file(snapshot, results, request.format, name, named)
    examples = (
        replace(entry, judgement=label)
        for label, ids in (("relevant", contents.relevant), ("irrelevant", contents.irrelevant))
        for entry in export_entries(library, found.id, ids, request.by, "abstract")
    )
    rows = [RunKeyword.__dataclass_fields__, *(vars(keyword).values() for keyword in contents.keywords)]
    summary = {"topic": found.name, **asdict(run.heading), "ranking": contents.summary}
    files = {
        "results.csv": export_file(snapshot, results, "csv", named=named).chunks,
        "examples.csv": export_file(snapshot, examples, "csv", named=named).chunks,
        "keywords.csv": iter(["".join(map(csv_line, rows)).encode("utf-8-sig")]),
        "summary.json": iter([orjson.dumps(summary, option=orjson.OPT_INDENT_2)]),
    }
    return Download(filename=f"{file_stem(name)}.zip", media_type="application/zip", chunks=_zipped(files))


class _Drain(io.RawIOBase):
    """Takes what ZipFile writes. It cannot seek, so the archive streams."""

    def __init__(self) -> None:
        self.written: list[bytes] = []

    def write(self, data: Any) -> int:
        self.written.append(bytes(data))
        return len(data)


def _zipped(files: dict[str, Iterator[bytes]]) -> Iterator[bytes]:
    drain = _Drain()
    with zipfile.ZipFile(drain, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, chunks in files.items():
            with archive.open(name, "w") as member:
                for chunk in chunks:
                    member.write(chunk)
                    yield from drain.written
                    drain.written.clear()
    yield from drain.written


def _run_now(library: Library, request: TopicRequest, limit: int, name: str) -> Run:
    asked = QueueRequest(topic=request.topic, limit=limit, by=request.by)
    order = ranking_queue(library, asked, second_votes_first=False)
    snapshot, judged, ranking = order.snapshot, order.examples, order.ranking
    if ranking is None:
        lack = "relevant record that is in the index" if order.count else "record left unjudged"
        raise UserError(f'There is no ranking: "{order.topic.name}" has no {lack}.')
    heading = RunHeading(
        name=name,
        saved_at=now(),
        saved_by=judge_name(library, request.by),
        snapshot=snapshot.name,
        records=snapshot.size,
        data_date=snapshot.data_date,
        settings=order.topic.settings,
        counts=Counts(**{label: len(pmids) for label, pmids in vars(judged).items()}),
        limit=limit,
        results=len(ranking.pmids),
    )
    contents = RunContents(
        relevant=judged.relevant.tolist(),
        irrelevant=judged.irrelevant.tolist(),
        excluded=judged.other.tolist(),
        pmids=ranking.pmids.tolist(),
        scores=ranking.scores.tolist(),
        keywords=[
            RunKeyword(term=k.term, type=k.type, weight=k.weight, examples=k.examples, records=k.records)
            for k in keywords(snapshot, ranking.model)
        ],
        summary=asdict(run_summary(snapshot, ranking, ranking_options(order.topic.settings, limit))),
    )
    return Run(heading=heading, contents=contents)


def _difference(before: Iterable[Any], after: Iterable[Any]) -> Difference:
    old, new = dict.fromkeys(before), dict.fromkeys(after)
    return Difference(added=[x for x in new if x not in old], removed=[x for x in old if x not in new])
