"""A brain's users: the values of `user_id` in the scopes of what it holds."""

from datetime import datetime
from typing import Literal

from recallq.wire.base import Id, Reply, Request

USER_EXPORT_MEDIA_TYPE = "application/jsonl"

Mark = Literal["pinned", "hidden"]


class User(Reply):
    """Counts of what has this `user_id`, and so would be erased with the user. What is shared is not counted."""

    id: str
    documents: int
    conversations: int
    """Retired ones too, as with documents."""
    messages: int
    claims: int
    """Withdrawn, rejected and superseded ones too."""
    snapshots: int
    tasks: int
    bytes: int
    """Of the text of the sources' newest versions."""
    last_written_at: datetime | None
    """Of a source or a claim."""


class ProfileMark(Request):
    source_id: Id
    message_id: Id | None = None
    """Left out for a document."""
    mark: Mark | None
    """What is `pinned` is the first to get a place in its user's profile. What is `hidden` gets none, though a query
    still finds it. A null takes the mark off."""


class MarkedLine(Reply):
    source_id: str
    message_id: str | None
    mark: Mark
    text: str
    """Its first 500 characters."""
