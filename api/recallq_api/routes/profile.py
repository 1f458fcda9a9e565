"""Pinning a line to its user's profile, and hiding one from it."""

from recallq.wire.base import Page
from recallq.wire.users import MarkedLine, ProfileMark
from recallq_api.auth import Access
from recallq_api.narrowing import NarrowedReading, NarrowedWriting
from recallq_api.routing import After, PageSize, brain_router, page_of
from recallq_shared.access.eligibility import belonging_to
from recallq_shared.problems import ProblemError, invalid, not_found
from recallq_shared.sources.retire import hold_own
from recallq_shared.storage.changes import changing
from recallq_shared.storage.database import dict_rows, named_queries, one, primary

SQL = named_queries(__file__)
router = brain_router("users")


@router.put("/profile/marks", status_code=204)
def mark_profile_line(access: NarrowedWriting, body: ProfileMark) -> None:
    """Pins a user's message or document to their profile, hides it from there, or takes either mark off."""
    with primary().connection() as connection, changing(connection, access.brain.id) as change:
        source = hold_own(connection, access.brain.id, access.pin, body.source_id)
        asked = {"brain": access.brain.id, "source": source, "message": body.message_id or "", "mark": body.mark}
        scope, is_document, has_message = one(connection.execute(SQL["source"], asked))
        if "user_id" not in scope:
            raise ProblemError(409, "no_user", "This source has no user, so it is in no profile.", field="source_id")
        if is_document == bool(body.message_id):
            raise invalid("message_id", "must be left out for a document" if is_document else "is required")
        if not (is_document or has_message):
            raise not_found("message")
        connection.execute(SQL["mark" if body.mark else "unmark"], asked | {"user": scope["user_id"]})
        change.affect(scope)


@router.get("/profile/marks", response_model=Page[MarkedLine])
def list_profile_marks(access: NarrowedReading, after: After = None, limit: PageSize = 100) -> object:
    """What is pinned to the profile of `user_id`, or hidden from it."""
    if "user_id" not in access.pin:
        raise ProblemError(422, "scope_required", "A profile is one user's. Name that user.", field="user_id")
    return page_of(marked_lines(access, after or "", limit + 1), limit, lambda line: line["place"])


def marked_lines(access: Access, after: str = "", limit: int | None = None) -> list[dict[str, object]]:
    """Those of the user to whom the caller is held."""
    own = belonging_to(access.pin, "v.scope")
    asked = {"brain": access.brain.id, "user": access.pin["user_id"], "after": after, "limit": limit}
    with primary().connection() as connection:
        return dict_rows(connection, SQL["marked"].format(own=own.sql), own.params | asked, prepare=False)
