"""From the bytes of a reference file to its references. The content tells the format, never the name.

Each format's library is imported only when that format is met, so that a list of PMIDs costs nothing.
"""

import csv
import re
from collections.abc import Callable
from importlib import import_module
from itertools import islice

from indexer.errors import BadFileError
from medsift.files import as_phrase, decode_text
from medsift.references.limits import MAX_ENTRIES, MAX_FILE_BYTES, MAX_LINES, check_limit
from medsift.references.readers import delimited, free_text, medline, named_fields, ris, short_tags
from medsift.references.readers.columns import HEADER_ROWS
from medsift.references.reference import ReferenceList

__all__ = ["MAX_FILE_BYTES", "read_references", "read_table"]

_HEAD = 200_000  # characters in which a format must show itself
_UNREAD_BINARY = {
    b"\xd0\xcf\x11\xe0": "it is an old Excel or Word file. Save it as XLSX, CSV or text",
    b"%PDF": "it is a PDF. Paste its references as text, or export them as RIS",
    b"\x1f\x8b": "it is compressed. Unpack it first",
    b"{\\rtf": "it is rich text. Save it as plain text",
    b"SQLite format": "it is a database. Export its references as RIS",
}
_SHORT_TAGS = {"endnote": "EndNote tagged", "wos": "Web of Science", "refworks": "RefWorks tagged"}
_TAGGED = re.compile(
    r"^[ \t]*(?:(?P<ris>(?:TY|ER)[ \t]{1,3}[-–—](?:\s|\Z))"
    r"|(?P<medline>(?:PMID[-–] ?\d+|OWN [-–] \w+)[ \t]*\n\s{0,9}(?!PMID)[A-Z][A-Z ]{1,3}[-–] )"
    r"|(?P<bibtex>@[A-Za-z]+ ?[{(])|(?P<endnote>%0 \w.*\n\s*%|%[AT] \w.*\n%[A-Z] )"
    r"|(?P<wos>PT [A-Z][ \t]*\n\s*[A-Z][A-Z0-9] )|(?P<refworks>RT [A-Z].{2,40}\n\s*[A-Z][A-Z0-9] ))",
    re.MULTILINE,
)
_RIS_TAG = re.compile(r"^[A-Z][A-Z0-9]  - ", re.MULTILINE)
# What is left of letters in an unknown encoding, or where files in two encodings were joined.
_GARBLED = re.compile("\N{REPLACEMENT CHARACTER}|â€|Ã[\xa1-\xbf]")
# Files that were joined keep their byte-order marks and end-of-file marks.
_CLEANING = {"\0": "", "\r\n": "\n", "\r": "\n", "\N{BYTE ORDER MARK}": "", "\x1a": ""}
_FENCE = re.compile(r"\A\s*+```\w*|^```(?=\s*+\Z)", re.MULTILINE)
_JSON = re.compile(r'(\s*+(?:(?:#|//).*+\s*+){0,20})(?:\{\s*["}]|\[\s*(?:[{"\]]|\d+\s*(?:,|\]\s*$)))')
_XML = re.compile(r"\s*<(?:[?!]|[A-Za-z][\w:.-]*[\s>])")


def read_references(data: bytes | str, name: str, label_column: str | None = None) -> ReferenceList:
    try:
        if not isinstance(data, bytes | str):
            raise BadFileError("it is neither bytes nor text. For a path, use `read_examples`")
        check_limit(len(data), MAX_FILE_BYTES, "bytes")
        found = _read(data, label_column)
        found.references = list(islice(found.references, MAX_ENTRIES + 1))
        check_limit(len(found.references), MAX_ENTRIES, "entries")
        if label_column and not found.columns:
            raise BadFileError("it is not a table, so it has no label column to choose")
    except BadFileError as error:
        raise BadFileError(f"Cannot read {name}: {as_phrase(error)}.") from error
    if not found.references:
        found.notices.append("It holds no references.")
    if not found.label_column and any(reference.label for reference in found.references):
        found.label_column = "judgement" if found.format in ("BibTeX", "JSON") else "notes"
    return found


def _read(data: bytes | str, label_column: str | None) -> ReferenceList:
    if isinstance(data, str):
        data = data.encode(errors="replace")
    if data.startswith(b"PK\x03\x04"):
        return _read_with("workbook", data, label_column)
    _refuse_binary(data)
    text = decode_text(data)
    if _XML.match(text):
        return _read_with("xml", text)
    text = _FENCE.sub("", _cleaned(text))  # as text from a chat has them
    check_limit(text.count("\n"), MAX_LINES, "lines")
    found = _read_text(text, label_column)
    if _GARBLED.search(text):
        found.notices.append("Some letters could not be read, in titles or notes. Save the file as UTF-8.")
    return found


def read_table(data: bytes, name: str, is_header: Callable[[list[str]], bool]) -> list[list[str]]:
    """The rows of a table that is no list of references, from its header on. Empty if it has none."""
    try:
        check_limit(len(data), MAX_FILE_BYTES, "bytes")
        if data.startswith(b"PK\x03\x04"):
            tables = list(import_module("medsift.references.readers.workbook").load_sheets(data).values())
        else:
            _refuse_binary(data)
            text = _cleaned(decode_text(data))
            head = text[:_HEAD].split("\n")[:HEADER_ROWS]
            fitting = (s for s in delimited.SEPARATORS if any(map(is_header, csv.reader(head, delimiter=s))))
            tables = [delimited.split_rows(text, separator) for separator in islice(fitting, 1)]
    except (BadFileError, csv.Error) as error:
        raise BadFileError(f"Cannot read {name}: {as_phrase(BadFileError(error))}.") from error
    return next(
        (rows[n:] for rows in tables for n, row in enumerate(rows[:HEADER_ROWS]) if is_header(row)), []
    )


def _cleaned(text: str) -> str:
    for old, new in _CLEANING.items():  # one at a time, since each copy may take hundreds of megabytes
        text = text.replace(old, new)
    return text


def _refuse_binary(data: bytes) -> None:
    if data.startswith(b"\xd0\xcf\x11\xe0") and "EncryptedPackage".encode("utf-16-le") in data:
        raise BadFileError("it is locked with a password. Save a copy with none")
    for start, advice in _UNREAD_BINARY.items():
        if data.startswith(start):
            raise BadFileError(advice)


def _read_text(text: str, label_column: str | None) -> ReferenceList:
    if start := _JSON.match(text):
        return _read_with("json_items", "\n" * start[1].count("\n") + text[start.end(1) :])
    head = text[:_HEAD].replace("\xa0", " ")
    tagged = _TAGGED.search(head)
    named = None if tagged else named_fields.find_start(head)
    starts = [found.start() for found in (tagged, _RIS_TAG.search(head)) if found]
    # A header above the first tag means that the tag is inside a cell.
    if layout := delimited.find_layout(head[: min(starts, default=named)]):
        return delimited.read(text, layout, label_column)
    if tagged and tagged.lastgroup == "bibtex":
        return _read_with("bibtex", text)
    text = text.replace("\xa0", " ")  # as word processors and web pages leave them
    if named is not None:
        return named_fields.read(text, named, head)
    if not tagged:
        return ris.read(text) if len(_RIS_TAG.findall(head)) > 2 else free_text.read(text, label_column)
    format = str(tagged.lastgroup)
    if others := {str(match.lastgroup) for match in _TAGGED.finditer(text)} - {format, "bibtex"}:
        names = _SHORT_TAGS | {"ris": "RIS", "medline": "PubMed format"}
        raise BadFileError(
            f"it mixes {names[format]} with {names[min(others)]}. Give each part as a file of its own"
        )
    if format in _SHORT_TAGS:
        return short_tags.read(text, _SHORT_TAGS[format])
    return ris.read(text) if format == "ris" else medline.read(text)


def _read_with(reader: str, *content: object) -> ReferenceList:
    return import_module(f"medsift.references.readers.{reader}").read(*content)
