"""Work with files that another program has open. Windows will not replace or remove those, and readers and
virus scanners open ours at any moment."""

import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from indexer.errors import IndexWriteError

T = TypeVar("T")
_PAUSES = [0.01 * 1.25**n for n in range(24)] if sys.platform == "win32" else []  # 8 s in all


def patiently(action: Callable[[], T]) -> T:
    """On Windows, try again for some seconds when a file is refused."""
    for pause in _PAUSES:
        with suppress(PermissionError, IndexWriteError):
            return action()
        time.sleep(pause)
    return action()


def discard(path: Path) -> None:
    """Remove a file if that is possible now. It is for files that a later clean-up comes back to."""
    with suppress(OSError):
        path.unlink()
