"""A record's binary features, for the default model and for MScanner.

A feature's key is a 61-bit hash of its name followed by three bits for its type. Workers therefore build
segments with no shared vocabulary, and the vocabulary never freezes.
"""

import re
from collections.abc import Callable, Iterable
from enum import IntEnum, StrEnum
from itertools import repeat
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from indexer.arrays import without_repeats
from indexer.concepts.labels import labelled_names
from indexer.records.record import Record
from indexer.stop_words import STOP_WORDS
from indexer.text import words

FEATURES_VERSION = 2  # raise it with any change to what this module extracts
# A stream keeps the version that it was built with, until a reindex.
FIRST_WITH_LABELS = 2  # and with the mark NO_ABSTRACT
TYPE_COUNT = 8
Keys: TypeAlias = NDArray[np.uint64]


class FeatureType(IntEnum):
    WORD = 0
    TITLE = 1
    MESH = 2
    W = 3
    M = 4
    Q = 5
    I = 6  # noqa: E741
    A = 7

    @property
    def label(self) -> str:
        return self.name if len(self.name) == 1 else self.name.lower()


class Stream(StrEnum):
    """Each model reads its own stream, so that neither pays for the other's features."""

    DEFAULT = "default"
    MSCANNER = "mscanner"

    @property
    def types(self) -> tuple[FeatureType, ...]:
        return tuple(FeatureType)[:3] if self is Stream.DEFAULT else tuple(FeatureType)[3:]


class Feature(NamedTuple):
    type: FeatureType
    name: str


def feature_key(kind: int, name: str) -> int:
    return xxh3_64_intdigest(name.encode(), kind) & -TYPE_COUNT | kind


def feature_keys(kind: int, names: Iterable[str]) -> Keys:
    """`feature_key` for many."""
    hashes = np.fromiter(map(xxh3_64_intdigest, map(str.encode, names), repeat(int(kind))), np.uint64)
    return hashes & ~np.uint64(TYPE_COUNT - 1) | np.uint64(kind)


# The scan learns a row's shape from this mark. It has a type that the default model never weighs.
NO_ABSTRACT = Feature(FeatureType.M, "no abstract")
NO_ABSTRACT_KEY = feature_key(*NO_ABSTRACT)


def key_types(keys: Keys) -> NDArray[np.uint8]:
    return (keys & np.uint64(TYPE_COUNT - 1)).astype(np.uint8)


def union_keys(*arrays: Keys) -> Keys:
    keys = np.concatenate([np.empty(0, np.uint64), *arrays])
    keys.sort()
    return without_repeats(keys)


def is_default_word(word: str) -> bool:
    return len(word) > 1 and not word.isdigit() and word not in STOP_WORDS


def default_words(text: str) -> list[str]:
    return list(filter(is_default_word, words(text)))


MSCANNER_BREAKS = '!/<>=#$~"{};:&'
# From the first letter or digit between two breaks to the last.
_MSCANNER_WORD = re.compile(rf"[^\W_](?:[^\s{re.escape(MSCANNER_BREAKS)}]*[^\W_])?")
_LETTER = re.compile(r"[^\W\d_]")


def mscanner_words(text: str) -> list[str]:
    """Words as the thesis splits them: `I-A(b)-restricted` stays whole, and `PON3` is not `Pon3`."""
    return [
        word[0].upper() + word[1:]
        for word in _MSCANNER_WORD.findall(text.replace("--", " "))
        if len(word) > 1 and _LETTER.search(word) and word.lower() not in STOP_WORDS
    ]


SPLITTERS: dict[int, Callable[[str], list[str]]] = {
    FeatureType.WORD: default_words,
    FeatureType.TITLE: default_words,
    FeatureType.W: mscanner_words,
}
WORD_TYPES = (FeatureType.WORD, FeatureType.TITLE)
Sources: TypeAlias = tuple[tuple[FeatureType, list[str]], ...]
_WORD, _TITLE, _MESH, _W, _M, _Q, _I, _A = FeatureType


def feature_sources(record: Record, stream: Stream, with_qualifiers: bool, version: int) -> Sources:
    """For each type, its names, or the passages that its splitter cuts into names.

    The default model's second stage reads MeSH qualifiers too, which its stream does not hold.
    """
    title = record.title or record.vernacular_title
    headings = [heading.name for heading in record.mesh]
    if stream == "default":
        sources: Sources = (
            (_WORD, [title, record.abstract_body, *record.keywords]),
            (_TITLE, [title]),
            (_MESH, headings),
        )
        if version >= FIRST_WITH_LABELS and not record.has_abstract:
            sources += ((NO_ABSTRACT.type, [NO_ABSTRACT.name]),)
        return (*sources, (_Q, _qualifiers(record))) if with_qualifiers else sources
    return (
        (_W, [title, record.abstract_body]),
        (_M, headings),
        (_Q, _qualifiers(record)),
        (_I, [record.issn_linking or record.issn]),  # one feature for a journal's print and electronic forms
        (_A, [f"{author.initials} {author.last}".strip() for author in record.authors if author.last]),
    )


def _qualifiers(record: Record) -> list[str]:
    return [qualifier.name for heading in record.mesh for qualifier in heading.qualifiers]


def named_features(
    record: Record, stream: Stream, *, with_qualifiers: bool = False, version: int = FEATURES_VERSION
) -> dict[int, Feature]:
    """The record's features by key. A labelled name goes by the record's own spelling of it."""
    found: dict[int, Feature] = {}
    for kind, source in feature_sources(record, stream, with_qualifiers, version):
        text = "\n".join(source)
        for name in dict.fromkeys(SPLITTERS[kind](text) if kind in SPLITTERS else filter(None, source)):
            found[feature_key(kind, name)] = Feature(kind, name)
        if kind in WORD_TYPES and version >= FIRST_WITH_LABELS:
            for label in labelled_names(text):
                found.setdefault(feature_key(kind, label.name), Feature(kind, label.written))
    return found
