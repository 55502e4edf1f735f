"""count."""

from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from indexer.errors import BadFileError, UserError
from medsift.cli.common import OutputFormat, check_outputs, emit, progress_bar, say
from medsift.cli.requests import command
from medsift.files import as_phrase, decode_text, read_file, save
from medsift.library import Library
from medsift.searching.count import CountAnswer, count, table_csv, table_rows
from medsift.searching.requests import CountRequest

app = typer.Typer()
_MOST_BYTES = 20 << 20
_WIDEST_LABEL = 40


class TableFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    CSV = "csv"


def _read_list(path: str) -> str:
    if len(data := read_file(path, _MOST_BYTES)) > _MOST_BYTES:
        raise UserError(f"{path} is over {_MOST_BYTES >> 20} MB. It should have one query on each line.")
    try:
        return decode_text(data)
    except BadFileError as error:
        raise BadFileError(f"Cannot read {path}: {as_phrase(error)}.") from None


@command(app, "count", arguments=["rows", "columns"], readers={"rows": _read_list, "columns": _read_list})
def count_command(
    library: Library,
    request: CountRequest,
    context: typer.Context,
    format: Annotated[TableFormat, typer.Option(help="How to print the table.")] = TableFormat.TEXT,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Save the table as CSV.")] = None,
) -> None:
    """Cross one list of queries with another, or with years. ROWS and COLUMNS are files with a query on each
    line, or - for standard input."""
    lists = [context.params[name] for name in ("rows", "columns") if context.params[name]]
    if lists.count("-") > 1:
        raise UserError("Only one list can come from standard input.")
    if output and (output.suffix.lower() != ".csv" or format is TableFormat.JSON):
        raise UserError("--output saves CSV, so end the name in .csv. For JSON, redirect --format json.")
    check_outputs([output], list(map(Path, lists)))
    with progress_bar("Counting") as progress:
        answer = count.run(library, request, progress=progress)
    if output:
        save([table_csv(answer)], output)
    elif format is TableFormat.CSV:
        typer.echo(table_csv(answer), nl=False)
    else:
        emit(answer, OutputFormat(format), lambda: _lines(answer))
    for problem in answer.problems:
        say(str(problem))


def _lines(answer: CountAnswer) -> Iterator[str]:
    cells = [list(map(_shown, row)) for row in table_rows(answer)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for label, *counts in cells:
        yield "  ".join([label.ljust(widths[0]), *map(str.rjust, counts, widths[1:])])


def _shown(cell: object) -> str:
    if isinstance(cell, str):
        return cell if len(cell) <= _WIDEST_LABEL else cell[: _WIDEST_LABEL - 1] + "…"
    return "-" if cell is None else f"{cell:,}"
