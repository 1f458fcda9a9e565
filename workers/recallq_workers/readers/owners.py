"""Records that say whose they are. Each scope gets a source of its own, so that no user is shown another's."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from recallq.wire.files import format_of
from recallq.wire.scope import Scope
from recallq.wire.sources import Source
from recallq_workers.readers.chats import Record
from recallq_workers.readers.file import File, Refusal

T = TypeVar("T")
_USER_KEY = re.compile(r"user[ _-]?id", re.IGNORECASE)
_USER_CELL = re.compile(rf"(?:^|; ){_USER_KEY.pattern}: ", re.IGNORECASE | re.MULTILINE)


def is_user_key(key: str) -> bool:
    return _USER_KEY.fullmatch(key.strip()) is not None


def scope_of(record: Record, place: str) -> Scope:
    """Its `scope` and its `user_id`. A `scope` that is not an object, such as OAuth's, means something else."""
    stated = record.get("scope")
    scope: dict[str, Any] = dict(stated) if isinstance(stated, dict) and stated.keys() & Scope.model_fields else {}
    for value in (record[key] for key in record if is_user_key(key)):
        user = str(value).strip() if isinstance(value, str | int) else value
        if user and scope.setdefault("user_id", user) != user:
            raise Refusal("broken_file", f"{place} names two users; keep one `user_id`")
    return Scope.model_validate(scope)


def doubt_about(name: str, sources: Sequence[Source]) -> str | None:
    """Why what names no user in this file may yet be some user's, so that the uploader must say that it is for all."""
    shared = [source for source in sources if not source.scope.user_id and "user_id" not in source.for_all]
    if shared and any(source.scope.user_id for source in sources):
        return "has records with a `user_id` and records without; give each one"
    if any(is_user_key(key) for source in shared for key in source.metadata):
        return "has a `user_id` in its metadata, which limits no reader; give it as the scope"
    is_workbook = format_of(name) == "Excel" or name.lower().endswith((".ods", ".fods"))
    if is_workbook and any(_USER_CELL.search(source.text or "") for source in shared):
        return "has a column `user_id`; save it as CSV, whose rows are each stored as their user's"
    return None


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
