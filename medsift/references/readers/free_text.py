"""Text with no header or tags: lists of identifiers, citations, and PubMed's summaries."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from indexer.errors import BadFileError
from medsift.references.citation import read_citation
from medsift.references.fields import MAX_TITLE_LENGTH
from medsift.references.identifiers import find_dois, labelled_pmids, linked_pmids, quoted
from medsift.references.labels import LABEL_WORDS, plain_label
from medsift.references.limits import MAX_ENTRIES, MAX_LINE_LENGTH, check_limit
from medsift.references.paper import UNDESCRIBED
from medsift.references.readers import pubmed_abstracts, table
from medsift.references.readers.identifier_line import read_identifier_line, refuse_as_stray
from medsift.references.reference import Reference, ReferenceList
from medsift.references.stated_pmids import lone_pmids

Line = tuple[int, str]

SMALL_NUMBER = 100_000  # below this, a number among other things is more likely a year, rank or page
WRAP_WIDTH = 100
FEWEST_STRAY_LINES = 6  # fewer are slips in a list

_NUMBERED = re.compile(r"(?:(\d{1,5})[.:)]|\[(\d{1,5})\])\s+(?=\S)")
# A spreadsheet's #N/A is no comment.
_COMMENT_OR_RULE = re.compile(r"#(?!\d|N/A|[A-Z/0]+[!?]).*|[-=_*,;| \t]+")
_BULLET = re.compile(r"[-*•–]\s+")
_OTHER_NUMBERS = re.compile(
    r"(?:accession|embase|scopus|cinahl|psycinfo|wos|eid|pui|isbn|issn|gene|entrez ?gene|omim|covidence"
    r"|rayyan|record|rec|ref|study|patient|sample|order|s2|corpus|mag|openalex)"
    r"[ _-]?(?:ids?|numbers?|no\.?|#)?",
    re.IGNORECASE,
)
_COLUMN_NAME = re.compile(r"\W{0,9}(?:pmids?|dois?|pubmed.?ids?)\W{0,9}", re.IGNORECASE)
_OWN_IDENTIFIER = re.compile(
    r"(?:pmid|pubmed id): ?(?P<pmid>[1-9]\d{0,8})\b|doi: ?(?P<doi>10\.\S+)", re.IGNORECASE
)
_NUMBER_THEN_TEXT = re.compile(r"([1-9]\d{5,7})[\s,;:|–-]+([^\W\d].*|[\"(\[].*)")


def read(text: str, label_column: str | None = None, unit: str = "line") -> ReferenceList:
    if pubmed_abstracts.is_abstracts(text):
        return ReferenceList("PubMed abstracts", _abstracts(text))
    lines = list(enumerate(map(str.strip, text.split("\n")), 1))
    filled = [line for line in lines if line[1]]
    if all(len(line) < 10 and line.isdecimal() and int(line) for _, line in filled):
        check_limit(len(filled), MAX_ENTRIES, "entries")
        return ReferenceList("list", [Reference(f"{unit} {number}", int(line)) for number, line in filled])
    check_limit(max(len(line) for _, line in filled), MAX_LINE_LENGTH, "characters on a line")
    found = ReferenceList("list")
    lines = _without_heading([line for line in lines if not _COMMENT_OR_RULE.fullmatch(line[1])], found)
    if grid := _as_table([line for line in lines if line[1]], label_column):
        grid.notices[:0] = found.notices
        return grid
    found.references = references = list(islice(_references(lines, unit), MAX_ENTRIES + 1))
    if stated := _stated_among_prose(filled, references, unit):
        found.references = stated
        found.notices = [
            "Most of this text is not a list, so only its lines that start with PMID or DOI were read. "
            "To keep entries that have neither, export the references as RIS."
        ]
    else:
        _refuse_stray_numbers(references)
    return found


def _stated_among_prose(lines: list[Line], references: list[Reference], unit: str) -> list[Reference]:
    """The entries of a copied page of results, or of Scopus's plain text, where each takes many lines."""
    strays = sum(bool(r.problem and not r.pmid) for r in references)
    own = {number: found for number, line in lines if (found := _OWN_IDENTIFIER.match(line))}
    is_elsewhere = any(n not in own and (labelled_pmids(line) or linked_pmids(line)) for n, line in lines)
    if strays < max(FEWEST_STRAY_LINES, len(references) // 2) or is_elsewhere:
        return []
    stated: list[Reference] = []
    paragraph, previous, awaits_pmid = 0, 0, -1
    for number, _ in lines:
        paragraph, previous = paragraph + (number > previous + 1), number
        if found := own.get(number):
            if found["pmid"] and awaits_pmid == paragraph:
                stated[-1].pmid = int(found["pmid"])
            else:
                stated.append(read_citation(f"{unit} {number}", found[0]))
            awaits_pmid = paragraph if found["doi"] else -1
    return stated if any(reference.pmid for reference in stated) else []


def _abstracts(text: str) -> Iterator[Reference]:
    references, rest = pubmed_abstracts.read(text)
    yield from references
    if _NUMBERED.match(rest):  # an entry that was cut
        yield read_citation(f"entry {len(references) + 1}", rest.partition("\n\n")[0])
    elif rest:
        first = text.count("\n", 0, text.rindex(rest)) + 1
        yield from _references(list(enumerate(map(str.strip, rest.split("\n")), first)), "line")


def _without_heading(lines: list[Line], found: ReferenceList) -> list[Line]:
    """Drop the few lines of words above a list, unless they say that its numbers are not PMIDs."""
    filled = list(islice((line for line in lines if line[1]), 10))
    headings = []
    for number, line in filled:
        if re.search(r"\d{5}|10\.\d{4}|\de\+?\d|pmid\W*\d|\. .+\. .*\d{4}", line[:300], re.IGNORECASE):
            break
        if len(line) > 300 or not re.search(r"[^\W\d]", line) or _NUMBERED.match(line):
            break
        if re.search(r"[\t,;] ?[01]$", line):  # a row with a label
            break
        headings.append((number, line))
        if _COLUMN_NAME.fullmatch(line):
            break
    if not headings or (len(headings) == len(filled) and not _COLUMN_NAME.fullmatch(headings[-1][1])):
        return lines
    following = filled[len(headings)][1][:1_000] if len(headings) < len(filled) else ""
    cells = [cell.strip(" \"':") for cell in re.split(r"[\t,;|]", headings[-1][1]) if cell.strip()]
    has_columns = len(cells) > 1 and re.search(r"\w\W*[\t,;|]\W*\w", following)
    if any(map(_OTHER_NUMBERS.fullmatch, cells)) or (
        has_columns and re.search(r"(?<![\w./])\d{5}", following)
    ):
        if "pubmed" not in following and not labelled_pmids(following) and not find_dois(following):
            raise BadFileError(
                f"the header {quoted(headings[-1][1])} names no PMID, DOI, PMCID or title column. "
                "If a column holds PMIDs, name it PMID"
            )
    elif not has_columns and not read_identifier_line("", following) and len(headings[0][1]) > 50:
        return lines  # the first line of a wrapped citation
    skipped = [line for _, line in headings if not _COLUMN_NAME.fullmatch(line)]
    if skipped:
        found.notices.append(f"Skipped as a heading: {', '.join(map(quoted, skipped))}.")
    return [line for line in lines if line[0] > headings[-1][0]]


def _as_table(lines: list[Line], label_column: str | None) -> ReferenceList | None:
    """Rows with no header, if just one column can be PMIDs. Their ranks, years and labels are not PMIDs."""
    for separator in "\t;,| ":
        if len(lines) < 2 or not all(separator in line for _, line in lines):
            continue
        rows = [next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for _, line in lines]
        if len(set(map(len, rows))) > 1:
            continue
        columns = [[cell.strip() for cell in column] for column in zip(*rows, strict=True)]
        # Beside a column that says `PMID:123`, as in GO's annotation files, a bare number is something else.
        stated = [
            i for i, column in enumerate(columns) if separator == "\t" and lone_pmids(column, links=False)
        ]
        if len(stated) == 1 and not any(plain_label(cell) in LABEL_WORDS for cell in rows[0]):
            cells = (" ".join(map(str, sorted(lone_pmids([cell])))) for cell in columns[stated[0]])
            return table.read_body(
                ["PMID"], [(n, [cell]) for (n, _), cell in zip(lines, cells, strict=True)], None
            )
        large = [i for i, column in enumerate(columns) if any(map(_is_large_number, column))]
        if not large and separator != " " and (found := _with_a_column_of_dois(lines, columns)):
            return found
        if len(large) != 1 or 2 * sum(map(_is_large_number, columns[large[0]])) <= len(rows):
            continue
        header = [f"column {i + 1}" for i in range(len(columns))]
        header[large[0]] = "PMID"
        for i, column in enumerate(columns):
            if all(plain_label(cell) in LABEL_WORDS for cell in column) and "label" not in header:
                header[i] = "label"
            elif i != large[0] and any(cell.count(" ") > 2 or find_dois(cell) for cell in column):
                return None  # beside titles the number may be any database's, so each line is checked
        found = table.read_body(
            header, [(n, row) for (n, _), row in zip(lines, rows, strict=True)], label_column
        )
        labels = f" and column {header.index('label') + 1} as labels" if found.label_column == "label" else ""
        found.notices.append(f"There is no header, so column {large[0] + 1} was read as PMIDs{labels}.")
        return found
    return None


def _with_a_column_of_dois(lines: list[Line], columns: list[list[str]]) -> ReferenceList | None:
    """Read as running text, such a DOI would swallow the cells after it."""
    places = [i for i, column in enumerate(columns) if any(cell.startswith("10.") for cell in column)]
    places = [i for i in places if all(not cell or find_dois(cell) == [cell] for cell in columns[i])]
    if len(places) != 1 or len(columns) < 3 or places[0] == len(columns) - 1:
        return None
    found = table.read_body(
        ["DOI"], [(n, [cell]) for (n, _), cell in zip(lines, columns[places[0]], strict=True)], None
    )
    found.notices.append(
        f"Only column {places[0] + 1} was read, as DOIs. To keep more, give the columns their usual names."
    )
    return found


def _is_large_number(cell: str) -> bool:
    return bool(
        re.fullmatch(r"[1-9]\d{5,8}(?:[.,]0+)?|\d\d?(?:[^\w-]\d{3}){2}|\d[.,]\d+[eE]\+?0?[5-8]", cell)
    )


def _references(lines: list[Line], unit: str) -> Iterator[Reference]:
    for number, text in _entries(lines):
        place = f"{unit} {number}"
        text = text[start.end() :] if (start := _NUMBERED.match(text) or _BULLET.match(text)) else text
        text = re.sub(r"\s#\s.*", "", text)
        if (listed := read_identifier_line(place, text)) is not None:
            yield from listed
        elif not start and len(pmids := labelled_pmids(text) or linked_pmids(text)) > 1:
            yield from (Reference(place, pmid) for pmid in pmids)
        else:
            yield _citation(place, text)


def _citation(place: str, text: str) -> Reference:
    reference = read_citation(place, text)
    if not reference.pmid and (found := _NUMBER_THEN_TEXT.fullmatch(text)):
        reference.pmid, reference.implied = int(found[1]), True
        if not reference.paper.authors and found[2].count(" ") > 2:
            reference.paper = replace(reference.paper, title=found[2][:MAX_TITLE_LENGTH])
        reference.citation = ""
    elif not (reference.pmid or reference.paper.is_identifiable):
        reference.paper, reference.possible_titles = UNDESCRIBED, ()
        reference.problem = f"{quoted(text)} is not a PMID, DOI, PMCID or citation"
    return reference


def _entries(lines: list[Line]) -> Iterator[Line]:
    """Each line, but with the lines of a wrapped citation joined."""
    paragraph: list[Line] = []
    for number, line in [*lines, (0, "")]:
        if paragraph and (not line or _starts_entry(line, paragraph)):
            if _is_wrapped([text for _, text in paragraph]):
                yield paragraph[0][0], " ".join(text for _, text in paragraph)
            else:
                yield from paragraph
            paragraph = []
        if line:
            paragraph.append((number, line))


def _starts_entry(line: str, paragraph: list[Line]) -> bool:
    if line.isdecimal():
        return not paragraph[-1][1].endswith("PMID:")
    this, last = _NUMBERED.match(line), _NUMBERED.match(paragraph[0][1])
    return bool(this and last and int(this[1] or this[2]) == int(last[1] or last[2]) + 1)


def _is_wrapped(lines: list[str]) -> bool:
    if len(lines) == 1 or len(lines[0]) < WRAP_WIDTH // 2 or read_identifier_line("", lines[0]):
        return False
    text = " ".join(lines)
    if _NUMBERED.match(lines[0]):
        return True
    identifiers = len(labelled_pmids(text) or linked_pmids(text) or find_dois(text))
    return identifiers == 1 and max(map(len, lines)) <= WRAP_WIDTH and not _NUMBER_THEN_TEXT.match(lines[0])


def _refuse_stray_numbers(references: list[Reference]) -> None:
    """Text that was copied from a page has its page and item numbers on lines of their own."""
    strays = [reference for reference in references if reference.problem and not reference.pmid]
    bare = [reference for reference in references if reference.pmid and reference.implied]
    small = [reference for reference in bare if reference.pmid < SMALL_NUMBER]
    unread = [reference for reference in strays if reference.citation]
    is_mostly_unread = len(unread) >= max(FEWEST_STRAY_LINES, 2 * (len(references) - len(unread)) + 1)
    if is_mostly_unread and not any((r.pmid and not r.implied) or r.paper.doi for r in references):
        raise BadFileError(
            f"most of its lines, such as {quoted(unread[0].citation)} at {unread[0].place}, are neither "
            "identifiers nor citations. Export the references as RIS, or give a table with a header"
        )
    for reference in bare if is_mostly_unread else small if len(small) < len(strays) else ():
        refuse_as_stray(reference)
