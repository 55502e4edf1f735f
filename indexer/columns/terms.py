"""The rows that have each word, and each common whole value such as a heading.

The usual tags nest: [ti] lies in [ti+ab], that in [tiab], that in [tw] and that in [all]. So a record's word
is listed once, under the narrowest *tier* that finds it. Most words of titles and abstracts are not listed
at all, since the default feature stream has them already.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from enum import IntEnum
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.arrays import without_repeats
from indexer.bulk_features import mixed
from indexer.columns.column import Arrays, Column
from indexer.documents.content import posted_keys, word_values
from indexer.features import FeatureType, Keys, feature_keys
from indexer.kernels import kernel
from indexer.pmids import Pmids
from indexer.records.record import Record
from indexer.stop_words import STOP_WORDS
from indexer.stores.hash_table import find_slot, with_room
from indexer.stores.postings import (
    TIER_BITS,
    Numbers,
    Postings,
    build_postings,
    mark_terms,
    merge_postings,
    rows_of,
)
from indexer.stores.record_store import Rows
from indexer.stores.stream import Bits, StreamSegment
from indexer.stores.stream_rows import mark_features
from indexer.text import GREEK_LETTERS, word_bytes


class Tier(IntEnum):
    TITLE = 0
    ABSTRACT = 1
    KEYWORD = 2
    TEXT_WORDS = 3
    ALL = 4
    KEY = 5  # a whole value, which is never spelt like a word


# The fields that each tier adds.
TIER_FIELDS = (
    ("title",),
    ("abstract",),
    ("keyword",),
    ("group", "indexing"),
    ("source", "vernacular", "grant", "conflict", "affiliation"),
)
# Of a record with no English title, the stream has the original one. So all of its words are listed.
_UNTITLED = "flag:untitled"
# The stream closes `TNF-alpha` up, and lacks numbers. It is trusted only with words that are plainly neither.
_GREEK = "|".join(GREEK_LETTERS)
_PLAIN_WORD = re.compile(rf"(?!{_GREEK})[a-z]{{2,}}").fullmatch
_GREEK_ENDINGS = tuple(GREEK_LETTERS)

# Bytes that UTF-8 cannot hold start each passage: one for each tier, two more for the passages of the title
# and the abstract that the stream has read, and one that ends a record.
_FIRST_MARK, _STREAMED, _END = 0xF5, len(Tier), len(Tier) + 2
_MARKS = [bytes([_FIRST_MARK + number]) for number in range(_END + 1)]
_SPACE = ord(" ")
_keys = partial(feature_keys, FeatureType.WORD)  # in the lowest tier
_NO_PAIRS = np.empty(0, np.int32), np.empty(0, np.int32)


class Sought(NamedTuple):
    """Terms, of which a row must have any one."""

    keys: Keys
    features: Keys  # of the default stream
    outside_keywords: Keys  # more features, which do not count where only the keywords have them

    @staticmethod
    def words(words: Collection[str], tier: Tier) -> "Sought":
        keys, is_streamed = _keys(words), list(map(_is_streamed, words))
        features = (
            feature_keys(FeatureType.TITLE, compress(words, is_streamed))
            if tier is Tier.TITLE
            else keys[np.array(is_streamed, bool)]
        )
        streamed = (features[:0], features) if tier is Tier.ABSTRACT else (features, features[:0])
        return Sought(keys | np.uint64(tier), *streamed)

    @staticmethod
    def values(keys: Iterable[str]) -> "Sought":
        return Sought.words((), Tier.KEY)._replace(keys=_keys(keys) | np.uint64(Tier.KEY))

    @staticmethod
    def any_of(parts: Sequence["Sought"]) -> "Sought":
        # A truncated word may have a million keys, and sorting them is far quicker than `np.unique`.
        return Sought(*(without_repeats(np.sort(np.concatenate(each))) for each in zip(*parts, strict=True)))

    def mark(self, postings: Postings, stream: StreamSegment, bits: Bits) -> None:
        """Set the bits of one segment's rows that have any of the terms. They must start clear."""
        if len(self.features):
            mark_features(stream, self.features, *_NO_PAIRS, bits)
        if len(words := self.outside_keywords):
            mark_features(stream, words, *rows_of(postings, words | np.uint64(Tier.KEYWORD)), bits)
        if len(self.features) or len(words):
            untitled = np.zeros_like(bits)
            mark_terms(postings, _UNTITLED_KEYS, untitled)
            bits &= ~untitled
        mark_terms(postings, self.keys, bits)


class Terms(Column[bytes, Postings]):
    def extract(self, records: Sequence[Record]) -> bytes:
        return b"".join(map(_passages, records))

    def lay_out(self, extracts: Sequence[bytes], pmids: Pmids) -> Arrays:
        spelt, numbers, marks, rows = _distinct_terms(np.frombuffer(b"".join(extracts), np.uint8))
        terms = spelt.tobytes().decode().split(" ")[:-1]
        is_streamed = np.fromiter(map(_is_streamed, terms), bool, len(terms))
        is_used, numbers, rows = _listed(numbers, marks, rows, is_streamed)
        used = np.flatnonzero(is_used)
        keys = _keys(terms)[used >> TIER_BITS] | (used % (1 << TIER_BITS)).astype(np.uint64)
        order, places = np.argsort(keys), np.empty(len(is_used), np.int32)
        places[used[order]] = np.arange(len(used))
        pairs = places.take(numbers), rows
        return _arrays(build_postings(keys[order], len(pmids), lambda: iter([pairs])))

    def open(self, arrays: Arrays) -> Postings:
        return Postings(arrays["keys"], arrays["starts"], arrays["data"], int(arrays["bitmap_bytes"][0]))

    def merge(self, parts: Sequence[tuple[Postings, Rows]], pmids: Pmids) -> Arrays:
        return _arrays(merge_postings(parts))


def _arrays(postings: Postings) -> Arrays:
    return postings._asdict() | {"bitmap_bytes": np.array([postings.bitmap_bytes])}


def _is_streamed(word: str) -> bool:
    return bool(_PLAIN_WORD(word)) and word not in STOP_WORDS and not word.endswith(_GREEK_ENDINGS)


def _passages(record: Record) -> bytes:
    """From the narrowest tier to the widest."""
    values, keys = word_values(record), posted_keys(record)
    texts = [" ".join([text for field in fields for text in values[field]]) for fields in TIER_FIELDS]
    title, abstract = record.title, record.abstract_body
    if not title and record.vernacular_title:
        title, abstract, keys = "", "", f"{keys} {_UNTITLED}"
    elif record.sections:  # the same words, but for these
        texts[Tier.ABSTRACT] = " ".join([*(s.label for s in record.sections), *values["abstract"][1:]])
    marked = [(_STREAMED, title), (0, texts[0]), (_STREAMED + 1, abstract), *list(enumerate(texts))[1:]]
    passages = [_MARKS[mark] + word_bytes(text) for mark, text in marked if text]
    return b"".join([*passages, _MARKS[Tier.KEY], keys.encode(errors="replace"), _MARKS[_END]])


@kernel
def _distinct_terms(text: NDArray[np.uint8]) -> tuple[NDArray[np.uint8], Numbers, NDArray[np.uint8], Numbers]:
    """The terms as they first appear, each before a space. Then for the first use of each in each record:
    its number, its passage's mark and its row. Memory that is never written takes no room."""
    most = len(text) // 2 + 1
    spelt, hashes, last_rows = np.empty_like(text), np.empty(most, np.uint64), np.empty(most, np.int32)
    numbers, marks, rows = np.empty(most, np.int32), np.empty(most, np.uint8), np.empty(most, np.int32)
    table = np.full(1 << 16, -1, np.int32)
    at = row = mark = known = written = uses = 0
    while at < len(text):
        start, hashed = at, np.uint64(1)
        while text[at] > _SPACE and text[at] < _FIRST_MARK:
            hashed = mixed(hashed, text[at])
            at += 1
        if at > start:
            hashed *= np.uint64(0xBF58476D1CE4E5B9)
            slot = find_slot(table, hashes, hashed)
            number = table[slot]
            if number < 0:
                number = table[slot] = known
                hashes[known], last_rows[known] = hashed, -1
                known += 1
                table = with_room(table, hashes, known)
                for place in range(start, at + 1):
                    spelt[written] = text[place] if place < at else _SPACE
                    written += 1
            numbers[uses], marks[uses], rows[uses] = number, mark, row
            uses += last_rows[number] != row
            last_rows[number] = row
        if text[at] >= _FIRST_MARK:
            mark = text[at] - _FIRST_MARK
            row += mark == _END
        at += 1
    return spelt[:written], numbers[:uses], marks[:uses], rows[:uses]


@kernel
def _listed(
    numbers: Numbers, marks: NDArray[np.uint8], rows: Numbers, is_streamed: NDArray[np.bool_]
) -> tuple[NDArray[np.bool_], Numbers, Numbers]:
    """Keep the uses that the stream lacks, and number each term in each tier. First, which numbers occur."""
    is_used, kept = np.zeros(len(is_streamed) << TIER_BITS, np.bool_), 0
    for at, number in enumerate(numbers):
        if marks[at] < _STREAMED or not is_streamed[number]:
            numbers[kept], rows[kept] = number << TIER_BITS | marks[at] % _STREAMED, rows[at]
            is_used[numbers[kept]] = True
            kept += 1
    return is_used, numbers[:kept], rows[:kept]


TERMS = Terms("terms", 2)
_UNTITLED_KEYS = Sought.values([_UNTITLED]).keys
