"""One pool of threads for kernels that release the GIL, shared by all requests."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from loky import cpu_count

T = TypeVar("T")
R = TypeVar("R")

CORES: int = cpu_count()  # heeds a container's quota
_POOL = ThreadPoolExecutor(CORES, thread_name_prefix="kernel")


def map_in_threads(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """`function` must not call this in its turn: it would wait for its own pool."""
    return list(_POOL.map(function, items)) if len(items) > 1 else [function(item) for item in items]
