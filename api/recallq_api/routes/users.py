"""One user at a time: who they are, how much is held about each, and a copy of it."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from fastapi.responses import StreamingResponse
from pydantic_core import to_jsonable_python

from recallq.wire.base import Page
from recallq.wire.claims import Claim
from recallq.wire.sources import StoredSource
from recallq.wire.users import USER_EXPORT_MEDIA_TYPE, MarkedLine, User
from recallq_api import audit
from recallq_api.auth import Access, ReadAccess, require_history
from recallq_api.narrowing import NarrowedReading
from recallq_api.routes.claims import claim_rows
from recallq_api.routes.profile import marked_lines
from recallq_api.routes.sources import read_source
from recallq_api.routing import After, PageSize, PathId, brain_router, page_of
from recallq_shared.access import scopes
from recallq_shared.access.eligibility import belonging_to
from recallq_shared.problems import ProblemError, not_found
from recallq_shared.storage.database import Row, dict_rows, named_queries, primary

SQL = named_queries(__file__)
router = brain_router("users")

_CONTENT = {"content": {USER_EXPORT_MEDIA_TYPE: {"schema": {"type": "string", "format": "binary"}}}}


@router.get("/users", response_model=Page[User])
def list_users(access: NarrowedReading, after: After = None, limit: PageSize = 100) -> object:
    """In the order of their IDs. A pinned token counts only what has its scope."""
    users = _rows(access, "counts", users=SQL["page"], after=after or "", limit=limit + 1)
    return page_of(users, limit, lambda user: user["id"])


@router.get("/users/{id:path}", response_model=User)
def read_user(access: ReadAccess, id: PathId) -> object:
    [user] = _rows(_as_user(access, id), "counts", users=SQL["one"], user=id)
    if not any(count for name, count in user.items() if name != "id"):
        raise not_found("user")
    return user


@router.get("/export/users/{id:path}", response_class=StreamingResponse, responses={200: _CONTENT})
def export_user(access: ReadAccess, id: PathId) -> StreamingResponse:
    """All that has this `user_id`, with its history, as JSON Lines for a person to read. It cannot be imported."""
    # A user's own token may have all that is held about them.
    access = replace(access, history=access.history or "user_id" in access.pin)
    require_history(access)
    user = User.model_validate(read_user(access, id))
    with primary().connection() as connection:
        # Not which user: the log outlives their erasure.
        audit.record(connection, access.token_id, "user.export", access.brain.name)
    lines = (json.dumps(record, ensure_ascii=False) + "\n" for record in _records(_as_user(access, id), user))
    headers = {"Content-Disposition": 'attachment; filename="user.jsonl"', "Cache-Control": "no-store"}
    return StreamingResponse(lines, headers=headers, media_type=USER_EXPORT_MEDIA_TYPE)


def _as_user(access: Access, user_id: str) -> Access:
    return replace(access, pin=scopes.narrow(access.pin, {"user_id": user_id}, field="path"))


def _records(access: Access, user: User) -> Iterator[Row]:
    """Each is read when its turn comes, so that what is erased meanwhile is not sent."""
    yield {"type": "user", "brain": access.brain.name, **user.model_dump(mode="json")}
    for row in _rows(access, "versions", user=user.id):
        with suppress(ProblemError):
            source = StoredSource.model_validate(read_source(access, row["key"], row["version"]))
            yield {"type": "source", **source.model_dump(mode="json")}
    for row in _rows(access, "claim_keys", user=user.id):
        with primary().connection() as connection:
            revisions = claim_rows(connection, access, "revisions", key=row["key"], after=2**31, limit=None)
        yield from ({"type": "claim", **Claim.model_validate(r).model_dump(mode="json")} for r in reversed(revisions))
    yield from ({"type": "profile_mark", **MarkedLine.model_validate(row).model_dump()} for row in marked_lines(access))
    for kind in ("snapshot", "task", "operation"):
        yield from ({"type": kind, **to_jsonable_python(row)} for row in _rows(access, f"{kind}_records"))
    yield {"type": "end"}


def _rows(access: Access, name: str, *, users: str = "", **params: object) -> list[Row]:
    own = belonging_to(access.pin, "scope")
    parts = {"own": own.sql, "live": SQL["live"].format(own=own.sql)}
    query = SQL[name].format(users=users.format(**parts), **parts)
    with primary().connection() as connection:
        return dict_rows(connection, query, own.params | {"brain": access.brain.id} | params, prepare=False)
