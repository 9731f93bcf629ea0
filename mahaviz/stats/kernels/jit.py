"""How kernels are compiled, and how their work is shared among threads."""

import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import ParamSpec, TypeVar, cast

import numba

from mahaviz.spec.limits import environment_number

P = ParamSpec("P")
T = TypeVar("T")

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_VERSION = zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))


def kernel(function: Callable[P, T]) -> Callable[P, T]:
    """Compile on first use, and cache on disk: beside the source, else in the user's cache."""
    # numba notices a change only in a kernel's own file, but kernels call across files.
    function.__qualname__ += f"_{_VERSION:x}"
    try:
        compiled = numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # neither folder is writable
        compiled = numba.njit(**_OPTIONS)(function)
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
