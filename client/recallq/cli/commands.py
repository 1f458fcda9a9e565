"""Options that many commands take together, declared once. It is to commands what FastAPI's `Depends` is to routes."""

import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from functools import wraps
from typing import Any, get_args

import typer


class MadeBy:
    """A parameter `Annotated[T, MadeBy(make)]` stands for the options that `make` takes, or for `only` some of them.

    The command gets what `make` returns. If that is a context manager, it is open while the command runs.
    """

    def __init__(self, make: Callable[..., object], *only: str) -> None:
        self.make = make
        self.options = {name: p for name, p in inspect.signature(make).parameters.items() if not only or name in only}


class Commands(typer.Typer):
    """A group of commands that may have `MadeBy` parameters."""

    def command(self, *args: Any, **kwargs: Any) -> Callable[[Any], Any]:
        register = super().command(*args, **kwargs)
        return lambda command: register(_with_options(command))


def _with_options(command: Callable[..., None]) -> Callable[..., None]:
    parameters = inspect.signature(command).parameters
    makers = {name: m for name, p in parameters.items() for m in get_args(p.annotation) if isinstance(m, MadeBy)}
    own = {name: p for name, p in parameters.items() if name not in makers}

    @wraps(command)
    def run(**given: object) -> None:
        arguments = {name: given[name] for name in own}
        with ExitStack() as opened:
            for name, maker in makers.items():
                made = maker.make(**{option: given[option] for option in maker.options})
                arguments[name] = opened.enter_context(made) if isinstance(made, AbstractContextManager) else made
            command(**arguments)

    # Typer reads a command's options from these two.
    options = own | {name: p for maker in makers.values() for name, p in maker.options.items()}
    run.__signature__ = inspect.Signature(list(options.values()))  # type: ignore[attr-defined]
    run.__annotations__ = {name: p.annotation for name, p in options.items()}
    return run
