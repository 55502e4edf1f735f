"""topic: a command for each task that names one, and those that are written out."""

from typing import Any

import typer

from medsift.cli.common import Format
from medsift.cli.topics import with_files  # noqa: F401  (importing it adds its commands)
from medsift.cli.topics.answers import show
from medsift.cli.topics.options import TEXT, commands, topic_command
from medsift.library import Library
from medsift.topics.log.offering import Offer, topic_tasks


def _add_command(task: Any, offer: Offer) -> None:
    def run(library: Library, request: Any, output: Format = TEXT) -> None:
        show(task.run(library, request), request, output)

    run.__doc__, run.__annotations__["request"] = task.__doc__.partition("\n")[0], task.request
    topic_command(task.__module__.split(".")[2], *offer.command.split(), flags=offer.flags)(run)


for _task, _offer in topic_tasks():
    if _offer.command:
        _add_command(_task, _offer)

app = typer.Typer()
app.add_typer(commands, name="topic")
