"""Excel's XLSX."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

import openpyxl

from indexer.errors import BadFileError
from medsift.references.identifiers import quoted
from medsift.references.limits import MAX_LINES, MAX_UNPACKED_BYTES, MAX_WORKBOOK_CELLS, check_limit
from medsift.references.readers import free_text, table
from medsift.references.readers.columns import HEADER_ROWS, header_score
from medsift.references.readers.xml import checked_root
from medsift.references.reference import ReferenceList


def read(data: bytes, label_column: str | None) -> ReferenceList:
    """Read one sheet. Joining them could mix a sheet of included papers with one of excluded papers."""
    sheets = load_sheets(data)
    if not sheets:
        return ReferenceList("XLSX")
    tables = [name for name, rows in sheets.items() if any(map(header_score, rows[:HEADER_ROWS]))]
    name = (tables or list(sheets))[0]
    if tables:
        found = table.read(sheets[name], label_column)
    else:
        lines = ("\t".join(" ".join(cell.split()) for cell in row) for row in sheets[name])
        found = free_text.read("\n".join(lines), label_column, unit="row")
    found.format = "XLSX"
    if others := [quoted(other) for other in sheets if other != name]:
        found.notices.append(
            f"Only the sheet {quoted(name)} was read, not {', '.join(others[:5])}. "
            "Save another sheet as a file of its own to read it."
        )
    return found


def load_sheets(data: bytes) -> dict[str, list[list[str]]]:
    """The rows of each visible sheet that is not empty."""
    try:
        _check_archive(data)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions that we do not use
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
            sheets = dict(_visible_sheets(book))
    except BadFileError:
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged file
        raise BadFileError("it is a damaged workbook. Save it again as XLSX or CSV") from error
    texts = {
        name: [["" if value is None else str(value) for value in row] for row in rows]
        for name, rows in sheets.items()
    }
    return {name: rows for name, rows in texts.items() if any(map(any, rows))}


def _check_archive(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        # zipfile never unpacks more than a member declares.
        check_limit(
            sum(member.file_size for member in archive.infolist()), MAX_UNPACKED_BYTES, "bytes unpacked"
        )
        if "xl/workbook.xml" not in archive.namelist():
            raise BadFileError(
                "it is an archive or a document, not an Excel workbook. Save it as XLSX or text"
            )
        for member in archive.infolist():
            if member.filename.endswith((".xml", ".rels")) and member.file_size:
                with archive.open(member) as file:
                    checked_root(file)


def _visible_sheets(book: Any) -> Iterator[tuple[str, list[tuple[object, ...]]]]:
    lines = cells = 0
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            sheet.reset_dimensions()  # some programs state too few rows
            rows = []
            for row in sheet.iter_rows(values_only=True):
                lines, cells = lines + 1, cells + len(row)
                check_limit(lines, MAX_LINES, "rows")
                check_limit(cells, MAX_WORKBOOK_CELLS, "cells")
                rows.append(row)
            yield sheet.title, rows
