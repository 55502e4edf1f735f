"""Cross one list of queries with another, or with years."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from indexer.errors import UserError
from indexer.progress import NoProgress, Progress
from indexer.query import parse
from indexer.search.compile import compile_query
from indexer.search.hits import find
from indexer.snapshot.row_sets import RowSet
from indexer.snapshot.snapshot import Snapshot
from indexer.threads import CORES, map_in_threads
from medsift.files import csv_line, unguard
from medsift.library import Library
from medsift.searching.requests import CountRequest
from medsift.searching.suggestions import corrected_query
from medsift.tasks import task

MOST_ROWS, MOST_COLUMNS = 50_000, 150  # every column's hits are held in memory
_YEARS = re.compile(r"\s*([12][0-9]{3})(?:\s*[:\-–]\s*([12][0-9]{3}))?\s*")
_YEAR = re.compile(r"[0-9]{4}\[dp\]")
_LIST_MARK = re.compile(r"\s*(?:[0-9]{1,5}[.)]|[-•*])\s+")
# Lines that would run, but not as their writer meant.
_SLIPS = {
    re.compile(r".*\t"): "It has more than two columns. Give a search, or a name, a tab and a search.",
    re.compile(r"""(?!.*\.\w\w,\w\w)(?:[^",;]|"[^"]*")*[,;](?![\s0-9])"""):  # but `.ti,ab.` and `2,4-D` do
    "It looks like several columns. Keep one, or put a tab between a name and its search.",
    re.compile(r"[0-9.]+$"): "It is only a number. If that is a PMID, add [pmid].",
    re.compile(r"#[A-Z/]+[!?0]*$"): "It is a spreadsheet's error value.",
}
_SAVED_AS_A_CELL = re.compile(r'"(?:[^"]|"")*""(?:[^"]|"")*"')  # a spreadsheet doubles quotes, and adds two


@dataclass(kw_only=True)
class CountedQuery:
    label: str
    query: str
    line: int  # in its list
    count: int | None = None  # its own hits; None if it is faulty


@dataclass(kw_only=True)
class LineProblem:
    axis: Literal["row", "column"]
    line: int
    query: str
    message: str
    is_error: bool  # or else a warning, and the line was counted

    def __str__(self) -> str:
        outcome = " was not counted" if self.is_error else ""
        return f"Line {self.line} of the {self.axis}s ({self.query[:60]}){outcome}: {self.message}"


@dataclass(kw_only=True)
class CountAnswer:
    rows: list[CountedQuery]
    columns: list[CountedQuery]
    counts: list[list[int | None]]  # None where a query is faulty. With no columns, a row has its own hits
    within: str
    problems: list[LineProblem]


@task(CountRequest)
def count(library: Library, request: CountRequest, *, progress: Progress | None = None) -> CountAnswer:
    """Count the records that each row's query shares with each column's, or that it has in each year."""
    snapshot, progress = library.require_records(), progress or NoProgress()
    rows, columns = axes_of(request)
    within = (request.within or "").strip()
    among, problems = find(snapshot, within) if within else snapshot.live, list[LineProblem]()

    def hits_of(queries: list[CountedQuery], axis: Literal["row", "column"]) -> Iterator[RowSet | None]:
        for start in range(0, len(queries), 4 * CORES):
            done = start + len(columns) * (axis == "row")
            progress.update(done, len(rows) + len(columns), f"{axis} {start + 1:,} of {len(queries):,}")
            batch = queries[start : start + 4 * CORES]
            for hits, found in map_in_threads(lambda each: _run(snapshot, each, axis, among), batch):
                problems.extend(found)
                yield hits

    crossed = list(hits_of(columns, "column")) if columns else [among]
    sound, counts = [hits for hits in crossed if hits is not None], list[list[int | None]]()
    for hits in hits_of(rows, "row"):
        shared = iter(() if hits is None else hits.overlaps(sound))
        counts.append([None if column is None else next(shared, None) for column in crossed])
    return CountAnswer(rows=rows, columns=columns, counts=counts, within=within, problems=problems)


def axes_of(request: CountRequest) -> tuple[list[CountedQuery], list[CountedQuery]]:
    """Raises UserError if either is too long, or there is no row."""
    rows, columns = (
        _queries(request.rows),
        _years(request.years) if request.years else _queries(request.columns),
    )
    if not rows:
        raise UserError("Give at least one query for the rows, with one on each line.")
    if len(rows) > MOST_ROWS or len(columns) > MOST_COLUMNS:
        raise UserError(
            f"A table has at most {MOST_ROWS:,} rows and {MOST_COLUMNS} columns, "
            f"not {len(rows):,} and {len(columns):,}. Make the longer list the rows, or split it."
        )
    return rows, columns


def table_rows(answer: CountAnswer) -> Iterator[list[object]]:
    """With a heading, and each row's own hits in its second column."""
    yield ["Query", "All", *(column.label for column in answer.columns)]
    for row, counts in zip(answer.rows, answer.counts, strict=True):
        yield [row.label, row.count, *counts[: len(answer.columns)]]


def table_csv(answer: CountAnswer) -> bytes:
    return ("\N{BYTE ORDER MARK}" + "".join(map(csv_line, table_rows(answer)))).encode(errors="replace")


def _run(
    snapshot: Snapshot, counted: CountedQuery, axis: Literal["row", "column"], among: RowSet
) -> tuple[RowSet | None, list[LineProblem]]:
    try:
        if slip := next((message for form, message in _SLIPS.items() if form.match(counted.query)), None):
            raise UserError(slip)
        compiled = compile_query(snapshot, counted.query)
        hits = (everywhere := find(snapshot, compiled)) & among
        counted.count, messages = len(hits), [notice.message for notice in compiled.notices]
        if not everywhere and not messages and not _YEAR.fullmatch(counted.query):
            meant = corrected_query(snapshot, parse(counted.query))
            messages = ["It has no hits." + (f" Did you mean {meant}?" if meant else "")]
    except UserError as error:
        hits, messages = None, [str(error)]
    return hits, [
        LineProblem(axis=axis, line=counted.line, query=counted.query, message=each, is_error=hits is None)
        for each in messages
    ]


def _queries(lines: Sequence[str]) -> list[CountedQuery]:
    """A label may stand before a tab, as when two columns are pasted. Comments and list numbers go."""
    queries = []
    for number, line in enumerate(lines, 1):
        line = line[mark.end() :] if (mark := _LIST_MARK.match(line)) else line
        if not line.startswith("# ") and (cells := list(filter(None, map(_cell, line.split("\t", 1))))):
            queries.append(CountedQuery(label=cells[0], query=cells[-1], line=number))
    return queries


def _cell(text: str) -> str:
    text = text.strip().rstrip(",;").strip()
    return unguard(next(csv.reader([text]))[0] if _SAVED_AS_A_CELL.fullmatch(text) else text)


def _years(text: str) -> list[CountedQuery]:
    if not (span := _YEARS.fullmatch(text)) or (span[2] or span[1]) < span[1]:
        raise UserError(
            f"{text[:40]!r} is not a range of years; write the first and the last, as in 2015:2025."
        )
    years = range(int(span[1]), int(span[2] or span[1]) + 1)
    return [CountedQuery(label=str(year), query=f"{year}[dp]", line=n) for n, year in enumerate(years, 1)]
