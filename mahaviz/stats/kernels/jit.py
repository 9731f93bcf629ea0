"""How kernels are compiled, and how their work is shared among threads."""

import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from mahaviz.spec.limits import environment_number

P = ParamSpec("P")
T = TypeVar("T")

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_VERSION = zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Loads a kernel without first loading numba's compiler, which takes a quarter of a second.

    No kernel may call BLAS or LAPACK, whose addresses only the compiler registers.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def kernel(function: Callable[P, T]) -> Callable[P, T]:
    """Compile on first use, and cache on disk: beside the source, else in the user's cache."""
    # numba notices a change only in a kernel's own file, but kernels call across files.
    function.__qualname__ += f"_{_VERSION:x}"
    compiled: Any = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # neither folder is writable
        compiled._cache = _QuickCache(function)
    return cast(Callable[P, T], compiled)


def inner(function: Callable[P, T]) -> Callable[P, T]:
    """A kernel that only other kernels call. It allocates nothing, so it counts no references."""
    compiled = numba.njit(no_cpython_wrapper=True, _nrt=False, **_OPTIONS)(function)
    return cast(Callable[P, T], compiled)


def in_parts(work: Callable[[slice], T], total: int, size: int) -> list[T]:
    """`work` on each run of `size` items, in order. MAHAVIZ_THREADS caps the threads.

    The parts never depend on the number of threads, so neither does any rounding.
    """
    if total <= size:
        return [work(slice(0, total))]
    parts = [slice(start, start + size) for start in range(0, total, size)]
    threads = environment_number("threads", min(8, numba.config.NUMBA_DEFAULT_NUM_THREADS))
    if threads == 1:
        return [work(part) for part in parts]
    # A pool that lives for one call leaves no thread behind for a fork to lose.
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, parts))
