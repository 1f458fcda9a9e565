"""Decorators that make one definition a plain method of `Client` and an awaitable one of `AsyncClient`."""

import functools
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from typing import Any, Concatenate, Generic, ParamSpec, Protocol, TypeVar, overload

from recallq.exchange import Steps
from recallq.scoping import gathered
from recallq.wire.base import Page

P = ParamSpec("P")
T = TypeVar("T")


class Pages(Protocol[T]):
    def __call__(self, after: str | None, /) -> Steps[Page[T]]:
        """Fetch the page after a cursor."""


class _Blocking(Protocol):
    """How a type checker tells `Client` from `AsyncClient`, which import this module and so cannot be named here."""

    def close(self) -> None: ...


class _Awaiting(Protocol):
    async def aclose(self) -> None: ...


def _bind(define: Callable[..., Any], client: Any, runner: str) -> Any:
    if client is None:
        return define
    bound = define.__get__(client)

    @functools.wraps(bound)
    def method(*args: Any, **kwargs: Any) -> Any:
        return getattr(client, runner)(bound(*args, **gathered(define, kwargs)))

    return method


class call(Generic[P, T]):
    """A method that gives one answer."""

    def __init__(self, define: Callable[Concatenate[Any, P], Steps[T]]) -> None:
        self._define = define

    @overload
    def __get__(self, client: _Blocking, owner: object) -> Callable[P, T]: ...
    @overload
    def __get__(self, client: _Awaiting, owner: object) -> Callable[P, Coroutine[Any, Any, T]]: ...
    def __get__(self, client: object, owner: object) -> Any:
        return _bind(self._define, client, "_run")


class listing(Generic[P, T]):
    """A method that goes through a list, fetching each page when it is reached."""

    def __init__(self, define: Callable[Concatenate[Any, P], Pages[T]]) -> None:
        self._define = define

    @overload
    def __get__(self, client: _Blocking, owner: object) -> Callable[P, Iterator[T]]: ...
    @overload
    def __get__(self, client: _Awaiting, owner: object) -> Callable[P, AsyncIterator[T]]: ...
    def __get__(self, client: object, owner: object) -> Any:
        return _bind(self._define, client, "_iterate")
