"""The parts of a citation that several formats spell the same way."""

from indexer.records.record import Heading, Person, Record, is_local
from medsift.references.pubmed_links import record_url


def pmid_of(record: Record) -> int | None:
    return None if is_local(record.pmid) else record.pmid


def url_of(record: Record) -> str:
    return "" if is_local(record.pmid) else record_url(record.pmid)


def title_of(record: Record) -> str:
    return record.title or record.vernacular_title


def one_line(value: object) -> str:
    """A line break in a value would start a field, or an entry, of its own."""
    return " ".join(str(value).split())


def full_name(person: Person) -> str:
    """`Smith, John A`."""
    return ", ".join(filter(None, (person.last, person.fore or person.initials)))


def heading_text(heading: Heading) -> str:
    """`*Genomics/history`, where a star marks a major topic."""
    text = "*" + heading.name if heading.starred else heading.name
    for term in heading.qualifiers:
        text += ("/*" if term.major else "/") + term.name
    return text


def author_names(record: Record) -> list[str]:
    """As PubMed lists them or, where no PMID leads back to the whole names, in full."""
    return (
        list(map(listed_name, record.authors)) if is_local(record.pmid) else [p.name for p in record.authors]
    )


def listed_name(person: Person) -> str:
    """A final comma keeps reference managers from splitting a group's name."""
    if person.collective:
        return f"{person.collective},"
    return ", ".join(filter(None, (full_name(person), person.suffix)))


def substances(record: Record) -> list[str]:
    return [substance.name for substance in record.substances]


def grants(record: Record) -> list[str]:
    return ["/".join(filter(None, (g.id, g.acronym, g.agency, g.country))) for g in record.grants]


def data_banks(record: Record) -> list[str]:
    """`ClinicalTrials.gov/NCT01234567`."""
    return [f"{bank.type}/{bank.value}".rstrip("/") for bank in record.data_banks]


def publication_types(record: Record) -> list[str]:
    return [term.name for term in record.publication_types]
