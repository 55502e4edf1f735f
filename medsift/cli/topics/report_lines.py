"""How queues, progress and saved runs are printed."""

from collections.abc import Iterator

from medsift.cli.topics.options import counts_line
from medsift.plurals import counted
from medsift.topics.reading import ReadingList
from medsift.topics.reports.prisma import FullTextCounts, Prisma
from medsift.topics.reports.progress import RecallBound, TopicProgress
from medsift.topics.reports.saved_runs import RunComparison
from medsift.topics.reports.studies import StudyList
from medsift.topics.store.runs import RunHeading


def reading_lines(answer: ReadingList, what: str) -> Iterator[str]:
    yield f"{answer.topic}: {answer.count:,} {what}"
    if line := answer.line:
        yield f"{line.above:,} above the line; expect about {line.recall:.0%} of the relevant ones there"
    for result in answer.results:
        if line and result.rank == line.above + 1:
            yield "----- Below the line: unlikely to be relevant -----"
        score = "" if result.score is None else f"{result.score:.2f}"
        yield f"{result.rank:>5} {score:>8} {result.id:>10} {result.year or '':>4}  {result.title}"


def progress_lines(answer: TopicProgress) -> Iterator[str]:
    curve = answer.curve
    yield f"Read {curve.read:,} and found {len(curve.finds):,}; {curve.since_last_find:,} since a find."
    for read in sorted({curve.read * tenth // 10 for tenth in range(1, 11)} - {0}):
        found = sum(place <= read for place in curve.finds)
        yield f"{read:>8,} read {found:>6,} found  {'#' * (40 * found // max(len(curve.finds), 1))}"
    yield bound_line(answer.bound)
    if answer.suggested_sample:
        target = f"{answer.target_recall:.0%}"
        yield f"A new sample of {answer.suggested_sample:,} with nothing relevant would show {target} recall."
    if answer.no_verdict:
        yield f"{answer.no_verdict:,} left as maybe or seen count as missed until they get a verdict."
    yield "PRISMA counts"
    yield from _count_lines(answer.prisma)
    for number, counts in enumerate(answer.rounds, 1):
        screened = f"{counts.screened:,} screened, {counts.reports:,} included"
        yield f"Round {number}: {counts.identified:,} identified, {screened}"


def study_lines(answer: StudyList) -> Iterator[str]:
    yield f"{counted(answer.count, 'study', 'studies')} in {counted(answer.reports, 'report')}"
    suggested = [
        (f"Perhaps one study, by {', '.join(s.shared)}. Decide with `group` or `ungroup`:", s.reports)
        for s in answer.suggested
    ]
    for heading, reports in [(study.name, study.reports) for study in answer.studies] + suggested:
        yield heading
        yield from (f"  {report.id:>10}  {report.title[:90]}" for report in reports)


def _count_lines(counts: Prisma | FullTextCounts, stage: str = "") -> Iterator[str]:
    for name, value in vars(counts).items():
        if isinstance(value, FullTextCounts):
            yield from _count_lines(value, "full texts ")
        elif isinstance(value, dict):
            lead = "excluded as" if name == "reasons" else "from"
            yield from (f"{count:>8,}   {lead}: {key}" for key, count in value.items())
        elif isinstance(value, int) and not name.startswith("identified_"):
            yield f"{value:>8,} {stage}{name.replace('_', ' ')}"


def bound_line(bound: RecallBound | None) -> str:
    if bound is None:
        return "No recall bound. To stop before the end of a query or source, run `medsift topic sample`."
    sample = f"Sample of {bound.size:,} from {bound.rest:,} unjudged hits"
    if bound.unread:
        return f"{sample}: {bound.unread:,} left to judge. `medsift topic rank --sample` lists them."
    if bound.waits_for:
        return f"{sample}: there is no bound while records wait, {' and '.join(bound.waits_for)}."
    if bound.missed_at_most is None:
        return f"{sample}: more has been found since than it allowed for. Draw another."
    recall = "" if bound.recall_percent is None else f" recall is at least {bound.recall_percent}%, and"
    return (
        f"{sample}: {bound.relevant:,} relevant. With {bound.confidence:.0%} confidence,{recall} at most "
        f"{bound.missed_at_most:,} relevant hits are unfound."
        + " The query's hits have changed since."
        * bound.outdated
    )


def run_line(run: RunHeading) -> str:
    return (
        f"{run.number or '':>3}  {run.saved_at}  {run.name or 'Run'}: {run.results:,} results from "
        f"{counts_line(run.counts)}; snapshot {run.snapshot} of {run.records:,} records"
    )


def comparison_lines(answer: RunComparison) -> Iterator[str]:
    yield from map(run_line, (answer.earlier, answer.later))
    yield f"{answer.shared:,} results in both, {answer.entered_count:,} entered, {answer.left_count:,} left"
    for name, change in (("Relevant", answer.relevant), ("Irrelevant", answer.irrelevant)):
        yield f"{name} examples: {len(change.added):,} added, {len(change.removed):,} removed"
    for name, (before, after) in answer.settings.items():
        yield f"{name.replace('_', ' ').capitalize()}: {before or 'none'} -> {after or 'none'}"
    for name, terms in (("gained", answer.keywords.added), ("lost", answer.keywords.removed)):
        if terms:
            yield f"Keywords {name}: {'; '.join(terms)}"
    for name, moves in (("Entered", answer.entered), ("Left", answer.left), ("Moved furthest", answer.moved)):
        if moves:
            yield name
        for move in moves:
            reason = f" ({move.reason})" if move.reason else ""
            yield f"{move.before or '':>6} -> {move.after or '':<6} {move.id:>10} {move.title[:70]}{reason}"
