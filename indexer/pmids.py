"""Sets of PMIDs, held as sorted arrays so that millions cost little."""

import re
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from indexer.arrays import without_repeats
from indexer.errors import UserError
from indexer.kernels import kernel
from indexer.records.record import LOCAL_IDS

Pmids: TypeAlias = NDArray[np.uint32]
PmidsLike: TypeAlias = Iterable[int] | NDArray[np.integer]
_WRITTEN = re.compile(r"\s*(\d{1,20})(?:\.0)?\s*", re.ASCII)
_NAMED = 5


def pmid_array(pmids: PmidsLike) -> Pmids:
    """The PMIDs or local ids in their given order. Raises UserError for a number that cannot be one."""
    if isinstance(pmids, np.ndarray) and pmids.dtype == np.uint32:
        return pmids.astype(np.uint32, copy=False)
    values = pmids if isinstance(pmids, np.ndarray) and pmids.dtype.kind in "iu" else _numbers(pmids)
    impossible = (values < 1) | (values >= LOCAL_IDS.stop)
    if impossible.any():
        raise UserError(f"{str(values[impossible][0])[:30]} is not a PMID")
    return values.astype(np.uint32)


def _numbers(pmids: Any) -> NDArray[np.object_]:
    """Notebooks and spreadsheets hold PMIDs as text or as floats, and an address joins them by commas."""
    if isinstance(pmids, str):
        pmids = pmids.replace(",", " ").split()
    if isinstance(pmids, bytes) or not isinstance(pmids, Iterable):
        raise UserError(f"{str(pmids)[:30]} is not a list of PMIDs")
    return np.array([pmid if type(pmid) is int else _number(pmid) for pmid in pmids], dtype=object)


def _number(pmid: object) -> int:
    if digits := _WRITTEN.fullmatch(str(pmid)):
        return int(digits[1])
    raise UserError(f"{str(pmid)[:30]} is not a PMID")


def pmid_set(pmids: PmidsLike) -> Pmids:
    return without_repeats(np.sort(pmid_array(pmids)))


def is_member(values: PmidsLike, members: Pmids) -> NDArray[np.bool_]:
    values = pmid_array(values)
    if not len(members):
        return np.zeros(len(values), bool)
    return members[np.minimum(np.searchsorted(members, values), len(members) - 1)] == values


def lowest_hashes(pmids: Pmids, count: int, seed: int) -> Pmids:
    """A random sample that depends on the PMIDs and the seed, but not on their order."""
    if len(pmids) > count:
        pmids = pmids[np.argpartition(_hashes(pmids.copy(), np.uint64(seed % 2**64)), count)[:count]]
    return np.sort(pmids)


@kernel
def _hashes(pmids: Pmids, seed: np.uint64) -> NDArray[np.uint64]:
    """SplitMix64, which is one-to-one, so that no two PMIDs tie."""
    hashes = np.empty(len(pmids), np.uint64)
    for i, pmid in enumerate(pmids):
        z = (np.uint64(pmid) + seed * np.uint64(0xD1342543DE82EF95)) * np.uint64(0x9E3779B97F4A7C15)
        z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        hashes[i] = z ^ (z >> np.uint64(31))
    return hashes


def some(pmids: Pmids) -> str:
    """The first few, for a message."""
    more = f" and {len(pmids) - _NAMED:,} more" if len(pmids) > _NAMED else ""
    return ", ".join(map(str, pmids[:_NAMED].tolist())) + more
