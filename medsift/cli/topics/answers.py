"""Printing a task's answer, by its type."""

import shlex
from collections.abc import Iterator
from functools import singledispatch
from typing import Any

from medsift.cli.common import OutputFormat, emit, say
from medsift.cli.topics.options import counts_line, pmids_of
from medsift.cli.topics.report_lines import comparison_lines, progress_lines, run_line, study_lines
from medsift.cli.topics.screening_lines import change_line, conflict_lines, judgement_line, team_lines
from medsift.cli.topics.source_lines import duplicate_lines, intake_lines, source_lines
from medsift.plurals import counted
from medsift.topics.keeping.managing import TopicList
from medsift.topics.keeping.tray import TrayMoved
from medsift.topics.keeping.vocabulary import TopicNames
from medsift.topics.log.editing import Saved
from medsift.topics.log.overview import TopicView
from medsift.topics.log.requests import TopicRequest
from medsift.topics.log.undoing import History, Undone
from medsift.topics.news.line import NewsLine
from medsift.topics.news.requests import MarkReadRequest
from medsift.topics.news.weeks import Weeks
from medsift.topics.reports.progress import TopicProgress
from medsift.topics.reports.saved_runs import RunComparison, RunList
from medsift.topics.reports.studies import StudyList
from medsift.topics.screening.conflicts import ConflictList
from medsift.topics.screening.judging import JudgementList
from medsift.topics.screening.team import TeamProgress
from medsift.topics.screening.texts import TextList
from medsift.topics.sources.duplicates import DuplicateList
from medsift.topics.sources.intake import Intake
from medsift.topics.sources.rounds import SourceList
from medsift.topics.sources.searches import ChasedCitations, Rerun
from medsift.topics.store.runs import RunHeading
from medsift.topics.store.topic import TopicSettings


@singledispatch
def show(answer: Any, request: Any, output: OutputFormat) -> None:
    raise NotImplementedError(f"Nothing prints {type(answer).__name__}.")


@show.register
def _topics(answer: TopicList, request: Any, output: OutputFormat) -> None:
    for notice in answer.notices:
        say(notice)
    if not answer.topics and not answer.notices and not request.archived:
        say("There are no topics yet. Start one with `medsift topic create NAME`.")
    emit(answer, output, lambda: (f"{t.id:>3}  {t.name}: {counts_line(t.counts)}" for t in answer.topics))


@show.register
def _topic(topic: TopicView, request: Any, output: OutputFormat) -> None:
    def lines() -> Iterator[str]:
        yield f"{topic.name} (topic {topic.id}{', archived' * topic.archived}): {counts_line(topic.counts)}"
        defaults = vars(TopicSettings())
        members = [f"{name} ({topic.roles[name]})" if name in topic.roles else name for name in topic.members]
        fields = [f"{each.name} ({', '.join(each.choices) or each.type})" for each in topic.fields_in_use]
        others = {"owner": topic.owner, "members": members, "fields": fields, "conflicts": topic.clashes}
        for name, value in (vars(topic.settings) | others).items():
            if value and value != defaults.get(name):
                between = "; " if name in ("reasons", "fields") else ", "
                shown = between.join(value) if isinstance(value, list) else value
                yield f"  {name.replace('_', ' ')}: {shown}"

    emit(topic, output, (lambda: ["Marked as read."]) if isinstance(request, MarkReadRequest) else lines)


@show.register
def _saved(saved: Saved, request: Any, output: OutputFormat) -> None:
    if isinstance(saved, TrayMoved) and saved.left:
        say(f"{saved.left:,} stayed in the tray, as the topic has judged them otherwise.")
    if saved.not_indexed:
        say(f"Saved, but not in the index: {' '.join(map(str, saved.not_indexed))}")
    if saved.differing_fields:
        say(f"The copies differ in {', '.join(saved.differing_fields)}, where the later value stands.")
    for paper in saved.in_conflict:
        say(f"{paper} is now a conflict, as its copies differ. See `medsift topic conflicts`.")
    for earlier in saved.overruled:
        vote = earlier.full_text if earlier.full_text and request.stage == "full_text" else earlier
        say(f"{earlier.id} had been judged {vote.label} by {vote.judge}.")
    done = f"Changed {saved.changed:,} (change {saved.change})" if saved.change else "Nothing changed"
    emit(saved, output, lambda: [f"{done}. Now {counts_line(saved.counts)}"])


@show.register
def _texts(answer: TextList, request: Any, output: OutputFormat) -> None:
    emit(answer, output, lambda: (f"{text.id:>10}  {text.title}" for text in answer.texts))


@show.register
def _judgements(answer: JudgementList, request: Any, output: OutputFormat) -> None:
    emit(answer, output, lambda: map(judgement_line, answer.results), lambda: pmids_of(answer.results))


@show.register
def _conflicts(answer: ConflictList, request: Any, output: OutputFormat) -> None:
    emit(answer, output, lambda: conflict_lines(answer), lambda: pmids_of(answer.results))


@show.register
def _history(answer: History, request: Any, output: OutputFormat) -> None:
    emit(answer, output, lambda: map(change_line, answer.changes))


@show.register
def _undone(answer: Undone, request: Any, output: OutputFormat) -> None:
    if answer.kept:
        say(f"{answer.kept:,} of its records were changed again later, and stay as they are.")
    emit(answer, output, lambda: [change_line(answer.change), f"Now {counts_line(answer.counts)}"])


@show.register
def _intake(intake: Intake, request: Any, output: OutputFormat) -> None:
    emit(intake, output, lambda: intake_lines(intake))
    say_how_to_undo(request, intake)


@show.register
def _chased(chased: ChasedCitations, request: Any, output: OutputFormat) -> None:
    lead = f"{chased.with_references:,} of the {chased.studies:,} included studies have a reference list."
    emit(chased, output, lambda: [lead, *intake_lines(chased)])
    if chased.not_indexed:
        say(f"Not in the index, so known only by PMID: {len(chased.not_indexed):,}. See `medsift fetch`.")
    say_how_to_undo(request, chased)


@show.register
def _sources(answer: SourceList, request: Any, output: OutputFormat) -> None:
    emit(answer, output, lambda: source_lines(answer))


@show.register
def _duplicates(answer: DuplicateList, request: Any, output: OutputFormat) -> None:
    emit(answer, output, lambda: duplicate_lines(answer))


@show.register
def _progress(answer: TopicProgress, request: Any, output: OutputFormat) -> None:
    emit(answer, output, lambda: progress_lines(answer))


@show.register
def _run(heading: RunHeading, request: Any, output: OutputFormat) -> None:
    emit(heading, output, lambda: [run_line(heading)])


@show.register
def _runs(answer: RunList, request: Any, output: OutputFormat) -> None:
    emit(answer, output, lambda: map(run_line, answer.runs))


@show.register
def _comparison(answer: RunComparison, request: Any, output: OutputFormat) -> None:
    emit(answer, output, lambda: comparison_lines(answer), lambda: pmids_of(answer.entered))


@show.register
def _rerun(answer: Rerun, request: Any, output: OutputFormat) -> None:
    lines = [f"{each.source}: {counted(each.entries, 'new hit')}" for each in answer.searches]
    lines.append(f"{answer.unscreened:,} to screen" + f". Round {answer.round} begins." * answer.began_round)
    emit(answer, output, lambda: lines)


@show.register
def _team(answer: TeamProgress, request: Any, output: OutputFormat) -> None:
    emit(answer, output, lambda: team_lines(answer))


@show.register
def _studies(answer: StudyList, request: Any, output: OutputFormat) -> None:
    emit(answer, output, lambda: study_lines(answer))


@show.register
def _line(line: NewsLine, request: Any, output: OutputFormat) -> None:
    def lines() -> Iterator[str]:
        yield f"Learnt when {line.relevant:,} were relevant and {line.irrelevant:,} irrelevant."
        yield "Recall  To read"
        for place in line.places:
            yield f"{place.recall:>6.0%} {place.above:>8,}{'  the line' * (place.recall == line.recall)}"

    emit(line, output, lines)


@show.register
def _weeks(answer: Weeks, request: Any, output: OutputFormat) -> None:
    lines = (
        f"{each.week}  {each.arrived:,} arrived: {each.relevant:,} relevant, "
        f"{each.irrelevant:,} irrelevant, {each.new:,} still new"
        for each in answer.results
    )
    emit(vars(answer), output, lambda: lines)


@show.register
def _names(answer: TopicNames, request: Any, output: OutputFormat) -> None:
    own = ", ".join(counted(count, kind) for kind, count in answer.entries.items())
    lines = [f"Own vocabulary: {f'{own} from {answer.file_name}' if own else 'none'}"]
    emit(answer, output, lambda: [*lines, f"Struck: {'; '.join(answer.struck) or 'nothing'}"])


def say_how_to_undo(request: TopicRequest, intake: Intake) -> None:
    if intake.change:
        say(f"To take it back: medsift topic undo {shlex.quote(str(request.topic))} {intake.change}")
