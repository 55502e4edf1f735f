"""Small things that must outlast a restart and that only one account may read, such as its reports."""

import re
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np

from indexer.durable import durable_file
from indexer.errors import UserError
from indexer.held_files import discard, patiently
from medsift.library import Library

T = TypeVar("T")
_NAME = re.compile(r"[0-9a-f]{16,32}")


class AccountFiles:
    """The latest `keep` values of one kind. All of them can be made again, so none is backed up."""

    def __init__(self, library: Library, kind: str, keep: int) -> None:
        owner = "local" if library.account is None else _digest(library.account.encode())
        self._folder, self._keep = library.path / "kept" / owner / kind, keep

    def put(self, value: object, name: str | None = None) -> str:
        """Store a value, and give its name: by default a digest, so that doing it again changes nothing."""
        data = msgspec.msgpack.encode(value, enc_hook=_plain)
        name = name or _digest(data)
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with durable_file(self._folder / name) as file:
                file.write(data)
            for old in self.names()[self._keep :]:
                discard(self._folder / old)
        except OSError as error:
            raise UserError(f"Cannot write in {self._folder}: {error.strerror}.") from error
        return name

    def get(self, name: str, kind: type[T]) -> T | None:
        """None if it is gone, another account's, or in the form of another release."""
        if _NAME.fullmatch(name):
            with suppress(FileNotFoundError, msgspec.DecodeError):
                return msgspec.msgpack.decode(patiently((self._folder / name).read_bytes), type=kind)
        return None

    def names(self) -> list[str]:
        """Newest first."""
        paths = [path for path in self._folder.glob("*") if _NAME.fullmatch(path.name)]
        return [path.name for path in sorted(paths, key=_written, reverse=True)]


def _written(path: Path) -> int:
    with suppress(FileNotFoundError):  # another request may be clearing out old ones
        return path.stat().st_mtime_ns
    return 0


def _digest(data: bytes) -> str:
    return sha256(data).hexdigest()[:20]


def _plain(value: np.ndarray | np.generic) -> object:
    return value.tolist()
