"""How long work reports its progress, and learns that it should stop."""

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
