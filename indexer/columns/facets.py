"""The facets of a search. A new one needs only an entry in `FACETS`."""

from indexer.columns.values import Facet
from indexer.query.languages import LANGUAGES
from indexer.records.record import Record

_SPECIES = frozenset({"Humans", "Animals"})
_SEX_AND_AGE = frozenset(
    {"Female", "Male", "Infant, Newborn", "Infant", "Child, Preschool", "Child", "Adolescent", "Young Adult"}
    | {"Adult", "Middle Aged", "Aged", "Aged, 80 and over"}
)
_CHECK_TAGS = _SPECIES | _SEX_AND_AGE  # which would head every list of headings


def _years(record: Record) -> list[str]:
    """Those under which [dp] finds the record, so that a bar equals its filter."""
    return [str(date // 10_000) for date in (record.date, record.print_date) if date]


def _journal(record: Record) -> list[str]:
    return [name] if (name := record.journal_abbreviation or record.iso_abbreviation) else []


def _article_types(record: Record) -> list[str]:
    """Less the two that say nothing of what kind of paper it is."""
    names = (term.name for term in record.publication_types)
    return [name for name in names if not name.startswith(("Journal Article", "Research Support"))]


YEAR = Facet("year", 1, "Year", "dp", _years, is_listed_whole=True)
JOURNAL = Facet("journal", 2, "Journal", "ta", _journal)
# Without explosion, a value's clause finds exactly the records that were counted.
FACETS = (
    Facet("type", 2, "Article type", "pt:noexp", _article_types),
    Facet("language", 1, "Language", "la", lambda r: r.languages, LANGUAGES),
    Facet(
        "species",
        1,
        "Species",
        "mh:noexp",
        lambda r: [heading.name for heading in r.mesh if heading.name in _SPECIES],
        {"Animals": "Other animals"},
        is_listed_whole=True,
    ),
    Facet(
        "sex_and_age",
        1,
        "Sex and age",
        "mh:noexp",
        lambda r: [heading.name for heading in r.mesh if heading.name in _SEX_AND_AGE],
        is_listed_whole=True,
    ),
    JOURNAL,
    Facet("mesh", 1, "MeSH", "mh:noexp", lambda r: [h.name for h in r.mesh if h.name not in _CHECK_TAGS]),
    Facet("substance", 1, "Substance", "nm", lambda r: [substance.name for substance in r.substances]),
)
