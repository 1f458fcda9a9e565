"""One spelling of scope for every method: `user_id="ana"` and `scope={"user_id": "ana"}` are the same."""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any, get_args

from recallq.arguments import Dimensions
from recallq.errors import ProblemError
from recallq.wire.base import Problem
from recallq.wire.scope import NOT_NULL, Scope


def gathered(method: Callable[..., Any], keywords: dict[str, Any]) -> dict[str, Any]:
    """A call's keyword arguments, with each dimension moved into `scope`."""
    if not (loose := keywords.keys() & _dimensions_of(method)):
        return keywords
    scope = named(keywords.get("scope", {}))
    for name in loose:
        if scope.setdefault(name, keywords[name]) != keywords[name]:
            raise _invalid(f"`{name}` is given twice, with two values: by itself and in `scope`.")
    return {name: value for name, value in keywords.items() if name not in loose} | {"scope": scope}


def flattened(params: Mapping[str, Any]) -> dict[str, Any]:
    """Query parameters, with `scope` as its dimensions. A null that was dropped from the URL would widen the call."""
    flat = {**params, **named(params.get("scope", {})), "scope": None}
    for name in Scope.model_fields:
        if flat.get(name, "") is None:
            raise _invalid(f"`{name}` {NOT_NULL}.")
    return {name: value for name, value in flat.items() if value is not None}


def named(scope: object) -> dict[str, Any]:
    """The dimensions that a scope names."""
    if isinstance(scope, Scope):
        return scope.model_dump(exclude_defaults=True)
    if not isinstance(scope, Mapping) or scope.keys() - Scope.model_fields.keys():
        raise _invalid(f"`scope` must be a mapping with no other keys than {', '.join(Scope.model_fields)}.")
    return dict(scope)


@functools.cache
def _dimensions_of(method: Callable[..., Any]) -> frozenset[str]:
    """The dimensions that the method takes for its scope: none, unless the type of its `**keywords` has them all."""
    signature, dimensions = inspect.getfullargspec(method), Dimensions.__optional_keys__
    if signature.varkw and dimensions <= get_args(signature.annotations[signature.varkw])[0].__optional_keys__:
        return dimensions - set(signature.args)
    return frozenset()


def _invalid(detail: str) -> ProblemError:
    return ProblemError(Problem(title="Unprocessable Entity", status=422, code="invalid", detail=detail))
