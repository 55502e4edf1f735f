"""Score records for a question by BM25, in which any wording of a term counts as a use of it."""

from collections.abc import Sequence
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.records.record import Record
from indexer.text import words
from ranker.questions.question import Term

SATURATION, LENGTH_SHARE = 1.5, 0.75  # BM25's k1 and b
TITLE_COUNTS = 4  # times as much as the abstract, keywords and headings
_BREAK, _NEGATION = "", "non"


class Matches(NamedTuple):
    wordings: list[str]
    shares: NDArray[
        np.float64
    ]  # a row for each record and a column for each wording; a row's sum is its score


def match(terms: Sequence[Term], records: Sequence[Record], corpus_size: int) -> Matches:
    text = _Text(records, {word for term in terms for wording in term.wordings for word in wording.split()})
    damping = SATURATION * (1 - LENGTH_SHARE + LENGTH_SHARE * text.lengths / (text.lengths.mean() or 1))
    shares: dict[str, NDArray[np.float64]] = {}
    for term in terms:
        counts = text.counts(term.wordings)
        per_use = term.weight(corpus_size) / (sum(counts.values()) + damping)
        for wording, count in counts.items():
            shares[wording] = shares.get(wording, 0) + count * per_use
    return Matches(list(shares), np.array([*shares.values()]).reshape(len(shares), len(records)).T)


class _Text:
    """The words of all the records in one array, as numbers. A word that is not sought is 0."""

    def __init__(self, records: Sequence[Record], sought: set[str]) -> None:
        self._numbers = {word: number for number, word in enumerate({*sought, _NEGATION}, 1)}
        passages = [passage for record in records for passage in _passages(record)]
        sizes = np.array([len(passage) for passage in passages])
        numbered = map(self._numbers.get, chain(*passages, [_BREAK] * 20), repeat(0))
        self._words = np.fromiter(numbered, np.int32)
        self._sought = np.flatnonzero(self._words)
        self._sought = self._sought[self._words[self._sought - 1] != self._numbers[_NEGATION]]
        self._firsts = self._words[self._sought]
        self._used = set(np.unique(self._words[self._words > 0]).tolist())
        self._ends, self._counted = np.cumsum(sizes), np.tile([TITLE_COUNTS, 1], len(records))
        self.lengths = (sizes * self._counted).reshape(-1, 2).sum(axis=1)

    def counts(self, wordings: Sequence[str]) -> dict[str, NDArray[np.float64]]:
        """Each record's uses of those wordings that occur. Where several start at one word, the longest."""
        counts: dict[str, NDArray] = {}
        taken = np.empty(0, np.intp)
        for wording in sorted(dict.fromkeys(wordings), key=len, reverse=True):
            numbers = [self._numbers[word] for word in wording.split()]
            if not self._used.issuperset(numbers):
                continue
            starts = self._sought[self._firsts == numbers[0]]
            for step, number in enumerate(numbers[1:], 1):
                starts = starts[self._words[starts + step] == number]
            if len(numbers) > 1 or len(taken):
                starts = starts[~np.isin(starts, taken)]
            if len(starts):
                taken = np.concatenate((taken, starts)) if len(numbers) > 1 else taken
                passages = np.searchsorted(self._ends, starts, "right")
                counts[wording] = np.bincount(passages // 2, self._counted[passages], len(self.lengths))
        return counts


def _passages(record: Record) -> tuple[list[str], list[str]]:
    """The title's words, and all others. Each ends in a break."""
    others = "\n".join([record.abstract_body, *record.keywords, *(heading.name for heading in record.mesh)])
    return [*words(record.title or record.vernacular_title), _BREAK], [*words(others), _BREAK]
