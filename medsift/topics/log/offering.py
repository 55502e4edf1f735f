"""Declaring a task on topics, with its address in the API and its command.

Its line in `medsift/__init__.pyi` then offers it in Python, in the API and on the command line.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any, TypeVar

import medsift

AnyTask = TypeVar("AnyTask")


@dataclass(frozen=True)
class Offer:
    """A task with no route or no command takes or gives a file there, and has one written for it."""

    # The method and the path below /api/topics. `?` takes the options from the address. A status may follow.
    route: str = ""
    command: str = ""  # the name, and the fields that follow the topic by position
    flags: Mapping[str, str] = field(default_factory=dict)  # where an option is not named after its field


def offered(route: str = "", command: str = "", **flags: str) -> Callable[[AnyTask], AnyTask]:
    def declare(task: AnyTask) -> AnyTask:
        vars(task)["offer"] = Offer(route, command, flags)
        return task

    return declare


def topic_tasks() -> list[tuple[Any, Offer]]:
    stub = (files(medsift) / "__init__.pyi").read_text(encoding="utf-8")
    tasks = (getattr(medsift, name) for name in re.findall(r"from \.topics\.\S+ import (\w+)", stub))
    return [(task, getattr(task, "offer", Offer())) for task in tasks]
