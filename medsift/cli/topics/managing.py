"""topic: the group, and its commands for keeping topics and for moving them in and out."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from indexer.errors import UserError
from medsift.cli.common import Format, OutputFormat, emit, say
from medsift.cli.topics import judging, reviewing, sources
from medsift.cli.topics.options import TEXT, Output, counts_line, deliver, topic_command
from medsift.data.backups import back_up_topics
from medsift.files import read_file
from medsift.library import Library
from medsift.references.export import format_of
from medsift.tasks import request_of
from medsift.topics import managing, settings, transfer
from medsift.topics.exporting import export_topic
from medsift.topics.managing import TopicView
from medsift.topics.reading import export_next
from medsift.topics.requests import (
    BackupRequest,
    CopyTopicRequest,
    CreateTopicRequest,
    ExportQueueRequest,
    ExportTopicRequest,
    ListTopicsRequest,
    MembersRequest,
    RenameTopicRequest,
    SettingsRequest,
    TopicRequest,
    UnpackOptions,
)
from medsift.topics.store.bundle import MAX_UNPACKED_BYTES
from medsift.topics.store.topic import TopicSettings

commands = typer.Typer(no_args_is_help=True, help="Keep topics: judge, see what is new, import and export.")
for group in (judging, sources, reviewing):
    commands.add_typer(group.commands)
app = typer.Typer()
app.add_typer(commands, name="topic")


@topic_command(commands, "list")
def list_command(library: Library, request: ListTopicsRequest, output: Format = TEXT) -> None:
    """List the topics."""
    answer = managing.list_topics.run(library, request)
    for notice in answer.notices:
        say(notice)
    if not answer.topics and not answer.notices and not request.archived:
        say("There are no topics yet. Start one with `medsift topic create NAME`.")
    emit(answer, output, lambda: (f"{t.id:>3}  {t.name}: {counts_line(t.counts)}" for t in answer.topics))


@topic_command(commands, "create", "name")
def create_command(library: Library, request: CreateTopicRequest, output: Format = TEXT) -> None:
    """Start a topic."""
    _show(managing.create_topic.run(library, request), output)


@topic_command(commands, "show")
def show_command(library: Library, request: TopicRequest, output: Format = TEXT) -> None:
    """Show a topic's counts, settings and members."""
    _show(managing.get_topic.run(library, request), output)


@topic_command(commands, "set")
def set_command(library: Library, request: SettingsRequest, output: Format = TEXT) -> None:
    """Change a topic's query, criteria, screeners or other settings. An empty text clears one."""
    _show(settings.change_settings.run(library, request), output)


@topic_command(commands, "unblind")
def unblind_command(library: Library, request: TopicRequest, output: Format = TEXT) -> None:
    """Show the screeners each other's votes by title and abstract. For full texts use `set --blind none`."""
    _show(settings.unblind.run(library, request), output)


@topic_command(commands, "members")
def members_command(library: Library, request: MembersRequest, output: Format = TEXT) -> None:
    """Choose the accounts that see a topic on a shared server."""
    _show(managing.change_members.run(library, request), output)


@topic_command(commands, "rename", "name")
def rename_command(library: Library, request: RenameTopicRequest, output: Format = TEXT) -> None:
    """Rename a topic."""
    _show(managing.rename_topic.run(library, request), output)


@topic_command(commands, "copy", "name")
def copy_command(library: Library, request: CopyTopicRequest, output: Format = TEXT) -> None:
    """Copy a topic with its judgements, history and runs."""
    _show(transfer.copy_topic.run(library, request), output)


@topic_command(commands, "archive")
def archive_command(library: Library, request: TopicRequest, output: Format = TEXT) -> None:
    """Put a topic away, read-only."""
    _show(managing.archive_topic.run(library, request), output)


@topic_command(commands, "restore")
def restore_command(library: Library, request: TopicRequest, output: Format = TEXT) -> None:
    """Bring an archived topic back."""
    _show(managing.restore_topic.run(library, request), output)


@topic_command(commands, "export")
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
    if request.label:
        raise UserError("A ranking holds no judged records, so --ranking and --label do not go together.")
    options = request.model_dump(exclude_none=True) | {"limit": ranking}
    return deliver(export_next.run(library, request_of(ExportQueueRequest, options)), output)


@topic_command(commands, "pack")
def pack_command(library: Library, request: TopicRequest, output: Output = None) -> None:
    """Write a whole topic as one file, to move it to another machine."""
    deliver(transfer.pack_topic.run(library, request), output, named=True)


@topic_command(commands, "unpack")
def unpack_command(
    library: Library,
    request: UnpackOptions,
    file: Annotated[Path, typer.Argument(help="A file that `pack` wrote, or - for standard input.")],
    output: Format = TEXT,
) -> None:
    """Add the topic in a packed file."""
    _show(
        transfer.unpack_topic(library, read_file(file, MAX_UNPACKED_BYTES), file.name, **dict(request)),
        output,
    )


@topic_command(commands, "backup", "target")
def backup_command(library: Library, request: BackupRequest, output: Format = TEXT) -> None:
    """Write a consistent copy of all topics, even while the server runs."""
    path = back_up_topics.run(library, request)
    emit({"path": str(path)}, output, lambda: [str(path)])


def _show(topic: TopicView, output: OutputFormat) -> None:
    def lines() -> Iterator[str]:
        yield f"{topic.name} (topic {topic.id}{', archived' * topic.archived}): {counts_line(topic.counts)}"
        defaults = vars(TopicSettings())
        for name, value in (vars(topic.settings) | {"owner": topic.owner, "members": topic.members}).items():
            if value and value != defaults.get(name):
                yield f"  {name.replace('_', ' ')}: {', '.join(value) if isinstance(value, list) else value}"

    emit(topic, output, lines)
