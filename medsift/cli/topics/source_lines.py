"""How answers about sources and duplicates are printed."""

from collections.abc import Iterator

from medsift.cli.topics.options import counts_line
from medsift.topics.sources.duplicates import DuplicateList
from medsift.topics.sources.importing import ImportReport
from medsift.topics.sources.intake import Intake
from medsift.topics.sources.rounds import SourceList

_UNUSABLE_SHOWN = 50


def import_lines(report: ImportReport, dry_run: bool) -> Iterator[str]:
    resolution = report.resolution
    yield f"{resolution.name} ({resolution.format}), {resolution.summary}"
    yield from resolution.notices
    unusable = [entry for entry in resolution.unmatched if not entry.paper.is_identifiable]
    yield from (f"  {entry.place}: {entry.reason}" for entry in unusable[:_UNUSABLE_SHOWN])
    if kept := len(resolution.unmatched) - len(unusable):
        yield f"With no PMID, so kept as the file gives them: {kept:,}"
    yield from intake_lines(report, "Would add" if dry_run else "Added")
    if report.conflicts:
        winner = "the file wins" if report.overwrite else "yours stay; --overwrite lets the file win"
        yield f"Conflicts with earlier judgements: {len(report.conflicts):,} ({winner})"
    for each in report.conflicts:
        sides = f"{each.earlier} by {each.judge}, {each.imported} in the file"
        yield f"  {each.id:>10} {sides}  {each.title[:60]}"


def intake_lines(intake: Intake, verb: str = "Added") -> Iterator[str]:
    added = [counts_line(intake.added)] * bool(intake.added.total)
    added += [f"{intake.unscreened:,} to screen"] * bool(intake.unscreened)
    yield f"{verb}: {', '.join(added) or 'nothing'}"
    counts = {
        "Already in the topic": intake.unchanged,
        "Duplicates within it": intake.repeated,
        "Entries that identify nothing": intake.unusable,
        "No label in the file, so not judged": len(intake.unlabelled),
        "Doubtful pairs for `medsift topic duplicates`": intake.uncertain,
    }
    yield from (f"{what}: {count:,}" for what, count in counts.items() if count)
    if intake.contradictory:
        yield f"Two labels in the file, so not judged: {' '.join(map(str, intake.contradictory))}"


def duplicate_lines(answer: DuplicateList) -> Iterator[str]:
    yield f"{answer.merged_count:,} papers with duplicates, {answer.uncertain_count:,} doubtful pairs"
    for group in (*answer.merged, *answer.uncertain):
        yield (
            f"Doubtful, as {group[0].doubt}. Decide with `merge` or `separate`:"
            if group[0].doubt
            else "Merged:"
        )
        for copy in group:
            yield f"  {copy.id:>10}  {copy.source} {copy.entry}: {copy.title[:70]}  {copy.citation}"


def source_lines(answer: SourceList) -> Iterator[str]:
    for each in answer.rounds:
        yield from [f"Round {each.number}"] * (len(answer.rounds) > 1)
        for s in answer.sources:
            if s.round == each.number:
                name = s.name + " (register)" * s.is_register
                yield f"{s.change:>6}  {s.added_at[:10]}  {s.entries:>8,}  {name}: {s.detail}"
