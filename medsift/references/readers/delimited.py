"""CSV, TSV and their kin: finding the separator, and splitting rows."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from indexer.errors import BadFileError
from medsift.references.limits import MAX_CELLS, MAX_LINE_LENGTH, check_limit
from medsift.references.readers import table
from medsift.references.readers.columns import HEADER_ROWS, header_score
from medsift.references.reference import ReferenceList

SEPARATORS = "\t,;|"

csv.field_size_limit(MAX_LINE_LENGTH)  # a cell of authors or cited works can pass the default


def find_layout(head: str) -> str | None:
    """The separator that gives the best header, or None if `head` has no header."""
    lines = head.split("\n")
    # Below a line of identifiers, a word such as `DOI` starts another part of a list.
    lines = lines[: next((i for i, line in enumerate(lines) if _IDENTIFIER.fullmatch(line)), len(lines))]
    scores = {}
    for separator in SEPARATORS:
        rows = islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), HEADER_ROWS)
        scores[separator] = max((_score(row) for row in rows), default=0)
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] else None


_IDENTIFIER = re.compile(r"\s*(?:\d{5,9}|10\.\d+/\S+)\s*")


def _score(row: list[str]) -> int:
    """A lone heading over PMIDs or DOIs is left to the reader of lists, which allows more on a line."""
    return header_score(row) if len(row) > 1 or "pmc" in "".join(row).lower() else 0


def read(text: str, separator: str, label_column: str | None) -> ReferenceList:
    found = table.read(split_rows(text, separator), label_column)
    found.format = "TSV" if separator == "\t" else "CSV"
    return found


def split_rows(text: str, separator: str) -> list[list[str]]:
    check_limit(text.count(separator), MAX_CELLS, "cells")
    try:
        return list(_rows(text, separator))
    except BadFileError:
        if separator != "\t":
            raise
        # In most TSV, a quote is a character like any other.
        return [line.split(separator) for line in text.split("\n")]


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    lines = io.StringIO(text)
    # Strict, or else a quote that is never closed swallows the rows below it.
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    width, reread = 0, 0
    while (start := lines.tell()) < len(text):
        try:
            row = next(reader)
        except csv.Error as error:
            reread += lines.tell() - start
            lines.seek(start)
            row = _with_stray_quotes(lines.readline().rstrip("\n"), separator, width)
            if not row or reread > 10 * len(text):
                line = text.count("\n", 0, start) + 1
                raise BadFileError(
                    f"a quotation mark in the row at line {line} is out of place "
                    "or never closed, or the file is cut"
                ) from error
        width = max(width, len(row))
        yield row


def _with_stray_quotes(line: str, separator: str, width: int) -> list[str]:
    """The cells of a line whose writer did not escape its quotes, if they then fit the table."""
    end = re.escape(separator)
    # A cell may start with a quote, as in `"Salty" air`, or be quoted and hold others.
    for inside in (r'(?:[^"]|"")*+', rf'(?:(?!"{end}|{end}").)*?'):
        cells = re.findall(rf'{end} ?(?:"({inside})" *(?={end}|$)|([^{end}]*))', separator + line)
        row = [quoted.replace('""', '"') or bare for quoted, bare in cells]
        runs_on = cells[-1][1].startswith('"') and cells[-1][1].count('"') % 2
        if not runs_on and (len(row) == width or not width):
            return row
    return []
