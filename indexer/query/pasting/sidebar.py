"""The filters of PubMed's sidebar, as its page and its history write them: `Filters: Humans, English`."""

import re

from indexer.query.clauses import make_term
from indexer.query.filters import AGES, FILTER_NAMES, filter_key
from indexer.query.languages import LANGUAGES
from indexer.query.messages import Mistake
from indexer.query.publication_types import PUBLICATION_TYPES
from indexer.query.tags import Tag
from indexer.query.tree import Node, Operator, Span, joined

_ITEM = re.compile(r"[^,;\s](?:[^,;\n]*[^,;\s])?")
_BUTTON = re.compile(r"\.?\sClear all\b")
_DAY = r"([0-9]{4}(?:/[0-9]{1,2}){0,2})"
_BETWEEN = re.compile(rf"(?:publication date )?(?:from )?{_DAY} ?(?:-|to) ?{_DAY}\.?", re.IGNORECASE)
_RECENT = re.compile(r"(?:published )?(?:in the )?(?:last )?([0-9]{1,2}) years?\.?", re.IGNORECASE)
_MOST_PARTS = 3  # of a name with commas, such as "Research Support, N.I.H., Extramural"
_SHOWN_AS = {
    "abstract": "fha",
    "otheranimals": "animal",
    "booksanddocuments": "booksdocs",
    "childbirth18years": "allchild",
    "newbornbirth1month": "newborn",
    "infantbirth23months": "allinfant",
    "infant123months": "infant",
    "preschoolchild25years": "preschoolchild",
    "child612years": "child",
    "adolescent1318years": "adolescent",
    "adult19years": "alladult",
    "youngadult1924years": "youngadult",
    "adult1944years": "adult",
    "middleagedaged45years": "middleagedaged",
    "middleaged4564years": "middleaged",
    "aged65years": "aged",
    "80andover80years": "80andover",
}
# The ticks under one heading of the sidebar are alternatives.
_GROUPS = (
    {*PUBLICATION_TYPES, "booksdocs"},
    set(map(filter_key, LANGUAGES.values())),
    set(AGES),
    {"humans", "animal"},
    {"female", "male"},
)


def names_a_filter(text: str) -> bool:
    """Whether this is a list of filters, rather than the rest of a title."""
    names = _ITEM.findall(_BUTTON.sub("", text))
    return any(_key(name) in FILTER_NAMES or _dates(name) or "full text" in name.lower() for name in names)


def read_filters(text: str, span: Span) -> list[Node]:
    """The clauses that a hit must also match. Raises a Mistake."""
    end = button.start() if (button := _BUTTON.search(text, *span)) else span.end
    items = [Span(*item.span()) for item in _ITEM.finditer(text, span.start, end)]
    groups: dict[object, list[Node]] = {}
    while items:
        runs = [Span(items[0].start, item.end) for item in items[:_MOST_PARTS]][::-1]
        place = next((run for run in runs if _key(text[run.start : run.end]) in FILTER_NAMES), items[0])
        items = [item for item in items if item.start > place.end]
        name = text[place.start : place.end]
        key, dates = _key(name), _dates(name)
        try:
            term = make_term(
                dates or (key if key in FILTER_NAMES else name), Tag("dp" if dates else "sb"), True, place, []
            )
        except Mistake as mistake:  # its replacement is a clause, which cannot stand in a list of filters
            raise Mistake(mistake.problem, place, f"Take it out of the filters. {mistake.fix}") from None
        group = next((number for number, keys in enumerate(_GROUPS) if key in keys), key)
        groups.setdefault(group, []).append(term)
    return [joined(Operator.OR, terms, span) for terms in groups.values()]


def _key(name: str) -> str:
    return _SHOWN_AS.get(filter_key(name), filter_key(name))


def _dates(name: str) -> str | None:
    if between := _BETWEEN.fullmatch(name):
        return f"{between[1]}:{between[2]}"
    recent = _RECENT.fullmatch(name)
    return recent and f"last {recent[1]} years"
