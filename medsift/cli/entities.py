"""entities: what records name."""

import sys
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import orjson
import typer

from indexer.errors import UserError
from medsift.cli.common import OutputFormat, check_outputs, emit, say
from medsift.cli.requests import command
from medsift.exporting.mentions import EntitiesAnswer, entities, pubtator_chunks, table_chunks
from medsift.exporting.requests import EntitiesRequest
from medsift.files import save
from medsift.library import Library
from medsift.references.export import resolved
from medsift.references.resolve import read_examples

app = typer.Typer()


class MentionFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    CSV = "csv"
    PUBTATOR = "pubtator"
    PMID = "pmid"


@command(app, "entities", arguments=["query"], without=["examples"])
def entities_command(
    library: Library,
    request: EntitiesRequest,
    examples: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A file of references, or - for standard input.")
    ] = None,
    format: Annotated[MentionFormat | None, typer.Option(help="The default is a table to read.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A file, whose extension can stand for --format.")
    ] = None,
) -> None:
    """List the genes, chemicals, diseases and variants that records name, each with its sentence."""
    check_outputs([output], [examples])
    format = format or (_format_of(output) if output else MentionFormat.TEXT)
    options, references = {name: getattr(request, name) for name in request.model_fields_set}, []
    if examples:
        resolution = read_examples(library, examples)
        for notice in [*resolution.notices, *[resolution.summary] * bool(resolution.unmatched)]:
            say(f"{resolution.name}: {notice}")
        listed = list(resolved(resolution))
        references = [entry.record for entry in listed if entry.record and entry.record.title]
        options["examples"] = [entry.pmid for entry in listed if not entry.record]
    answer = entities(library, **options, references=references)  # type: ignore[call-arg]
    for notice in answer.notices:
        say(notice)
    if format is MentionFormat.TEXT and not output:
        emit(answer, OutputFormat.TEXT, lambda: _lines(answer))
        return
    chunks = {
        MentionFormat.TEXT: lambda: (f"{line}\n".encode() for line in _lines(answer)),
        MentionFormat.JSON: lambda: [orjson.dumps(answer, option=orjson.OPT_APPEND_NEWLINE)],
        MentionFormat.CSV: lambda: table_chunks(answer),
        MentionFormat.PUBTATOR: lambda: pubtator_chunks(answer),
        MentionFormat.PMID: lambda: (f"{each.pmid}\n".encode() for each in answer.results if each.pmid),
    }[format]()
    if output:
        save(chunks, output)
    else:
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.buffer.flush()


def _format_of(path: Path) -> MentionFormat:
    if (suffix := path.suffix.lower()[1:]) in ("json", "csv", "pubtator"):
        return MentionFormat(suffix)
    raise UserError(f"Choose a format for {path.name}, or end its name in .csv, .json or .pubtator.")


def _lines(answer: EntitiesAnswer) -> Iterator[str]:
    for record in answer.results:
        yield f"{record.pmid or 'No PMID'}  {record.title}"
        sentence = record.title
        for mention in record.mentions:
            if mention.sentence != sentence:
                yield f"  {(sentence := mention.sentence)}"
            yield f"    {mention.kind:<9}{mention.id:<16} {mention.text:<24} {mention.name}"
    if len(answer.results) > 1 and answer.commonest:
        yield "The commonest, with their numbers of records:"
        yield from (f"{each.count:>7,}  {each.kind:<9}{each.id:<16} {each.name}" for each in answer.commonest)
