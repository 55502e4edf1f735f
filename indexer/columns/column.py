"""A column is a file of arrays that one segment's records decide. If it is missing, it is built again."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from indexer.pmids import Pmids
from indexer.records.record import Record
from indexer.stores.record_store import Columns as Arrays
from indexer.stores.record_store import Rows

Extract = TypeVar("Extract")
Opened = TypeVar("Opened")


class Column(ABC, Generic[Extract, Opened]):
    def __init__(self, name: str, version: int) -> None:
        """Raise the version with any change to what the column holds. Folders then build it anew."""
        self.name = f"{name}_{version}"

    @abstractmethod
    def extract(self, records: Sequence[Record]) -> Extract:
        """What the column needs of some records, which can then be freed."""

    @abstractmethod
    def lay_out(self, extracts: Sequence[Extract], pmids: Pmids) -> Arrays: ...

    @abstractmethod
    def open(self, arrays: Arrays) -> Opened: ...

    @abstractmethod
    def merge(self, parts: Sequence[tuple[Opened, Rows]], pmids: Pmids) -> Arrays:
        """For the given rows of each part, in that order."""


def lay_out_all(columns: Sequence[Column], groups: Iterable[Sequence[Record]]) -> dict[Column, Arrays]:
    """In one pass over the records."""
    extracts: dict[Column, list[Any]] = {column: [] for column in columns}
    pmids: list[int] = []
    for group in groups:
        pmids += [record.pmid for record in group]
        for column, found in extracts.items():
            found.append(column.extract(group))
    return {column: column.lay_out(extracts.pop(column), np.array(pmids, np.uint32)) for column in columns}


def narrowest(numbers: NDArray[np.integer]) -> NDArray[np.unsignedinteger]:
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0)))
