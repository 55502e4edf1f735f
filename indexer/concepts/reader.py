"""Find the concepts that a text names. Without MeSH it finds all but MeSH's own."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from indexer.concepts.abbreviations import definitions, uses
from indexer.concepts.labels import labelled_names
from indexer.concepts.variants import variants
from indexer.mesh import Concept, MeshKind, Vocabulary, vocabulary
from indexer.query.english import other_number
from indexer.stop_words import STOP_WORDS
from indexer.text import located_words, words

MAX_CONCEPT_WORDS = 10
_WITHIN_NAME = re.compile(r"[^\S\n]|[-‐‑–/'’]")  # between two of its words
_ENDS_IN_LABEL = re.compile(r"\b(?:\d+|[A-Z]|[IVX]+)$")
_MOST_REMEMBERED = 100_000


class Mention(NamedTuple):
    """`text[start:end]` names a concept."""

    start: int
    end: int
    name: str  # folded words; for an abbreviation that the text defines, those of the long form
    ui: str = ""  # in MeSH
    spellings: tuple[str, ...] = ()  # of a variant


class ConceptReader:
    def __init__(self, loaded: Vocabulary) -> None:
        tables = loaded.tables()
        self._tables = {kind: tables[kind] for kind in tables if kind is not MeshKind.QUALIFIERS}
        self._steps: dict[str, tuple[str, bool]] = {}

    def read(self, text: str) -> list[Mention]:
        """In the order of the text. Of two that overlap, the longer stands."""
        found = [
            *(Mention(v.start, v.end, v.spellings[0], spellings=v.spellings) for v in variants(text)),
            *self._abbreviated(text),
            *(self._mesh_terms(text, *located_words(text)) if self._tables else ()),
            *_labelled(text),
        ]
        taken, kept = bytearray(len(text)), []
        for mention in sorted(found, key=lambda mention: mention.start - mention.end):
            if taken.find(1, mention.start, mention.end) < 0:
                taken[mention.start : mention.end] = b"\1" * (mention.end - mention.start)
                kept.append(mention)
        return sorted(kept)

    def named(self, text: str) -> tuple[MeshKind, list[Concept]]:
        """The headings with just this name or entry term, or else the supplementary concepts."""
        for kind, table in self._tables.items():
            if concepts := table.find(text):
                return kind, concepts
        return MeshKind.DESCRIPTORS, []

    def ui_of(self, name: str) -> str:
        """The concept that MeSH calls by these folded words, in either number; empty if there is none."""
        return self._step(name)[0]

    def names_of(self, ui: str) -> list[str]:
        """MeSH's name for a concept, and then its entry terms."""
        found = ((table, table.concept(ui)) for table in self._tables.values())
        return [
            name for table, concept in found if concept for name in (concept.name, *table.entry_terms(ui))
        ]

    def synonyms(self, ui: str) -> list[str]:
        """Its `names_of`, as folded words in the orders that authors use."""
        return list(dict.fromkeys(name for term in self.names_of(ui) for name in word_orders(term)))

    def _step(self, name: str) -> tuple[str, bool]:
        """The concept with this name, and whether a longer name starts with it."""
        if (step := self._steps.get(name)) is None:
            if len(self._steps) > _MOST_REMEMBERED:
                self._steps.clear()
            before, gap, last = (key := name.replace(" ", "_")).rpartition("_")
            other = before + gap + next(iter(other_number(last)), last) if len(last) > 2 else key
            found = [table.look_ahead(key, other) for table in self._tables.values()]
            step = self._steps[name] = next((ui for ui, _ in found if ui), ""), any(more for _, more in found)
        return step

    def _mesh_terms(self, text: str, folded: Sequence[str], bounds: Sequence[int]) -> Iterator[Mention]:
        """The longest that starts at each word."""
        for first, name in enumerate(folded):
            ui, goes_on = self._step(name)
            longest = (first, name, ui) if ui and len(name) > 2 and name not in STOP_WORDS else None
            for last in range(first + 1, min(first + MAX_CONCEPT_WORDS, len(folded))) if goes_on else ():
                if not _WITHIN_NAME.fullmatch(text, bounds[2 * last - 1], bounds[2 * last]):
                    break
                name = f"{name} {folded[last]}"
                ui, goes_on = self._step(name)
                longest = (last, name, ui) if ui else longest
                if not goes_on:
                    break
            if longest:
                yield Mention(bounds[2 * first], bounds[2 * longest[0] + 1], *longest[1:])

    def _abbreviated(self, text: str) -> Iterator[Mention]:
        """Each long form, and each use of its short form."""
        for definition in {each.short: each for each in definitions(text)}.values():
            name = " ".join(words(definition.long))
            long = Mention(definition.start, definition.end, name, self.ui_of(name))
            yield long
            yield from (long._replace(start=start, end=end) for start, end in uses(definition.short, text))


def concept_reader(data_folder: Path) -> ConceptReader:
    """For the vocabulary in force. It remembers what it has looked up."""
    return reader_of(vocabulary(data_folder))


reader_of = lru_cache(maxsize=2)(ConceptReader)


def word_orders(term: str) -> list[str]:
    """MeSH files `Leishmaniasis, Visceral` under its noun, but `diabetes mellitus, type 1` is used too."""
    parts = term.split(", ")
    orders = [parts[::-1], parts] if _ENDS_IN_LABEL.search(term) else [parts[::-1]]
    return [name for order in orders if (name := " ".join(words(" ".join(order))))]


def _labelled(text: str) -> Iterator[Mention]:
    """Those that overlap are one name, such as `regulatory T cells`."""
    spans: list[list[int]] = []
    for label in labelled_names(text):
        if spans and label.start < spans[-1][1]:
            spans[-1][1] = label.end
        else:
            spans.append([label.start, label.end])
    return (Mention(start, end, " ".join(words(text[start:end]))) for start, end in spans)
