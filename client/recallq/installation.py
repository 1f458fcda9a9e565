"""This package comes in two distributions: `recallq`, with the servers, and `recallq-client`, without them."""

from collections.abc import Iterator
from contextlib import contextmanager

from recallq.errors import RecallqError

_FROM_GIT = "'recallq-client[{extra}] @ git+URL#subdirectory=client'"


class NotInstalledError(RecallqError, ImportError):
    """Something was asked for that this installation leaves out."""


def installed_version() -> str:
    from importlib.metadata import PackageNotFoundError, version

    try:
        return version("recallq")
    except PackageNotFoundError:
        return version("recallq-client")


@contextmanager
def needing_extra(extra: str, purpose: str) -> Iterator[None]:
    """Say what to install if the code inside imports a package that comes with one of the client's extras."""
    try:
        yield
    except ModuleNotFoundError as error:
        if error.name == "recallq_deploy":
            raise NotInstalledError(
                "This command runs or examines the servers, and recallq-client does not contain them. Install the "
                "whole of recallq in its place: `pip uninstall recallq-client`, then `pip install .` at the root of "
                "a checkout, or `pip install git+URL`."
            ) from error
        raise NotInstalledError(
            f"{purpose} needs `{error.name}`, which is not installed. Add the `{extra}` extra: "
            f"`pip install './client[{extra}]'` in a checkout, or `pip install {_FROM_GIT.format(extra=extra)}`."
        ) from error
