"""What the `topic` commands share."""

import inspect
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from indexer.errors import UserError
from medsift.cli.common import OutputFormat, say
from medsift.cli.requests import command
from medsift.files import save
from medsift.references.export import Download
from medsift.topics.store.judgements import Counts

TEXT = OutputFormat.TEXT
Output = Annotated[Path | None, typer.Option("--output", "-o", help="The file to write.")]
_FOR_PAGES = ("request_id", "based_on", "note_was", "skip")


GROUPS = {
    "keeping": "Keep topics",
    "sources": "Sources",
    "screening": "Screen",
    "log": "History",
    "news": "What is new",
    "reports": "Report",
}
_group_of: dict[str, str] = {}


class _InGroups(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for group, heading in GROUPS.items():
            names = sorted(name for name in self.commands if _group_of[name] == group)
            with formatter.section(heading):
                formatter.write_dl([(name, self.commands[name].get_short_help_str(100)) for name in names])


commands = typer.Typer(
    cls=_InGroups, no_args_is_help=True, help="Keep topics: judge, see what is new, import and export."
)


def topic_command(
    group: str, name: str, *arguments: str, flags: Mapping[str, str] | None = None
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """A command whose first argument is the topic, if it takes one."""
    _group_of[name] = group

    def register(run: Callable[..., None]) -> Callable[..., None]:
        fields = inspect.signature(run).parameters["request"].annotation.model_fields
        # What is off unless asked for needs no --no- form.
        switches = {
            key: f"--{key.replace('_', '-')}" for key, field in fields.items() if field.default is False
        }
        spelt = switches | dict(flags or {})
        return command(commands, name, arguments=["topic", *arguments], flags=spelt, without=_FOR_PAGES)(run)

    return register


def pmids_of(results: Sequence[Any]) -> list[int]:
    pmids = [result.pmid for result in results if result.pmid]
    if len(pmids) < len(results):
        say(f"Left out {len(results) - len(pmids):,} with no PMID. The other formats give their ids.")
    return pmids


def counts_line(counts: Counts) -> str:
    return (
        ", ".join(f"{count:,} {label}" for label, count in vars(counts).items() if count) or "nothing judged"
    )


def deliver(download: Download, path: Path | None, named: bool = False) -> None:
    """With no path, write to standard output or, if `named`, to a new file of the download's own name."""
    for remark in download.remarks:
        say(remark)
    if download.is_empty and path and path.is_file():
        say(f"There is nothing to export, so {path} is left as it is.")
        return
    if path is None and named:
        path = Path(download.filename)
        if path.exists():
            raise UserError(f"{path} already exists. Name the file with --output.")
    if path is None or str(path) == "-":
        sys.stdout.buffer.writelines(download.chunks)
        sys.stdout.buffer.flush()
    else:
        save(download.chunks, path)
        say(f"Wrote {path}")
