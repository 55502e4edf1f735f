"""The words and phrases that tell some titles from others.

Only titles are read. Old records lack abstracts and new ones lack MeSH, so either would pass for a trend.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import xlogy

from indexer.stop_words import STOP_WORDS
from indexer.stores.record_store import offsets_of
from indexer.text import located_words, words
from ranker.questions.word_forms import stem
from ranker.ranking.names import is_telling

_LONGEST = 4  # words
_USUAL = 0.5  # of the titles with a phrase, that must have it within a longer one for that to replace it
_SMALL = 15  # titles
_CANDIDATES, _PHRASE_BONUS = 200, 0.5
_SPELLINGS_READ = 20
_PAUSE = re.compile(r"[.,;:?!](?: |$)|[()\[\]]|--")
_LATIN = re.compile(r"\b[Ii]n (?=[Vv]itro|[Vv]ivo|[Ss]itu\b|[Ss]ilico|[Uu]tero\b)")  # of which `in` is a part
_NLMS_REMARK = re.compile(
    r"\(author's transl\)|[(\[]proceedings[)\]]|^\[?(?:Letter|Editorial|Proceedings):|\w+n['’]t\b"
)

Choice = NDArray[np.bool_]  # of titles


class Phrase(NamedTuple):
    text: str  # as titles write it
    inside: int  # titles that have it
    outside: int
    evidence: float


class Titles:
    def __init__(self, titles: Sequence[str]) -> None:
        of_each = [set(_phrases(title)) for title in titles]
        self._phrases = sorted(phrase for phrase, count in Counter(chain(*of_each)).items() if count > 1)
        numbers = {phrase: number for number, phrase in enumerate(self._phrases)}
        rows = [list(map(numbers.__getitem__, numbers.keys() & each)) for each in of_each]
        columns, starts = np.fromiter(chain(*rows), np.int32), offsets_of(list(map(len, rows)))
        has = csr_array((np.ones(len(columns), np.int32), columns, starts), (len(titles), len(numbers)))
        self._is_phrase = np.array([" " in phrase for phrase in self._phrases], bool)
        self._titles, self._holders = titles, has.T.tocsr()

    def distinctive(
        self, inside: Choice, outside: Choice, least_evidence: float = 0, least_share: float = 0
    ) -> Iterator[Phrase]:
        """Those at least twice as common inside, by their log-likelihood ratio. No two share a word."""
        own, other, size, other_size = (
            self._holders @ inside,
            self._holders @ outside,
            inside.sum(),
            outside.sum(),
        )
        expected = (own + other) / max(size + other_size, 1) + 1e-12
        evidence = 2 * (xlogy(own, own / (expected * size)) + xlogy(other, other / (expected * other_size)))
        fewest = 2 if size < _SMALL else max(3, least_share * size)  # an erratum repeats its paper's title
        evidence[(own < fewest) | (own * other_size < 2 * other * size)] = 0
        # A phrase says more than a word, though fewer titles have it.
        best = np.argsort(-evidence * self._is_phrase * _PHRASE_BONUS - evidence, kind="stable")[:_CANDIDATES]
        phrases = {self._phrases[number]: number for number in best[evidence[best] > least_evidence].tolist()}
        used: set[str] = set()
        for phrase, number in phrases.items():
            strength = float(evidence[number])
            longer = (
                p for p, n in phrases.items() if own[n] > _USUAL * own[number] and f" {phrase} " in f" {p} "
            )
            whole = max(longer, key=lambda each: each.count(" "))
            stems = {stem(word) for word in whole.split() if is_telling(word) and word not in STOP_WORDS}
            if stems and used.isdisjoint(stems):
                used |= stems
                number = phrases[whole]
                yield Phrase(self._as_written(number), int(own[number]), int(other[number]), strength)

    def _as_written(self, number: int) -> str:
        """With the fewest capitals that it is given, since some journals capitalise every word."""
        wanted, spellings = self._phrases[number].split(), Counter[str]()
        for holder in islice(self._holders[[number]].indices, _SPELLINGS_READ):
            found, bounds = located_words(title := self._titles[holder])
            for at in range(len(found)):
                if found[at : at + len(wanted)] == wanted:
                    spellings[title[bounds[2 * at] : bounds[2 * (at + len(wanted)) - 1]]] += 1
        usual = (text for text, count in spellings.most_common() if 5 * count >= spellings.total())
        return min(usual, key=lambda text: sum(map(str.isupper, text)), default=" ".join(wanted))


def _phrases(title: str) -> Iterator[str]:
    """None starts or ends within a word such as `anti-HBs`."""
    run: list[str] = []
    for written in _LATIN.sub("in-", _PAUSE.sub(" . ", _NLMS_REMARK.sub("", title))).split():
        word = _folded(written)
        if not word or (word in STOP_WORDS and not (run and (word == "of" or written == "A"))):
            run = []
            continue
        run = [f"{phrase} {word}" for phrase in run[1 - _LONGEST :]]
        if word != "of":
            run.append(word)
            yield from run


@lru_cache(maxsize=20_000)
def _folded(written: str) -> str:
    return " ".join(words(written))
