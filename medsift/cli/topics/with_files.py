"""topic: the commands that read or write a file, or that choose between tasks."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from indexer.errors import UserError
from medsift.cli.common import Format, emit, say
from medsift.cli.topics.answers import say_how_to_undo, show
from medsift.cli.topics.options import TEXT, Output, deliver, pmids_of, topic_command
from medsift.cli.topics.report_lines import bound_line, reading_lines, run_line
from medsift.cli.topics.source_lines import import_lines
from medsift.data.backups import back_up_topics
from medsift.files import read_file
from medsift.library import Library
from medsift.references.export import format_of
from medsift.references.reading import MAX_FILE_BYTES
from medsift.references.resolve import read_examples
from medsift.tasks import request_of
from medsift.topics import reading
from medsift.topics.keeping import transfer
from medsift.topics.keeping.requests import (
    BackupRequest,
    UnpackOptions,
    VocabularyOptions,
)
from medsift.topics.keeping.vocabulary import load_vocabulary
from medsift.topics.log.requests import TopicRequest
from medsift.topics.news import upkeep
from medsift.topics.news.digest import digest, digest_format_of
from medsift.topics.news.marking import mark_delivered
from medsift.topics.news.requests import NewRequest
from medsift.topics.reading import export_next
from medsift.topics.reports import progress, saved_runs
from medsift.topics.reports.exporting import export_topic
from medsift.topics.reports.flow_diagram import flow_diagram
from medsift.topics.reports.requests import (
    ExportTopicRequest,
    FlowDiagramRequest,
    RunRequest,
    SampleRequest,
    TableRequest,
)
from medsift.topics.reports.table import export_table
from medsift.topics.screening.requests import ExportQueueRequest, QueueRequest
from medsift.topics.sources.importing import import_references
from medsift.topics.sources.requests import (
    ImportOptions,
)
from medsift.topics.store.bundle import MAX_UNPACKED_BYTES


@topic_command("reports", "export")
def export_command(
    library: Library,
    request: ExportTopicRequest,
    output: Output = None,
    ranking: Annotated[
        str | None, typer.Option(metavar="N|all", help="Export the top of the topic's ranking instead.")
    ] = None,
) -> None:
    """Write a topic's records with their judgements. The output's name can give the format."""
    if output and str(output) != "-" and "format" not in request.model_fields_set:
        request = request.model_copy(update={"format": format_of(output)})
    if not ranking:
        return deliver(export_topic.run(library, request), output)
    if given := next((name for name in ("label", "tag", "text", "since") if getattr(request, name)), None):
        raise UserError(f"A ranking holds no judged records, so --ranking and --{given} do not go together.")
    options = request.model_dump(exclude_defaults=True) | {"limit": ranking}
    return deliver(export_next.run(library, request_of(ExportQueueRequest, options)), output)


@topic_command("keeping", "pack")
def pack_command(library: Library, request: TopicRequest, output: Output = None) -> None:
    """Write a whole topic as one file, to move it to another machine."""
    deliver(transfer.pack_topic.run(library, request), output, named=True)


@topic_command("keeping", "unpack")
def unpack_command(
    library: Library,
    request: UnpackOptions,
    file: Annotated[Path, typer.Argument(help="A file that `pack` wrote, or - for standard input.")],
    output: Format = TEXT,
) -> None:
    """Add the topic in a packed file."""
    show(
        transfer.unpack_topic(library, read_file(file, MAX_UNPACKED_BYTES), file.name, **dict(request)),
        request,
        output,
    )


@topic_command("keeping", "vocabulary")
def vocabulary_command(
    library: Library,
    request: VocabularyOptions,
    file: Annotated[Path, typer.Argument(help="A table with the columns id, name and synonyms.")],
    output: Format = TEXT,
) -> None:
    """Give a topic its own vocabulary of genes, chemicals, diseases or variants."""
    data = read_file(file, MAX_FILE_BYTES)
    show(load_vocabulary(library, data=data, file_name=file.name, **dict(request)), request, output)


@topic_command("keeping", "backup", "target")
def backup_command(library: Library, request: BackupRequest, output: Format = TEXT) -> None:
    """Write a consistent copy of all topics, even while the server runs."""
    path = back_up_topics.run(library, request)
    emit({"path": str(path)}, output, lambda: [str(path)])


@topic_command("sources", "import", flags={"label": "--as", "is_register": "--register/--database"})
def import_command(
    library: Library,
    request: ImportOptions,
    file: Annotated[Path, typer.Argument(help="A file of references, or - for standard input.")],
    label_column: Annotated[str | None, typer.Option(help="The table's column of labels.")] = None,
    output: Format = TEXT,
) -> None:
    """Import a file of references, all or nothing."""
    resolution = read_examples(library, file, label_column=label_column)
    if not (request.label or request.source or resolution.label_column) and resolution.entries:
        raise UserError(
            f"{resolution.name} has no labels. "
            "Add --as unscreened, --as relevant, --as irrelevant or --as seen."
        )
    report = import_references(library, resolution=resolution, **dict(request))
    emit(report, output, lambda: import_lines(report, request.dry_run), lambda: resolution.pmids)
    say_how_to_undo(request, report)


@topic_command("screening", "rank", flags={"query": "--search"})
def rank_command(
    library: Library,
    request: QueueRequest,
    sample: Annotated[bool, typer.Option("--sample", help="List the random sample instead.")] = False,
    output: Format = TEXT,
) -> None:
    """List the unjudged records that are most like the topic's relevant ones."""
    if request.query and sample:
        raise UserError("Give --search or --sample, not both.")
    source = "sample" if sample else "search" if request.query else request.source
    answer = reading.next_records.run(library, request.model_copy(update={"source": source}))
    for notice in answer.notices:
        say(notice.message)
    if answer.count and not answer.results and request.limit != 0:
        say("The topic has no relevant record in the index to rank by yet.")
    emit(answer, output, lambda: reading_lines(answer, "unjudged"), lambda: pmids_of(answer.results))


@topic_command("news", "new")
def new_command(
    library: Library,
    request: NewRequest,
    file: Annotated[Path | None, typer.Option("--digest", help="Write a .html, .txt or .atom file.")] = None,
    mark_read: Annotated[
        bool, typer.Option("--mark-read", help="What was shown, or is below the line, is no longer new.")
    ] = False,
    output: Format = TEXT,
) -> None:
    """Rank the records that have arrived since the topic was last marked read."""
    topic, by = request.topic, request.by
    if (request.week or request.naming) and (file or mark_read):
        raise UserError(
            "--digest and --mark-read are for all that is new, so they take no --week or --naming."
        )
    if file:
        limit = request.model_dump(include={"limit"}, exclude_unset=True)
        written = digest(library, topic, digest_format_of(file), **limit, by=by)
        deliver(written, file)
        summary = {"path": str(file), "count": written.count, "notices": written.notices}
        emit(summary, output, lambda: [f"{written.count:,} new, {written.notices:,} upkeep notices"])
        shown, up_to = written.shown, written.up_to
    else:
        answer = reading.whats_new.run(library, request)
        emit(answer, output, lambda: reading_lines(answer, "new"))
        if notices := upkeep.check_upkeep(library, topic, by=by).open:
            say(f"Notices about judged records: {len(notices):,}. See `medsift topic upkeep`.")
        shown, up_to = [result.id for result in answer.results], answer.up_to
    if mark_read:
        print(end="", flush=True)  # news that could not be delivered must stay new
        if left := mark_delivered(library, topic, shown, up_to, by).left:
            say(f"{left:,} past the limit stay new. `medsift topic mark-read` marks all.")


@topic_command("news", "upkeep")
def upkeep_command(
    library: Library,
    request: TopicRequest,
    dismiss: Annotated[bool, typer.Option("--dismiss", help="Stop announcing these notices.")] = False,
    output: Format = TEXT,
) -> None:
    """List judged records that are retracted, deleted or duplicated."""
    answer = (upkeep.dismiss_notices if dismiss else upkeep.check_upkeep)(
        library, request.topic, by=request.by
    )

    def lines() -> Iterator[str]:
        for each in answer.notices:
            related = f" See {' '.join(map(str, each.related))}." if each.related else ""
            yield f"{each.pmid:>9} {each.label:<10} {each.title[:80]}"
            yield f"{'':>9} {each.message}{related}{' (dismissed)' * each.dismissed}"

    if not answer.notices:
        say("No judged record is retracted, deleted or duplicated.")
    if answer.not_indexed:
        say(f"Not in the index, so not checked: {len(answer.not_indexed):,}")
    emit(answer, output, lines, lambda: dict.fromkeys(notice.pmid for notice in answer.notices))


@topic_command("reports", "flow-diagram")
def flow_diagram_command(library: Library, request: FlowDiagramRequest, file: Output = None) -> None:
    """Draw the PRISMA 2020 flow diagram. A file's name, ending in .svg or .png, gives the format."""
    format = file.suffix[1:] if file and file.suffix else request.format
    deliver(
        flow_diagram.run(library, request_of(FlowDiagramRequest, dict(request) | {"format": format})),
        file,
        named=True,
    )


@topic_command("reports", "sample")
def sample_command(library: Library, request: SampleRequest, output: Format = TEXT) -> None:
    """Draw a random sample of what is still unjudged, for a bound on recall."""
    answer = progress.draw_sample.run(library, request)
    emit(
        answer,
        output,
        lambda: [bound_line(answer.bound)],
        lambda: pmids_of(
            reading.next_records(library, request.topic, "sample", limit=None, by=request.by).results
        ),
    )


@topic_command("reports", "run", "number")
def run_command(
    library: Library,
    request: RunRequest,
    zip_file: Annotated[
        Path | None, typer.Option("--zip", help="Write its results, examples, keywords and summary here.")
    ] = None,
    output: Format = TEXT,
) -> None:
    """Show a saved run, or write it as one file."""
    if zip_file:
        return deliver(
            saved_runs.download_run(library, request.topic, request.number, by=request.by), zip_file
        )
    answer = saved_runs.get_run.run(library, request)
    results = (
        f"{r.rank:>5} {r.score:>8.2f} {r.id:>10} {r.label or '':<10} {r.title}" for r in answer.results
    )
    return emit(
        answer, output, lambda: [run_line(answer.heading), *results], lambda: pmids_of(answer.results)
    )


@topic_command("reports", "table")
def table_command(library: Library, request: TableRequest, file: Output = None) -> None:
    """Write the included records with their fields. A name in .csv or .xlsx gives the format."""
    format = file.suffix[1:] if file and file.suffix else request.format
    asked = request_of(TableRequest, dict(request) | {"format": format})
    deliver(export_table.run(library, asked), file, named=asked.format == "xlsx")
