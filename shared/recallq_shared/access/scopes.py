"""Operations on scopes: narrowing one by another, and deciding who may change what."""

import hashlib
import json
from collections.abc import Collection, Iterable

from recallq.wire.scope import Scope
from recallq_shared.problems import ProblemError
from recallq_shared.storage.brains import BrainState

NamedScope = dict[str, str | list[str]]
"""A scope as it is stored: only the dimensions that it names."""

SINGLE = ("project", "user_id", "agent_id", "session_id", "environment")
LISTS = ("repositories", "areas")
NOBODY = ""
"""The `user_id` of a caller who names no user. No real ID is blank, so they see only what has no user."""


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
    return {name: value for name, value in bound.items() if value != NOBODY} | asked


def or_nobody(scope: NamedScope) -> NamedScope:
    """For a reader: with no user named, this scope sees no user's items."""
    return {"user_id": NOBODY} | scope


def belongs_to(scope: NamedScope, pin: NamedScope) -> bool:
    """Whether `scope` lies inside the pin in every pinned dimension. A pinned token may change only such things."""
    return all(_inside(scope[name], bound) if name in scope else bound == NOBODY for name, bound in pin.items())


def inherited(earlier: NamedScope, sent: NamedScope, for_all: Iterable[str]) -> NamedScope:
    """A new version keeps each dimension that it leaves out, unless `for_all` names it."""
    return {name: value for name, value in earlier.items() if name not in for_all} | sent


def in_words(scope: NamedScope) -> str:
    said = [f"{name} {json.dumps(value, ensure_ascii=False)}" for name, value in sorted(scope.items())]
    return ", ".join(said) or "no scope"


def require(required: Iterable[str], scope: NamedScope, for_all: Collection[str], field: str = "scope") -> None:
    """Refuse a scope that leaves out a required dimension without saying so."""
    for name in required:
        if name not in scope and name not in for_all:
            detail = f"This brain requires `{name}`. Give it, or name it in `for_all` if all are meant."
            raise ProblemError(422, "scope_required", detail, field=f"{field}.{name}".lstrip("."))


def require_of_write(brain: BrainState, scope: NamedScope, for_all: Collection[str], field: str = "scope") -> None:
    """As `require`. Where users keep their items, a write with no user would be shown to them all, and must say so."""
    require(brain.require_scope, scope, for_all, field)
    if brain.has_users and "user_id" not in scope and "user_id" not in for_all:
        detail = (
            "This brain holds users' items, and this write names no user. Give its `user_id`, or name `user_id` in"
            " `for_all` to show it to everybody."
        )
        raise ProblemError(422, "scope_required", detail, field=f"{field}.user_id")
