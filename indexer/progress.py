"""How long work reports its progress, and learns that it should stop."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Protocol

from indexer.errors import UserError


class Cancelled(UserError):
    """The user stopped the work. Raised from inside `Progress.update`."""

    def __init__(self, message: str = "Cancelled.") -> None:
        super().__init__(message)


class Progress(Protocol):
    """A progress bar, a background job or anything else that watches long work."""

    def update(self, done: float, total: float | None = None, note: str = "") -> None:
        """Report `done` steps of `total` (None if unknown). May raise `Cancelled`."""


class NoProgress:
    """For work that nobody watches: `progress = progress or NoProgress()`."""

    def update(self, done: float, total: float | None = None, note: str = "") -> None:
        pass


Work = Callable[[Progress], None]
# Runs long work that a request turns out to need, under a title. The command line shows a bar, and the server
# starts a job.
supervisor: ContextVar[Callable[[str, Work], None]] = ContextVar(
    "supervisor", default=lambda _, work: work(NoProgress())
)
