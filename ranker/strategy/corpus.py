"""What one piece of work asks of the snapshot and of MeSH. Each question is asked once."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from functools import cache
from typing import TypeVar

import numpy as np

from indexer.mesh import Concept as Descriptor
from indexer.mesh import vocabulary
from indexer.pmids import Pmids, lowest_hashes
from indexer.query import Node, english
from indexer.search import hits
from indexer.snapshot.snapshot import Snapshot
from indexer.text import words
from indexer.threads import CORES
from ranker.strategy.evidence import Evidence, Text
from ranker.strategy.lexicon import Phrase, natural_order, numbers, shared_start, spellings, stem
from ranker.strategy.likely import Likely

MOST_EXAMPLES_READ = 200
MOST_LIKELY_READ = 500
_MOST_COUNTS_KEPT = 10_000
_SHORTEST_TRUNCATION = 5
_RARE_FORM = 0.02  # of the uses of all its forms
_PURITY = 0.85
_LONGEST_NAME = 5  # words; longer entry terms are chemical formulae or headings that nobody writes out
_FIELDS = ("title", "abstract")

Query = TypeVar("Query")
Result = TypeVar("Result")


def side_by_side(search: Callable[[Query], Result], queries: Sequence[Query]) -> list[Result]:
    """Not in the kernels' pool, where hundreds of searches would hold up everyone's rankings."""
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(search, queries))


class Corpus:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        loaded = vocabulary(snapshot.folder.path)
        self.mesh = loaded.descriptors
        self.searches = 0
        self._counts: dict[Node, int] = snapshot.cached(("strategy counts", loaded, date.today()), dict)
        self._texts: dict[int, Text] = {}
        self.frequency = cache(self._frequency)
        self._starting = cache(self._words_starting)
        self.word_forms = cache(self._word_forms)
        self.descriptor = cache(self._descriptor)
        self.narrower = cache(self._narrower)
        self.parents = cache(self._parents)
        self.names = cache(self._names)
        self.headings_like = cache(self._headings_like)

    def count(self, query: Node) -> int:
        return self.counts([query])[0]

    def counts(self, queries: Sequence[Node]) -> list[int]:
        """Counts are kept with the snapshot, so that after an edit only what changed is searched again."""
        known = {query: self._counts.get(query) for query in queries}
        unknown = [query for query, count in known.items() if count is None]
        found = dict(zip(unknown, side_by_side(self._search, unknown), strict=True))
        if len(self._counts) > _MOST_COUNTS_KEPT:
            self._counts.clear()
        self._counts.update(found)
        self.searches += len(found)
        return [found.get(query, known[query] or 0) for query in queries]

    def _search(self, query: Node) -> int:
        return hits.count(self.snapshot, query)

    def evidence(self, examples: Pmids, likely: Likely, first: Pmids | None = None) -> Evidence:
        """Long lists are thinned evenly, so that the work is the same for any number of records.

        If the examples are too many to read, those in `first` are sampled on their own as well.
        """
        likely = likely.thinned(MOST_LIKELY_READ)
        chosen = lowest_hashes(examples, MOST_EXAMPLES_READ, 0)
        if first is not None:
            chosen = np.union1d(chosen, lowest_hashes(first, MOST_EXAMPLES_READ, 0))
        read = self.texts(chosen)
        return Evidence(read, self.texts(likely.pmids), likely.weights)

    def texts(self, pmids: Pmids) -> list[Text]:
        unread = [pmid for pmid in pmids.tolist() if pmid not in self._texts]
        self._texts |= {record.pmid: Text(record) for record in self.snapshot.records(unread)}
        return [self._texts[pmid] for pmid in pmids.tolist()]

    # Words. These come from the index's dictionary, and cost no search.

    def _frequency(self, pattern: str) -> int:
        """About how many records have the word."""
        if pattern.endswith("*"):
            return sum(self._starting(pattern[:-1]).values())
        return max(self.snapshot.searcher.doc_freq(field, pattern) for field in _FIELDS)

    def _words_starting(self, start: str) -> dict[str, int]:
        found: dict[str, int] = {}
        for field in _FIELDS:
            for word, count in self.snapshot.searcher.terms_with_prefix(field, start, limit=40):
                found[word] = max(count, found.get(word, 0))
        return found

    def spellings(self, word: str) -> list[str]:
        """Those in real use. Among millions of records, every misspelling occurs."""
        counts = {form: sum(map(self.frequency, numbers(form))) for form in spellings(word)}
        return [form for form, count in counts.items() if count > _RARE_FORM * sum(counts.values())]

    def _word_forms(self, word: str, alone: bool) -> list[str]:
        """The fewest patterns for the forms of a word that the corpus uses, in each spelling.

        A word that stands `alone` brings the words derived from it, and is truncated only if nearly all that
        its stem finds is of that family. At the end of a phrase, the other words keep a stem in bounds.
        """
        patterns: list[str] = []
        for spelling in self.spellings(word):
            family = numbers(spelling)
            if alone and len(word) >= _SHORTEST_TRUNCATION:
                family += [other for other in self._starting(stem(spelling)) if stem(other) == stem(spelling)]
            counts = {form: self.frequency(form) for form in family}
            usual = [form for form, count in counts.items() if count > _RARE_FORM * sum(counts.values())]
            start = shared_start(usual)
            if len(usual) > 1 and len(start) >= _SHORTEST_TRUNCATION - (not alone):
                found = self._starting(start)
                if not alone or sum(found.get(form, 0) for form in counts) >= _PURITY * sum(found.values()):
                    usual = [start + "*"]
            patterns += usual
        return list(dict.fromkeys(patterns))

    # MeSH. With no vocabulary loaded, nothing is found.

    def _descriptor(self, phrase: Phrase) -> Descriptor | None:
        """The heading with this name or entry term, in either number."""
        if not self.mesh or not phrase:
            return None
        names = (" ".join([*phrase[:-1], form]) for form in english.forms(phrase[-1]))
        return next((found for name in names for found in self.mesh.find(name)), None)

    def heading(self, name: str) -> Descriptor | None:
        return self.descriptor(tuple(words(name)))

    def kinds(self, heading: str) -> list[str]:
        descriptor = self.heading(heading)
        return [kind.name for kind in self.narrower(descriptor)] if descriptor else []

    def _narrower(self, descriptor: Descriptor) -> list[Descriptor]:
        return self.mesh.narrower(descriptor) if self.mesh else []

    def _parents(self, descriptor: Descriptor) -> list[Descriptor]:
        return self.mesh.parents(descriptor) if self.mesh else []

    def _names(self, descriptor: Descriptor) -> list[Phrase]:
        """Its name and entry terms as authors would write them."""
        entries = self.mesh.entry_terms(descriptor.ui) if self.mesh else []
        return _written([descriptor.name, *(entry for entry in entries if "," not in entry)])

    def _headings_like(self, word: str) -> list[str]:
        return sorted(set(self.mesh.terms_like(word).values())) if self.mesh else []


def _written(names: Iterable[str]) -> list[Phrase]:
    phrases = dict.fromkeys(natural_order(name) for name in names if "(" not in name)
    return [phrase for phrase in phrases if 0 < len(phrase) <= _LONGEST_NAME]
