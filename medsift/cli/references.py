"""resolve, export and citations."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from indexer.errors import UserError
from medsift.cli.common import Format, OutputFormat, emit, say
from medsift.cli.requests import command
from medsift.exporting.export import export
from medsift.exporting.requests import ExportOptions
from medsift.files import save
from medsift.library import Library
from medsift.ranking.citations import CitationsAnswer, citations
from medsift.ranking.requests import CitationsRequest
from medsift.references.export import ORDER_NOTICE, format_of, resolved
from medsift.references.requests import ResolveOptions
from medsift.references.resolution import Resolution
from medsift.references.resolve import read_examples

app = typer.Typer()


@command(app, "resolve")
def resolve_command(
    library: Library,
    request: ResolveOptions,
    file: Annotated[Path, typer.Argument(help="A file of references, or - for standard input.")],
    output: Format = OutputFormat.TEXT,
) -> None:
    """Find the PMID of each reference in a file, and account for every entry."""
    resolution = read_examples(library, file, **dict(request))
    emit(resolution, output, lambda: _lines(resolution), lambda: resolution.pmids)
    if output is OutputFormat.PMID:
        _say_unmatched(resolution)
    elif output is OutputFormat.TEXT:
        for notice in resolution.notices:
            say(notice)


def _lines(resolution: Resolution) -> Iterator[str]:
    for entry in resolution.entries:
        status = f"by {entry.matched_by}" if entry.status == "matched" else entry.status.replace("_", " ")
        label = f"[{entry.label}]" if entry.label else ""
        reason = f"({entry.reason})" if entry.reason else ""
        details = " ".join(filter(None, (label, entry.title[:70], reason)))
        yield f"{entry.place:<11} {entry.pmid or '':>9}  {status:<11}  {details}".rstrip()
    yield f"{resolution.name} ({resolution.format}), {resolution.summary}"


def _say_unmatched(resolution: Resolution) -> None:
    say(f"{resolution.name}: {resolution.summary}")
    for line in [
        *(f"  {entry.place}: {entry.reason}" for entry in resolution.unmatched),
        *resolution.notices,
    ]:
        say(line)


@command(app, "export", arguments=["query"], without=["name"])
def export_command(
    library: Library,
    request: ExportOptions,
    listing: Annotated[
        Path | None, typer.Option("--list", help="Export the references in this file.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A file, whose extension can stand for --format.")
    ] = None,
) -> None:
    """Write a search, a ranking or a list of references in one of the field's formats."""
    options = {name: getattr(request, name) for name in request.model_fields_set}
    if output and "format" not in options:
        options["format"] = format_of(output)
    if listing:
        resolution = read_examples(library, listing)
        _say_unmatched(resolution)
        options["pmids"] = resolved(resolution)
    if request.format == "parquet" and not output and sys.stdout.isatty():
        raise UserError("Parquet is not text. Name a file for it with --output.")
    download = export(library, **options)
    for remark in [ORDER_NOTICE] if request.format == "links" else download.remarks:
        say(remark)
    if output:
        save(download.chunks, output)
    else:
        sys.stdout.buffer.writelines(download.chunks)
        sys.stdout.buffer.flush()


@command(app, "citations")
def citations_command(
    library: Library, request: CitationsRequest, output: Format = OutputFormat.TEXT
) -> None:
    """Find what the examples cite and what cites them, best first."""
    answer = citations.run(library, request)
    emit(answer, output, lambda: _citation_lines(answer))
    if output is not OutputFormat.JSON:
        for notice in answer.notices:
            say(notice)


def _citation_lines(answer: CitationsAnswer) -> Iterator[str]:
    yield f"{answer.count:,} found. Beside each: how many of the examples cite it, and how many it cites."
    for result in answer.results:
        links = f"{result.cited_by:>3} {result.cites:>3}"
        yield f"{result.rank:>5} {links} {result.pmid:>9} {result.year or '':>4}  {result.title}"
