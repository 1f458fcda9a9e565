"""A client that is held to one scope. Every integration makes its calls through it."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal, TypeAlias, cast

from recallq.arguments import Fields, Narrowing, RecallArguments
from recallq.calls.turns import as_query, go_on_after
from recallq.client import Client
from recallq.errors import ProblemError, RecallqError
from recallq.wire.results import Item, Result
from recallq.wire.scope import Scope

ScopeArgument: TypeAlias = Scope | Fields | Literal["unscoped"]
_ADVICE = 'Say whose memory this is, as in scope={"user_id": "u1"}, or pass scope="unscoped" if it is everybody\'s.'
_QUALIFICATIONS = {"claim", "witness", "historical", "standing", "profile", "truncated"}


class Scoped:
    def __init__(self, client: Client, scope: ScopeArgument, options: Fields | None = None) -> None:
        if not isinstance(client, Client):
            raise TypeError("Pass a `recallq.Client`. The framework's async methods run it in a thread.")
        self.client, self._scope, self._options = client, _named(scope), _without_scope(options or {})

    @property
    def narrowing(self) -> Narrowing:
        """For calls by ID and listings. A scope with no user reaches no user's sources."""
        return cast(Narrowing, {**self._scope, "for_all": self.labels["for_all"], "unowned": True})

    @property
    def labels(self) -> dict[str, Any]:
        return {"scope": self._scope, "for_all": self._options.get("for_all", [])}

    def source_id(self, kind: str, name: str) -> str:
        """IDs are unique in a brain, but two users may each have a session "1". So each scope gets IDs of its own."""
        digest = hashlib.blake2b(json.dumps(self._scope, sort_keys=True).encode(), digest_size=10).hexdigest()
        return f"{kind}/{digest}/{name}"

    def recall(self, query: str, defaults: Fields | None = None, /, **options: Any) -> Result | None:
        """None for a blank query, or after a failure that need not end the turn.

        `options` go before the constructor's, and those before `defaults`.
        """
        merged = {**(defaults or {}), **self._options, **_without_scope(options), "scope": self._scope}
        try:
            return self.client.recall(asked, **cast(RecallArguments, merged)) if (asked := as_query(query)) else None
        except RecallqError as error:
            go_on_after(error)
            return None


def _named(scope: ScopeArgument) -> dict[str, Any]:
    """An empty scope, or a dimension that is None, is taken for a mistake as soon as the object is made."""
    if scope == "unscoped":
        return {}
    given = scope.model_dump(exclude_unset=True) if isinstance(scope, Scope) else scope
    if not isinstance(given, Mapping) or not given:
        raise ValueError(f"`scope` names nobody. {_ADVICE}")
    if empty := [name for name, value in given.items() if not value]:
        raise ValueError(f"`scope` has no value for `{empty[0]}`. {_ADVICE}")
    return Scope.model_validate(given).model_dump(exclude_defaults=True)


def _without_scope(options: Fields) -> dict[str, Any]:
    if options.keys() & {"scope", *Scope.model_fields}:
        raise ValueError("`scope` is set once, in the constructor. Make another object for another scope.")
    return dict(options)


def metadata_of(item: Item, result: Result) -> dict[str, Any]:
    """An item's attribution, as the flat metadata of a framework's document."""
    source = item.source.model_dump(mode="json", exclude_none=True)
    own = source.pop("metadata", {})
    qualified = item.model_dump(mode="json", include=_QUALIFICATIONS, exclude_defaults=True)
    found = {"source": source.pop("id"), "kind": item.kind, "channels": item.channels, "status": result.status}
    return {**own, **source, **qualified, **found}


@contextmanager
def unless_missing() -> Iterator[None]:
    """Frameworks take a source that is not there for an empty one. A missing brain is still an error."""
    try:
        yield
    except ProblemError as error:
        if error.code not in ("source_not_found", "message_not_found"):
            raise
