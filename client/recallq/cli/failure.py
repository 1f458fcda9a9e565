"""How a command fails: a message on standard error, and an exit code that a script can act on."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum

from pydantic_core import ValidationError

from recallq.cli.terminal import safe
from recallq.errors import NotConnectedError, ProblemError, RecallqError

EXIT_CODES = "Exit codes: 0 done, 1 failed, 2 bad input, 3 no service, 4 not allowed, 5 not found, 130 interrupted."


class Exit(IntEnum):
    FAILED = 1
    BAD_INPUT = 2
    NO_SERVICE = 3
    NOT_ALLOWED = 4
    NOT_FOUND = 5


_BY_STATUS = {
    400: Exit.BAD_INPUT,
    401: Exit.NOT_ALLOWED,
    403: Exit.NOT_ALLOWED,
    404: Exit.NOT_FOUND,
    413: Exit.BAD_INPUT,
    415: Exit.BAD_INPUT,
    422: Exit.BAD_INPUT,
}
_ADVICE = {
    "brain_not_found": "`recallq brain list` shows the brains, and `recallq add PATH` fills a new one.",
    "scope_required": "Here that is a flag, such as `--user-id ID` or `--for-all user_id`.",
    "unauthorized": "Here the token comes from RECALLQ_TOKEN, else `recallq login`, else `recallq up`.",
}
"""Hints for the command line. The service's own messages are written for callers that use HTTP."""


class Failure(RecallqError):
    """Ends a command. The message says what happened and what to do."""

    def __init__(self, message: str, exit: Exit = Exit.FAILED) -> None:
        super().__init__(message)
        self.exit = exit


def _explain(error: Exception) -> tuple[str, Exit]:
    match error:
        case Failure():
            return str(error), error.exit
        case NotConnectedError():
            return str(error), Exit.NO_SERVICE
        case ProblemError():
            advice = f"\n{_ADVICE[error.code]}" if error.code in _ADVICE else ""
            return f"{error} [{error.code}]{advice}", _BY_STATUS.get(error.status, Exit.FAILED)
        case ValidationError():
            first = error.errors()[0]
            field = ".".join(str(part) for part in first["loc"]) or error.title
            return f"{field}: {first['msg'].removeprefix('Value error, ')}", Exit.BAD_INPUT
        case OSError(filename=str(path)):
            return f"{path}: {error.strerror}", Exit.FAILED
        case _:
            return str(error), Exit.FAILED


@contextmanager
def reported() -> Iterator[None]:
    """Turn the errors that a user can mend into a message and an exit. Any other is a bug, and keeps its traceback."""
    try:
        yield
    except (RecallqError, ValidationError, OSError) as error:
        message, code = _explain(error)
        print(f"Error: {safe(message)}", file=sys.stderr)
        sys.exit(code)
