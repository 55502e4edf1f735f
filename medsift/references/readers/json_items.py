"""CSL-JSON, JSON Lines, a JSON list of PMIDs, and medsift's own JSON answers."""

import re
from collections.abc import Iterator
from typing import Any

import orjson

from indexer.errors import BadFileError
from medsift.references.annotations import split_tags
from medsift.references.fields import gather, make_reference, role_names
from medsift.references.kinds import kinds_named
from medsift.references.labels import LABEL_ADVICE, LABEL_WORDS, UNLABELLED, plain_label
from medsift.references.limits import MAX_CELLS, check_limit
from medsift.references.reference import Reference, ReferenceList

# Where an answer keeps its list: medsift's, the E-utilities', Europe PMC's, OpenAlex's and others'.
_LIST_KEYS = (
    *("results", "pmids", "items", "examples", "data", "records", "articles", "papers"),
    *("esearchresult", "idlist", "resultList", "result", "uids", "references"),
)
_NESTED_FIELDS = ("ids", "externalIds", "data")  # OpenAlex's, Semantic Scholar's and Zotero's
_STRING_OR_NAN = re.compile(r'("(?:[^"\\\n]|\\.)*+"?)|NaN')  # Python writes an empty cell so
_ROLES = role_names(
    pmid="pmid pubmed_id pubmedid pubmed",
    numbers="id",
    doi="doi",
    pmcid="pmcid",
    links="url",
    title="title",
    abstract="abstract abstracttext",
    journal="journal container-title journaltitle",
    date="issued year pubyear",
    volume="volume",
    issue="issue",
    pages="pages page",
)


def read(text: str) -> ReferenceList:
    found = ReferenceList("JSON")
    found.references = _references(text, found.notices)
    return found


def _references(text: str, notices: list[str]) -> Iterator[Reference]:
    unclear: list[str] = []
    yield from _items(text, unclear)
    if unclear:
        notices.append(f"{len(unclear):,} with no clear label, first {unclear[0]}. {LABEL_ADVICE}")


def _items(text: str, unclear: list[str]) -> Iterator[Reference]:
    check_limit(text.count(","), MAX_CELLS // 5, "values")
    if "NaN" in text:
        text = _STRING_OR_NAN.sub(lambda found: found[1] or "null", text)
    try:
        whole = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
        if not lines[0][1].rstrip(", \t").endswith("}") or not lines[0][1].lstrip().startswith("{"):
            raise BadFileError(f"its JSON is broken at line {error.lineno} ({error.msg})") from error
        return (_line(f"line {number}", line, unclear) for number, line in lines)
    if isinstance(whole, dict):
        listed = _list_in(whole)
        whole = [whole] if listed is None else listed
    return (_reference(f"entry {n}", item, unclear) for n, item in enumerate(whole, 1))


def _list_in(answer: Any, depth: int = 3) -> list[Any] | None:
    if isinstance(answer, list):
        return answer
    # One paper's `references` are not the file's entries.
    if not depth or not isinstance(answer, dict) or ("title" in answer and answer.keys() & {"pmid", "doi"}):
        return None
    lists = (_list_in(answer.get(key), depth - 1) for key in _LIST_KEYS)
    return next((found for found in lists if found is not None), None)


def _line(place: str, line: str, unclear: list[str]) -> Reference:
    try:
        return _reference(place, orjson.loads(line.rstrip(", \t")), unclear)
    except orjson.JSONDecodeError:
        return Reference(place, problem="the line is not valid JSON")


def _reference(place: str, item: Any, unclear: list[str]) -> Reference:
    if not isinstance(item, dict):
        value = _text(item) if not isinstance(item, list) else ""
        named = {"doi": value} if "10." in value and "/" in value else {"pmid": value}
        item = {"pmcid": value} if value.upper().startswith("PMC") else named
    parts = [*(item[key] for key in _NESTED_FIELDS if isinstance(item.get(key), dict)), item]
    values = {
        key.strip().lower(): value for part in parts for key, value in part.items() if value is not None
    }

    def first(*names: str) -> str:
        return next(filter(None, (_text(values.get(name)) for name in names)), "")

    def listed(*names: str) -> list[Any]:
        return [each for name in names if isinstance(values.get(name), list) for each in values[name]]

    fields = gather(_ROLES, lambda name: [_text(values[name])] if name in values else [])
    fields.notes = [first("note", "extra")] if "pmid" not in item else ()
    fields.authors = list(map(_name, listed("author", "authors")))
    fields.author_list = [first("author", "authors", "authorstring")]
    fields.keywords = list(map(_text, listed("mesh", "keywords"))) or first("keywords", "keyword").split(",")
    fields.types = [*kinds_named([first("type")]), *map(_text, listed("publication_types"))]
    reference = make_reference(place, fields)
    label = plain_label(first("judgement", "label", "included"))
    reference.label = LABEL_WORDS.get(label) or reference.label
    if not reference.label and label not in UNLABELLED:
        unclear.append(place)
    if "pmid" in item:  # in CSL, whose key is `PMID`, the note is the reference manager's
        tags = values.get("tags")
        reference.note = first("note")
        reference.tags = tuple(map(_text, tags)) if isinstance(tags, list) else split_tags(_text(tags))
        reference.tags += split_tags(first("exclusion_reason"))
    return reference


def _name(person: Any) -> str:
    if not isinstance(person, dict):
        return _text(person)
    if "family" not in person:
        return f"{_text(person['literal'])}," if "literal" in person else _text(person.get("name"))
    particle, family, given = (_text(person.get(key)) for key in ("non-dropping-particle", "family", "given"))
    return f"{particle} {family}, {given}"


def _text(value: Any, depth: int = 4) -> str:
    """All the text of a value. CSL nests its names and dates."""
    if isinstance(value, dict | list):
        parts = value.values() if isinstance(value, dict) else value
        return " ".join(_text(part, depth - 1) for part in parts) if depth else ""
    return "" if value is None else str(value)
