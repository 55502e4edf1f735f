"""A facet's column: the values of each row. Rows with the same values share one *set* of them."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from indexer.columns.column import Arrays, Column, narrowest
from indexer.features import Keys
from indexer.kernels import kernel
from indexer.pmids import Pmids
from indexer.records.record import Record
from indexer.stores.record_store import Rows, offsets_of

Sets = list[tuple[str, ...]]  # one for each record
Numbers = NDArray[np.integer]


class Values(NamedTuple):
    set_of_row: Numbers
    set_starts: Numbers
    set_values: Numbers
    hashes: Keys  # of each value's name, which tell it in any segment
    name_starts: Numbers
    names: NDArray[np.uint8]

    def counts(self, rows: NDArray[np.uint32]) -> NDArray[np.int32]:
        """How many of the rows have each value."""
        sets = _count_sets(self.set_of_row, rows, len(self.set_starts) - 1)
        return _count_values(sets, self.set_starts, self.set_values, len(self.hashes))

    def named(self, values: Numbers) -> list[str]:
        text, bounds = self.names.data, (self.name_starts[values + n].tolist() for n in (0, 1))
        return [str(text[start:end], "utf-8") for start, end in zip(*bounds, strict=True)]


class Facet(Column[Sets, Values]):
    def __init__(
        self,
        key: str,
        version: int,
        title: str,
        tag: str,
        values_of: Callable[[Record], list[str]],
        labels: Mapping[str, str] | None = None,
        *,
        is_listed_whole: bool = False,
    ) -> None:
        """`tag` is the one that finds a value, and `labels` has the values that are shown by another name."""
        super().__init__(f"facet_{key}", version)
        self.key, self.title, self.tag, self.labels = key, title, tag, labels or {}
        self.is_listed_whole, self._values_of = is_listed_whole, values_of

    def extract(self, records: Sequence[Record]) -> Sets:
        return list(map(tuple, map(self._values_of, records)))

    def lay_out(self, extracts: Sequence[Sets], pmids: Pmids) -> Arrays:
        listed, set_of_row = _numbered(list(chain(*extracts)))
        sets = list(map(dict.fromkeys, listed))
        names, set_values = _numbered(list(chain(*sets)))
        return _arrays(set_of_row, np.fromiter(map(len, sets), np.int64, len(sets)), set_values, names)

    def open(self, arrays: Arrays) -> Values:
        return Values(**arrays)

    def merge(self, parts: Sequence[tuple[Values, Rows]], pmids: Pmids) -> Arrays:
        set_of_row, lengths, values, every_name = [], list[Numbers](), [], list[str]()
        for part, rows in parts:
            kept, places = np.unique(part.set_of_row[rows], return_inverse=True)
            set_of_row.append(places + sum(map(len, lengths)))
            sizes, is_kept = np.diff(part.set_starts), np.zeros(len(part.set_starts) - 1, bool)
            is_kept[kept] = True
            lengths.append(sizes[kept])
            own = part.set_values[np.repeat(is_kept, sizes)]
            is_used = np.bincount(own, minlength=len(part.hashes)) > 0
            values.append((np.cumsum(is_used) - 1 + len(every_name))[own])
            every_name += part.named(np.flatnonzero(is_used))
        names, numbers = _numbered(every_name)
        return _arrays(
            np.concatenate(set_of_row), np.concatenate(lengths), numbers[np.concatenate(values)], names
        )


def _numbered(items: list) -> tuple[list, Numbers]:
    """The distinct items as they first appear, and the place of each item among them."""
    distinct = list(dict.fromkeys(items))
    places = dict(zip(distinct, range(len(distinct)), strict=True))
    return distinct, np.fromiter(map(places.__getitem__, items), np.int64, len(items))


def _arrays(set_of_row: Numbers, set_lengths: Numbers, set_values: Numbers, names: list[str]) -> Arrays:
    encoded = [name.encode(errors="replace") for name in names]
    return Values(
        narrowest(set_of_row),
        offsets_of(set_lengths).astype(np.uint32),
        narrowest(set_values),
        np.fromiter(map(xxh3_64_intdigest, encoded), np.uint64, len(encoded)),
        offsets_of(list(map(len, encoded))).astype(np.uint32),
        np.frombuffer(b"".join(encoded), np.uint8),
    )._asdict()


@kernel
def _count_sets(set_of_row: Numbers, rows: NDArray[np.uint32], sets: int) -> NDArray[np.int32]:
    counts = np.zeros(sets, np.int32)
    for row in rows:
        counts[set_of_row[row]] += 1
    return counts


@kernel
def _count_values(sets: NDArray[np.int32], starts: Numbers, values: Numbers, size: int) -> NDArray[np.int32]:
    counts = np.zeros(size, np.int32)
    for number, count in enumerate(sets):
        if count:
            for at in range(np.uint64(starts[number]), np.uint64(starts[number + 1])):
                counts[values[at]] += count
    return counts
