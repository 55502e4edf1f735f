"""A cache that is bounded in bytes, and drops what was used least recently."""

import sys
import threading
from collections.abc import Callable, Hashable
from itertools import islice
from typing import Any, TypeVar

T = TypeVar("T")

_LEAST_ENTRY_SHARE = 1 / 8_192  # of the budget, since Tantivy's objects cannot be weighed
_SAMPLED_ITEMS = 8
_DEEPEST = 4


class Memo:
    def __init__(self, budget: int) -> None:
        self.budget = budget
        self._entries: dict[Hashable, tuple[Any, int]] = {}
        self._held = 0
        self._lock = threading.Lock()

    def known(self, key: Hashable) -> Any:
        entry = self._entries.get(key)
        return entry and self.get(key, lambda: entry[0])

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        """A dictionary is weighed again at each use, because its callers fill it."""
        with self._lock:
            entry = self._entries.get(key)
        value, size = entry or (compute(), 0)
        if not entry or isinstance(value, dict):
            size = max(weigh(value), int(self.budget * _LEAST_ENTRY_SHARE))
        with self._lock:
            value, earlier_size = self._entries.pop(key, (value, 0))
            self._held -= earlier_size
            if size <= self.budget:
                self._entries[key] = value, size
                self._held += size
            while self._held > self.budget:
                self._held -= self._entries.pop(next(iter(self._entries)))[1]
        return value


def weigh(value: Any, depth: int = _DEEPEST) -> int:
    """Roughly the bytes that `value` holds. A few items stand for all of a large collection."""
    if isinstance(size := getattr(value, "nbytes", None), int):
        return size
    size = sys.getsizeof(value)
    if not depth:
        return size
    if isinstance(value, dict | list | tuple | set | frozenset):
        # Each is copied in one step, since another thread may be adding to the collection.
        sample = list(islice(value, _SAMPLED_ITEMS))
        inner = list(islice(value.values(), _SAMPLED_ITEMS)) if isinstance(value, dict) else []
        return size + sum(weigh(item, depth - 1) for item in sample + inner) * len(value) // (
            len(sample) or 1
        )
    return size + sum(weigh(item, depth - 1) for item in list(getattr(value, "__dict__", {}).values()))
