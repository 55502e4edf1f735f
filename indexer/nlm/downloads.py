"""Wait on the network in threads, while the caller indexes, reports progress and can be cancelled."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TypeVar

from indexer.nlm.archive import Archive, Listed

FILES_AHEAD = 3  # also the most connections open to NLM
_TICK_SECONDS = 0.25

T = TypeVar("T")


def download_ahead(
    archive: Archive, files: Iterable[Listed], folder: Path, tick: Callable[[], None]
) -> Iterator[Path]:
    """The checked files in order, the next few downloading while the caller works on one."""
    started = (_start(partial(archive.obtain, file, folder)) for file in files)
    ahead = deque(islice(started, FILES_AHEAD))
    while ahead:
        path = _finish(ahead.popleft(), tick)
        ahead.extend(islice(started, 1))
        yield path


def ticking(work: Callable[[], T], tick: Callable[[], None]) -> T:
    """Do `work`, calling `tick` meanwhile. If `tick` raises, the caller must close what `work` is using."""
    return _finish(_start(work), tick)


def _start(work: Callable[[], T]) -> Future[T]:
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    # Not an executor, whose threads would hold up Ctrl-C until a stalled connection timed out.
    threading.Thread(target=run, name="download", daemon=True).start()
    return future


def _finish(future: Future[T], tick: Callable[[], None]) -> T:
    tick()
    while not wait([future], _TICK_SECONDS).done:
        tick()
    return future.result()
