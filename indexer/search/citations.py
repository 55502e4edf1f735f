"""What a record cites and what cites it, from NLM's reference lists. Many records have no such list."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from indexer.columns.column import narrowest
from indexer.columns.references import REFERENCES, WINDOW, Counts, add_window, citing_rows, count_citers
from indexer.pmids import Pmids, PmidsLike, pmid_array, pmid_set
from indexer.records.record import Record
from indexer.search.sorting import falling
from indexer.snapshot.missing_columns import FEW_ROWS
from indexer.snapshot.row_sets import RowSet
from indexer.snapshot.snapshot import Snapshot
from indexer.stores.stream import Bits, pack_bits
from indexer.threads import map_in_threads

_SORTED_AT_ONCE, _COUNTED_AT_ONCE = 50_000, 10_000


def references(snapshot: Snapshot, pmids: PmidsLike) -> dict[int, Pmids]:
    """For each record that has a list, what it cites, in its own order. The snapshot may lack those."""
    return {
        record.pmid: np.array(list(dict.fromkeys(record.cites)), np.uint32)
        for record in snapshot.records(pmid_set(pmids))
        if record.cites
    }


def citing(snapshot: Snapshot, pmids: PmidsLike) -> Pmids:
    """The records that cite any of the PMIDs, each as often as it does so. Sorted."""
    wanted, found = pmid_set(pmids), [np.empty(0, np.uint32)]
    for segment, column in zip(snapshot.segments, snapshot.column(REFERENCES), strict=True):
        rows = citing_rows(column, wanted)
        found.append(segment.store.pmids[rows[segment.is_live(rows)]])
    return np.sort(np.concatenate(found))


def with_reference_list(snapshot: Snapshot) -> RowSet:
    columns = snapshot.column(REFERENCES)
    return snapshot.layout.marked(lambda n, bits: np.copyto(bits, columns[n].has_list)) & snapshot.live


def times_cited(snapshot: Snapshot, pmids: PmidsLike, by: RowSet | None = None) -> Counts:
    """How many of the live records, or of those in `by`, cite each PMID."""
    wanted, citers = pmid_array(pmids).copy(), (snapshot.live if by is None else by).bits
    columns = snapshot.column(REFERENCES)
    counts = map_in_threads(lambda n: count_citers(columns[n], wanted, citers[n]), range(len(columns)))
    return sum(counts, np.zeros(len(wanted), np.uint32))


def counts_to_show(snapshot: Snapshot, pmids: PmidsLike) -> list[int | None]:
    """`times_cited`, or None for each while a large index has yet to build the column, which takes long."""
    if sum(len(each.store) for each in snapshot.segments if each.files.lacks([REFERENCES])) > FEW_ROWS:
        return [None] * len(pmid_array(pmids))
    return times_cited(snapshot, pmids).tolist()


def with_times_cited(snapshot: Snapshot, pmids: Pmids) -> Iterator[tuple[Record, int | None]]:
    """Records that the snapshot has, each with its count to show."""
    for start in range(0, len(pmids), _COUNTED_AT_ONCE):
        batch = pmids[start : start + _COUNTED_AT_ONCE]
        yield from zip(snapshot.records(batch), counts_to_show(snapshot, batch), strict=True)


def most_cited_first(snapshot: Snapshot, hits: RowSet, offset: int = 0) -> Iterator[Pmids]:
    """In blocks, from `offset` on. Ties go by falling PMID."""
    if offset >= len(hits):
        return
    counts = snapshot.cached("times cited", partial(_times_cited_by_row, snapshot))
    tallies = map_in_threads(lambda n: np.bincount(counts[n].take(hits.rows(n))), range(len(counts)))
    sizes = np.zeros(max(map(len, tallies)), np.int64)
    for tally in tallies:
        sizes[: len(tally)] += tally
    for lowest, highest in _bands(sizes):
        if offset >= (size := int(sizes[lowest : highest + 1].sum())):
            offset -= size
            continue
        band = hits & snapshot.layout.marked(partial(_mark_between, counts, lowest, highest))
        for block in falling(snapshot, band) if lowest == highest else [_sorted(snapshot, band, counts)]:
            yield block[offset:]
            offset = max(offset - len(block), 0)


def _bands(sizes: NDArray[np.int64]) -> Iterator[tuple[int, int]]:
    """Falling ranges of counts. Each holds few hits, or else just one count."""
    levels = np.flatnonzero(sizes)[::-1].tolist()
    highest, held = levels[0], 0
    for level, below in zip(levels, [*levels[1:], -1], strict=True):
        held += sizes[level]
        if below < 0 or held + sizes[below] > _SORTED_AT_ONCE:
            yield level, highest
            highest, held = below, 0


def _mark_between(counts: list[NDArray], lowest: int, highest: int, segment: int, bits: Bits) -> None:
    np.copyto(bits, pack_bits((counts[segment] >= lowest) & (counts[segment] <= highest)))


def _sorted(snapshot: Snapshot, hits: RowSet, counts: list[NDArray]) -> Pmids:
    places = [
        counts[number][rows].astype(np.uint64) << np.uint64(32) | segment.store.pmids[rows]
        for number, segment in enumerate(snapshot.segments)
        for rows in [hits.rows(number)]
    ]
    return np.sort(np.concatenate(places))[::-1].astype(np.uint32)


def _times_cited_by_row(snapshot: Snapshot) -> list[NDArray[np.unsignedinteger]]:
    """For each segment."""
    columns, live = snapshot.column(REFERENCES), snapshot.live.bits
    tables = [segment.store.columns for segment in snapshot.segments]
    by_row = [np.zeros(len(segment.store), np.uint32) for segment in snapshot.segments]
    highest = max(int(each["sorted_pmids"][-1]) for each in tables)
    edges = np.arange(0, highest + WINDOW + 1, WINDOW, dtype=np.uint32)
    bounds = np.array([each["sorted_pmids"].searchsorted(edges) for each in tables])

    def fill(window: int) -> None:
        counts, first = np.zeros(WINDOW, np.uint32), window * WINDOW
        for column, bits in zip(columns, live, strict=True):
            add_window(column, first, bits, counts)
        for table, own, (start, end) in zip(tables, by_row, bounds[:, window : window + 2], strict=True):
            own[table["sorted_rows"][start:end]] = counts.take(table["sorted_pmids"][start:end] - first)

    map_in_threads(fill, np.flatnonzero(np.diff(bounds).sum(axis=0)).tolist())
    return [narrowest(by_row.pop(0)) for _ in tables]
