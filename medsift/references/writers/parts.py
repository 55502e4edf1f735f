"""The parts of a citation that several formats spell the same way."""

from indexer.records.record import Heading, Person, Record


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
    names = [("*" if heading.starred else "") + heading.name]
    return "/".join(names + [("*" if term.major else "") + term.name for term in heading.qualifiers])


def page_range(pages: str) -> tuple[str, str]:
    """The first and last page. NLM shortens `1234-1239` to `1234-9`."""
    first, _, last = pages.partition("-")
    if not (first.isalnum() and last.isalnum()):
        return pages, ""
    shortened = last.isdecimal() and first[-len(last) :].isdecimal()
    return first, first[: -len(last)] + last if shortened else last
