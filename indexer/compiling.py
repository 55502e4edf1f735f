"""Hand a kernel to numba."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import intrinsic

__all__ = ["dispatcher", "intrinsic"]


class _Cache(FunctionCache):
    """Numba readies its whole compiler before it loads compiled code, which takes half a second."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with suppress(OSError):
            return self._load_overload(sig, target_context)


def dispatcher(function: Callable[..., Any], **options: Any) -> Any:
    compiled: Any = njit(nogil=True, **options)(function)
    compiled._cache = _Cache(function)
    return compiled
