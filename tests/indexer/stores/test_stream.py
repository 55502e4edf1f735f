"""A stream gives back the rows that went in, however its numbers are packed."""

import numpy as np
import pytest

from indexer.features import Stream
from indexer.stores.array_file import ArrayFile
from indexer.stores.record_store import offsets_of
from indexer.stores.stream import DENSE_SKIP, FeatureRows, narrowed, open_stream, widened, write_stream
from indexer.stores.stream_build import build_stream
from indexer.stores.stream_rows import count_common, gather_rows, row_lengths, with_rare_by_row


@pytest.mark.parametrize(("highest", "width"), [(2**24 - 1, 3), (2**24, 4), (2**32 - 1, 4)])
def test_numbers_take_a_fourth_byte_only_if_one_needs_it(highest, width):
    numbers = [0, 255, 256, 0xABCDEF, highest]
    packed = narrowed(np.array(numbers, np.uint32))
    assert packed.shape == (5, width)
    assert [widened(packed, at) for at in range(5)] == numbers


@pytest.mark.parametrize("stream", Stream)
def test_any_rows_come_back_with_their_features(stream, tmp_path):
    random = np.random.default_rng(0)
    vocabulary = random.integers(2**60, size=200_000, dtype=np.uint64) << np.uint64(4)
    drawn = [(len(vocabulary) ** random.random(size)).astype(int) for size in random.integers(60, size=9_000)]
    given = [np.unique(vocabulary[numbers]) for numbers in drawn]
    built = build_stream(stream, FeatureRows(offsets_of(list(map(len, given))), np.concatenate(given)))
    write_stream(tmp_path / "segment", built)
    rows = random.choice(len(given), 700)  # in no order, and some of them twice
    segment = with_rare_by_row(open_stream(ArrayFile(tmp_path / "segment")), rows)
    assert (segment.row_near == DENSE_SKIP).any() and len(segment.row_common) and len(segment.row_rare)

    offsets = offsets_of(row_lengths(segment, rows))
    keys = np.empty(offsets[-1], np.uint64)
    gather_rows(segment, rows, segment.common_keys, segment.keys, offsets[:-1], keys)
    assert [sorted(row) for row in np.split(keys, offsets[1:-1])] == [list(given[row]) for row in rows]
    counts = dict(zip(*np.unique(keys, return_counts=True), strict=True))
    assert count_common(segment, rows).tolist() == [counts.get(key, 0) for key in segment.common_keys]
