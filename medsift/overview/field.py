"""The set of records that an overview describes, and the fair sample of it that is read."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from indexer.pmids import Pmids, lowest_hashes
from indexer.records.record import Person
from indexer.snapshot.row_sets import RowSet
from indexer.snapshot.snapshot import Snapshot
from medsift.overview.phrases import Titles
from medsift.searching.authors import author_clause, author_label

SAMPLE = 5_000
_RECENT_SHARE = 0.2  # of the records, at least, are in the years that count as recent
_AUTHORS_KEPT = 30
_BYTES_A_RECORD = 1_500
T = TypeVar("T")


@dataclass(frozen=True)
class Field:
    snapshot: Snapshot
    rows: RowSet

    @property
    def is_sampled(self) -> bool:
        return len(self.rows) > SAMPLE


def remembered(part: Callable[[Field], T]) -> Callable[[Field], T]:
    """For what the records alone decide. The page asks for each part apart, and again for its plot."""

    @wraps(part)
    def cached(field: Field) -> T:
        return field.snapshot.cached((part, field.rows.digest), lambda: part(field))

    return cached


@dataclass(frozen=True)
class Sample:
    """All are in the order of the PMIDs."""

    pmids: Pmids
    years: NDArray[np.int64]  # 0 where unknown
    titles: Titles
    authors: dict[tuple[str, str], int]  # the commonest labels and clauses, with their records
    cited: Pmids  # the reference lists, end to end

    @property
    def nbytes(self) -> int:
        return _BYTES_A_RECORD * len(self.pmids)

    @property
    def recent_from(self) -> int | None:
        """The first of the recent years, or None if the records have too few years to compare."""
        if not len(dated := np.sort(self.years[self.years > 0])):
            return None
        year = int(dated[int(len(dated) * (1 - _RECENT_SHARE))])
        return year if year > dated[0] else None


@remembered
def sample_of(field: Field) -> Sample:
    pmids = lowest_hashes(field.rows.pmids(), SAMPLE, seed=0)
    titles, years, cited, people = [], [], list[int](), Counter[tuple[str, str, str, str]]()
    for record in field.snapshot.records(pmids):
        titles.append(record.title)
        years.append(record.date // 10_000)
        cited += set(record.cites)
        people.update({(a.last, a.fore, a.initials, a.suffix) for a in record.authors if a.last})
    authors = Counter[tuple[str, str]]()
    for name, count in sorted(people.most_common(_AUTHORS_KEPT), key=lambda each: (-each[1], each[0])):
        authors[author_label(Person(*name)), author_clause(Person(*name))] += count
    return Sample(pmids, np.array(years, np.int64), Titles(titles), authors, np.array(cited, np.uint32))
