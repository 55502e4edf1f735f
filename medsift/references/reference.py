"""A reference as a file states it, before it is looked up."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

Label = Literal["relevant", "irrelevant", "maybe", "seen"]


@dataclass(slots=True)
class Reference:
    place: str  # where the user can find it: "row 5", "line 12" or "entry 3"
    pmid: int = 0
    implied: bool = False  # the PMID is only implied by its position, so another title overrules it
    numbers: tuple[int, ...] = ()  # of unknown origin: one counts only if that record has the same title
    doi: str = ""
    pmcid: str = ""
    title: str = ""
    possible_titles: tuple[str, ...] = ()  # the sentences of a citation that has no fields
    year: int = 0
    authors: str = ""
    volume: str = ""
    label: Label | None = None
    note: str = ""
    tags: tuple[str, ...] = ()
    problem: str = ""  # why something in it was refused


@dataclass
class ReferenceList:
    """A reader may add to the other fields for as long as `references` is being consumed."""

    format: str
    references: Iterable[Reference] = ()
    label_column: str | None = None
    columns: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
