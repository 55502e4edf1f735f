"""The `medsift` command: gathers the commands, and turns users' errors into one line."""

import importlib
import os
import pkgutil
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from indexer.errors import UserError
from indexer.progress import supervisor
from medsift import cli
from medsift.cli.common import Data, say, with_progress_bar


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"medsift {version('medsift')}")
        raise typer.Exit


def _options(
    data: Data = None,
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Find biomedical papers by example, in a local copy of PubMed. Start with `medsift demo`."""
    if data:  # so that --data may also stand before the command
        os.environ["MEDSIFT_DATA"] = str(data)


def build_app() -> typer.Typer:
    app = typer.Typer(
        callback=_options,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for module in pkgutil.walk_packages(cli.__path__, "medsift.cli."):
        if commands := getattr(importlib.import_module(module.name), "app", None):
            app.add_typer(commands)
    return app


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    supervisor.set(with_progress_bar)
    try:
        build_app()(arguments, prog_name="medsift", windows_expand_args=False)  # `child*` is no file
    except UserError as error:
        say(f"medsift: {error}")
        sys.exit(1)
    except OSError as error:
        say(
            f"medsift: {error.filename}: {error.strerror}"
            if error.filename
            else f"medsift: {error.strerror or error}"
        )
        sys.exit(1)
