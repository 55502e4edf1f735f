"""Feature counts over all of a snapshot's live records, or over some of them."""

import threading
from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from indexer.features import FeatureType, Keys, Stream, key_types, union_keys
from indexer.snapshot.segment import Segment
from indexer.stores.stream import Bits, count_features, unpack_bits
from indexer.stores.stream_rows import count_common
from indexer.threads import map_in_threads

_VOCABULARY_SAMPLE = 1_000_000


class Census:
    def __init__(self, segments: Sequence[Segment], stream: Stream, counted: list[Bits] | None) -> None:
        self._streams = [segment.files.stream(stream) for segment in segments]
        self._bits = counted or [segment.live_bits for segment in segments]
        if counted is None:
            self._sizes = [segment.live_count for segment in segments]
            self._common = [segment.live_counts(stream) for segment in segments]
        else:
            self._sizes = [int(np.bitwise_count(bits).sum()) for bits in self._bits]
            self._common = map_in_threads(self._count_common, range(len(self._streams)))
        self.size = sum(self._sizes)

    def frequencies(self, keys: Keys) -> NDArray[np.int64]:
        keys = np.array(keys, np.uint64)
        total, lock = np.zeros(len(keys), np.int64), threading.Lock()

        def add(number: int) -> None:
            counts = self._count(number, keys)
            with lock:
                np.add(total, counts, out=total)

        map_in_threads(add, [number for number, size in enumerate(self._sizes) if size])
        return total

    def frequent_keys(self, share: float) -> Keys:
        """Every feature that this share of the records have, and some more. Sorted.

        Such a feature must reach that share in at least one segment.
        """

        def frequent(number: int) -> Keys:
            segment, fewest = self._streams[number], max(1, share * self._sizes[number])
            if len(segment.common_keys) == len(segment.keys) or segment.common_counts[-1] < fewest:
                return segment.common_keys[self._common[number] >= fewest]
            return segment.keys[self._count(number, segment.keys.copy()) >= fewest]

        found = map_in_threads(frequent, [number for number, size in enumerate(self._sizes) if size])
        return union_keys(*found)

    def vocabulary_size(self, types: Collection[FeatureType], fewest: int) -> tuple[int, bool]:
        """How many features at least `fewest` records have, and whether that number is exact.

        Keys are hashes, so in a large snapshot the lowest of them are a fair sample.
        """
        scale = 1 + sum(len(segment.keys) for segment in self._streams) // _VOCABULARY_SAMPLE
        highest = np.uint64((2**64 - 1) // scale)
        keys = union_keys(*(s.keys[: np.searchsorted(s.keys, highest, "right")] for s in self._streams))
        keys = keys[np.isin(key_types(keys), list(types))]
        return int((self.frequencies(keys) >= fewest).sum()) * scale, scale == 1

    def _count(self, number: int, keys: Keys) -> NDArray[np.int32]:
        return count_features(self._streams[number], keys, self._bits[number], self._common[number])

    def _count_common(self, number: int) -> NDArray[np.int32]:
        segment = self._streams[number]
        return count_common(segment, np.flatnonzero(unpack_bits(self._bits[number], segment.rows)))
