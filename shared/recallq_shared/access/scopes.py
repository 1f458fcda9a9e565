"""Operations on scopes: narrowing one by another, and deciding who may change what."""

import hashlib
import json
from collections.abc import Iterable

from recallq.wire.scope import Scope
from recallq_shared.problems import ProblemError

NamedScope = dict[str, str | list[str]]
"""A scope as it is stored: only the dimensions that it names."""

SINGLE = ("project", "user_id", "agent_id", "session_id", "environment")
LISTS = ("repositories", "areas")


def named(scope: Scope | None) -> NamedScope:
    return {name: value for name in SINGLE + LISTS if (value := getattr(scope, name, None))}


def user_digest(user_id: object) -> str | None:
    """Stands for a user wherever their recalls must be found again and their ID must not be kept."""
    return hashlib.blake2b(str(user_id).encode(), digest_size=12).hexdigest() if user_id else None


def _inside(value: str | list[str], bound: str | list[str]) -> bool:
    return set(value) <= set(bound) if isinstance(bound, list) else value == bound


def narrow(bound: NamedScope, asked: NamedScope, *, by: str = "token", field: str = "scope") -> NamedScope:
    """The requested scope combined with `bound`. Raises if the request reaches outside the bound."""
    for name, value in asked.items():
        if name in bound and not _inside(value, bound[name]):
            detail = f"This {by} is held to another `{name}`. Leave `{name}` out, or use another {by}."
            raise ProblemError(403, "scope_conflict", detail, field=f"{field}.{name}")
    return bound | asked


def belongs_to(scope: NamedScope, pin: NamedScope) -> bool:
    """Whether `scope` lies inside the pin in every pinned dimension. A pinned token may change only such things."""
    return all(name in scope and _inside(scope[name], bound) for name, bound in pin.items())


def inherited(earlier: NamedScope, sent: NamedScope, for_all: Iterable[str]) -> NamedScope:
    """A new version keeps each dimension that it leaves out, unless `for_all` names it."""
    return {name: value for name, value in earlier.items() if name not in for_all} | sent


def in_words(scope: NamedScope) -> str:
    said = [f"{name} {json.dumps(value, ensure_ascii=False)}" for name, value in sorted(scope.items())]
    return ", ".join(said) or "no scope"


def require(required: Iterable[str], scope: NamedScope, for_all: Iterable[str], field: str = "scope") -> None:
    """Refuse a scope that leaves out a required dimension without saying so."""
    for name in required:
        if name not in scope and name not in for_all:
            detail = f'This brain requires `scope.{name}`. Give it, or send "for_all": ["{name}"] if that is meant.'
            raise ProblemError(422, "scope_required", detail, field=f"{field}.{name}")
