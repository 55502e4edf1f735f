"""Files that appear whole or not at all, and that survive a power cut."""

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import psutil

from indexer.held_files import discard, patiently

_UNFINISHED = re.compile(r".+\.medsift_(\d{1,9})_[0-9a-f]{8}\.tmp")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A new name to write under. What is there at the end takes the place of `path`."""
    sweep_unfinished(path.parent)
    unfinished = path.with_name(f"{path.name}.medsift_{os.getpid()}_{secrets.token_hex(4)}.tmp")
    try:
        yield unfinished
        move_durably(unfinished, path)
    finally:
        discard(unfinished)


@contextmanager
def durable_file(path: Path) -> Iterator[IO[bytes]]:
    with replacing(path) as unfinished, unfinished.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


def sweep_unfinished(folder: Path) -> None:
    """Remove what killed processes left. Each such file is named after its process."""
    for path in folder.glob("*.medsift_*.tmp"):
        if (name := _UNFINISHED.fullmatch(path.name)) and not psutil.pid_exists(int(name[1])):
            discard(path)


def move_durably(source: Path, target: Path) -> None:
    patiently(lambda: source.replace(target))
    if os.name == "posix":  # Windows cannot open a folder, and journals the rename itself
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
