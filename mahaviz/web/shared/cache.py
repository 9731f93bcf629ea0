"""Results of the slow stages, kept in memory up to a number of bytes."""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any, TypeVar, cast

from cachetools import LRUCache

T = TypeVar("T")

# What any entry is charged on top of its arrays, so that many tiny ones are bounded too.
_OVERHEAD = 50_000
# One table and its fit must stay together whatever their size, or each request would redo both.
_LARGEST_SHARE = 0.45


class Cache:
    """Least recently used entries go first. Keys are tuples that start with their table's key."""

    def __init__(self, max_bytes: int) -> None:
        self._entries: LRUCache[tuple[Hashable, ...], tuple[Any, int]] = LRUCache(
            max_bytes, getsizeof=lambda entry: entry[1]
        )
        self._lock = Lock()

    @property
    def nbytes(self) -> int:
        return int(self._entries.currsize)

    def __contains__(self, key: tuple[Hashable, ...]) -> bool:
        with self._lock:
            return key in self._entries

    def get(self, key: tuple[Hashable, ...], make: Callable[[], T], size: Callable[[T], int]) -> T:
        """The entry for `key`, made outside the lock if it is not there."""
        with self._lock:
            entry = self._entries.get(key)
        if entry is not None:
            return cast(T, entry[0])
        value = make()
        charge = min(size(value) + _OVERHEAD, int(_LARGEST_SHARE * self._entries.maxsize))
        with self._lock:
            return cast(T, self._entries.setdefault(key, (value, charge))[0])

    def forget(self, table: Hashable) -> None:
        """Drop everything that was computed from one table."""
        with self._lock:
            for key in [key for key in self._entries if key[0] == table]:
                del self._entries[key]
