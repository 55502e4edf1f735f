"""Find what records name, as they are read, with the loaded vocabularies and a topic's own."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Literal

import numpy as np

from indexer.entities import hgnc
from indexer.entities.kinds import Entity, Kind
from indexer.mesh import vocabulary
from indexer.pmids import Pmids
from indexer.records.record import Record
from indexer.turns import pace
from medsift.library import Library

if TYPE_CHECKING:
    from indexer.entities.lexicon import Lexicon
    from indexer.entities.marking import Mark, Marker

COMMONEST_LISTED = 20  # of each kind
_MOST_REMEMBERED = 50_000
_READ_AT_ONCE = 200


@dataclass(kw_only=True)
class Mention:
    kind: Kind
    id: str  # NCBI Gene's, MeSH's, an rs number or a variant's normal form
    name: str  # as the vocabulary has it
    hgnc: str
    field: Literal["title", "abstract"]
    start: int  # in the field's characters
    end: int
    text: str  # as it is written


@dataclass(kw_only=True)
class CommonEntity:
    kind: Kind
    id: str
    name: str
    hgnc: str
    count: int  # of records


class Annotator:
    """With a topic, its own vocabulary and struck names hold, and its imported references can be read."""

    def __init__(self, library: Library, topic: str | int | None = None) -> None:
        self._library, self._topic = library, topic

    @cached_property
    def _marker(self) -> "Marker":
        from indexer.entities.vocabularies import lexicons  # numba is slow to import

        own: tuple[str, ...] = ()
        if self._topic is not None:
            from medsift.topics.log.names import stored_names  # most commands need no topic

            own = stored_names(self._library, self._topic)
        return _marker_of(*lexicons(self._library.path), own)

    def mentions(self, title: str, abstract: str) -> list[Mention]:
        """Both are read together, since an abstract may define the title's abbreviation."""
        text, after_title = f"{title}\n{abstract}", len(title) + 1
        return [
            Mention(
                **entity._asdict(),
                field="abstract" if shift else "title",
                start=start - shift,
                end=end - shift,
                text=text[start:end],
            )
            for start, end, entity in self._marks(title, abstract)
            for shift in [after_title * (start >= after_title)]
        ]

    def entities(self, record: Record) -> list[Entity]:
        """Each once, in the order in which the record names them."""
        marks = self._marks(record.display_title, record.abstract)
        return list({entity[:2]: entity for _, _, entity in marks}.values())

    def naming(self, ids: Pmids, wanted: Sequence[str]) -> Pmids:
        """Those that name all that is wanted, in their order."""
        if not wanted:
            return ids
        return ids[np.fromiter(map(self.test_for_all(wanted), self._of_each(ids)), bool, len(ids))]

    def test_for_all(self, wanted: Sequence[str]) -> Callable[[list[Entity]], bool]:
        tests = list(map(self._test_for, wanted))
        return lambda found: all(any(map(test, found)) for test in tests)

    def commonest(self, ids: Pmids) -> list[CommonEntity]:
        return commonest(self._of_each(ids))

    def _marks(self, title: str, abstract: str) -> list["Mark"]:
        marks = self._marker.marks(f"{title}\n{abstract}")
        return [mark for mark in marks if not mark.start <= len(title) < mark.end]

    def _test_for(self, wanted: str) -> Callable[[Entity], bool]:
        """It may be an identifier, the vocabulary's name, or any name that a paper could use."""
        folded = wanted.casefold()
        # Some names are read only in a context, and G12C has a meaning in each of these two.
        marks = (
            mark
            for context in ("mutant", "polymorphism")
            for mark in self._marker.marks(f"{wanted}; {context}")
        )
        meant = {mark.entity[:2] for mark in marks if mark[:2] == (0, len(wanted))}
        return lambda entity: entity[:2] in meant or folded in map(str.casefold, entity[1:])

    def _of_each(self, ids: Pmids) -> list[list[Entity]]:
        """The index's records are remembered, since a list is filtered and paged many times."""
        snapshot = self._library.snapshot()
        known: dict[int, list[Entity]] = snapshot.cached(("entities", self._marker), dict)
        found = {pmid: each for pmid in ids.tolist() if (each := known.get(pmid)) is not None}
        unread = [pmid for pmid in ids.tolist() if pmid not in found]
        for first in range(0, len(unread), _READ_AT_ONCE):
            pace(heavy=True)
            records = snapshot.records(unread[first : first + _READ_AT_ONCE])
            found |= {record.pmid: self.entities(record) for record in records}
        if len(known) + len(unread) > _MOST_REMEMBERED:
            known.clear()
        known.update(found if len(found) <= _MOST_REMEMBERED else {})
        if self._topic is not None and (absent := [pmid for pmid in unread if pmid not in found]):
            from medsift.topics.log.records import records_of

            found |= {n: self.entities(r) for n, r in records_of(self._library, self._topic, absent).items()}
        return [found.get(pmid, []) for pmid in ids.tolist()]


def commonest(of_each: Iterable[Iterable[Entity]]) -> list[CommonEntity]:
    """Kind by kind. Each record gives an entity at most once."""
    counts: Counter[tuple[Kind, str]] = Counter()
    first: dict[tuple[Kind, str], Entity] = {}
    for entities in of_each:
        for entity in entities:
            counts[entity[:2]] += 1
            first.setdefault(entity[:2], entity)
    ordered = counts.most_common()
    return [
        CommonEntity(**first[key]._asdict(), count=count)
        for kind in Kind
        for key, count in [each for each in ordered if each[0][0] is kind][:COMMONEST_LISTED]
    ]


def missing_vocabularies(library: Library) -> list[str]:
    """A sentence for each kind that cannot be marked in full."""
    mesh, missing = vocabulary(library.path), []
    if not hgnc.stored_file(library.path):
        missing.append(
            "Human genes are not marked until HGNC's table is loaded, with `medsift genes --download`."
        )
    if not mesh.descriptors:
        missing.append(
            "Chemicals and diseases are not marked until MeSH is loaded, with `medsift mesh --download`."
        )
    elif not (mesh.supplementary and mesh.supplementary.has_mappings):
        missing.append(
            "Rarer chemicals and diseases are not marked until MeSH's supplementary records are loaded anew, "
            "with `medsift mesh --download`."
        )
    return missing


@lru_cache(maxsize=4)
def _marker_of(mesh: "Lexicon", genes: "Lexicon", stored: tuple[str, ...]) -> "Marker":
    from indexer.entities.marking import Marker

    if not stored:
        return Marker(mesh, genes)
    from medsift.topics.log.names import own_names

    return Marker(mesh, genes, *own_names(*stored))
