"""The rows that have some terms, or a date or PMID in some span. Dead rows are among them."""

from collections.abc import Sequence

import numpy as np

from indexer.columns.dates import DATES, is_between
from indexer.columns.terms import TERMS, Sought
from indexer.features import Stream
from indexer.snapshot.row_sets import RowSet
from indexer.snapshot.snapshot import Snapshot
from indexer.stores.record_store import RECORD_COLUMNS
from indexer.stores.stream import Bits, pack_bits


def rows_with(snapshot: Snapshot, alternatives: Sequence[Sought]) -> RowSet:
    sought, postings, streams = (
        Sought.any_of(alternatives),
        snapshot.column(TERMS),
        snapshot.streams(Stream.DEFAULT),
    )
    return snapshot.layout.marked(lambda number, bits: sought.mark(postings[number], streams[number], bits))


def rows_between(snapshot: Snapshot, field: str, first: int, last: int) -> RowSet:
    dates = [] if field in RECORD_COLUMNS else snapshot.column(DATES)

    def mark(number: int, bits: Bits) -> None:
        if dates:
            np.copyto(bits, pack_bits(is_between(dates[number], field, first, last)))
        else:
            values = snapshot.segments[number].store.columns[field]
            np.copyto(bits, pack_bits((values >= first) & (values <= last)))

    return snapshot.layout.marked(mark)
