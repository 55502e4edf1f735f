"""A PubMed record. These structs are also the record store's format, so add fields and never rename them.

Dates are integers of the form YYYYMMDD, and 0 where unknown. A missing month or day counts as 1.
"""

from operator import attrgetter

from msgspec import Struct

MAX_PMID = 999_999_999
# For records that PubMed lacks, such as a topic's own references. No NLM file may use these.
LOCAL_IDS = range(MAX_PMID + 1, 2_000_000_000)
RETRACTED_PUBLICATION = "D016441"
_UI, _TYPE = attrgetter("ui"), attrgetter("type")


def is_local(pmid: int) -> bool:
    return LOCAL_IDS.start <= pmid < LOCAL_IDS.stop


class Section(Struct, array_like=True, gc=False):
    """One paragraph of an abstract."""

    text: str
    label: str = ""


class OtherAbstract(Struct, array_like=True, gc=False):
    """A translation, a plain-language summary, or an abstract from another source."""

    text: str
    type: str = ""
    language: str = ""


class Person(Struct, array_like=True, gc=False):
    """An author, editor, investigator or subject. A group has only `collective`."""

    last: str = ""
    fore: str = ""
    initials: str = ""
    suffix: str = ""
    collective: str = ""
    affiliations: list[str] = []
    identifiers: list[str] = []

    @property
    def name(self) -> str:
        """The name as PubMed lists it: `Smith JA Jr`."""
        if self.last and self.initials and not (self.suffix or self.collective):  # a ranking lists thousands
            return f"{self.last} {self.initials}"
        return self.collective or " ".join(filter(None, (self.last, self.initials, self.suffix)))


class NamedTerm(Struct, array_like=True, gc=False):
    """A MeSH qualifier, publication type or supplementary concept. Old files give no `ui`."""

    ui: str
    name: str
    major: bool = False


class Heading(Struct, array_like=True, gc=False):
    """A MeSH descriptor with its qualifiers. `major` is true if it or any of them is flagged."""

    ui: str
    name: str
    major: bool = False
    qualifiers: list[NamedTerm] = []
    starred: bool = False  # the descriptor's own flag


class Substance(Struct, array_like=True, gc=False):
    ui: str
    name: str
    registry_number: str = ""


class Grant(Struct, array_like=True, gc=False):
    id: str = ""
    acronym: str = ""
    agency: str = ""
    country: str = ""


class Link(Struct, array_like=True, gc=False):
    """A comment, erratum or retraction, with NLM's `RefType` such as `RetractionIn`."""

    type: str
    pmid: int = 0
    source: str = ""
    note: str = ""


class Identifier(Struct, array_like=True, gc=False):
    """An article identifier such as `("pii", "S0140")`, or a data bank's name and accession number."""

    type: str
    value: str


class Book(Struct, omit_defaults=True, gc=False):
    title: str = ""
    collection: str = ""
    publisher: str = ""
    place: str = ""
    isbns: list[str] = []
    editors: list[Person] = []


class Record(Struct, omit_defaults=True, gc=False):
    pmid: int
    version: int = 1
    title: str = ""  # empty where NLM has none or a placeholder
    vernacular_title: str = ""
    sections: list[Section] = []
    other_abstracts: list[OtherAbstract] = []
    copyright: str = ""
    authors: list[Person] = []
    investigators: list[Person] = []
    subjects: list[Person] = []

    journal_title: str = ""
    journal_abbreviation: str = ""  # MedlineTA
    iso_abbreviation: str = ""
    nlm_id: str = ""
    issn: str = ""
    issn_type: str = ""
    issn_linking: str = ""
    country: str = ""
    volume: str = ""
    issue: str = ""
    pages: str = ""
    book: Book | None = None

    date_text: str = ""  # as cited: `1998 Dec-1999 Jan`
    print_date: int = 0  # PubDate
    electronic_date: int = 0
    created: int = 0  # [crdt]
    entered: int = 0  # [edat]
    mesh_date: int = 0  # [mhda]
    completed: int = 0  # [dcom]
    revised: int = 0  # [lr]

    languages: list[str] = []
    publication_types: list[NamedTerm] = []
    mesh: list[Heading] = []
    substances: list[Substance] = []
    supplementary: list[NamedTerm] = []
    keywords: list[str] = []

    doi: str = ""
    pmcid: str = ""
    article_ids: list[Identifier] = []  # all but the PMID
    location_ids: list[Identifier] = []  # the valid ELocationIDs
    other_ids: list[Identifier] = []
    data_banks: list[Identifier] = []
    grants: list[Grant] = []
    links: list[Link] = []
    cites: list[int] = []
    conflict_of_interest: str = ""

    status: str = ""  # MEDLINE, Publisher, In-Process and so on
    publication_status: str = ""
    indexing_method: str = ""
    subsets: list[str] = []

    @property
    def display_title(self) -> str:
        return self.title or self.vernacular_title or "[No title]"

    @property
    def abstract(self) -> str:
        """Plain text with a line for each section; another abstract stands in for a missing one."""
        if self.sections:
            return "\n".join(f"{s.label}: {s.text}" if s.label else s.text for s in self.sections)
        return self.other_abstracts[0].text if self.other_abstracts else ""

    @property
    def has_abstract(self) -> bool:
        return bool(self.sections or self.other_abstracts)

    @property
    def abstract_body(self) -> str:
        """The abstract without its labels, which say nothing about the subject."""
        return "\n".join([s.text for s in self.sections]) if self.sections else self.abstract

    @property
    def date(self) -> int:
        """The date of publication: the earlier of the print and electronic dates."""
        if self.print_date and self.electronic_date:
            return min(self.print_date, self.electronic_date)
        return self.print_date or self.electronic_date

    @property
    def year(self) -> int | None:
        """The year as cited."""
        return (self.print_date or self.electronic_date) // 10_000 or None

    @property
    def journal(self) -> str:
        """A short name for the journal or book."""
        named = self.journal_abbreviation or self.journal_title or self.iso_abbreviation
        return named or (self.book.title if self.book else "")

    @property
    def citation(self) -> str:
        """`Lancet. 2021 Jun 5;397(10290):2149-2158`"""
        place = self.volume + (f"({self.issue})" if self.issue else "")
        issue = ";".join(filter(None, (self.date_text, place)))
        return ". ".join(filter(None, (self.journal, ":".join(filter(None, (issue, self.pages))))))

    @property
    def is_retracted(self) -> bool:
        return RETRACTED_PUBLICATION in map(_UI, self.publication_types) or "RetractionIn" in map(
            _TYPE, self.links
        )


class Deletion(Struct, gc=False):
    """NLM's withdrawal of one version of a record."""

    pmid: int
    version: int = 1
