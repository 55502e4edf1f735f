"""The orders in which hits can be sorted. A column lists a segment's rows in one order, with their sort keys.

The keys are bytes, packed in blocks. A *line* is a key followed by its record's PMID, so no two lines tie.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import chain, compress
from typing import NamedTuple

import msgspec
import numpy as np
import zstandard
from numpy.typing import NDArray

from indexer.columns.column import Arrays, Column
from indexer.pmids import Pmids
from indexer.records.record import Record
from indexer.stores.record_store import Rows, offsets_of
from indexer.text import word_bytes

BLOCK = 256  # keys
_AFTER_ALL_TEXT = b"\xff"
_LAST_DATE = 9999_99_99


class Sorted(NamedTuple):
    rows: NDArray[np.uint32]
    block_starts: NDArray[np.int64]
    blocks: NDArray[np.uint8]
    first_lines: NDArray[np.uint8]  # of the blocks, as MessagePack

    def keys(self, block: int, decompressor: zstandard.ZstdDecompressor) -> list[bytes]:
        start, end = self.block_starts[block : block + 2].tolist()
        return decompressor.decompress(self.blocks[start:end].data).split(b"\n")


class SortOrder(Column[list[bytes], Sorted]):
    def __init__(
        self, name: str, version: int, key: Callable[[Record], bytes], *, newest_first: bool = False
    ):
        """Ties go by PMID: the lowest first, or with `newest_first` the highest."""
        super().__init__(f"order_{name}", version)
        self._key, self._flip = key, np.uint32(0xFFFF_FFFF * newest_first)

    def lines(self, keys: Sequence[bytes], pmids: Pmids) -> list[bytes]:
        ends = np.zeros(len(pmids), "u1,>u4")  # the 0 puts a key before any longer one
        ends["f1"] = pmids ^ self._flip
        return list(map(bytes.__add__, keys, ends.view("V5").tolist()))

    def pmids(self, lines: Sequence[bytes]) -> Pmids:
        return np.frombuffer(b"".join([line[-4:] for line in lines]), ">u4").astype(np.uint32) ^ self._flip

    def extract(self, records: Sequence[Record]) -> list[bytes]:
        return list(map(self._key, records))

    def lay_out(self, extracts: Sequence[list[bytes]], pmids: Pmids) -> Arrays:
        return self._sorted(list(chain(*extracts)), np.arange(len(pmids)), pmids)

    def open(self, arrays: Arrays) -> Sorted:
        return Sorted(**arrays)

    def merge(self, parts: Sequence[tuple[Sorted, Rows]], pmids: Pmids) -> Arrays:
        keys, rows, decompressor = list[bytes](), [], zstandard.ZstdDecompressor()
        for part, kept in parts:
            new_rows = np.full(len(part.rows), -1)
            new_rows[kept] = len(keys) + np.arange(len(kept))
            is_kept = new_rows[part.rows] >= 0
            own = chain(*(part.keys(block, decompressor) for block in range(len(part.block_starts) - 1)))
            keys += compress(own, is_kept.tolist())
            rows.append(new_rows[part.rows[is_kept]])
        return self._sorted(keys, np.concatenate(rows), pmids)

    def _sorted(self, keys: list[bytes], rows: Rows, pmids: Pmids) -> Arrays:
        lines, pack = self.lines(keys, pmids[rows]), zstandard.ZstdCompressor(write_checksum=True).compress
        order = sorted(range(len(lines)), key=lines.__getitem__)
        keys = list(map(keys.__getitem__, order))
        blocks = [pack(b"\n".join(keys[start : start + BLOCK])) for start in range(0, len(keys), BLOCK)]
        return Sorted(
            rows[order].astype(np.uint32),
            offsets_of(list(map(len, blocks))),
            np.frombuffer(b"".join(blocks), np.uint8),
            np.frombuffer(msgspec.msgpack.encode([lines[place] for place in order[::BLOCK]]), np.uint8),
        )._asdict()


def _alphabetical(text: str) -> bytes:
    """A record without the text comes last."""
    return b" ".join(word_bytes(text).split()) or _AFTER_ALL_TEXT


_journal_key = lru_cache(maxsize=1 << 16)(_alphabetical)

ORDERS = {
    "date": SortOrder("date", 1, lambda r: b"%08d" % (_LAST_DATE - r.date), newest_first=True),
    "journal": SortOrder("journal", 2, lambda r: _journal_key(r.journal)),
    "first_author": SortOrder("author", 1, lambda r: _alphabetical(r.authors[0].name if r.authors else "")),
    "title": SortOrder("title", 1, lambda r: _alphabetical(r.title or r.vernacular_title)),
}
