"""Spell out what untagged words and stored filters stand for, as a tree of explicit terms.

From left to right, the longest run of words that names a subject, a journal or an author is taken as one
concept. A concept is always searched as plain words too, so mapping only ever adds hits.
"""

from dataclasses import replace

from indexer.concepts.reader import MAX_CONCEPT_WORDS, reader_of
from indexer.mesh import MeshKind, Vocabulary
from indexer.mesh.subheadings import KEYS, subheading_key
from indexer.query import Node, Operator, Term, parse
from indexer.query.edit import literal
from indexer.query.english import STOP_WORDS, forms
from indexer.query.filters import FLAGS, STRATEGIES, filter_key
from indexer.query.tree import NOWHERE, joined, map_terms
from indexer.search.engine import any_of, count_hits, matching, terms_from
from indexer.search.fields import TAG_FIELDS
from indexer.search.people import name_expressions
from indexer.search.subjects import Subjects
from indexer.search.words import is_live
from indexer.snapshot.snapshot import Snapshot
from indexer.text import name_key, patterns

MAX_NAME_WORDS = 4


class Mapper:
    def __init__(self, snapshot: Snapshot, vocabulary: Vocabulary, subjects: Subjects) -> None:
        self._snapshot, self._searcher = snapshot, snapshot.searcher
        self._vocabulary, self._subjects = vocabulary, subjects
        self._reader = reader_of(vocabulary)

    def translate(self, term: Term) -> tuple[Node, list[str]]:
        """The explicit tree for a term, and the stop words that it leaves out."""
        if term.tag == "sb" and (strategy := STRATEGIES.get(filter_key(term.text))):
            return map_terms(parse(strategy).tree, lambda inner: self.translate(inner)[0]), []
        if term.tag not in ("", "all") or term.ovid:
            return replace(term, span=NOWHERE), []
        pair = self._subjects.split_pair(term.text)
        if pair and "*" not in term.text and self._subjects.is_heading(pair[0]):
            return Term(term.text, "mh"), []
        if term.quoted or (term.tag and "*" in term.text):
            return _anywhere(term.text), []
        return self._concepts([chunk for chunk in term.text.split() if patterns(chunk)], term.text.isupper())

    def _concepts(self, chunks: list[str], shouted: bool) -> tuple[Node, list[str]]:
        # Capitals mark an abbreviation such as ALL or NO, unless everything is in capitals.
        stop = [name_key(c) in STOP_WORDS and "*" not in c and (shouted or not c.isupper()) for c in chunks]
        stop = [False] * len(chunks) if all(stop) else stop
        concepts, left_out = [], []
        start = 0
        while start < len(chunks):
            end, named = self._longest_name(chunks, start, stop)
            if stop[start] and not named:
                left_out.append(chunks[start])
            else:
                # The A of "vitamin a" is no stop word.
                kept = [n for n in range(start, end) if not stop[n] or (n == end - 1 and len(chunks[n]) == 1)]
                plain = joined(Operator.AND, [self._word(chunks[n]) for n in kept or range(start, end)])
                concepts.append(joined(Operator.OR, [*named, plain]))
            start = end
        return joined(Operator.AND, concepts), [word for word in left_out if word.lower() != "and"]

    def _longest_name(self, chunks: list[str], start: int, stop: list[bool]) -> tuple[int, list[Node]]:
        for end in range(min(len(chunks), start + MAX_CONCEPT_WORDS), start, -1):
            text = " ".join(chunks[start:end])
            if "*" in text or all(stop[start:end]):
                continue
            named = self._subject(text)
            if not named and end - start > 1:
                named = self._journal(text) or (self._author(text) if end - start <= MAX_NAME_WORDS else [])
            if named:
                return end, named
        return start + 1, []

    def _subject(self, text: str) -> list[Node]:
        pair = self._subjects.split_pair(text)
        if pair and self._subjects.is_heading(pair[0]):
            return [literal(text, "mh")]
        kind, concepts = self._reader.named(text)
        tag = "nm" if kind is MeshKind.SUPPLEMENTARY else "mh"
        named = [literal(concept.name, "pt" if concept.is_publication_type else tag) for concept in concepts]
        # The heading's own name finds the records that have no MeSH yet.
        typed = {name_key(text), *forms(name_key(text))}
        synonyms = [_anywhere(term.text) for term in named if name_key(term.text) not in typed]
        named += [literal(concept.name, "pa") for concept in concepts if self._subjects.is_action(concept)]
        if self._vocabulary.descriptors and len(text) > 2 and subheading_key(text) in KEYS:
            named.append(literal(KEYS[subheading_key(text)], "sh"))
        return [*named, *synonyms]

    def _journal(self, text: str) -> list[Node]:
        return [literal(text, "ta")] if is_live(self._snapshot, f"ta:{name_key(text)}") else []

    def _author(self, text: str) -> list[Node]:
        name = " ".join(patterns(text))
        readings = [
            matching("key", expression)
            for prefix, expression in name_expressions(name, "au", exact=False)
            if terms_from(self._searcher, "key", prefix, 1)
        ]
        return [Term(name, "au")] if readings and count_hits(self._searcher, any_of(readings)) else []

    def _word(self, chunk: str) -> Node:
        """One word in its other forms too, or a hyphenated phrase whose last word has them."""
        if chunk.lower() in FLAGS:
            return Term(chunk.lower())
        *before, last = patterns(chunk)
        # A form that no record has would only clutter the search details.
        others = [
            form
            for form in forms(last)[1:]
            if any(self._searcher.doc_freq(f, form) for f in TAG_FIELDS["tw"])
        ]
        variants = [Term(" ".join([*before, form]), "tw") for form in others]
        return joined(Operator.OR, [_anywhere(" ".join([*before, last])), *variants])


def _anywhere(text: str) -> Term:
    return Term(text, "all", quoted=True)
