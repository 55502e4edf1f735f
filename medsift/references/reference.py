"""A reference as a file states it, before it is looked up."""

from dataclasses import dataclass, field
from typing import Literal

Label = Literal["relevant", "irrelevant", "maybe", "seen"]


@dataclass(slots=True)
class Reference:
    place: str  # where the user can find it: "row 5", "line 12" or "entry 3"
    pmid: int = 0  # only a number that the file says is a PMID
    accession: int = 0  # a number of unknown origin, which counts only if that record has the same title
    doi: str = ""
    pmcid: str = ""
    title: str = ""
    year: int = 0
    first_author: str = ""
    label: Label | None = None
    note: str = ""
    tags: tuple[str, ...] = ()
    problem: str = ""  # why it must not be matched


@dataclass
class ReferenceList:
    format: str
    references: list[Reference]
    label_column: str | None = None
    columns: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
