"""Records that say whose they are. Each scope gets a source of its own, so that no user is shown another's."""

import re
from collections.abc import Iterable
from typing import Any, TypeVar

from recallq.wire.scope import Scope
from recallq.wire.sources import Source
from recallq_workers.readers.chats import Record
from recallq_workers.readers.file import File, Refusal

T = TypeVar("T")
_USER_KEY = re.compile(r"\s*user[ _-]?id\s*", re.IGNORECASE)


def is_user_key(key: str) -> bool:
    return _USER_KEY.fullmatch(key) is not None


def scope_of(record: Record, place: str) -> Scope:
    """Its `scope` and its `user_id`. A `scope` that is not an object, such as OAuth's, means something else."""
    stated = record.get("scope")
    scope: dict[str, Any] = dict(stated) if isinstance(stated, dict) and stated.keys() & Scope.model_fields else {}
    for value in (record[key] for key in record if is_user_key(key)):
        user = str(value).strip() if isinstance(value, str | int) else value
        if user and scope.setdefault("user_id", user) != user:
            raise Refusal("broken_file", f"{place} names two users; keep one `user_id`")
    return Scope.model_validate(scope)


def by_scope(records: Iterable[tuple[Scope, T]]) -> list[tuple[Scope, list[T]]]:
    groups: dict[str, tuple[Scope, list[T]]] = {}
    for scope, record in records:
        groups.setdefault(scope.model_dump_json(), (scope, []))[1].append(record)
    return list(groups.values())


def within(file: File, source: Source, scope: Scope) -> Source:
    """The source with this scope, and an ID that stays the same wherever in the file its records stand."""
    named = scope.model_dump(exclude_defaults=True)
    if not named:
        return source
    file.warn("its records name a user or a scope, and each was stored within its own")
    label = "&".join(f"{name}={'+'.join(value) if isinstance(value, list) else value}" for name, value in named.items())
    return Source.model_validate(dict(source) | {"id": f"{file.name}#{label}", "scope": scope})
