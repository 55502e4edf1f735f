"""Grouping a review's included reports into studies. A report in no group is a study of its own."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from indexer.errors import UserError
from indexer.pmids import is_member
from indexer.records.record import Record
from medsift.library import Library
from medsift.references.registrations import trial_of
from medsift.tasks import task
from medsift.topics.log import editing
from medsift.topics.log.access import reading_topic, request_name, writing_topic
from medsift.topics.log.editing import Saved
from medsift.topics.log.offering import offered
from medsift.topics.log.records import identity, read_records
from medsift.topics.log.requests import TopicRequest
from medsift.topics.reports.requests import GroupRequest, UngroupRequest
from medsift.topics.reports.study_marks import study_marks
from medsift.topics.store import history, judgements, merges, receipts
from medsift.topics.store.history import Entry
from medsift.topics.store.user_text import one_line
from medsift.topics.store.view import View

MOST_REPORTS = 200  # grouped at once


@dataclass(kw_only=True)
class StudyReport:
    id: int
    pmid: int | None
    title: str
    citation: str


@dataclass(kw_only=True)
class Study:
    name: str
    reports: list[StudyReport]


@dataclass(kw_only=True)
class SuggestedStudy:
    shared: list[str]  # trial numbers and acronyms
    reports: list[StudyReport]


@dataclass(kw_only=True)
class StudyList:
    count: int
    reports: int
    studies: list[Study]
    suggested: list[SuggestedStudy]  # confirm one with `group_reports`, or refuse it with `ungroup_reports`


@offered("GET /{topic}/studies", "studies")
@task(TopicRequest)
def list_studies(library: Library, request: TopicRequest) -> StudyList:
    """List the included studies with their reports, and the reports that seem to be of one study."""
    with reading_topic(library, request.topic, request.by, at_length=True) as view:
        papers, groups = judgements.included(view.decisions).tolist(), judgements.studies(view)
        records = read_records(library.snapshot(), view, papers)

    def shown(reports: list[int]) -> list[StudyReport]:
        return [
            StudyReport(**identity(r), title=records[r].display_title, citation=_cited(records[r]))
            for r in reports
        ]

    studies = [Study(name=name, reports=shown(ids)) for name, ids in named_studies(records, groups).items()]
    suggested = [
        SuggestedStudy(shared=marks, reports=shown(ids)) for marks, ids in _suggested(records, groups)
    ]
    return StudyList(count=len(studies), reports=len(papers), studies=studies, suggested=suggested)


@offered("POST /{topic}/studies/group", "group ids")
@task(GroupRequest)
def group_reports(library: Library, request: GroupRequest) -> Saved:
    """Make reports one study, together with any that they are grouped with already."""

    def entries(view: View, papers: list[int]) -> list[Entry]:
        groups = judgements.studies(view)
        joined = dict(groups[paper] for paper in papers if paper in groups)
        papers = sorted({*papers, *(paper for paper, (key, _) in groups.items() if key in joined)})
        name = one_line(request.name, "A study's name") or next(filter(None, joined.values()), "")
        study = next(iter(joined), secrets.token_hex(6)), name
        return [Entry(paper, "study", *study) for paper in papers if groups.get(paper) != study]

    return _store(library, request, "Grouped as one study", entries)


@offered("POST /{topic}/studies/ungroup", "ungroup ids")
@task(UngroupRequest)
def ungroup_reports(library: Library, request: UngroupRequest) -> Saved:
    """Make each of some reports a study of its own. They are then no longer suggested as a group."""

    def entries(view: View, papers: list[int]) -> list[Entry]:
        groups = judgements.studies(view)
        sizes = Counter(key for key, _ in groups.values())
        grouped = [paper for paper in papers if paper not in groups or sizes[groups[paper][0]] > 1]
        return [Entry(paper, "study", secrets.token_hex(6)) for paper in grouped]

    return _store(library, request, "Kept as separate studies", entries)


def study_keys(groups: dict[int, tuple[str, str]], papers: Iterable[int]) -> set[str | int]:
    return {groups[paper][0] if paper in groups else paper for paper in papers}


def named_studies(records: dict[int, Record], groups: dict[int, tuple[str, str]]) -> dict[str, list[int]]:
    """Each study's reports, earliest first, under a name of its own. The default is such as `Smith 2020`."""
    reports: dict[str | int, list[int]] = defaultdict(list)
    for paper in sorted(records, key=lambda paper: (records[paper].year or 9999, paper)):
        reports[groups[paper][0] if paper in groups else paper].append(paper)
    given, taken, named = dict(groups.values()), Counter[str](), {}
    for key, papers in reports.items():
        name = wanted = given.get(str(key)) or _author_and_year(records[papers[0]])
        while name in named:
            taken[wanted] += 1
            name = f"{wanted} ({taken[wanted] + 1})"
        named[name] = papers
    return dict(sorted(named.items(), key=lambda study: study[0].casefold()))


def _author_and_year(record: Record) -> str:
    first = record.authors[0] if record.authors else None
    author = (first.last or first.collective) if first else " ".join(record.display_title.split()[:4])
    return trial_of(record) or f"{author[:60]} {record.year or ''}".strip()


def _cited(record: Record) -> str:
    return ". ".join(filter(None, [", ".join(author.name for author in record.authors[:3]), record.citation]))


def _suggested(
    records: dict[int, Record], groups: dict[int, tuple[str, str]]
) -> list[tuple[list[str], list[int]]]:
    """The reports that share each mark, unless a person has placed them all."""
    holders: dict[str, list[int]] = defaultdict(list)
    for paper in sorted(records):
        for mark in study_marks(records[paper]):
            holders[mark].append(paper)
    shared: dict[tuple[int, ...], list[str]] = defaultdict(list)
    for mark, papers in sorted(holders.items()):
        if 1 < len(papers) <= MOST_REPORTS and not groups.keys() >= set(papers):
            shared[tuple(papers)].append(mark)
    return [(marks, list(papers)) for papers, marks in shared.items()]


def _store(
    library: Library,
    request: UngroupRequest,
    description: str,
    entries: Callable[[View, list[int]], list[Entry]],
) -> Saved:
    if len(request.ids) > MOST_REPORTS:
        raise UserError(f"Name at most {MOST_REPORTS} reports at once.")
    name = request_name(library, request)
    with writing_topic(library, request.topic, request.by) as view:
        if (number := receipts.find(view.db, name)) is None:
            papers = sorted(set(merges.papers_of(view, request.ids).values()))
            if not (is_sought := is_member(papers, judgements.sought(view))).all():
                raise UserError(
                    f"{papers[is_sought.argmin()]} is not decided to be relevant, so is in no study."
                )
            change = history.new_change(view, description)
            change.entries = entries(view, papers)
            number = editing.commit(view, change, name)
        return editing.saved(view, number, request.ids)
