"""Completing the names of MeSH headings, journals and authors, commonest first.

Only term dictionaries are walked, and one record is read for each name that is offered. Their counts still
include revised records until a merge, which is close enough for an order.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from indexer.columns.facets import FACETS
from indexer.documents.keys import person_keys
from indexer.mesh.store import vocabulary
from indexer.records.record import Person, Record
from indexer.search.engine import one_of
from indexer.search.facets import count_facets
from indexer.snapshot.snapshot import Snapshot
from indexer.text import name_key, words

# Fewer letters start too many names to walk through, so they complete only a whole surname.
SHORTEST_PREFIX, SHORTEST_PREFIX_IF_LARGE = 3, 4
LARGE_SNAPSHOT = 5_000_000
_ENTRY_TERMS_WEIGHED = 300
_MOST_NAME_WORDS = 6


class Completion(NamedTuple):
    name: str
    via: str = ""  # the other name that matched
    is_full_name: bool = False


def complete_heading(snapshot: Snapshot, text: str, limit: int) -> list[Completion]:
    """Headings with a word that starts as `text` does, and those with an entry term that does."""
    key = name_key(text)
    counts, keys = snapshot.cached("headings for completion", lambda: _indexed_headings(snapshot))
    found = {name: "" for name, name_words in keys.items() if f"_{key}" in name_words}
    if descriptors := vocabulary(snapshot.folder.path).descriptors:
        for name, term in descriptors.complete(text, _ENTRY_TERMS_WEIGHED):
            found.setdefault(name, "" if term == name else term)

    def order(name: str) -> tuple[bool, int, str]:
        return name_key(found[name] or name) != key, -counts.get(name, 0), name

    return [Completion(name, found[name]) for name in sorted(found, key=order)[:limit]]


def _indexed_headings(snapshot: Snapshot) -> tuple[dict[str, int], dict[str, str]]:
    headings = [facet for facet in FACETS if facet.tag.startswith("mh")]
    counts = dict(chain(*count_facets(snapshot, snapshot.live, headings, None)))
    return counts, {name: f"_{name_key(name)}" for name in counts}


def complete_journal(snapshot: Snapshot, text: str, limit: int) -> list[Completion]:
    """Journals by abbreviation, full title or ISSN, named by their abbreviation."""
    key, found = name_key(text), {}
    # A journal can match by both of its names.
    terms = _commonest(snapshot, [f"ta:{key}", f"ta:the_{key}"], 2 * limit)
    for term in sorted(terms, key=lambda term: (term != f"ta:{key}", -terms[term], term)):
        if record := _record_with(snapshot, [term]):
            title = record.journal_title if name_key(record.journal_title) != name_key(record.journal) else ""
            found[record.journal] = Completion(record.journal, title)
        if len(found) == limit:
            break
    return list(found.values())


def complete_author(snapshot: Snapshot, text: str, limit: int) -> list[Completion]:
    """Authors by surname, then initials or forenames."""
    names: Counter[str] = Counter()
    terms: dict[str, list[str]] = {}
    shortest = SHORTEST_PREFIX_IF_LARGE if snapshot.size > LARGE_SNAPSHOT else SHORTEST_PREFIX
    # A name has a term for each place in the list of authors.
    for term, count in _commonest(snapshot, list(_author_prefixes(text, shortest)), 8 * limit).items():
        name = term.rpartition("/")[0] + "/"
        names[name] += count
        terms.setdefault(name, []).append(term)
    found = []
    for name in sorted(names, key=lambda name: (-names[name], name)):
        if record := _record_with(snapshot, terms[name]):
            person = next(p for p in record.authors if p.last and name in person_keys("au", p).split())
            found.append(_author(person, is_full_name=name.startswith("au+")))
        if len(found) == limit:
            break
    return found


def _author(person: Person, is_full_name: bool) -> Completion:
    return Completion(f"{person.last}, {person.fore}" if is_full_name else person.name, "", is_full_name)


def _author_prefixes(text: str, shortest: int) -> Iterator[str]:
    parts = words(text)
    surname = "_".join(parts)
    is_whole = len(surname) < shortest or re.search(r",\s*$", text)
    yield f"au:{surname}," if is_whole else f"au:{surname}"
    for split in range(1, min(len(parts), _MOST_NAME_WORDS)):
        surname, given = "_".join(parts[:split]), parts[split:]
        yield f"au:{surname},{''.join(given)}"
        if len(given[0]) > 1:
            yield f"au+:{surname},{'_'.join(given)}"


def _commonest(snapshot: Snapshot, prefixes: list[str], limit: int) -> dict[str, int]:
    found = (snapshot.searcher.terms_with_prefix("key", prefix, limit=limit) for prefix in prefixes)
    terms = {term: count for pairs in found for term, count in pairs}
    # What was typed may be a whole name, however rare.
    return terms | {
        prefix: count for prefix in prefixes if (count := snapshot.searcher.doc_freq("key", prefix))
    }


def _record_with(snapshot: Snapshot, terms: list[str]) -> Record | None:
    """None if only deleted records had the name."""
    found = (view.top(one_of("key", [term]), 1) for term in terms for view in snapshot.searcher.views)
    return next((record for hits in found for record in snapshot.records(hits.pmids)), None)
