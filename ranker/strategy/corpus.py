"""What one piece of work asks of the snapshot. Each question is asked once."""

from collections.abc import Sequence
from datetime import date
from functools import cache

import numpy as np

from indexer.features import FeatureType, feature_key
from indexer.mesh import vocabulary
from indexer.pmids import Pmids, is_member, lowest_hashes
from indexer.query import Node, Operator, ParsedQuery, Term
from indexer.query.tree import joined
from indexer.search import hits
from indexer.search.compile import count_lines
from indexer.search.words import word_count, words_starting
from indexer.snapshot.snapshot import Snapshot
from indexer.threads import map_in_threads
from ranker.strategy.lexicon import numbers, shared_start, spellings, stem

PUBMED_SIZE = 40_000_000
_MOST_COUNTS_KEPT = 10_000
_SHORTEST_TRUNCATION = 5
_RARE_FORM = 0.02  # of the uses of all its forms
_PURITY = 0.85
_FEW_HITS, _HITS_SAMPLED = 5, 200
_TOGETHER = 0.1  # of the records with a derived word have the word too
_LEAST_SAMPLE = 10_000
_FEW_ADDED = 0.01  # of the records; so few cannot make a rare word look common


class Corpus:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.vocabulary = loaded = vocabulary(snapshot.folder.path)
        self.mesh = loaded.descriptors
        self._counts: dict[Node, int] = snapshot.cached(("strategy counts", loaded, date.today()), dict)
        self._overlaps: dict[tuple[Node, Node], float] = snapshot.cached(("strategy overlaps", loaded), dict)
        self.frequency = cache(self._frequency)
        self.word_share = cache(self._word_share)
        self._some_hits = cache(self._sampled_hits)
        self.share = cache(self._share)
        self._starting = cache(lambda start: words_starting(snapshot, start))
        self.word_forms = cache(self._word_forms)

    def count(self, query: Node) -> int:
        return self.counts([query])[0]

    def counts(self, queries: Sequence[Node]) -> list[int]:
        """Counts are kept with the snapshot, so that after an edit only what changed is searched again."""
        known = {query: self._counts.get(query) for query in queries}
        unknown = [query for query, count in known.items() if count is None]
        found = dict(zip(unknown, map_in_threads(self._search, unknown), strict=True))
        if len(self._counts) > _MOST_COUNTS_KEPT:
            self._counts.clear()
        self._counts.update(found)
        return [found.get(query, known[query] or 0) for query in queries]

    def count_lines(self, parsed: ParsedQuery) -> None:
        """Ovid's costly lines are worked out once each if they are counted first, and together."""
        if parsed.syntax == "ovid" and any(line.tree not in self._counts for line in parsed.lines):
            trees = [line.tree for line in parsed.lines]
            self._counts.update(zip(trees, count_lines(self.snapshot, parsed), strict=True))

    def overlap(self, query: Node, other: Node) -> float:
        """The share of the first one's hits that the other has too, by a sample. It is kept, like counts.

        Many queries are set against one concept, so its whole hits are found, which the snapshot keeps.
        """
        if (share := self._overlaps.get((query, other))) is None:
            some = self._some_hits(query)
            share = float(hits.find(self.snapshot, other).has(some).mean()) if len(some) else 0
            if len(self._overlaps) > _MOST_COUNTS_KEPT:
                self._overlaps.clear()
            self._overlaps[query, other] = share
        return share

    def _sampled_hits(self, query: Node) -> Pmids:
        """From NLM's own files, if they have enough."""
        found = hits.matching_pmids(self.snapshot, query)
        fair = found[~is_member(found, self.snapshot.added_pmids())]
        return lowest_hashes(fair if len(fair) >= _FEW_HITS else found, _HITS_SAMPLED, 0)

    def _search(self, query: Node) -> int:
        return hits.count(self.snapshot, query)

    # Shares of PubMed. NLM's files are a fair sample of it, but records that were added by hand are not.

    @property
    def _sampled(self) -> int:
        """How many of NLM's records were read, those outside a scope too."""
        return self.snapshot.prior_size - len(self.snapshot.added_pmids())

    def _share(self, query: Node) -> float:
        """0 if there is no sample to tell by, so that no strategy is then thought too large."""
        if self._sampled <= 0:
            return 0
        added = self.snapshot.added_pmids()
        of_added = len(hits.matching_pmids(self.snapshot, query, added)) if len(added) else 0
        return (self.count(query) - of_added) / self._sampled

    def projected(self, query: Node) -> int | None:
        """Its hits in all of PubMed, to two figures. None unless the index is a sample with a few hits."""
        if self.snapshot.scope or not _LEAST_SAMPLE <= self._sampled < PUBMED_SIZE * 0.9:
            return None
        share = self.share(query)
        return int(float(f"{share * PUBMED_SIZE:.2g}")) if share * self._sampled > 2 else None

    def _word_share(self, pattern: str) -> float:
        snapshot = self.snapshot
        if snapshot.scope:  # which holds only some of the word's records
            forms = list(self._starting(pattern[:-1])) if pattern.endswith("*") else [pattern]
            keys = np.array([feature_key(FeatureType.WORD, form) for form in forms], np.uint64)
            return max(int(snapshot.prior_counts(keys).sum()), self.frequency(pattern)) / snapshot.prior_size
        added = snapshot.added_pmids()
        if self._sampled <= 0 or len(added) <= _FEW_ADDED * snapshot.size:
            return self.frequency(pattern) / snapshot.size
        return (
            int((~is_member(hits.matching_pmids(snapshot, Term(pattern, "tiab")), added)).sum())
            / self._sampled
        )

    # Words. These come from the index's dictionary, and cost no search.

    def _frequency(self, pattern: str) -> int:
        """About how many records have the word."""
        if pattern.endswith("*"):
            return sum(self._starting(pattern[:-1]).values())
        return word_count(self.snapshot, pattern)

    def spellings(self, word: str) -> list[str]:
        """Those in real use. Among millions of records, every misspelling occurs."""
        counts = {form: sum(map(self.frequency, numbers(form))) for form in spellings(word)}
        return [form for form, count in counts.items() if count > _RARE_FORM * sum(counts.values())]

    def _word_forms(self, word: str, alone: bool) -> list[str]:
        """The fewest patterns for the forms of a word that the corpus uses, in each spelling.

        A word brings those derived from it. If it stands `alone`, they must occur with it, and it is cut
        short only if nearly all that its stem finds is of that family. At the end of a phrase, the other
        words keep a stem in bounds.
        """
        patterns: list[str] = []
        for spelling in self.spellings(word):
            family = numbers(spelling)
            if len(word) >= _SHORTEST_TRUNCATION:
                family += [other for other in self._starting(stem(spelling)) if stem(other) == stem(spelling)]
            counts = {form: self.frequency(form) for form in family}
            usual = [form for form, count in counts.items() if count > _RARE_FORM * sum(counts.values())]
            usual += [spelling] * (spelling not in usual)
            if alone:
                usual = [form for form in usual if self._goes_with(form, numbers(spelling))]
                counts = {form: counts[form] for form in counts if form in usual or counts[form] < _FEW_HITS}
            start = shared_start(usual)
            if len(usual) > 1 and len(start) >= _SHORTEST_TRUNCATION - (not alone):
                found = self._starting(start)
                is_bounded = not alone and (start in usual or len(start) > _SHORTEST_TRUNCATION)
                if is_bounded or sum(found.get(form, 0) for form in counts) >= _PURITY * sum(found.values()):
                    usual = [start + "*"]
            patterns += usual
        return list(dict.fromkeys(patterns))

    def _goes_with(self, derived: str, own: list[str]) -> bool:
        """`Vaccination` goes with vaccine, but `lactation` does not go with lactate."""
        if derived in own or min(self.frequency(derived), sum(map(self.frequency, own))) < _FEW_HITS:
            return True
        one, other = Term(derived, "tiab"), joined(Operator.OR, [Term(form, "tiab") for form in own])
        return max(self.overlap(one, other), self.overlap(other, one)) >= _TOGETHER
