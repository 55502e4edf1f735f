"""The files of a search index, and their checksums, which Tantivy writes but does not verify."""

import struct
from functools import lru_cache, partial
from pathlib import Path
from typing import IO

import orjson
from isal import isal_zlib

from indexer.damage import changed_at, file_status, verify_if_suspect
from indexer.errors import DamagedError

_SUFFIXES = ("term", "idx", "pos", "fast", "fieldnorm", "store")


def index_files(folder: Path) -> list[Path]:
    """Those of the last commit."""
    files = []
    try:
        for segment in orjson.loads((folder / "meta.json").read_bytes())["segments"]:
            deletions = [f"{segment['deletes']['opstamp']}.del"] if segment["deletes"] else []
            name = segment["segment_id"].replace("-", "")
            files += [folder / f"{name}.{suffix}" for suffix in (*_SUFFIXES, *deletions)]
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        raise DamagedError(f"{folder / 'meta.json'} is missing or damaged") from None
    return files


def verify_index(folder: Path, *, only_suspects: bool) -> None:
    """A file is read once in a process, unless it changes."""
    files, listed_at = index_files(folder), file_status(folder / "meta.json").st_mtime_ns
    for path in files:
        status = file_status(path)
        verify = partial(_verify_once, path, changed_at(status))
        verify_if_suspect(path, status, listed_at, verify) if only_suspects else verify()


@lru_cache(maxsize=4_096)
def _verify_once(path: Path, _changed_at: int) -> None:
    verify_index_file(path)


def verify_index_file(path: Path) -> None:
    """Tantivy ends each file with JSON that holds its CRC, that JSON's length and a magic number."""
    try:
        with path.open("rb") as file:
            end = file.seek(-8, 2)
            length, _ = struct.unpack("<II", file.read(8))
            body = file.seek(end - length)
            expected, crc = orjson.loads(file.read(length))["crc"], 0
            file.seek(0)
            for chunk in iter(partial(_read_before, file, body), b""):
                crc = isal_zlib.crc32(chunk, crc)
    except PermissionError:
        raise
    except (OSError, ValueError, KeyError, TypeError):
        raise DamagedError(f"{path} is missing, cut short or damaged") from None
    if crc != expected:
        raise DamagedError(f"{path} is damaged: its checksum does not match")


def _read_before(file: IO[bytes], end: int) -> bytes:
    return file.read(min(1 << 22, end - file.tell()))
