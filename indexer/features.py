"""A record's binary features, for the default model and for MScanner.

A feature's key is a 61-bit hash of its name followed by three bits for its type. Workers therefore build
segments with no shared vocabulary, and the vocabulary never freezes.
"""

import re
import sys
from collections.abc import Callable, Iterable
from enum import IntEnum, StrEnum
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from indexer.records.record import Record
from indexer.stop_words import STOP_WORDS
from indexer.text import words

FEATURES_VERSION = 1  # raise it with any change to what this module extracts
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


def feature_key(kind: FeatureType, name: str) -> int:
    return xxh3_64_intdigest(name.encode(), kind) & -TYPE_COUNT | kind


def key_types(keys: Keys) -> NDArray[np.uint8]:
    return (keys & np.uint64(TYPE_COUNT - 1)).astype(np.uint8)


def union_keys(*arrays: Keys) -> Keys:
    keys = np.concatenate([np.empty(0, np.uint64), *arrays])
    keys.sort()
    return keys[np.concatenate(([True], keys[1:] != keys[:-1]))] if len(keys) else keys


def default_words(text: str) -> list[str]:
    return [word for word in words(text) if len(word) > 1 and not word.isdigit() and word not in STOP_WORDS]


_MSCANNER_BREAKS = '!/<>=#$~"{};:&'
_MSCANNER_SPLIT = re.compile(rf"--|[\s{re.escape(_MSCANNER_BREAKS)}]")
_TRIMMED = re.compile(r"[^\W_](?:.*[^\W_])?")
_NUMBER = re.compile(r"[\d\W_]+")


def mscanner_words(text: str) -> list[str]:
    """Words as the thesis splits them: `I-A(b)-restricted` stays whole, and `PON3` is not `Pon3`."""
    trimmed = (found[0] for token in _MSCANNER_SPLIT.split(text) if (found := _TRIMMED.search(token)))
    return [
        word[0].upper() + word[1:]
        for word in trimmed
        if len(word) > 1 and not _NUMBER.fullmatch(word) and word.lower() not in STOP_WORDS
    ]


def _sources(record: Record, stream: Stream) -> dict[FeatureType, list[str]]:
    """For each type, its names, or the passages of text that hold them."""
    title = record.title or record.vernacular_title
    headings = [heading.name for heading in record.mesh]
    if stream is Stream.DEFAULT:
        return {
            FeatureType.WORD: [title, record.abstract_body, *record.keywords],
            FeatureType.TITLE: [title],
            FeatureType.MESH: headings,
        }
    issn = record.issn_linking or record.issn  # one feature for a journal's print and electronic forms
    return {
        FeatureType.W: [title, record.abstract_body],
        FeatureType.M: headings,
        FeatureType.Q: [qualifier.name for heading in record.mesh for qualifier in heading.qualifiers],
        FeatureType.I: [issn] if issn else [],
        FeatureType.A: [
            f"{author.initials} {author.last}".strip() for author in record.authors if author.last
        ],
    }


_SPLITTERS: dict[FeatureType, Callable[[str], list[str]]] = {
    FeatureType.WORD: default_words,
    FeatureType.TITLE: default_words,
    FeatureType.W: mscanner_words,
}


def named_features(record: Record, stream: Stream) -> dict[int, Feature]:
    """The record's features by key. This is the plain form of `packed_keys`."""
    features = {}
    for kind, names in _sources(record, stream).items():
        for name in _SPLITTERS[kind](" ".join(names)) if kind in _SPLITTERS else names:
            features[feature_key(kind, name)] = Feature(kind, name)
    return features


def packed_keys(record: Record, stream: Stream) -> bytes:
    """The record's feature keys, repeats included, as native 64-bit integers."""
    return b"".join(
        [
            _TEXT_KEYS[kind].pack(" ".join(names)) if kind in _TEXT_KEYS else _pack(kind, names)
            for kind, names in _sources(record, stream).items()
        ]
    )


def _pack(kind: FeatureType, names: Iterable[str]) -> bytes:
    return b"".join([feature_key(kind, name).to_bytes(8, sys.byteorder) for name in names])


class _TextKeys(dict[bytes, bytes]):
    """Cuts text at the ASCII breaks, which is quick, and remembers what the full rules make of each piece."""

    MAX_PIECES = 300_000

    def __init__(self, kind: FeatureType, breaks: bytes) -> None:
        self._kind = kind
        self._spaces = bytes.maketrans(breaks, b" " * len(breaks))

    def pack(self, text: str) -> bytes:
        return b"".join(map(self.__getitem__, text.encode().translate(self._spaces).split()))

    def __missing__(self, piece: bytes) -> bytes:
        if len(self) > self.MAX_PIECES:
            self.clear()
        keys = self[piece] = _pack(self._kind, _SPLITTERS[self._kind](piece.decode()))
        return keys


_PUNCTUATION = bytes(code for code in range(128) if not chr(code).isalnum())
_TEXT_KEYS = {
    FeatureType.WORD: _TextKeys(FeatureType.WORD, _PUNCTUATION),
    FeatureType.TITLE: _TextKeys(FeatureType.TITLE, _PUNCTUATION),
    FeatureType.W: _TextKeys(FeatureType.W, _MSCANNER_BREAKS.encode()),
}
