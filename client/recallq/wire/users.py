"""A brain's users: the values of `user_id` in the scopes of what it holds."""

from datetime import datetime

from recallq.wire.base import Reply

USER_EXPORT_MEDIA_TYPE = "application/jsonl"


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
