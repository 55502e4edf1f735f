"""Kernels: functions that numba compiles, keeps on the disk, and runs without the GIL.

Importing numba takes longer than many commands do, so it waits for the first call.
"""

from collections.abc import Callable
from functools import cached_property, update_wrapper
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])


class _Deferred:
    def __init__(self, function: Callable[..., Any], maker: str, **options: str) -> None:
        update_wrapper(self, function)
        self._function, self._maker, self._options = function, maker, options

    def __call__(self, *arguments: Any) -> Any:
        return self.compiled(*arguments)

    @cached_property
    def compiled(self) -> Any:
        from indexer import compiling

        names = self._function.__globals__
        for name in self._function.__code__.co_names:  # numba must find its own objects under these
            if isinstance(called := names.get(name), _Deferred):
                names[name] = called.compiled
        return getattr(compiling, self._maker)(self._function, **self._options)


def kernel(function: F) -> F:
    return cast(F, _Deferred(function, "dispatcher"))


def inline_kernel(function: F) -> F:
    return cast(F, _Deferred(function, "dispatcher", inline="always"))


def intrinsic(function: Callable[..., Any]) -> Any:
    """`function` gives numba a signature, and a function that emits the instructions."""
    return _Deferred(function, "intrinsic")
