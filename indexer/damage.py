"""Which files to verify before they are used.

Compiled code trusts what it reads, but all of PubMed's checksums would take minutes at every start. So a
small file is always verified, and a large one if anything has written to it since it was known to be sound.
Decay of the disk leaves no such trace, and `snapshot/inspection.py` looks for that.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec

from indexer.durable import durable_file
from indexer.errors import DamagedError

ALWAYS_VERIFIED_BYTES = 32 << 20  # a few milliseconds
ADVICE = "run `medsift check` to see what can be done"
_NOTES = "verified.json"  # in each folder: the time of change at which each large file was found sound


def file_status(path: Path) -> os.stat_result:
    try:
        return path.stat()
    except FileNotFoundError:
        raise DamagedError(f"{path} is missing") from None


def changed_at(status: os.stat_result) -> int:
    """A program may set the time of modification back, but not the system's own time of change."""
    return max(status.st_mtime_ns, status.st_ctime_ns)


def verify_if_suspect(path: Path, status: os.stat_result, listed_at: int, verify: Callable[[], None]) -> None:
    """`listed_at` is when the commit that lists the file was written. No sound file changes after that."""
    if status.st_size <= ALWAYS_VERIFIED_BYTES:
        verify()
    elif listed_at < changed_at(status) != _notes(path.parent).get(path.name):
        verify()
        notes = {name: at for name, at in _notes(path.parent).items() if (path.parent / name).exists()}
        with suppress(OSError), durable_file(path.parent / _NOTES) as file:
            file.write(msgspec.json.encode(notes | {path.name: changed_at(status)}))


def cast_suspicion(path: Path) -> None:
    """Have every process verify a file that was found damaged, so that each refuses it."""
    with suppress(OSError):
        os.utime(path)


def _notes(folder: Path) -> dict[str, int]:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode((folder / _NOTES).read_bytes(), type=dict[str, int])
    return {}
