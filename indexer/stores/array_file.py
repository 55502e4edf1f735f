"""A file of named numpy arrays that is written once, checksummed and memory-mapped.

Layout: the arrays, each aligned to a cache line; a JSON table of contents; its length and hash; a magic word.
"""

import mmap
import os
import struct
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
import orjson
from numpy.typing import DTypeLike, NDArray
from xxhash import xxh3_64, xxh3_64_intdigest

from indexer.durable import durable_file
from indexer.errors import DamagedError

_MAGIC = b"medsift1"
_TRAILER = struct.Struct("<QQ8s")
_ALIGNMENT = 64


class ArrayWriter:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._hash = xxh3_64()
        self._contents: dict[str, tuple[str, tuple[int, ...], int]] = {}

    def add(self, arrays: Mapping[str, NDArray[Any]], prefix: str = "") -> None:
        for name, array in arrays.items():
            self.add_chunks(prefix + name, array.dtype, array.shape, [array])

    def add_chunks(
        self, name: str, dtype: DTypeLike, shape: tuple[int, ...], chunks: Iterable[NDArray[Any]]
    ) -> None:
        """Write one array piece by piece, so that it need never be whole in memory."""
        self._write(np.zeros(-self._file.tell() % _ALIGNMENT, np.uint8))
        self._contents[name] = (np.dtype(dtype).str, shape, self._file.tell())
        for chunk in chunks:
            self._write(chunk)

    def finish(self, meta: Any) -> None:
        table = {"arrays": self._contents, "meta": meta, "hash": self._hash.hexdigest()}
        encoded = orjson.dumps(table)
        self._file.write(encoded + _TRAILER.pack(len(encoded), xxh3_64_intdigest(encoded), _MAGIC))

    def _write(self, array: NDArray[Any]) -> None:
        data = np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
        self._hash.update(data)
        self._file.write(data)


@contextmanager
def write_arrays(path: Path, meta: Any = None) -> Iterator[ArrayWriter]:
    with durable_file(path) as file:
        writer = ArrayWriter(file)
        yield writer
        writer.finish(meta)


class ArrayFile:
    """The arrays are read-only views of the file, and keep it mapped for as long as they live."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            with path.open("rb") as file:
                self.status = os.fstat(file.fileno())
                self._map = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            length, table_hash, magic = _TRAILER.unpack(self._map[-_TRAILER.size :])
        except FileNotFoundError:
            raise DamagedError(f"{path} is missing") from None
        except (ValueError, struct.error):
            raise DamagedError(f"{path} is cut short") from None
        self._body_size = len(self._map) - _TRAILER.size - length
        encoded = self._map[max(self._body_size, 0) : -_TRAILER.size] if magic == _MAGIC else b""
        if xxh3_64_intdigest(encoded) != table_hash:
            raise DamagedError(f"{path} is cut short or damaged")
        table = orjson.loads(encoded)
        self.meta: Any = table["meta"]
        self._hash: str = table["hash"]
        self._offsets = {name: offset for name, (_, _, offset) in table["arrays"].items()}
        self.arrays: dict[str, NDArray[Any]] = {
            name: np.frombuffer(self._map, dtype, int(np.prod(shape)), offset).reshape(shape)
            for name, (dtype, shape, offset) in table["arrays"].items()
        }

    def prefetch(self, name: str, spans: Iterable[tuple[int, int]]) -> None:
        """Have the disk fetch these bytes of an array, all at once and without the bytes around them."""
        if hasattr(mmap, "MADV_WILLNEED"):
            offset = self._offsets[name]
            for start, end in spans:
                page = (offset + start) // mmap.PAGESIZE * mmap.PAGESIZE
                self._map.madvise(mmap.MADV_WILLNEED, page, offset + end - page)

    def verify(self) -> None:
        """Read the whole file. Raises DamagedError if any byte has changed."""
        if xxh3_64(memoryview(self._map)[: self._body_size]).hexdigest() != self._hash:
            raise DamagedError(f"{self.path} is damaged: its checksum does not match")
