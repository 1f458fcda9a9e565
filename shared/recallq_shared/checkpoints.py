"""Stopping work that is past its deadline, cancelled or erased. Python cannot stop a thread, so long loops ask."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_check: ContextVar[Callable[[], object]] = ContextVar("check", default=lambda: None)


def checkpoint() -> None:
    """Raise if the stage or step that this thread runs must stop. It does no I/O, so call it in any long loop."""
    _check.get()()


@contextmanager
def checking(check: Callable[[], object]) -> Iterator[None]:
    """Within this, `checkpoint` calls `check`, which raises to stop the work."""
    token = _check.set(check)
    try:
        yield
    finally:
        _check.reset(token)
