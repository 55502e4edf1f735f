"""BibTeX. Styles ignore the fields that hold the rank, score, judgement and note."""

from indexer.records.record import Person, Record
from medsift.references.entry import ExportEntry
from medsift.references.latex import escape
from medsift.references.pubmed_links import record_url
from medsift.references.writers.parts import one_line, page_range, title_of

# DOIs are read verbatim, so the few characters that would break an entry are written as in a link.
_VERBATIM = str.maketrans({"{": "%7B", "}": "%7D", "\\": "%5C"})


def bibtex_entry(entry: ExportEntry, record: Record) -> str:
    book, title = record.book, _text(title_of(record).removesuffix("."))
    kind = "article" if not book else "book" if book.title == record.title else "incollection"
    fields = {
        "title": title and f"{{{title}}}",  # the braces keep a style from changing the case of gene names
        "author": " and ".join(map(_name, record.authors)),
        "journal": "" if book else _text(record.journal),
        "booktitle": _text(book.title) if book and kind == "incollection" else "",
        "publisher": _text(book.publisher) if book else "",
        "year": record.year,
        "volume": _text(record.volume),
        "number": _text(record.issue),
        "pages": "--".join(map(_text, filter(None, page_range(record.pages)))),
        "doi": one_line(record.doi).translate(_VERBATIM),
        "pmid": record.pmid,
        "pmcid": _text(record.pmcid),
        "url": record_url(record.pmid),
        "note": "Retracted" if record.is_retracted else "",
        "abstract": _text(record.abstract),
        "keywords": _text("; ".join([heading.name for heading in record.mesh] + record.keywords)),
        "rank": entry.rank,
        "score": entry.score,
        "judgement": entry.judgement,
        "annote": escape(entry.note),
        "tags": _text("; ".join(entry.tags)),
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value not in (None, ""))
    return f"@{kind}{{pmid{record.pmid},\n{lines}}}\n\n"


def _text(text: str) -> str:
    return escape(one_line(text))


def _name(person: Person) -> str:
    if person.collective:
        return f"{{{_text(person.collective)}}}"
    parts = map(_text, filter(None, (person.last, person.suffix, person.fore or person.initials)))
    # A comma or an "and" would split the name.
    return ", ".join(
        f"{{{part}}}" if "," in part or " and " in f" {part.lower()} " else part for part in parts
    )
