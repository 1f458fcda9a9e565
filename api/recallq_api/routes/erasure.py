"""Erasing. From the answer on nothing returns what was erased; the brain's status shows the `purge` that follows."""

from collections.abc import Iterator
from contextlib import contextmanager

from recallq.wire.base import Id
from recallq_api import audit
from recallq_api.auth import Access, AdminAccess, WriteAccess, require_unpinned
from recallq_api.narrowing import NarrowedWriting
from recallq_api.routing import PathId, brain_router
from recallq_shared.claims import revisions
from recallq_shared.erasure import erase
from recallq_shared.erasure.tombstones import erase_claims, erasing
from recallq_shared.problems import forbidden
from recallq_shared.storage.changes import Change
from recallq_shared.storage.database import primary

router = brain_router("erasure")


@contextmanager
def _erasing(access: Access, what: str) -> Iterator[Change]:
    with primary().connection() as connection, erasing(connection, access.brain.id) as change:
        yield change
        audit.record(connection, access.token_id, f"{what}.erase", access.brain.name)


@router.delete("/sources/{id:path}", status_code=204)
def erase_source(access: NarrowedWriting, id: PathId) -> None:
    """With all its versions, and the claims that rest on it alone."""
    with _erasing(access, "source") as change:
        erase.erase_source(change, access.pin, id)


@router.delete("/messages/{id:path}", status_code=204)
def erase_message(access: NarrowedWriting, id: PathId, source_id: Id) -> None:
    """From every version of the conversation `source_id`."""
    with _erasing(access, "message") as change:
        erase.erase_message(change, access.pin, source_id, id)


@router.delete("/claims/{id}", status_code=204)
def erase_claim(access: NarrowedWriting, id: PathId) -> None:
    """With all its revisions. Erasing a rejected claim lifts the rejection, so that needs the admin role."""
    with _erasing(access, "claim") as change:
        newest = revisions.hold(change.connection, change.brain, access.pin, id).newest
        if newest.review == "rejected" and access.role != "admin":
            raise forbidden("This claim was rejected, and only an admin can erase the rejection with it.")
        erase_claims(change, [newest.claim_id])


@router.delete("/users/{id:path}", status_code=204)
def erase_user(access: WriteAccess, id: PathId) -> None:
    """All that has this `user_id` in its scope. Tokens that are pinned to the user lose their role on the brain."""
    with _erasing(access, "user") as change:
        for token in erase.erase_user(change, access.pin, id):
            audit.record(change.connection, access.token_id, "token.revoke", access.brain.name, token=token)


@router.delete("", status_code=204)
def erase_brain(access: AdminAccess) -> None:
    """With every token's role on it. Its name is free at once."""
    require_unpinned(access.pin, "erase a brain")
    with _erasing(access, "brain") as change:
        erase.erase_brain(change)
