"""A record as an entry of a reference list, in the four styles that PubMed offers. They are plain text."""

from indexer.records.record import Person, Record
from medsift.references.paper import page_range
from medsift.references.writers.parts import full_name

_MOST_IN_AMA, _SHOWN_IN_AMA, _MOST_IN_APA = 6, 3, 20


def in_each_style(record: Record) -> dict[str, str]:
    return {"AMA": _ama(record), "APA": _apa(record), "MLA": _mla(record), "NLM": _nlm(record)}


def _nlm(record: Record) -> str:
    identifiers = _joined("; ", f"PMID: {record.pmid}", record.pmcid and f"PMCID: {record.pmcid}")
    authors = ", ".join(author.name for author in record.authors)
    doi = record.doi and f"doi: {record.doi}"
    return _sentences(authors, record.display_title, record.citation, _publisher(record), doi, identifiers)


def _ama(record: Record) -> str:
    names = [author.name for author in record.authors]
    authors = ", ".join([*names[:_SHOWN_IN_AMA], "et al"] if len(names) > _MOST_IN_AMA else names)
    place = _joined(":", _joined(";", _year(record), _volume(record)), _pages(record))
    cited = _sentences(authors, record.display_title, record.journal, _publisher(record), place)
    return _joined(" ", cited, record.doi and f"doi:{record.doi}")


def _apa(record: Record) -> str:
    names = [
        each.collective
        or _joined(", ", each.last, " ".join(f"{letter}." for letter in each.initials), each.suffix)
        for each in record.authors
    ]
    if len(names) > _MOST_IN_APA:
        names = [*names[: _MOST_IN_APA - 1], f"… {names[-1]}"]
    elif len(names) > 1:
        names[-1] = f"& {names[-1]}"
    year, title = f"({_year(record) or 'n.d.'})", record.display_title
    source = _joined(", ", _full_journal(record), _volume(record), _pages(record).replace("-", "–"))
    opening = (", ".join(names), year, title) if names else (title, year)
    cited = _sentences(*opening, source, _publisher(record))
    return _joined(" ", cited, record.doi and f"https://doi.org/{record.doi}")


def _mla(record: Record) -> str:
    def forwards(person: Person) -> str:
        return person.collective or _joined(" ", person.fore or person.initials, person.last)

    names = [each.collective or full_name(each) for each in record.authors[:1]]
    names += (
        ["et al"] if len(record.authors) > 2 else [f"and {forwards(each)}" for each in record.authors[1:]]
    )
    source = _joined(
        ", ",
        _full_journal(record),
        record.volume and f"vol. {record.volume}",
        record.issue and f"no. {record.issue}",
        _publisher(record),
        _year(record),
        record.pages and f"{'pp' if '-' in record.pages else 'p'}. {record.pages}",
        record.doi and f"https://doi.org/{record.doi}",
    )
    return _joined(
        " ", _sentences(", ".join(names)), f"“{_sentences(record.display_title)}”", _sentences(source)
    )


def _pages(record: Record) -> str:
    return _joined("-", *page_range(record.pages))


def _volume(record: Record) -> str:
    return record.volume + (f"({record.issue})" if record.issue else "")


def _year(record: Record) -> str:
    return str(record.year or "")


def _full_journal(record: Record) -> str:
    return record.journal_title or record.journal


def _publisher(record: Record) -> str:
    return record.book.publisher if record.book else ""


def _sentences(*parts: str) -> str:
    return " ".join(part if part[-1] in ".?!" else f"{part}." for part in parts if part)


def _joined(separator: str, *parts: str) -> str:
    return separator.join(filter(None, parts))
