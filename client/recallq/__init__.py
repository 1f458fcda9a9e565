"""The Python client for recallq. The models that it sends and returns are in `recallq.wire`."""

from typing import TYPE_CHECKING

from recallq.errors import NotConnectedError, ProblemError, RecallqError, WaitTimeoutError

if TYPE_CHECKING:
    from recallq.client import AsyncClient, Client

__all__ = ["AsyncClient", "Client", "NotConnectedError", "ProblemError", "RecallqError", "WaitTimeoutError"]


def __getattr__(name: str) -> object:
    # The servers and the command line import this package too, and should not wait for httpx.
    if name in ("AsyncClient", "Client"):
        from recallq import client

        return getattr(client, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
