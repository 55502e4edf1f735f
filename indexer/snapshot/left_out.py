"""Feature counts of the records that a scope left out. Inside one subject, its own words would look common.

The counts are a count-min sketch (Cormode and Muthukrishnan, 2005), so their size is fixed and the order
of the files does not matter. A feature has a cell in each of two lines, and other features add to both.
"""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from indexer.features import Keys
from indexer.kernels import kernel
from indexer.stores.stream import FeatureRows

_CELL_BITS = 20
_SHIFTS = (44, 24)  # keys are hashes, so each line reads other bits of them


class LeftOut:
    def __init__(self, records: int = 0, cells: NDArray[np.uint32] | None = None) -> None:
        self.records = records
        self.cells = np.zeros(0, np.uint32) if cells is None else cells

    def adding(self, rows: FeatureRows, counted: NDArray[np.bool_]) -> "LeftOut":
        if not counted.any():
            return self
        cells = self.cells.copy() if self.records else np.zeros(len(_SHIFTS) << _CELL_BITS, np.uint32)
        _add(cells, rows.offsets, rows.keys, np.flatnonzero(counted))
        return LeftOut(self.records + int(counted.sum()), cells)

    def counts(self, keys: Keys) -> NDArray[np.int64]:
        if not self.records:
            return np.zeros(len(keys), np.int64)
        keys, lines = np.asarray(keys, np.uint64), self.cells.reshape(len(_SHIFTS), -1)
        found = [line[(keys >> shift) % len(line)] for line, shift in zip(lines, _SHIFTS, strict=True)]
        return np.clip(np.min(found, axis=0).astype(np.int64) - self._noise, 0, self.records)

    @cached_property
    def _noise(self) -> int:
        """The median of what others add to the lesser of two cells, which is this quantile of one."""
        return int(np.quantile(self.cells[::64], 1 - 0.5**0.5))


@kernel
def _add(cells: NDArray[np.uint32], offsets: NDArray[np.int64], keys: Keys, rows: NDArray[np.intp]) -> None:
    for row in rows:
        for key in np.unique(keys[offsets[row] : offsets[row + 1]]):
            for line, shift in enumerate(_SHIFTS):
                cell = np.int64(key >> np.uint64(shift)) & ((1 << _CELL_BITS) - 1)
                cells[(line << _CELL_BITS) + cell] += 1
