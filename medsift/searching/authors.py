"""How an author is named and found."""

from indexer.query.edit import clause
from indexer.records.record import Person
from indexer.text import words
from medsift.references.particulars import Contributor


def author_label(person: Person | Contributor) -> str:
    """`John A Smith`, or `Smith JA` where NLM has only initials."""
    names = (person.fore, person.last) if _has_forename(person) else (person.last, person.initials)
    return person.collective or " ".join(filter(None, (*names, person.suffix)))


def author_clause(person: Person | Contributor) -> str:
    if person.collective:
        return clause(person.collective, "cn")
    return clause(f"{person.last}, {person.fore}" if _has_forename(person) else author_label(person), "au")


def _has_forename(person: Person | Contributor) -> bool:
    return any(len(name) > 1 for name in words(person.fore)) and person.fore != person.initials
