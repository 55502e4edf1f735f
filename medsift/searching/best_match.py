"""The order of a search's hits. Where it asks in plain words, the best of them are read and ranked."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain

import numpy as np

from indexer.concepts.labels import labelled_names
from indexer.pmids import Pmids
from indexer.query import Operator, ParsedQuery, Term, parse
from indexer.query.edit import literal
from indexer.query.pasting.prose import is_prose
from indexer.query.plain import is_plain, plain_words
from indexer.query.tree import joined, terms, wanted_terms
from indexer.records.record import Record
from indexer.search import hits
from indexer.search.compile import CompiledQuery, compile_query
from indexer.search.highlight import Highlighter
from indexer.search.hits import Page
from indexer.snapshot.snapshot import Snapshot
from indexer.text import words
from ranker.models.row_memory import RECENT_RECORDS, stored_rows
from ranker.questions.question import is_question, read_question
from ranker.ranking.names import is_telling

HITS_READ = 100  # the best by BM25; later ones keep that order
MOST_CLOSEST = 100
_FEW_HITS = 25  # so few say too little of the subject, and are ranked together with the closest records
_NOTHING: Pmids = np.empty(0, np.uint32)


class OrderedHits:
    """With no `order`, the cheapest: by best match for a page, and by PMID for all the hits."""

    def __init__(
        self, snapshot: Snapshot, parsed: ParsedQuery, compiled: CompiledQuery, order: str | None
    ) -> None:
        self._snapshot, self._compiled, self._order = snapshot, compiled, order
        # Whoever names an author is looking a paper up, and wants nothing like it.
        has_author, has_tag = (
            any(term.tag == "au" for term in terms(each.tree)) for each in (compiled, parsed)
        )
        self._text = "" if has_author and not has_tag and not is_prose(parsed.text) else plain_words(parsed)
        self._is_plain = bool(self._text) and is_plain(parsed)
        self._is_read = (
            bool(self._text) and order is not None and hits.read_order(order) is hits.Order.BEST_MATCH
        )
        self._answers: dict[tuple[str, bool], tuple[Pmids, Pmids]] = {}

    def page(self, offset: int, limit: int | None) -> Page:
        """`limit` hits from `offset` on, or all of them. No hit's place depends on either."""
        if not self._is_read or offset >= HITS_READ or limit == 0:
            return hits.page(
                self._snapshot, self._compiled, self._order or hits.Order.BEST_MATCH, offset, limit
            )
        if limit is not None and offset + limit <= HITS_READ:
            return Page(self._best.count, self._head()[offset : offset + limit])
        rest = hits.page(self._snapshot, self._compiled, hits.Order.BEST_MATCH, 0, limit and offset + limit)
        return Page(rest.count, np.concatenate((self._head(), rest.pmids[HITS_READ:]))[offset:])

    def blocks(self) -> Iterator[Pmids]:
        """All the hits, in memory that does not grow with their number. With no order, highest PMID first."""
        blocks, head = (
            hits.every_hit(self._snapshot, self._compiled, self._order),
            self._head() if self._is_read else _NOTHING,
        )
        return chain([head], (block[~np.isin(block, head)] for block in blocks))

    def closest(self, count: int, corrected: str | None = None) -> Pmids:
        """The likest records that are no hits. Only plain words have any."""
        if not self._is_plain or count <= 0 or self._best.count > HITS_READ:
            return _NOTHING
        return self._ranked(corrected or self._text, with_closest=True)[1][: min(count, MOST_CLOSEST)]

    def highlighter(self, corrected: str | None = None) -> Highlighter:
        """For plain words it marks their other forms and synonyms too, and a label only within its name."""
        if not self._text or not is_question(Record(0, title=self._text)):
            return Highlighter(self._compiled.tree)
        labelled = {word for name in labelled_names(self._text) for word in words(name.written)}
        lone = {word for word in labelled if not is_telling(word)}
        wordings = [
            each
            for term in read_question(self._snapshot, (self._is_plain and corrected) or self._text)
            if lone.isdisjoint(term.wordings)
            for each in term.wordings
        ]
        marked = [term for term in wanted_terms(self._compiled.tree) if term.text not in lone]
        return Highlighter(
            joined(Operator.OR, [*marked, *(literal(each, "tw") for each in wordings), Term("")])
        )

    def records_read(self) -> list[Record]:
        """The best hits, which have been read already."""
        return RECENT_RECORDS.of(stored_rows(self._snapshot, self._best.pmids))

    @cached_property
    def _best(self) -> Page:
        return hits.page(self._snapshot, self._compiled, hits.Order.BEST_MATCH, 0, HITS_READ)

    def _head(self) -> Pmids:
        if self._best.count < 2:
            return self._best.pmids
        ranked = self._ranked(self._text, with_closest=self._is_plain and self._best.count < _FEW_HITS)[0]
        asked = words(self._text)  # a pasted title finds its paper first
        is_other = [
            words(record.title) != asked for record in RECENT_RECORDS.of(stored_rows(self._snapshot, ranked))
        ]
        return ranked[np.argsort(is_other, kind="stable")] if len(asked) > 2 else ranked

    def _ranked(self, text: str, with_closest: bool) -> tuple[Pmids, Pmids]:
        from ranker.ranking.answers import best_answers  # scipy is slow to import, and a strategy needs none

        if (text, with_closest) not in self._answers:
            found = best_answers(self._snapshot, text, self._best.pmids, with_closest=with_closest)
            self._answers[text, with_closest] = found
        return self._answers[text, with_closest]


def first_hits(snapshot: Snapshot, query: str, limit: int | None, order: str = hits.Order.BEST_MATCH) -> Page:
    """In the order that a search shows them."""
    parsed = parse(query)
    return OrderedHits(snapshot, parsed, compile_query(snapshot, parsed), order).page(0, limit)
