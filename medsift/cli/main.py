"""The `medsift` command: gathers the commands, and turns users' errors into one line."""

import atexit
import gc
import importlib
import os
import sys
from typing import Annotated

import typer

from indexer.errors import UnconfirmedError, UserError
from indexer.progress import supervisor
from medsift.cli.common import Data, say, with_progress_bar

_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000
# By module. Importing them all would take longer than most commands do.
COMMANDS = {
    "accounts": "account",
    "analysis": "evaluate triage drift",
    "assistant": "mcp",
    "counting": "count",
    "data": "demo update fetch nightly restore",
    "entities": "entities",
    "indexing": "index mesh genes reindex check status coverage",
    "overview": "overview",
    "ranking": "rank explain",
    "references": "resolve export citations",
    "searching": "search translate facets complete",
    "showing": "show",
    "serve": "serve start",
    "strategy": "strategy",
    "topics.main": "topic",
}


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"medsift {version('medsift')}")
        raise typer.Exit


def _options(
    data: Data = None,
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Find biomedical papers by example, in a local copy of PubMed. Start with `medsift demo`."""
    if data:  # so that --data may also stand before the command
        os.environ["MEDSIFT_DATA"] = str(data)


def build_app(command: str = "") -> typer.Typer:
    """With all the commands or, where it is known, only with the module of this one."""
    app = typer.Typer(
        callback=_options,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for module in [name for name, commands in COMMANDS.items() if command in commands.split()] or COMMANDS:
        app.add_typer(importlib.import_module(f"medsift.cli.{module}").app)
    return app


def run() -> None:
    """As a process of its own. Imports make many objects and no garbage, and the exit need not scan them."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    main()


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    supervisor.set(with_progress_bar)
    try:
        words = sys.argv[1:] if arguments is None else arguments
        app = build_app(next(iter(words[2:] if words[:1] == ["--data"] else words), ""))
        app(words, prog_name="medsift", windows_expand_args=False)  # `child*` is no file
    except UserError as error:
        say(f"medsift: {error}" + " To go on, add --confirm." * isinstance(error, UnconfirmedError))
        sys.exit(1)
    except OSError as error:
        say(
            f"medsift: {error.filename}: {error.strerror}"
            if error.filename
            else f"medsift: {error.strerror or error}"
        )
        sys.exit(1)
