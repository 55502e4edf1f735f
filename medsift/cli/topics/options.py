"""What the `topic` commands share."""

import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from indexer.errors import UserError
from medsift.cli.common import OutputFormat, emit, say
from medsift.cli.requests import command
from medsift.files import save
from medsift.references.export import Download
from medsift.topics.editing import Saved
from medsift.topics.store.judgements import Counts
from medsift.topics.store.topic import Stage

TEXT = OutputFormat.TEXT
Output = Annotated[Path | None, typer.Option("--output", "-o", help="The file to write.")]
_FOR_PAGES = ("request_id", "based_on", "note_was", "skip")
_SWITCHES = {  # with no --no- form
    name: f"--{name.replace('_', '-')}"
    for name in (
        "agreed",
        "imported",
        "redo",
        "overwrite",
        "dry_run",
        "archived",
        "from_tray",
        "back",
        "in_sources",
    )
}


def topic_command(
    app: typer.Typer,
    name: str,
    *arguments: str,
    flags: Mapping[str, str] | None = None,
    without: Collection[str] = (),
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """A command whose first argument is the topic, if it takes one."""
    return command(
        app,
        name,
        arguments=["topic", *arguments],
        flags=_SWITCHES | dict(flags or {}),
        without=[*_FOR_PAGES, *without],
    )


def emit_saved(saved: Saved, output: OutputFormat, stage: Stage = "abstract") -> None:
    if saved.not_indexed:
        say(f"Saved, but not in the index: {' '.join(map(str, saved.not_indexed))}")
    for earlier in saved.overruled:
        vote = earlier.full_text if earlier.full_text and stage == "full_text" else earlier
        say(f"{earlier.id} had been judged {vote.label} by {vote.judge}.")
    done = f"Changed {saved.changed:,} (change {saved.change})" if saved.change else "Nothing changed"
    emit(saved, output, lambda: [f"{done}. Now {counts_line(saved.counts)}"])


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
