"""One entry of an export."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(slots=True)
class ExportEntry:
    pmid: int
    rank: int | None = None
    score: float | None = None
    judgement: str | None = None  # relevant, irrelevant, maybe or seen
    note: str = ""
    tags: Sequence[str] = ()
    title: str = ""  # stands in when the index has no such record
