"""Read a curator's table of identifiers, names and synonyms."""

import re

from indexer.entities.kinds import Kind
from indexer.errors import BadFileError
from medsift.references.reading import read_table

MAX_NAMES = 1_000_000
MAX_NAME_LENGTH = 500
_COLUMNS = {  # the first pattern that fits a heading says what its column is
    "synonyms": re.compile(
        r"synonym|alias|\b(?:other|previous|prev|alternative|alternate)\b.*(?:name|symbol)"
    ),
    "kind": re.compile(r"^(?:entity )?(?:kind|type)$"),
    "id": re.compile(r"(?:\bid|identifier|accession|geneid)s?\b"),
    "symbol": re.compile(r"symbol"),
    "name": re.compile(r"name|label|term"),
}
_KINDS = {kind.value: kind for kind in Kind} | {
    "protein": Kind.GENE,
    "drug": Kind.CHEMICAL,
    "mutation": Kind.VARIANT,
}
_BETWEEN_NAMES = re.compile(r"[|;\n]")
# A comma within a formula, as in 2,4-D or N,N-dimethyl, parts nothing.
_BETWEEN_PLAIN_NAMES = re.compile(r",(?![0-9]+['′]?[-,]|[NOS]['′]?-)")
_SPREADSHEET_DATE = re.compile(
    r"\d{1,2}-[A-Z][a-z]{2}(?:-\d+)?|\d{4}-\d\d-\d\d(?:[ T][\d:]+)?|\d\d?/\d\d?/\d{2,4}"
)
_WHOLE_NUMBER = re.compile(r"[0-9]+\.0")


def read_vocabulary(data: bytes, name: str, kind: Kind) -> list[list[str]]:
    """For each identifier: its kind, itself, and its names. `kind` is that of the rows that give none."""
    rows = read_table(data, name, _is_header)
    if not rows:
        raise BadFileError(
            f"{name} has no header. Its first row should name the columns id, name and synonyms."
        )
    columns = list(map(_column, rows[0]))
    entries: dict[tuple[Kind, str], dict[str, None]] = {}
    count = 0
    for number, row in enumerate(rows[1:], 2):
        cells: dict[str | None, list[str]] = {column: [] for column in (*_COLUMNS, None)}
        for column, cell in zip(columns, row, strict=False):
            cells[column] += [cell.strip()] * (cell.strip() not in ("", "-"))
        if not any(cells.values()):
            continue
        place = f"{name}: row {number:,} of the table"
        if any(cell.strip() for cell in row[len(columns) :]):
            raise BadFileError(f"{place} has more cells than the header. Put | between its synonyms.")
        names = [" ".join(each.split()) for each in (*cells["symbol"], *cells["name"], *_synonyms(cells))]
        names = [each for each in names if any(map(str.isalnum, each))]
        id = row[columns.index("id")].strip() if len(row) > columns.index("id") else ""
        if not id or not names:
            raise BadFileError(f"{place} has no {'name' if id else 'identifier'}.")
        if dated := next(filter(_SPREADSHEET_DATE.fullmatch, names), None):
            raise BadFileError(
                f"{place} has the date {dated} as a name. A spreadsheet has made it of a symbol."
            )
        if max(map(len, [id, *names])) > MAX_NAME_LENGTH:
            raise BadFileError(
                f"{place} has a name of over {MAX_NAME_LENGTH} characters, which is the limit."
            )
        if (count := count + len(names)) > MAX_NAMES:
            raise BadFileError(f"{name} has over {MAX_NAMES:,} names, which is the limit.")
        own_kind = _kind(cells["kind"][0], place) if cells["kind"] else kind
        if own_kind is Kind.GENE and _WHOLE_NUMBER.fullmatch(id):  # a disease's code may really end so
            id = id.removesuffix(".0")
        entries.setdefault((own_kind, " ".join(id.split())), {}).update(dict.fromkeys(names))
    if not entries:
        raise BadFileError(f"{name} has a header, but no rows.")
    return [[kind.value, id, *names] for (kind, id), names in entries.items()]


def _column(heading: str) -> str | None:
    plain = " ".join(re.findall(r"[a-z]+", heading.lower()))
    return next((column for column, pattern in _COLUMNS.items() if pattern.search(plain)), None)


def _is_header(row: list[str]) -> bool:
    columns = set(map(_column, row))
    return "id" in columns and not columns.isdisjoint(("name", "symbol"))


def _synonyms(cells: dict[str | None, list[str]]) -> list[str]:
    return [
        name
        for cell in cells["synonyms"]
        for name in (_BETWEEN_NAMES if _BETWEEN_NAMES.search(cell) else _BETWEEN_PLAIN_NAMES).split(cell)
    ]


def _kind(cell: str, place: str) -> Kind:
    if kind := _KINDS.get(cell.lower().removesuffix("s")):
        return kind
    raise BadFileError(f"{place} is of the kind {cell[:40]!r}. Write gene, chemical, disease or variant.")
