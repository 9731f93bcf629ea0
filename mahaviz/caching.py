"""A property that is computed once for each instance."""

from collections.abc import Callable
from typing import Any, Generic, Self, TypeVar, overload

T = TypeVar("T")


class cached_property(Generic[T]):
    """As in `functools`, whose version in Python 3.11 shares one lock among all instances.

    There, one visitor's slow value would hold up every other visitor's. Here, two threads that ask
    at once both compute it.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    @overload
    def __get__(self, instance: None, owner: type) -> Self: ...

    @overload
    def __get__(self, instance: object, owner: type) -> T: ...

    def __get__(self, instance: object, owner: type) -> Self | T:
        if instance is None:
            return self
        value: T = self._compute(instance)
        vars(instance)[self._compute.__name__] = value
        return value
