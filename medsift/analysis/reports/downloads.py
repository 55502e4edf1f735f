"""The files that an analysis can be saved as."""

from collections.abc import Iterable
from itertools import chain

from medsift.analysis.drift import DriftAnswer
from medsift.analysis.evaluate import Evaluation
from medsift.analysis.reports.document import Report
from medsift.analysis.reports.drift import drift_report
from medsift.analysis.reports.evaluation import evaluation_report
from medsift.analysis.reports.rendering import as_file
from medsift.analysis.reports.triage import triage_report
from medsift.analysis.triage_answer import TriageAnswer
from medsift.analysis.weights import FeatureWeight, feature_weights
from medsift.annotating.annotator import Annotator
from medsift.files import csv_line
from medsift.library import Library
from medsift.references.export import Download, export_file, ranked

Answer = Evaluation | TriageAnswer | DriftAnswer


def title_of(kind: type[Answer], examples_name: str) -> str:
    lead = {Evaluation: "Evaluation of", TriageAnswer: "Triage by", DriftAnswer: "Drift in"}[kind]
    return f"{lead} {examples_name}"


def report_of(answer: Answer) -> Report:
    title = title_of(type(answer), answer.examples_name)
    if isinstance(answer, Evaluation):
        return evaluation_report(answer, title)
    return triage_report(answer, title) if isinstance(answer, TriageAnswer) else drift_report(answer, title)


def report_file(answer: Answer) -> Download:
    name = {Evaluation: "evaluation", TriageAnswer: "triage", DriftAnswer: "drift"}[type(answer)]
    chunks = iter([as_file(report_of(answer)).encode()])
    return Download(filename=f"{name}.html", media_type="text/html; charset=utf-8", chunks=chunks)


def weights_file(library: Library, answer: Evaluation) -> Download:
    return _csv("weights.csv", FeatureWeight._fields, feature_weights(library, answer.settings))


def decisions_file(answer: TriageAnswer) -> Download:
    rows = (
        (d.pmid, "keep" if d.keep else "drop", round(d.score, 4), d.title, d.journal, d.year)
        for d in answer.results
    )
    return _csv("decisions.csv", ("pmid", "decision", "score", "title", "journal", "year"), rows)


def kept_file(library: Library, answer: TriageAnswer, format: str) -> Download:
    return export_file(
        library.snapshot(), ranked(answer.results[: answer.kept]), format, "kept", Annotator(library).entities
    )


def _csv(filename: str, columns: Iterable[str], rows: Iterable[Iterable[object]]) -> Download:
    text = "\N{BYTE ORDER MARK}" + "".join(map(csv_line, chain([columns], rows)))
    return Download(filename=filename, media_type="text/csv; charset=utf-8", chunks=iter([text.encode()]))
