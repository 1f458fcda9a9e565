"""Erasing.

Once a route has answered, no call returns what was erased. The brain's status shows the `purge` that follows.
"""

import psycopg
from fastapi import Response

from recallq.wire.base import Id
from recallq.wire.erasure import ERASED_HEADER, Erased, Erasure
from recallq_api import audit
from recallq_api.auth import Access, AdminAccess, WriteAccess, require_unpinned
from recallq_api.narrowing import NarrowedWriting
from recallq_api.routing import PathId, brain_router
from recallq_shared.claims import revisions
from recallq_shared.erasure import erase, log
from recallq_shared.erasure.tombstones import erase_claims, erasing
from recallq_shared.problems import forbidden
from recallq_shared.storage.changes import Change, changing
from recallq_shared.storage.database import primary

router = brain_router("erasure")


@router.post("/erasures/preview")
def preview_erasure(access: NarrowedWriting, body: Erasure) -> Erased:
    """What an erasure would match now. It erases nothing, and is refused wherever the erasure would be."""
    with primary().connection() as connection, changing(connection, access.brain.id) as change:
        _erase(change, access, body)
        raise psycopg.Rollback
    return change.erased


@router.delete("/sources/{id:path}", status_code=204)
def erase_source(access: NarrowedWriting, id: PathId) -> Response:
    """Erases a source with all its versions, and the claims that have no other support."""
    return _commit(access, Erasure(kind="source", id=id))


@router.delete("/messages/{id:path}", status_code=204)
def erase_message(access: NarrowedWriting, id: PathId, source_id: Id) -> Response:
    """Erases a message from every version of the conversation `source_id`."""
    return _commit(access, Erasure(kind="message", id=id, source_id=source_id))


@router.delete("/claims/{id}", status_code=204)
def erase_claim(access: NarrowedWriting, id: PathId) -> Response:
    """Erases a claim with all its revisions.

    Erasing a rejected one ends the rejection, so that needs the admin role.
    """
    return _commit(access, Erasure(kind="claim", id=id))


@router.delete("/users/{id:path}", status_code=204)
def erase_user(access: WriteAccess, id: PathId) -> Response:
    """All that has this `user_id` in its scope. Tokens that are pinned to the user lose their role on the brain."""
    return _commit(access, Erasure(kind="user", id=id))


@router.delete("", status_code=204)
def erase_brain(access: AdminAccess) -> Response:
    """Erases a brain, and every token's role on it. Its name is free at once."""
    return _commit(access, Erasure(kind="brain"))


def _commit(access: Access, erasure: Erasure) -> Response:
    with primary().connection() as connection, erasing(connection, access.brain.id) as change:
        _erase(change, access, erasure)
    return Response(status_code=204, headers={ERASED_HEADER: change.erased.model_dump_json()})


def _erase(change: Change, access: Access, erasure: Erasure) -> None:
    connection, name, key = change.connection, access.brain.name, erasure.id or ""
    # First, so that a brain's erasure takes the brain's name out of this entry too.
    audit.record(connection, access.token_id, f"{erasure.kind}.erase", name)
    match erasure.kind:
        case "source":
            erase.erase_source(change, access.pin, key)
        case "message":
            erase.erase_message(change, access.pin, erasure.source_id or "", key)
        case "claim":
            newest = revisions.hold(connection, change.brain, access.pin, key).newest
            if newest.review == "rejected" and access.role != "admin":
                raise forbidden("This claim was rejected, and only an admin can erase the rejection with it.")
            log.Recorder(change.connection, change.brain.id).ids("claim", [key])
            erase_claims(change, [newest.claim_id])
        case "user":
            for token in erase.erase_user(change, access.pin, key):
                audit.record(connection, access.token_id, "token.revoke", name, token=token)
        case "brain":
            require_unpinned(access.pin, "erase a brain")
            if access.role != "admin":
                raise forbidden(f"This needs the admin role on the brain, and the token has {access.role}.")
            erase.erase_brain(change)
