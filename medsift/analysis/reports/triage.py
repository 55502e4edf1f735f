"""The report of `medsift triage`."""

from collections.abc import Iterator
from dataclasses import replace

from medsift.analysis.reports.common import densities, precision_recall
from medsift.analysis.reports.document import (
    Bar,
    Facts,
    Figures,
    RecordLink,
    Report,
    ReportSection,
    Table,
    between,
    percent,
)
from medsift.analysis.reports.plots import Series
from medsift.analysis.triage_answer import Decision, GroupSummary, TriageAnswer, Tried

KEPT_SHOWN = 200
DROPPED_SHOWN = 20


def triage_report(answer: TriageAnswer, title: str) -> Report:
    sections = [_expected(answer), *_decisions(answer), *_classifier(answer.groups[0]), _settings(answer)]
    expected = answer.expected
    headline = (
        f"In a batch like the training records, triage finds about {percent(expected.recall)} of the "
        f"relevant ones, and about {percent(expected.precision)} of those kept are relevant."
    )
    decided = (
        f"Keep {answer.kept:,} of {len(answer.results):,}." if answer.results else "No batch was decided."
    )
    return Report(title, f"{decided} {headline}", sections, answer.notices)


def _expected(answer: TriageAnswer) -> ReportSection:
    expected, settings = answer.expected, answer.settings
    prevalence = settings.relevant / (settings.relevant + settings.irrelevant)
    text = (
        f"From {settings.folds}-fold cross-validation on the training records alone, with 95% intervals. "
        f"Precision and utility hold for a batch like them, in which {prevalence:.1%} are relevant; with "
        "fewer, both will be lower."
    )
    figures = Figures(
        [
            (f"{expected.precision:.3f}", f"Precision ({between(*expected.precision_interval)})"),
            (f"{expected.recall:.3f}", f"Recall ({between(*expected.recall_interval)})"),
            (f"{expected.f1:.3f}", "F1"),
            (f"{expected.utility:.3f}", f"Utility, if a miss costs {settings.miss_cost:g}"),
            (f"{expected.utility_of_keeping_all:.3f}", "Utility of reading everything"),
        ]
    )
    if len(answer.groups) == 1:
        return ReportSection("What to expect", text, [[figures]])
    rows = [
        [
            g.records,
            g.classifier,
            f"{g.candidates:,}",
            f"{g.kept:,}",
            f"{g.expected.precision:.3f}",
            f"{g.expected.recall:.3f}",
        ]
        for g in answer.groups
    ]
    groups = Table(["Records", "Classifier", "Candidates", "Kept", "Precision", "Recall"], rows, 2)
    return ReportSection("What to expect", text, [[figures], [groups]])


def _decisions(answer: TriageAnswer) -> Iterator[ReportSection]:
    def table(decisions: list[Decision]) -> Table:
        return Table(
            ["Record", "Score"], [(RecordLink(d.pmid, d.title), f"{d.score:.2f}") for d in decisions]
        )

    if kept := answer.results[: min(answer.kept, KEPT_SHOWN)]:
        text = "The surest first. A score is the distance from the threshold, and not a probability."
        if len(kept) < answer.kept:
            text += (
                f" These are the first {len(kept)} of {answer.kept:,}; the CSV and JSON have every decision."
            )
        yield ReportSection("Keep", text, [[table(kept)]])
    if dropped := answer.results[answer.kept : answer.kept + DROPPED_SHOWN]:
        text = f"The {len(dropped)} nearest the threshold, of {len(answer.results) - answer.kept:,} dropped."
        yield ReportSection("Drop", text, [[table(dropped)]])
    if answer.missing:
        listed = " ".join(map(str, answer.missing))
        yield ReportSection("Not in the index", f"These took no part. Fetch them, and triage again: {listed}")


def _classifier(group: GroupSummary) -> Iterator[ReportSection]:
    chosen = next(row for row, tried in enumerate(group.classifiers) if tried.name == group.classifier)
    used = group.classifiers[chosen]
    plots = [
        precision_recall(
            group.precision_recall, [Series("Threshold", [used.recall], [used.precision], "dots", "second")]
        ),
        densities(group.relevant_density, group.irrelevant_density, "Irrelevant", "Threshold", 0),
    ]
    text = f"Held-out results on training records {group.records}".strip() + ". The one in use is marked."
    yield ReportSection("Classifiers", text, [[_tried("Classifier", group.classifiers, chosen)], plots])
    if group.left_out:
        whole = replace(used, name="nothing")
        text = f"The {group.classifier} classifier, cross-validated again without each type."
        yield ReportSection(
            "Leaving out feature types", text, [[_tried("Without", [whole, *group.left_out], 0)]]
        )
    types = Table(
        ["Type", "Features", "Significant"],
        [[t.type, f"{t.features:,}", f"{t.selected:,}"] for t in group.feature_types],
    )
    strongest = Table(
        ["Strongest feature", "Type", "Relevant", "Irrelevant", "χ²"],
        [
            [f.name, f.type, f"{f.relevant:,}", f"{f.irrelevant:,}", f"{f.chi_square:,.0f}"]
            for f in group.strongest_features
        ],
        2,
    )
    text = "By chi-square at alpha 0.025. Words are stems; 0 is any whole number, and 0.0 any decimal."
    yield ReportSection("Features", text, [[types, strongest]])


def _tried(heading: str, trials: list[Tried], marked: int) -> Table:
    rows = [
        (
            t.name,
            f"{t.precision:.3f}",
            f"{t.recall:.3f}",
            Bar(t.f1),
            Bar(t.utility),
            f"{t.average_precision:.3f}",
        )
        for t in trials
    ]
    return Table([heading, "Precision", "Recall", "F1", "Utility", "Average precision"], rows, marked=marked)


def _settings(answer: TriageAnswer) -> ReportSection:
    settings = answer.settings
    threshold = {
        None: "as published",
        "f1": "for the best F1",
        "utility": "for the best utility",
        "recall": f"for a recall of {settings.recall or 0:.0%}, as the line in New is",
    }[settings.optimise]
    facts = [
        ("Training records", f"{settings.relevant:,} relevant, {settings.irrelevant:,} irrelevant"),
        ("Threshold", threshold),
        *([("Without", ", ".join(settings.without))] if settings.without else []),
        ("Seed", str(settings.seed)),
        ("Snapshot", settings.snapshot),
    ]
    return ReportSection("Settings", rows=[[Facts(facts)]])
