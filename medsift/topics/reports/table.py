"""A topic's fields as one table, with a row for each study or record, in CSV or XLSX."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from io import BytesIO

import numpy as np

from indexer.pmids import Pmids, is_member
from indexer.records.record import Record
from indexer.snapshot.snapshot import Snapshot
from medsift.files import csv_line
from medsift.library import Library
from medsift.references.export import Download, file_stem
from medsift.tasks import task
from medsift.topics.log.access import reading_topic, runs_as_review
from medsift.topics.log.offering import offered
from medsift.topics.log.records import read_records
from medsift.topics.reports.requests import TableRequest
from medsift.topics.reports.studies import named_studies
from medsift.topics.screening.field_values import as_number, fits, stored_value
from medsift.topics.screening.scope import united
from medsift.topics.store import judgements
from medsift.topics.store.catalogue import TopicKey
from medsift.topics.store.judgements import Judgement
from medsift.topics.store.topic import STAGES, Topic, TopicField
from medsift.topics.store.user_text import printable
from medsift.topics.store.view import View

Cell = str | int | float | None
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_LONGEST_CELL = 32_767  # in Excel


@dataclass(kw_only=True)
class FieldsRow:
    study: str  # empty outside a review, and for a record that is not included
    reports: list[Record]
    judged: list[Judgement]

    def values(self, field: TopicField) -> list[str]:
        """Several only where a study's reports differ."""
        return list(
            dict.fromkeys(each.fields[field.name] for each in self.judged if field.name in each.fields)
        )


def papers_to_fill(view: View) -> Pmids:
    """The included papers, and then any others with a value that are not excluded."""
    included, filled = judgements.included(view), judgements.with_fields(view)
    excluded = [judgements.labelled(view, s, "irrelevant") for s in STAGES[: view.topic.settings.stages]]
    return np.concatenate((included, filled[~is_member(filled, united(included, *excluded))]))


def fields_rows(snapshot: Snapshot, view: View, papers: list[int], by_study: bool = False) -> list[FieldsRow]:
    records, judged = read_records(snapshot, view, papers), judgements.of_records(view, papers)
    included = set(judgements.included(view).tolist()) if runs_as_review(view) or by_study else set()
    studies = named_studies({p: records[p] for p in papers if p in included}, judgements.studies(view))
    rows = list(studies.items()) if by_study else [(name, [p]) for name, ids in studies.items() for p in ids]
    return [
        FieldsRow(
            study=name,
            reports=[records[paper] for paper in ids],
            judged=[judged.get(paper) or judgements.unjudged(paper) for paper in ids],
        )
        for name, ids in rows + [("", [paper]) for paper in papers if paper not in included and not by_study]
    ]


def filling_order(library: Library, topic: TopicKey, by: str = "") -> list[int]:
    """A study's reports come together."""
    with reading_topic(library, topic, by, at_length=True) as view:
        return _by_study(view)


def listed_rows(
    library: Library, topic: TopicKey, by: str, offset: int, limit: int
) -> tuple[int, list[FieldsRow]]:
    """How many records the table has, and some of them, each in a row of its own."""
    with reading_topic(library, topic, by, at_length=True) as view:
        papers = _by_study(view)
        shown = papers[offset:][:limit]
        rows = {row.judged[0].id: row for row in fields_rows(library.snapshot(), view, shown)}
    return len(papers), [rows[paper] for paper in shown]


def _by_study(view: View) -> list[int]:
    groups, studies = judgements.studies(view), defaultdict(list)
    for paper in papers_to_fill(view).tolist():
        studies[groups[paper][0] if paper in groups else paper].append(paper)
    return [paper for papers in studies.values() for paper in papers]


@offered("GET /{topic}/table")
@task(TableRequest)
def export_table(library: Library, request: TableRequest) -> Download:
    """Export the included records with their fields, as one table with a row for each study or record."""
    with reading_topic(library, request.topic, request.by, at_length=True) as view:
        by_study = request.rows == "study" if request.rows else runs_as_review(view)
        rows = fields_rows(library.snapshot(), view, papers_to_fill(view).tolist(), by_study)
    table = _cells(view.topic, rows)
    name = f"{file_stem(view.topic.name)}-fields.{request.format}"
    if request.format == "xlsx":
        return Download(filename=name, media_type=_XLSX, chunks=iter([_workbook(table)]))
    text = "".join(map(csv_line, table)).encode("utf-8-sig", errors="replace")
    return Download(filename=name, media_type="text/csv; charset=utf-8", chunks=iter([text]))


def _cells(topic: Topic, rows: list[FieldsRow]) -> Iterator[list[Cell]]:
    fields = topic.fields_in_use
    own = ["study", "reports", "pmid", "doi", "title", "authors", "year", "journal", "judgement"]
    yield [*own, *(f"{each.name} (field)" if each.name.casefold() in own else each.name for each in fields)]
    for row in rows:
        first, judged = row.reports[0], row.judged[0]
        has_full_text = topic.settings.stages == 2 and judged.label == "relevant"
        label = (
            (judged.full_text.label if judged.full_text else "to assess") if has_full_text else judged.label
        )
        yield [
            row.study,
            len(row.reports),
            "; ".join(str(each.pmid) for each in row.judged if each.pmid),
            "; ".join(each.doi for each in row.reports if each.doi),
            "\n".join(each.display_title for each in row.reports),
            ", ".join(author.name for author in first.authors),
            first.year or None,
            first.journal_title,
            label,
            *(_cell(each, row.values(each)) for each in fields),
        ]


def _cell(field: TopicField, values: list[str]) -> Cell:
    if field.type == "number" and len(values) == 1 and fits(field, values[0]):
        return as_number(stored_value(field, values[0]))
    return "; ".join(values)


def _workbook(table: Iterable[list[Cell]]) -> bytes:
    import openpyxl  # slow to import

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Fields")
    sheet.freeze_panes = "B2"

    def as_text(text: str) -> object:
        cell = openpyxl.cell.WriteOnlyCell(sheet, printable(text)[:_LONGEST_CELL])
        cell.data_type = "s"  # or text that begins with = would be a formula
        return cell

    for cells in table:
        sheet.append([(as_text(cell) if cell else None) if isinstance(cell, str) else cell for cell in cells])
    book.save(file := BytesIO())
    return file.getvalue()
