"""show."""

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from indexer.errors import NotFoundError
from indexer.pmids import pmid_array, some
from medsift.cli.common import Data, Format, OutputFormat, emit, say
from medsift.library import Library
from medsift.references.particulars import Contributor
from medsift.searching.authors import author_label
from medsift.searching.show import RecordDetail, show, show_many

app = typer.Typer()
_TYPED = re.compile(r"[0-9, ]+")


@app.command("show")
def show_command(
    pmids: Annotated[
        list[str], typer.Argument(help="PMIDs, or a file of references, or - for standard input.")
    ],
    data: Data = None,
    output: Format = OutputFormat.TEXT,
) -> None:
    """Print records in full. In JSON, one typed PMID gives its record, and all else a list of `results`."""
    library = Library(data).for_request()
    if len(pmids) == 1 and pmids[0].isascii() and pmids[0].isdecimal():
        record = show(library, pmids[0])  # type: ignore[arg-type]
        emit(record, output, lambda: _lines([record]), lambda: [record.pmid])
        return
    answer = show_many(library, [pmid for given in pmids for pmid in _pmids(library, given)])
    lacking = f"Not in the index: {some(pmid_array(answer.missing))}."
    if answer.missing and not answer.results and output is not OutputFormat.JSON:
        raise NotFoundError(lacking)
    emit(answer, output, lambda: _lines(answer.results))
    if answer.missing:
        say(lacking)


def _pmids(library: Library, given: str) -> list[int]:
    if _TYPED.fullmatch(given) or (given != "-" and not Path(given).exists()):
        return pmid_array(given.upper().replace("PMID:", "")).tolist()  # type: ignore[arg-type]
    from medsift.references.resolve import read_examples  # the readers are slow to import

    resolution = read_examples(library, given)
    if resolution.unmatched:
        say(f"{resolution.name}: {resolution.summary}")
    return list(resolution.pmids)


def _lines(records: list[RecordDetail]) -> Iterator[str]:
    for number, record in enumerate(records):
        yield from ["", "-" * 100, ""] * bool(number)
        yield from (textwrap.fill(line, 100) for line in _paragraphs(record))


def _paragraphs(record: RecordDetail) -> Iterator[str]:
    yield ("RETRACTED: " if record.retracted else "") + record.title
    yield from filter(None, (record.original_title, ", ".join(record.authors), record.citation))
    yield "  ".join(filter(None, (f"PMID {record.pmid}", record.doi and f"doi:{record.doi}", record.pmcid)))
    yield from (f"{correction.label}: {correction.source}" for correction in record.corrections)
    for paragraph in record.abstract.splitlines():
        yield from ("", paragraph)
    for title, people in (("Authors", record.author_details), ("Investigators", record.investigators)):
        if people:
            yield from ("", f"{title}:", *map(_person, people))
    dates = {
        name: day for name, day in vars(record.dates).items() if day and name not in ("as_cited", "print")
    }
    lists = {
        "MeSH": [
            "/".join(["*" * h.major + h.name, *("*" * q.major + q.name for q in h.qualifiers)])
            for h in record.headings
        ],
        "Substances": [each.name for each in record.substance_details + record.supplementary_concepts],
        "Keywords": record.keywords,
        "Article types": record.publication_types,
        "Grants": [f"{grant.agency} {grant.id}".strip() for grant in record.grants],
        "Data banks": [f"{entry.bank} {entry.number}".strip() for entry in record.data_banks],
        "Dates": [f"{name} {day}" for name, day in dates.items()],
        "References": list(map(str, record.references)),
        "Cited by": [f"{record.cited_by:,}"] if record.cited_by else [],
        "Conflicts of interest": [record.conflict_of_interest] * bool(record.conflict_of_interest),
    }
    for title, entries in lists.items():
        if entries:
            yield from ("", f"{title}: {'; '.join(entries)}")


def _person(person: Contributor) -> str:
    return "; ".join(
        filter(
            None,
            (f"- {author_label(person)}", person.orcid and f"ORCID {person.orcid}", *person.affiliations),
        )
    )
