"""Decide what an update must do, from an archive's catalogue and a data folder's ledger."""

from collections.abc import Sequence
from dataclasses import dataclass

from indexer.errors import UserError
from indexer.nlm.archive import Listed
from indexer.nlm.catalogue import Catalogue
from indexer.nlm.names import describe_files, numbers_by_year
from indexer.snapshot.sources import AppliedSource, SourceKind


@dataclass(frozen=True)
class Plan:
    baseline: list[Listed]  # newest first, so that the most wanted records can be searched soonest
    updates: list[Listed]  # in order
    gap: str  # what the archive lacks, if anything

    @property
    def files(self) -> list[Listed]:
        return self.baseline + self.updates


@dataclass(frozen=True)
class Changeover:
    """The snapshot in use is to be replaced by a new edition."""

    only_sample: bool
    latest: int | None  # the baseline files to take, so as not to cover less than before
    old_baseline_end: int


def plan_changeover(
    catalogue: Catalogue, current: Sequence[AppliedSource], latest: int | None
) -> Changeover | None:
    """None if the archive's files can simply be added to the current snapshot."""
    real = [source for source in current if source.kind is not SourceKind.SAMPLE]
    held = numbers_by_year(real)
    year = max(held, default=catalogue.year)
    if year > catalogue.year:
        raise UserError(
            f"The data folder has files of {year}, but the newest baseline on offer is of {catalogue.year}. "
            "Is the mirror out of date?"
        )
    if year == catalogue.year and len(real) == len(current):
        return None
    if not held:
        return Changeover(True, latest, 0)
    # A stray old file that was indexed by hand says nothing of how much the user wants.
    followed = [s for s in real if s.kind is not SourceKind.LOCAL or year == catalogue.year]
    numbers = numbers_by_year(followed).get(year)
    if latest is not None and numbers:
        # Files are in PMID order, so starting at the same number keeps the same records. One file earlier
        # allows for deletions, which move records forward.
        before_first = next(number for number in range(min(numbers), -1, -1) if number not in held[year])
        latest = max(latest, max(catalogue.baseline) - before_first + 1)
    baseline = numbers_by_year(source for source in real if source.kind is SourceKind.BASELINE).get(year, ())
    return Changeover(False, latest, max(baseline, default=0))


def plan_files(
    catalogue: Catalogue,
    applied: Sequence[AppliedSource],
    latest: int | None,
    allow_gaps: bool = False,
    changeover: Changeover | None = None,
) -> Plan:
    """Updates stop at a gap, lest the data's date claim a day that is missing."""
    latest, old_baseline_end = (changeover.latest, changeover.old_baseline_end) if changeover else (latest, 0)
    held = numbers_by_year(applied).get(catalogue.year, set())
    baseline, updates = catalogue.baseline, catalogue.updates
    end = max(baseline)
    first = 1 if latest is None else max(1, end - latest + 1)
    wanted = [number for number in range(first, max([end, *updates]) + 1) if number not in held]
    gaps = [number for number in wanted if number not in (baseline if number <= end else updates)]
    stop = min((number for number in gaps if number > end and not allow_gaps), default=None)
    return Plan(
        [baseline[number] for number in reversed(wanted) if number in baseline],
        [updates[n] for n in wanted if n > end and n in updates and (stop is None or n < stop)],
        describe_files(catalogue.year, gaps) or _unfinished_baseline(catalogue, old_baseline_end),
    )


def arrival_floor(catalogue: Catalogue, applied: Sequence[AppliedSource]) -> int:
    """With part of the baseline missing, an old PMID that we lack is a revision, not an arrival."""
    held = numbers_by_year(applied).get(catalogue.year, set())
    if held >= set(range(1, max(catalogue.baseline) + 1)):
        return 0
    names = {file.name for file in catalogue.baseline.values()}
    return max((s.highest_pmid for s in applied if s.name in names or f"{s.name}.gz" in names), default=0)


def _unfinished_baseline(catalogue: Catalogue, old_baseline_end: int) -> str:
    """Signs that a new year's files are still being copied to the archive."""
    later = max(catalogue.other_years, default=0)
    if later > catalogue.year:
        return f"the baseline of {later}, to which its update files belong"
    if later and not catalogue.updates and max(catalogue.baseline) < old_baseline_end:
        return f"the end of the baseline of {catalogue.year}, which so far is shorter than that of {later}"
    return ""
