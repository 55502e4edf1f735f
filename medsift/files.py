"""Users' files: reading them, decoding their text, writing CSV and saving."""

import csv
import io
import re
import sys
from collections.abc import Iterable
from pathlib import Path

from indexer.durable import durable_file
from indexer.errors import BadFileError, UserError

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "gb18030"]
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
# Text that already has the guard gets another, so that `unguard` gives back exactly what was written.
_NEEDS_GUARD = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")


def read_file(path: str | Path, most: int) -> bytes:
    """The file's bytes, or standard input's for `-`. It reads enough to pass `most`, and no more."""
    if str(path) == "-":
        return sys.stdin.buffer.read(most + 1)
    try:
        with Path(path).open("rb") as file:
            return file.read(most + 1)
    except OSError as error:
        raise BadFileError(f"Cannot read {path}: {error.strerror}.") from error


def decode_text(data: bytes) -> str:
    import chardet  # slow to import

    found = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, no_match_encoding="cp1252"
    )
    text = data.decode(found["encoding"] or "utf-8", errors="replace")
    if len(_CONTROL.findall(text, 0, 10_000)) > 10:  # databases leave the odd one in a field
        raise BadFileError("It is not text. Save it as plain text, in UTF-8.")
    return text


def as_phrase(error: BadFileError) -> str:
    """The error's message, to follow the name of the file."""
    message = str(error).removesuffix(".")
    return message[0].lower() + message[1:]


def guard(text: str) -> str:
    """Keep text as text in a spreadsheet, which would run a cell such as `=1+1`."""
    return "'" + text if _NEEDS_GUARD.match(text) else text


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _NEEDS_GUARD.match(cell, 1) else cell


def csv_line(cells: Iterable[object]) -> str:
    """One row, with its text made safe for spreadsheets."""
    line = io.StringIO()
    csv.writer(line).writerow(guard(cell) if isinstance(cell, str) else cell for cell in cells)
    return line.getvalue()


def save(chunks: Iterable[bytes], path: str | Path) -> None:
    """Write a whole file or nothing, so that a failed export never spoils an earlier one."""
    path = Path(path)
    is_stream = path.exists() and not path.is_file()  # a pipe or a device cannot be replaced
    try:
        with path.open("wb") if is_stream else durable_file(path.resolve()) as file:
            file.writelines(chunks)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}.") from error
