"""topic: the group, and its commands for keeping topics and for moving them in and out."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from indexer.errors import UserError
from medsift.cli import topic_judging, topic_review
from medsift.cli.common import Data, Format, OutputFormat, emit, parse_limit, say
from medsift.cli.topic_options import By, Name, counts_line, deliver
from medsift.library import Library
from medsift.references.writing import FORMATS
from medsift.topics.bundle import MAX_UNPACKED_BYTES
from medsift.usecases import topic_transfer, topic_tray, topics
from medsift.usecases.export import format_of
from medsift.usecases.topic_reading import export_next
from medsift.usecases.topics import TopicView

commands = typer.Typer(no_args_is_help=True, help="Keep topics: judge, see what is new, import and export.")
commands.add_typer(topic_judging.commands)
commands.add_typer(topic_review.commands)
app = typer.Typer()
app.add_typer(commands, name="topic")

TEXT = OutputFormat.TEXT
NewName = Annotated[str, typer.Argument(help="The new topic's name.")]
Phrases = Annotated[str | None, typer.Option(help="Separated by commas. An empty text clears them.")]
Output = Annotated[Path | None, typer.Option("--output", "-o", help="The file to write.")]


@commands.command("list")
def list_command(
    archived: Annotated[bool, typer.Option("--archived", help="List the archived topics.")] = False,
    data: Data = None,
    output: Format = TEXT,
) -> None:
    """List the topics."""
    answer = topics.list_topics(Library(data), archived=archived)
    if not answer.topics and not archived:
        say("There are no topics yet. Start one with `medsift topic create NAME`.")
    emit(answer, output, lambda: (f"{t.id:>3}  {t.name}: {counts_line(t.counts)}" for t in answer.topics))


@commands.command()
def create(
    name: NewName,
    from_tray: Annotated[bool, typer.Option("--from-tray", help="Move the tray's examples in.")] = False,
    by: By = "",
    data: Data = None,
    output: Format = TEXT,
) -> None:
    """Start a topic."""
    library = Library(data)
    made = topic_tray.save_tray(library, name, by=by) if from_tray else topics.create_topic(library, name)
    _show(topics.get_topic(library, made.id), output)


@commands.command()
def show(topic: Name, data: Data = None, output: Format = TEXT) -> None:
    """Show a topic's counts and settings."""
    _show(topics.get_topic(Library(data), topic), output)


@commands.command("set")
def set_command(
    topic: Name,
    query: Annotated[str | None, typer.Option(help="Rank only its hits. An empty text clears it.")] = None,
    model: Annotated[str | None, typer.Option(help="default or mscanner.")] = None,
    from_date: Annotated[str | None, typer.Option("--from", help="Such as 2020 or 2020-06-30.")] = None,
    to_date: Annotated[str | None, typer.Option("--to", help="The last date, inclusive.")] = None,
    highlight_for: Phrases = None,
    highlight_against: Phrases = None,
    tags: Phrases = None,
    data: Data = None,
    output: Format = TEXT,
) -> None:
    """Change a topic's query, settings, words to highlight or offered tags."""
    changed = topics.change_settings(
        Library(data),
        topic,
        query=query,
        model=model,
        from_date=from_date,
        to_date=to_date,
        highlight_for=highlight_for,
        highlight_against=highlight_against,
        tags=tags,
    )
    _show(changed, output)


@commands.command()
def rename(topic: Name, name: NewName, data: Data = None, output: Format = TEXT) -> None:
    """Rename a topic."""
    _show(topics.rename_topic(Library(data), topic, name), output)


@commands.command()
def copy(topic: Name, name: NewName = "", data: Data = None, output: Format = TEXT) -> None:
    """Copy a topic with its judgements, history and runs."""
    _show(topic_transfer.copy_topic(Library(data), topic, name), output)


@commands.command()
def archive(topic: Name, data: Data = None, output: Format = TEXT) -> None:
    """Put a topic away, read-only."""
    _show(topics.archive_topic(Library(data), topic), output)


@commands.command()
def restore(topic: Name, data: Data = None, output: Format = TEXT) -> None:
    """Bring an archived topic back."""
    _show(topics.restore_topic(Library(data), topic), output)


@commands.command()
def export(
    topic: Name,
    format: Annotated[
        str | None, typer.Option(help=f"{', '.join(FORMATS)}. Default: by --output, else csv.")
    ] = None,
    output: Output = None,
    label: Annotated[str | None, typer.Option(help="Only the records judged so.")] = None,
    ranking: Annotated[
        str | None, typer.Option(metavar="N|all", help="Export the top of the topic's ranking instead.")
    ] = None,
    data: Data = None,
) -> None:
    """Write a topic's judged records, with their notes and tags."""
    library, format = Library(data), format or (format_of(output) if output else "csv")
    if ranking and label:
        raise UserError("A ranking holds no judged records, so --ranking and --label do not go together.")
    if ranking:
        deliver(export_next(library, topic, format, limit=parse_limit(ranking)), output)
    else:
        deliver(topic_transfer.export_topic(library, topic, format, label=label), output)


@commands.command()
def pack(topic: Name, output: Output = None, data: Data = None) -> None:
    """Write a whole topic as one file, to move it to another machine."""
    deliver(topic_transfer.pack_topic(Library(data), topic), output, named=True)


@commands.command()
def unpack(
    file: Annotated[Path, typer.Argument(help="A file that `pack` wrote, or - for standard input.")],
    name: Annotated[str, typer.Option(help="Default: the name that it had.")] = "",
    data: Data = None,
    output: Format = TEXT,
) -> None:
    """Add the topic in a packed file."""
    with sys.stdin.buffer if str(file) == "-" else file.open("rb") as source:
        packed = source.read(MAX_UNPACKED_BYTES)
    _show(topic_transfer.unpack_topic(Library(data), packed, file.name, name=name), output)


@commands.command()
def backup(
    target: Annotated[Path, typer.Argument(help="A new file, or a folder.")] = Path(),
    data: Data = None,
    output: Format = TEXT,
) -> None:
    """Write a consistent copy of all topics, even while the server runs."""
    path = topic_transfer.back_up_topics(Library(data), target)
    emit({"path": str(path)}, output, lambda: [str(path)])


def _show(topic: TopicView, output: OutputFormat) -> None:
    def lines() -> Iterator[str]:
        yield f"{topic.name} (topic {topic.id}{', archived' * topic.archived}): {counts_line(topic.counts)}"
        for name, value in vars(topic.settings).items():
            if value and value != "default":
                yield f"  {name.replace('_', ' ')}: {', '.join(value) if isinstance(value, list) else value}"

    emit(topic, output, lines)
