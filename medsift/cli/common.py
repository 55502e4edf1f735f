"""What the commands share: options, output and progress.

Results go to standard output, and everything else to standard error.
"""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import orjson
import typer

from indexer.errors import UserError
from indexer.progress import Progress, Work

if TYPE_CHECKING:
    from rich import progress as bars

# Records' text must not steer the terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class OutputFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    PMID = "pmid"


Data = Annotated[Path | None, typer.Option("--data", help="The data folder.", show_default=False)]
Format = Annotated[OutputFormat, typer.Option("--format", help="One JSON object, or one PMID a line.")]


def emit(
    answer: Any,
    output: OutputFormat,
    text: Callable[[], Iterable[str]],
    pmids: Callable[[], Iterable[int]] | None = None,
) -> None:
    """Print an answer. `text` gives its lines for people; `pmids` defaults to those of `answer.results`."""
    if output is OutputFormat.JSON:
        print(orjson.dumps(answer, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS).decode())
    elif output is OutputFormat.TEXT:
        sys.stdout.writelines(_CONTROL.sub(" ", line) + "\n" for line in text())
    elif pmids or hasattr(answer, "results"):
        sys.stdout.writelines(
            f"{pmid}\n" for pmid in (pmids() if pmids else (r.pmid for r in answer.results))
        )
    else:
        raise UserError("This command lists no PMIDs; use --format text or json.")


def say(message: str) -> None:
    print(_CONTROL.sub(" ", message), file=sys.stderr)


def check_outputs(outputs: list[Path | None], inputs: list[Path | None]) -> None:
    """Before the work, which may be long."""
    taken = {path.resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise UserError(
                f"Writing {path} would replace another file of this command. Choose another name."
            )
        if path.is_dir() or not path.parent.is_dir():
            raise UserError(f"Cannot write {path}: give a file's name, in a folder that exists.")
        taken.add(path.resolve())


class _Bar:
    def __init__(self, display: "bars.Progress", title: str) -> None:
        self._display = display
        self._task = display.add_task(title, total=None, note="")
        self._tenths = 0

    def update(self, done: float, total: float | None = None, note: str = "") -> None:
        self._display.update(self._task, completed=done, total=total, note=note)
        # A log gets a line for each tenth, in place of a moving bar.
        if self._display.disable and total and self._display.tasks[0].elapsed > 2:  # type: ignore[operator]
            tenths, self._tenths = self._tenths, int(10 * done / total)
            if tenths != self._tenths:
                say(f"{self._display.tasks[0].description} {done / total:.0%} {note}")


@contextmanager
def progress_bar(title: str = "Working", *, time_left: bool = True) -> Iterator[Progress]:
    """`time_left` is off for work whose notes give their own."""
    from rich import progress as bars  # slow to import
    from rich.console import Console

    console = Console(stderr=True)
    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        *([bars.TimeRemainingColumn()] if time_left else []),
        bars.TextColumn("{task.fields[note]}", markup=False),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    ) as display:
        yield _Bar(display, title)


def with_progress_bar(title: str, work: Work) -> None:
    with progress_bar(title) as progress:
        work(progress)
