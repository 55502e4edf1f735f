"""Exact counts of some hits by each facet's values."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from indexer.columns.values import Facet, Values
from indexer.snapshot.row_sets import RowSet
from indexer.snapshot.snapshot import Snapshot
from indexer.stores.hash_table import first_places
from indexer.stores.record_store import offsets_of
from indexer.threads import map_in_threads

Counts = list[tuple[str, int]]
_Tally = tuple[NDArray[np.intp], NDArray[np.int32]]  # the values that one segment's hits have, and how often


def count_facets(snapshot: Snapshot, hits: RowSet, facets: Sequence[Facet], size: int | None) -> list[Counts]:
    """For each facet its `size` commonest values, with ties by name."""
    if not hits:
        return [[] for _ in facets]
    snapshot.require_columns(facets)
    columns = list(map(snapshot.column, facets))

    def tally(segment: int) -> list[_Tally]:
        rows = hits.rows(segment)
        counts = (column[segment].counts(rows) for column in columns)
        return [(values := np.flatnonzero(each), each[values]) for each in counts]

    tallies = list(zip(*map_in_threads(tally, range(len(snapshot.segments))), strict=True))
    return map_in_threads(
        lambda n: _commonest(columns[n], tallies[n], None if facets[n].is_listed_whole else size),
        range(len(facets)),
    )


def _commonest(column: list[Values], tallies: Sequence[_Tally], size: int | None) -> Counts:
    hashes = np.concatenate([part.hashes[values] for part, (values, _) in zip(column, tallies, strict=True)])
    totals = np.bincount(first_places(hashes), np.concatenate([counts for _, counts in tallies]))
    chosen = np.flatnonzero(totals)
    if size and len(chosen) > size:
        chosen = chosen[totals[chosen] >= np.partition(totals[chosen], -size)[-size]]
    starts, names = offsets_of([len(values) for values, _ in tallies]), []
    for part, (values, _), start, places in zip(
        column, tallies, starts, np.split(chosen, np.searchsorted(chosen, starts[1:-1])), strict=False
    ):
        names += part.named(values[places - start]) if len(places) else []
    counts = zip(names, totals[chosen].astype(int).tolist(), strict=True)
    return sorted(counts, key=lambda pair: (-pair[1], pair[0]))[:size]
