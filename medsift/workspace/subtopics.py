"""Subtopics as filters. Their profiles are stored, so that an address keeps its meaning after an update."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from xxhash import xxh3_128_digest

from indexer.errors import NotFoundError
from indexer.pmids import Pmids
from indexer.snapshot.snapshot import Snapshot
from medsift.account_files import AccountFiles
from medsift.library import Library
from ranker.ranking.subtopics import Profiles

OVERVIEWS_KEPT = 500
_WRITTEN = re.compile(r"(-?)([0-9a-f]+)\.([0-9]{1,2})")


@dataclass(frozen=True)
class StoredSubtopics:
    names: tuple[str, ...]
    keys: bytes
    weights: bytes


@dataclass(frozen=True)
class SubtopicFilter:
    written: str  # as in `9c0e….3`, or with a minus before it to leave that subtopic out
    stored: StoredSubtopics
    number: int  # from 0
    is_left_out: bool

    @property
    def label(self) -> str:
        return ("Without: " if self.is_left_out else "Subtopic: ") + self.stored.names[self.number]


def name_subtopics(library: Library, stored: StoredSubtopics) -> list[str]:
    """How each is written as a filter."""
    name = _stored(library).put(stored)
    return [f"{name}.{number}" for number in range(1, len(stored.names) + 1)]


def subtopic_filter(library: Library, written: str) -> SubtopicFilter:
    parts = _WRITTEN.fullmatch(written)
    stored = parts and _stored(library).get(parts[2], StoredSubtopics)
    if not (parts and stored and 1 <= int(parts[3]) <= len(stored.names)):
        raise NotFoundError(
            f"That subtopic is another person's, or older than your last {OVERVIEWS_KEPT} overviews. "
            "Open it from the overview again."
        )
    return SubtopicFilter(written, stored, int(parts[3]) - 1, bool(parts[1]))


def passing(snapshot: Snapshot, pmids: Pmids, filters: Sequence[SubtopicFilter]) -> Pmids:
    """In their order. Every record is assigned, and not only those that the overview sampled."""
    for each in filters:
        pmids = pmids[(_labels(snapshot, pmids, each.stored) == each.number) != each.is_left_out]
    return pmids


def _labels(snapshot: Snapshot, pmids: Pmids, stored: StoredSubtopics) -> np.ndarray:
    keys = np.frombuffer(stored.keys, np.uint64).copy()
    profiles = Profiles(keys, np.frombuffer(stored.weights, np.float32).reshape(len(keys), -1).copy())
    key = "subtopics", xxh3_128_digest(stored.weights), xxh3_128_digest(pmids.tobytes())
    return snapshot.cached(key, lambda: profiles.assign(snapshot, pmids)[0])


def _stored(library: Library) -> AccountFiles:
    return AccountFiles(library, "subtopics", OVERVIEWS_KEPT)
