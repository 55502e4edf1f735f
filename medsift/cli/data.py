"""demo, update, fetch and nightly: the ways to get records from NLM and keep them current."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from indexer.errors import UserError
from medsift.cli.common import Data, Format, OutputFormat, emit, progress_bar, say
from medsift.cli.requests import command
from medsift.cli.serve import DEFAULT_HOST, DEFAULT_PORT, Browser, Port, serve_folder
from medsift.data.requests import FetchRequest, NightlyRequest, RestoreRequest, UpdateRequest
from medsift.library import Library

if TYPE_CHECKING:
    from medsift.data.nightly import NightlyStatus
    from medsift.data.update_plan import UpdatePlan

app = typer.Typer()

Mirror = Annotated[
    str | None,
    typer.Option(
        metavar="URL|FOLDER|nlm", help="A place in NLM's layout to use instead. Or set MEDSIFT_MIRROR."
    ),
]


@app.command()
def demo(
    port: Port = DEFAULT_PORT,
    browser: Browser = True,
    data: Data = None,
) -> None:
    """Try medsift in a browser, on a sample of PubMed."""
    from medsift.data.demo import prepare_demo
    from medsift.ranking.rank import warm_up

    chosen = Library(data)
    with progress_bar("Indexing the sample") as progress:
        library = prepare_demo(chosen, progress=progress)
    with progress_bar("Preparing the ranking"):
        warm_up(library)  # the first time, this compiles: better now than on the first click
    if library.path != chosen.path:
        say(f"{chosen.path} holds other records, so the sample is kept apart, in {library.path}.")
    serve_folder(library, DEFAULT_HOST, port, open_browser=browser)


@command(app, "update")
def update_command(
    library: Library,
    request: UpdateRequest,
    mirror: Mirror = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what it would take, and stop.")] = False,
    output: Format = OutputFormat.TEXT,
) -> None:
    """Get PubMed, and afterwards whatever is new. Safe to interrupt and run again."""
    from medsift.data.update import update
    from medsift.data.update_plan import plan_update

    if output is OutputFormat.PMID:
        raise UserError("This command lists no PMIDs; use --format text or json.")
    if dry_run:
        plan = plan_update.run(library, request, mirror=mirror)
        emit(plan, output, lambda: _plan_lines(plan))
        return

    def state(plan: "UpdatePlan") -> None:
        for line in _plan_lines(plan) if plan.baseline_files + plan.update_files else []:
            say(line)

    with progress_bar("Updating", time_left=False) as progress:
        report = update.run(library, request, mirror=mirror, progress=progress, on_plan=state)
    for notice in report.notices:
        say(notice)
    emit(report, output, lambda: [report.summary])


def _plan_lines(plan: "UpdatePlan") -> Iterator[str]:
    yield from [plan.summary, *plan.notices]
    if plan.suggested_scope:
        yield "This scope rests on MeSH, so it misses new records until NLM indexes them."
        yield "This one also reads titles and abstracts. Add any synonyms that it lacks:"
        yield f"  --scope {shlex.quote(plan.suggested_scope)}"


def _numbers(arguments: list[str]) -> list[int]:
    words = re.findall(r"[^\s,;]+", " ".join(arguments))
    for word in words:
        if not re.fullmatch(r"[0-9]{1,12}", word):
            raise UserError(
                f"{word[:40]!r} is not a PMID. Give a file with --examples, or a search with --query."
            )
    return list(map(int, words))


@command(app, "fetch", arguments=["pmids"], readers={"pmids": _numbers})
def fetch_command(
    library: Library,
    request: FetchRequest,
    eutils: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Another address for the E-utilities. Or set MEDSIFT_EUTILS."),
    ] = None,
    output: Format = OutputFormat.TEXT,
) -> None:
    """Add missing records from PubMed, and list any that did not come. NCBI_API_KEY makes it faster."""
    from medsift.data.fetch import fetch

    with progress_bar("Fetching") as progress:
        report = fetch.run(library, request, eutils=eutils, progress=progress)
    for notice in report.notices:
        say(notice)
    absent = [f"{pmid}: not given by PubMed" for pmid in report.missing]
    absent += [f"{pmid}: deleted by NLM" for pmid in report.deleted]
    emit(report, output, lambda: [report.summary, *absent], lambda: sorted(report.missing + report.deleted))


@command(app, "nightly")
def nightly_command(
    library: Library,
    request: NightlyRequest,
    backups: Annotated[Path | None, typer.Option(help="The folder for the copies of the topics.")] = None,
    output: Format = OutputFormat.TEXT,
) -> None:
    """Choose what a running server does each night, and see how that last went."""
    from medsift.data.nightly import nightly

    answer = nightly.run(library, request, backups=backups)
    emit(answer, output, lambda: _nightly_lines(answer))


def _nightly_lines(answer: "NightlyStatus") -> Iterator[str]:
    for name, is_on, last in [
        ("Update", answer.update, answer.last_update),
        ("Backup", answer.back_up, answer.last_backup),
    ]:
        yield f"{name:<8}{f'at {answer.hour}:00, while a server runs' if is_on else 'off'}"
        if last:
            yield f"{'':<8}{last.state} at {last.at:%Y-%m-%d %H:%M}: {last.message}"
    yield f"{'Copies':<8}{answer.backups} in {answer.backup_folder}"


@command(app, "restore", arguments=["backup"], flags={"from_other_folder": "--from-other-folder"})
def restore_command(library: Library, request: RestoreRequest, output: Format = OutputFormat.TEXT) -> None:
    """Put a backup of the topics back, and keep what it replaces. With no file, list the backups."""
    from medsift.data.restoring import restore

    answer = restore.run(library, request)
    emit(answer, output, lambda: [answer.summary])
