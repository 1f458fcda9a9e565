"""Stopping work that is past its deadline, cancelled or erased. Python cannot stop a thread, so long loops ask."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_checks: ContextVar[tuple[Callable[[], object], ...]] = ContextVar("checks", default=())


def checkpoint() -> None:
    """Raise if the stage or step that this thread runs must stop. It is cheap, so call it in any long loop."""
    for check in _checks.get():
        check()


@contextmanager
def checking(check: Callable[[], object]) -> Iterator[None]:
    """Within this, `checkpoint` also calls `check`, which raises to stop the work."""
    token = _checks.set((*_checks.get(), check))
    try:
        yield
    finally:
        _checks.reset(token)


def once_a_second(check: Callable[[], object]) -> Callable[[], None]:
    """For a check that asks the database. Work that ends within a second never asks."""
    due = time.monotonic() + 1

    def check_if_due() -> None:
        nonlocal due
        if time.monotonic() >= due:
            check()
            due = time.monotonic() + 1

    return check_if_due
