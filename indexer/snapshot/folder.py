"""The layout of a data folder, and the small file that says which edition is current.

An *edition* is one Tantivy index and the generations that it has passed through. A new yearly baseline and
a reindex each build a new edition beside the one in use.
"""

import re
import secrets
import shutil
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import msgspec
import orjson

from indexer.durable import durable_file
from indexer.errors import DamagedError, UserError
from indexer.held_files import discard, patiently

FORMAT_VERSION = 4  # formats 1 to 3 are read as they are
_OUR_NAME = re.compile(r"[0-9a-f]{16}(?:-\d+)?(?:\.\w+)*")


class Editions(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    format: int = FORMAT_VERSION
    current: str | None = None
    next: str | None = None  # a baseline that is still being built
    rebuilt: str | None = None  # a reindex that is not finished

    def names(self) -> set[str]:
        return set(filter(None, (self.current, self.next, self.rebuilt)))


def new_name() -> str:
    return secrets.token_hex(8)


class DataFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.pointer = path / "medsift.json"
        self.lock = path / "write.lock"
        self.records = path / "records"
        self.streams = path / "stream"
        self.columns = path / "columns"
        self.search = path / "search"
        self.scratch = path / "scratch"

    def records_file(self, segment: str) -> Path:
        return self.records / f"{segment}.records"

    def stream_file(self, segment: str) -> Path:
        return self.streams / f"{segment}.stream"

    def column_file(self, segment: str, column: str) -> Path:
        return self.columns / f"{segment}.{column}"

    def state_file(self, edition: str, generation: int) -> Path:
        return self.records / f"{edition}-{generation}.state"

    def state_files(self, edition: str = "*") -> list[Path]:
        """By rising generation."""
        paths = [path for path in self.records.glob(f"{edition}-*.state") if _OUR_NAME.fullmatch(path.name)]
        return sorted(paths, key=lambda path: int(path.stem.partition("-")[2]))

    def editions(self) -> Editions:
        """Raises UserError for a folder that this release must not touch."""
        while True:
            stored = self._stored_pointer()
            editions = self._read(stored) if stored is not None else Editions()
            if not self._disowns_records(editions.current):
                return editions
            if stored == self._stored_pointer():  # or else a writer has just moved on
                raise self._damage("is missing" if stored is None else "does not name the records here")

    def _stored_pointer(self) -> bytes | None:
        try:
            return patiently(self.pointer.read_bytes)
        except FileNotFoundError:
            return None
        except NotADirectoryError:
            raise UserError(f"{self.path} is not a folder") from None

    def _read(self, stored: bytes) -> Editions:
        try:
            content = orjson.loads(stored)
            if content["format"] > FORMAT_VERSION:
                raise UserError(
                    f"{self.path} was written by a newer release of medsift (format {content['format']}; "
                    f"this release reads format {FORMAT_VERSION}). Upgrade medsift; nothing was changed."
                )
            return msgspec.convert(content, Editions)
        except (ValueError, KeyError, TypeError):
            raise self._damage("is damaged") from None

    def _disowns_records(self, current: str | None) -> bool:
        """A writer would take them for leftovers, and remove them."""
        if (
            current
            and _OUR_NAME.fullmatch(current)
            and ((self.search / current).exists() or self.state_files(current))
        ):
            return False
        return any(_OUR_NAME.fullmatch(path.name) for path in self.records.glob("*.records"))

    def _damage(self, problem: str) -> DamagedError:
        return DamagedError(f"{self.pointer} {problem}; run `medsift reindex`, which needs no download")

    def set_editions(self, editions: Editions) -> None:
        with durable_file(self.pointer) as file:
            file.write(msgspec.json.encode(msgspec.structs.replace(editions, format=FORMAT_VERSION)))

    def signature(self) -> tuple[Editions, tuple[int, ...]]:
        """Changes whenever there is something new to read. Cheap enough to ask on every request.

        It does not open Tantivy's list of segments, which on Windows would get in the way of a commit.
        """
        editions = self.editions()
        if editions.current:
            with suppress(FileNotFoundError, NotADirectoryError):
                status = patiently((self.search / editions.current / "meta.json").stat)
                return editions, (status.st_ino, status.st_mtime_ns, status.st_size)
        return editions, ()

    def create(self) -> None:
        if not self.pointer.exists() and not self._disowns_records(None):
            self.set_editions(Editions())
        with suppress(DamagedError):  # a reindex can mend that
            if (editions := self.editions()).format < FORMAT_VERSION:
                self.set_editions(editions)  # an earlier release could not read what we write
        for folder in (self.records, self.streams, self.columns, self.search, self.scratch):
            folder.mkdir(exist_ok=True)

    def sweep(self, *folders: Path, keep: Collection[Path] = ()) -> None:
        """Remove what we once wrote in `folders`, but never a file that someone else put there."""
        for path in (path for folder in folders for path in folder.iterdir()):
            if path not in keep and _OUR_NAME.fullmatch(path.name):
                # Windows keeps a file that a reader has mapped; a later sweep gets it.
                shutil.rmtree(path, ignore_errors=True) if path.is_dir() else discard(path)
