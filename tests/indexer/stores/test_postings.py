import numpy as np
import pytest

from indexer.stores.postings import TIER_BITS, build_postings, mark_terms, merge_postings, rows_of
from indexer.stores.stream import unpack_bits

KEYS = np.arange(1, 41, dtype=np.uint64) << np.uint64(TIER_BITS)


def random_table(random, rows):
    """A line of flags for each term, from all but empty to all but full."""
    return random.random((len(KEYS), rows)) < np.geomspace(1 / rows / 4, 0.9, len(KEYS))[:, None]


def built(table):
    rows, terms = (each.astype(np.int32) for each in np.nonzero(table.T))
    return build_postings(KEYS, table.shape[1], lambda: iter([(terms, rows)]))


def assert_holds(postings, table):
    assert np.array_equal(rows_of(postings, KEYS), np.nonzero(table))
    for chosen in ([0], [5, 20], [39], list(range(0, 30, 3))):
        bits = np.zeros(postings.bitmap_bytes, np.uint8)
        mark_terms(postings, KEYS[chosen], bits)
        assert np.array_equal(unpack_bits(bits, table.shape[1]), table[chosen].any(axis=0))


@pytest.mark.parametrize("rows", [1, 7, 8, 9, 1_000, 70_000])
def test_postings_hold_their_table_also_after_a_merge(rows):
    random = np.random.default_rng(rows)
    tables = [random_table(random, size) for size in (rows, 3, rows + 1)]
    assert_holds(built(tables[0]), tables[0])
    kept = [np.flatnonzero(random.random(table.shape[1]) < 0.8) for table in tables]
    merged = merge_postings([(built(table), each) for table, each in zip(tables, kept, strict=True)])
    assert_holds(merged, np.hstack([table[:, each] for table, each in zip(tables, kept, strict=True)]))
