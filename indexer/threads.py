"""One pool of threads for kernels and searches, which release the GIL, shared by all requests."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

from loky import cpu_count

from indexer.turns import pace

T = TypeVar("T")
R = TypeVar("R")

CORES: int = cpu_count()  # heeds a container's quota
_POOL = ThreadPoolExecutor(CORES, thread_name_prefix="kernel")


def side_by_side(steps: Sequence[Callable[[], object]]) -> None:
    map_in_threads(lambda step: step(), steps)


def one_ahead(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Like `map`, but another thread works out the next result while the caller uses this one."""
    with ThreadPoolExecutor(1, thread_name_prefix="ahead") as helper:
        waiting = None
        for item in items:
            pace()  # only here, or the helper would take a turn while a slow client keeps the caller waiting
            ready, waiting = waiting, helper.submit(function, item)
            if ready:
                yield ready.result()
        if waiting:
            yield waiting.result()


def map_in_threads(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    waiting = iter(range(len(items)))
    results: dict[int, R] = {}

    def work() -> None:
        for number in waiting:
            pace()
            results[number] = function(items[number])

    # The caller works too, so a small job never queues behind another request's large one.
    helpers = [_POOL.submit(copy_context().run, work) for _ in range(min(CORES, len(items)) - 1)]
    try:
        work()
    finally:
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    return [results[number] for number in range(len(items))]
