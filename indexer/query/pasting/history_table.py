"""A search history saved as a table, such as the CSV file of PubMed's Advanced page."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from indexer.query.messages import Mistake
from indexer.query.tree import NOWHERE, Span
from indexer.text import name_key

_QUERY_COLUMNS = ("query", "searches", "search_terms", "search_string", "search_query", "terms", "search")
_OTHER_COLUMNS = {"results", "items_found", "hits", "time", "filters", "search_number", "search_details"}
_PUBMED_COLUMNS = ["search_number", "query", "sort_by", "filters", "search_details", "results", "time"]
_PUBMED_ROW = re.compile(r'\s*"?[0-9]{1,4}"?,.*,"?[0-9]{1,2}:[0-9]{2}:[0-9]{2}"?[ \r]*$', re.MULTILINE)
_SHORT_ROW = re.compile(r"#?[0-9]{1,3},(?![0-9]+-|[0-9, ]*$).+")  # but not 2,4-dinitrophenol, or PMIDs
_NUMBER = re.compile(r"#?([0-9]{1,4})(?:\.0?)?")
_TITLE_ROWS = 5


class TableRow(NamedTuple):
    number: int
    query: Span
    filters: Span | None


def read_table(text: str) -> tuple[str, list[TableRow]] | None:
    """The rows, and `text` with spaces for the quotes that the table added, so that positions stay."""
    for delimiter in ",;\t|":
        rows = _rows(text, delimiter) if delimiter in text else iter(())
        if columns := (delimiter == "," and _unnamed_columns(text)) or _header(text, rows):
            body = [row for row in rows if any(_content(text, cell).strip("-:") for cell in row)]
            # A page that is copied has tabs too, but breaks its rows anywhere: it is read as lines.
            if delimiter != "\t" or all(len(row) == len(columns) for row in body):
                return _read(text, columns, body, is_quoted=delimiter in ",;" or '""' in text)
    return None


def _rows(text: str, delimiter: str) -> Iterator[list[Span]]:
    """Python's csv module does not tell where a cell was."""
    cell = re.compile(rf'( *"(?:[^"]|"")*+" *|[^{delimiter}\n]*?)\r?([{delimiter}]|\n|\Z)')
    row = []
    for found in cell.finditer(text):
        row.append(Span(*found.span(1)))
        if found[2] != delimiter:
            yield row
            row = []


def _content(text: str, cell: Span) -> str:
    return text[cell.start : cell.end].strip('" ')


def _unnamed_columns(text: str) -> list[str] | None:
    """For rows that were copied without their header."""
    if _PUBMED_ROW.match(text):
        return _PUBMED_COLUMNS
    rows = text.strip().splitlines()
    return ["number", "query", "results"] if len(rows) > 1 and all(map(_SHORT_ROW.fullmatch, rows)) else None


def _header(text: str, rows: Iterator[list[Span]]) -> list[str] | None:
    for _, row in zip(range(_TITLE_ROWS), rows, strict=False):
        names = [name_key(_content(text, cell)) for cell in row]
        if ("search_number" in names and len(names) > 1) or (
            set(names[1:]) & set(_QUERY_COLUMNS) and set(names) & _OTHER_COLUMNS
        ):
            return names
    return None


def _read(
    text: str, columns: list[str], body: list[list[Span]], is_quoted: bool
) -> tuple[str, list[TableRow]]:
    query = next((columns.index(name) for name in _QUERY_COLUMNS if name in columns), None)
    if query is None or not body:
        fix = "It needs a column named Query, and a row for each search."
        raise Mistake("This table holds no searches", NOWHERE, fix)
    characters, rows = list(text), []

    def unquoted(cell: Span) -> Span:
        raw = text[cell.start : cell.end]
        if is_quoted and re.fullmatch(r' *"(?:[^"]|"")*+" *', raw):
            cell = Span(cell.start + raw.index('"') + 1, cell.start + raw.rindex('"'))
            for count, pair in enumerate(re.compile('""').finditer(text, *cell)):
                characters[pair.start() + count % 2] = " "
        return cell

    for row in body:
        cells = dict(zip(columns, row, strict=False))
        first = cells.get("search_number") or next(cell for cell in row if _content(text, cell))
        number = _NUMBER.fullmatch(_content(text, first))
        if not number or len(row) <= query or any(_content(text, cell) for cell in row[len(columns) :]):
            fix = "Each row needs its number, and a cell for each column. Download the history again."
            raise Mistake("This row does not fit the table", Span(row[0].start, row[-1].end), fix)
        filters = cells.get("filters")
        has_filters = filters and _content(text, filters)
        rows.append(
            TableRow(
                int(number[1]), unquoted(row[query]), unquoted(filters) if filters and has_filters else None
            )
        )
    return "".join(characters), rows
