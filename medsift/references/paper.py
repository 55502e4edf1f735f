"""A paper as a reference file describes it, whether or not PubMed has it."""

from dataclasses import dataclass

from indexer.records.record import Identifier, NamedTerm, Record, Section
from medsift.references.names import read_person
from medsift.references.registrations import first_registration


@dataclass(frozen=True, slots=True, kw_only=True)
class Paper:
    title: str = ""
    abstract: str = ""
    authors: tuple[str, ...] = ()  # as the file spells them; a final comma marks a group
    journal: str = ""
    year: int = 0
    volume: str = ""
    issue: str = ""
    pages: str = ""
    doi: str = ""
    pmcid: str = ""
    trial: str = ""  # its number, if it is a trial's registration and no paper
    keywords: tuple[str, ...] = ()
    publication_types: tuple[str, ...] = ()

    @property
    def is_identifiable(self) -> bool:
        """Whether a reader could tell which paper is meant."""
        is_named = self.title or self.doi or self.pmcid or self.trial
        return bool(is_named or self.abstract or (self.authors and self.journal))

    @property
    def text(self) -> str:
        return "\n".join(filter(None, (self.title, self.abstract, "; ".join(self.keywords))))

    def record(self, pmid: int) -> Record:
        """The paper under its PMID, or under a local id if it has none."""
        return Record(
            pmid,
            title=self.title,
            sections=[Section(self.abstract)] if self.abstract else [],
            authors=[read_person(name) for name in self.authors],
            journal_title=self.journal,
            date_text=str(self.year or ""),
            print_date=self.year and self.year * 10_000 + 101,
            volume=self.volume,
            issue=self.issue,
            pages=self.pages,
            doi=self.doi,
            pmcid=self.pmcid,
            data_banks=[Identifier(*found)] if (found := first_registration([self.trial])) else [],
            keywords=list(self.keywords),
            publication_types=[NamedTerm("", name) for name in self.publication_types],
        )


UNDESCRIBED = Paper()


def page_range(pages: str) -> tuple[str, str]:
    """The first and last page. NLM shortens `1234-1239` to `1234-9`."""
    first, _, last = pages.partition("-")
    if not (first.isalnum() and last.isalnum()):
        return pages, ""
    shortened = last.isdecimal() and first[-len(last) :].isdecimal()
    return first, first[: -len(last)] + last if shortened else last
