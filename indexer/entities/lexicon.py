"""A table of names in which every stretch of a text can be looked up at once.

A name's key is a hash of its folded letters and digits, so `IL-6`, `IL 6` and `il6` are one.
"""

import json
from collections.abc import Iterable
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.durable import durable_file
from indexer.entities.kinds import Entity, Kind
from indexer.kernels import kernel
from indexer.text import words

MOST_WORDS = 9
_CLASSIFIED = 0x2400  # code points; later ones are in no English name
_JOINING = " \u00a0\u2009-‐‑–/'’(),"  # what may stand between two words of a name
_BASE, _MIXER = 0x100000001B3, 0x9E3779B97F4A7C15
Keys = NDArray[np.uint64]


class Standing(IntEnum):
    """Of a name for its entity. Where two entities share a name, the lower number has it."""

    SYMBOL = 0
    NAME = 1
    OTHER_NAME = 2
    OTHER_SYMBOL = 3
    DERIVED = 4  # a form that no vocabulary lists


class Spans(NamedTuple):
    """Every run of a text's words that could be a name."""

    bounds: NDArray[np.int32]  # for each, its start, its end and its number of spaces between letters
    keys: Keys


def _letter_tables() -> tuple[Keys, Keys, NDArray[np.bool_]]:
    """For each character: the hash of what it folds to, what that shifts a hash by, and whether it joins."""
    hashes, shifts = np.zeros(_CLASSIFIED + 1, np.uint64), np.zeros(_CLASSIFIED + 1, np.uint64)
    for code in range(_CLASSIFIED):
        if chr(code).isalnum() and (folded := "".join(words(chr(code)))):
            hashes[code] = sum(ord(c) * _BASE**n for n, c in enumerate(reversed(folded))) % 2**64
            shifts[code] = _BASE ** len(folded) % 2**64
    return hashes, shifts, np.isin(np.arange(_CLASSIFIED + 1), list(map(ord, _JOINING)))


_HASHES, _SHIFTS, _JOINS = _letter_tables()


def _codes(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32)


def spans_of(text: str) -> Spans:
    return Spans(*_spans(_codes(text), _HASHES, _SHIFTS, _JOINS))


def keys_of(names: list[str]) -> Keys:
    lengths = np.fromiter(map(len, names), np.int64, len(names))
    return _whole_keys(_codes("".join(names)), lengths, _HASHES, _SHIFTS)


class Lexicon:
    """`slots` is a hash table of keys. `entries` has for each an entity, a standing and a count of gaps."""

    def __init__(
        self, slots: Keys, entries: NDArray[np.int32], texts: NDArray[np.uint8], ends: NDArray[np.int64]
    ) -> None:
        self._slots, self._entries, self._texts, self._ends = slots, entries, texts, ends
        self._entities: dict[int, Entity] = {}

    @classmethod
    def of(cls, names: Iterable[tuple[str, Entity, Standing]]) -> "Lexicon":
        numbers: dict[Entity, int] = {}
        texts, rows = [], []
        for name, entity, standing in names:
            texts.append(name)
            gaps = min(name.count(" ") + name.count("-"), MOST_WORDS)
            rows.append(numbers.setdefault(entity, len(numbers)) << 8 | standing << 4 | gaps)
        entries = np.array(rows, np.int32)
        order = np.argsort(entries >> 4 & 15, kind="stable")
        written = [json.dumps(entity).encode() for entity in numbers]
        ends = np.cumsum([0, *map(len, written)])
        return cls(
            *_table(keys_of(texts)[order], entries[order]), np.frombuffer(b"".join(written), np.uint8), ends
        )

    @classmethod
    def load(cls, path: Path) -> "Lexicon":
        with np.load(path) as arrays:
            return cls(*(arrays[name] for name in arrays.files))

    def save(self, path: Path) -> None:
        with durable_file(path) as file:
            np.savez(file, self._slots, self._entries, self._texts, self._ends)

    def __len__(self) -> int:
        return len(self._ends) - 1

    def matches(self, spans: Spans) -> list[list[int]]:
        """Each is a start, an end, an entity's number, and the name's standing and number of gaps."""
        return _probe(self._slots, self._entries, *spans).tolist()

    def entity(self, number: int) -> Entity:
        if not (found := self._entities.get(number)):
            kind, *rest = json.loads(self._texts[self._ends[number] : self._ends[number + 1]].tobytes())
            found = self._entities[number] = Entity(Kind(kind), *rest)
        return found

    def named(self, name: str) -> Entity | None:
        found = self.matches(Spans(np.zeros((1, 3), np.int32), keys_of([name])))
        return self.entity(found[0][2]) if found else None


@kernel
def _whole_keys(codes: NDArray[np.uint32], lengths: NDArray[np.int64], hashes: Keys, shifts: Keys) -> Keys:
    keys, at = np.zeros(len(lengths), np.uint64), 0
    for number, length in enumerate(lengths):
        for code in codes[at : at + length]:
            known = min(code, len(shifts) - 1)
            if shifts[known]:
                keys[number] = keys[number] * shifts[known] + hashes[known]
        at += length
    return keys


@kernel
def _spans(
    codes: NDArray[np.uint32], hashes: Keys, shifts: Keys, joins: NDArray[np.bool_]
) -> tuple[NDArray[np.int32], Keys]:
    most = len(codes) // 2 + 1
    places, own, shift = np.empty((most, 3), np.int32), np.zeros(most, np.uint64), np.ones(most, np.uint64)
    count, gap, is_joined, is_within = 0, 0, False, False
    for at in range(len(codes)):
        code = min(codes[at], len(shifts) - 1)
        if not shifts[code]:
            is_joined = joins[code] and (is_within or (is_joined and gap < 2))
            gap, is_within = 1 if is_within else gap + 1, False
            continue
        if not is_within:
            # 0 is a break, 1 a mark or a space beside a digit, and 2 a space between letters.
            is_spaced = is_joined and codes[at - 1] == 32 and codes[at] > 57 and codes[at - 1 - gap] > 57
            places[count, 0], places[count, 2] = at, 2 if is_spaced else int(is_joined)
            count, is_within = count + 1, True
        places[count - 1, 1] = at + 1
        own[count - 1] = own[count - 1] * shifts[code] + hashes[code]
        shift[count - 1] *= shifts[code]
    bounds, keys, found = (
        np.empty((count * MOST_WORDS, 3), np.int32),
        np.empty(count * MOST_WORDS, np.uint64),
        0,
    )
    for first in range(count):
        key, spaces = np.uint64(0), 0
        for last in range(first, min(first + MOST_WORDS, count)):
            if last > first and not places[last, 2]:
                break
            key, spaces = key * shift[last] + own[last], spaces + (last > first and places[last, 2] == 2)
            bounds[found, 0], bounds[found, 1], bounds[found, 2] = places[first, 0], places[last, 1], spaces
            keys[found] = key
            found += 1
    return bounds[:found], keys[:found]


@kernel
def _slot(slots: Keys, key: np.uint64) -> int:
    """The key's own, or the empty one where it would go."""
    slot = np.int64(key * np.uint64(_MIXER) >> np.uint64(32)) % len(slots)
    while slots[slot] and slots[slot] != key:
        slot = (slot + 1) % len(slots)
    return slot  # type: ignore[return-value]


@kernel
def _table(keys: Keys, entries: NDArray[np.int32]) -> tuple[Keys, NDArray[np.int32]]:
    slots, placed = np.zeros(2 * len(keys) + 1, np.uint64), np.zeros(2 * len(keys) + 1, np.int32)
    for number, key in enumerate(keys):
        slot = _slot(slots, key)
        if not slots[slot]:
            slots[slot], placed[slot] = key, entries[number]
    return slots, placed


@kernel
def _probe(
    slots: Keys, entries: NDArray[np.int32], bounds: NDArray[np.int32], keys: Keys
) -> NDArray[np.int32]:
    """A stretch may have no more spaces than the name has gaps, or `a line` would be `aline`."""
    matches, found = np.empty((len(keys), 5), np.int32), 0
    for number, key in enumerate(keys):
        slot = _slot(slots, key)
        if slots[slot] and bounds[number, 2] <= entries[slot] & 15:
            matches[found, 0], matches[found, 1] = bounds[number, 0], bounds[number, 1]
            matches[found, 2], matches[found, 3] = entries[slot] >> 8, entries[slot] >> 4 & 15
            matches[found, 4] = entries[slot] & 15
            found += 1
    return matches[:found]
