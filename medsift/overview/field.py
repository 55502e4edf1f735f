"""The set of records that an overview describes, and the fair sample of it that is read."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from heapq import nsmallest
from itertools import chain, islice
from operator import attrgetter
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from indexer.pmids import Pmids, lowest_hashes
from indexer.records.record import Person
from indexer.snapshot.row_sets import RowSet
from indexer.snapshot.snapshot import Snapshot
from medsift.overview.phrases import Titles

SAMPLE = 5_000
_RECENT_SHARE = 0.2  # of the records, at least, are in the recent years, and as many in the earlier ones
_AUTHORS_KEPT = 20
_LEAST_LINKED = 0.5  # of the records with one name
_NAME, _GROUP = attrgetter("last", "fore", "initials", "suffix"), ("", "", "", "")
_BYTES_A_RECORD = 1_500
T = TypeVar("T")
Name = tuple[str, str, str, str]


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
    """Its years and titles are in the order of its PMIDs."""

    pmids: Pmids
    years: NDArray[np.int64]  # 0 where unknown
    titles: Titles
    authors: list[Person]  # those that may lead the field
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
        return year if (dated < year).mean() >= _RECENT_SHARE else None


@remembered
def sample_of(field: Field) -> Sample:
    pmids = lowest_hashes(field.rows.pmids(), SAMPLE, seed=0)
    titles, years, cited, teams = [], [], list[int](), []
    for record in field.snapshot.records(pmids):
        titles.append(record.title)
        years.append(record.date // 10_000)
        cited += set(record.cites)
        teams.append(set(map(_NAME, record.authors)) - {_GROUP})
    return Sample(
        pmids, np.array(years, np.int64), Titles(titles), _leading(teams), np.array(cited, np.uint32)
    )


def _leading(teams: list[set[Name]]) -> list[Person]:
    """The commonest names that are mostly one person's. Namesakes have no co-authors in common."""
    counts = Counter(chain(*teams))
    commonest = nsmallest(10 * _AUTHORS_KEPT, counts, key=lambda name: (-counts[name], name))
    teams_of: dict[Name, list[set[Name]]] = {name: [] for name in commonest}
    for team in teams:
        for name in teams_of.keys() & team:
            teams_of[name].append(team)

    def is_one_person(name: Name) -> bool:
        fellows = Counter(chain(*teams_of[name]))
        known = {fellow for fellow, count in fellows.items() if count > 1} - {name}
        linked = sum(len(team) == 1 or not known.isdisjoint(team) for team in teams_of[name])
        return linked >= _LEAST_LINKED * counts[name]

    return [Person(*name) for name in islice(filter(is_one_person, commonest), _AUTHORS_KEPT)]
