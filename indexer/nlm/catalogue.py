"""What an archive offers, and which of it a data folder still needs."""

import re
from collections.abc import Set
from dataclasses import dataclass

from indexer.errors import UserError
from indexer.nlm.archive import Archive, Listed
from indexer.nlm.names import file_number

_MESH_NAME = re.compile(r"(desc|qual|supp)(\d{4})\.(gz|xml\.gz|xml)")


@dataclass(frozen=True)
class Catalogue:
    """The newest edition that has a baseline in the archive. Files are keyed by their number."""

    year: int
    baseline: dict[int, Listed]
    updates: dict[int, Listed]
    other_years: set[int]


@dataclass(frozen=True)
class Needed:
    baseline: list[Listed]  # newest first, so that the most wanted records can be searched soonest
    updates: list[Listed]  # in order
    gaps: list[int]  # numbers that should be there, but are neither listed nor held

    @property
    def files(self) -> list[Listed]:
        return self.baseline + self.updates


def read_catalogue(archive: Archive) -> Catalogue:
    baseline = {
        number: file for file in archive.listing("baseline/") or [] if (number := file_number(file.name))
    }
    if not baseline:
        raise UserError(
            f"{archive.address} has no baseline/ folder with files named like pubmed26n0001.xml.gz. "
            "A mirror is the place that holds baseline/ and updatefiles/."
        )
    listed = archive.listing("updatefiles/") or []
    updates = {number: file for file in listed if (number := file_number(file.name))}
    year = max(baseline).year
    return Catalogue(
        year,
        {key.number: file for key, file in baseline.items() if key.year == year},
        {key.number: file for key, file in updates.items() if key.year == year},
        {key.year for key in baseline | updates} - {year},
    )


def needed_files(catalogue: Catalogue, held: Set[int], latest: int | None, allow_gaps: bool) -> Needed:
    """Updates stop at a gap, lest the data's date claim a day that is missing."""
    baseline_end = max(catalogue.baseline)
    first = 1 if latest is None else max(1, baseline_end - latest + 1)
    wanted = [
        number for number in range(first, max([baseline_end, *catalogue.updates]) + 1) if number not in held
    ]
    gaps = [
        number for number in wanted if number not in catalogue.baseline and number not in catalogue.updates
    ]
    stop = None if allow_gaps else next((number for number in gaps if number > baseline_end), None)
    return Needed(
        [catalogue.baseline[number] for number in reversed(wanted) if number in catalogue.baseline],
        [
            catalogue.updates[number]
            for number in wanted
            if number > baseline_end and number in catalogue.updates and (stop is None or number < stop)
        ],
        gaps,
    )


def newest_mesh(listing: list[Listed]) -> list[Listed]:
    """The newest descriptor, qualifier and supplementary file, packed where there is the choice."""
    named = [(match, file) for file in listing if (match := _MESH_NAME.fullmatch(file.name))]
    named.sort(key=lambda pair: (pair[0][2], pair[0][3].endswith("gz")))
    newest = {match[1]: file for match, file in named}
    return [newest[kind] for kind in sorted(newest)]
