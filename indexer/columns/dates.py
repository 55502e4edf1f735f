"""The dates that the record store keeps no array of. Each row has a place among the segment's days."""

from collections.abc import Sequence
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from indexer.columns.column import Arrays, Column, narrowest
from indexer.pmids import Pmids
from indexer.records.record import Record
from indexer.stores.record_store import Rows

_FIELDS = ("print_date", "electronic_date", "created", "entered", "mesh_date")
_DATES_OF = attrgetter(*_FIELDS)
Table = NDArray[np.int32]  # a line for each record


class Dates(Column[Table, Arrays]):
    def extract(self, records: Sequence[Record]) -> Table:
        return np.array(list(map(_DATES_OF, records)), np.int32)

    def lay_out(self, extracts: Sequence[Table], pmids: Pmids) -> Arrays:
        arrays: dict[str, NDArray] = {}
        for field, dates in zip(_FIELDS, np.concatenate(extracts).T, strict=True):
            days, places = np.unique(dates, return_inverse=True)
            arrays |= {f"{field}.days": days, field: narrowest(places)}
        return arrays

    def open(self, arrays: Arrays) -> Arrays:
        return arrays

    def merge(self, parts: Sequence[tuple[Arrays, Rows]], pmids: Pmids) -> Arrays:
        tables = [np.column_stack([a[f"{f}.days"][a[f][rows]] for f in _FIELDS]) for a, rows in parts]
        return self.lay_out(tables, pmids)


def is_between(dates: Arrays, field: str, first: int, last: int) -> NDArray[np.bool_]:
    start, end = np.searchsorted(dates[f"{field}.days"], (first, last + 1)).tolist()
    return (dates[field] >= start) & (dates[field] < end)


DATES = Dates("dates", 1)
