"""How records appear in answers."""

from dataclasses import dataclass

from indexer.records.record import Record


@dataclass(kw_only=True)
class RecordSummary:
    """A record as one entry of a list. Search hits and ranked results extend it."""

    pmid: int
    title: str
    authors: list[str]
    journal: str
    year: int | None
    retracted: bool


def summarise(record: Record) -> RecordSummary:
    return RecordSummary(
        pmid=record.pmid,
        title=record.display_title,
        authors=[author.name for author in record.authors],
        journal=record.journal,
        year=record.year,
        retracted=record.is_retracted,
    )
