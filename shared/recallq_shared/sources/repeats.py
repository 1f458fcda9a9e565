"""What an append repeats of its conversation: messages whose IDs it already has, and its labels."""

from datetime import datetime
from typing import NamedTuple

from recallq.wire.sources import Append, Message
from recallq_shared.jobs import durable
from recallq_shared.problems import ProblemError
from recallq_shared.sources.versions import Version
from recallq_shared.storage.database import Connection, named_queries
from recallq_shared.storage.parameters import as_json

SQL = named_queries(__file__)
MAX_WARNINGS = 10


class _Stored(NamedTuple):
    texts: list[str]
    """In every version, so that an append which is retried after an edit is still a repeat."""
    speaker: str | None
    role: str | None
    occurred_at: datetime | None
    same_metadata: bool


def without_repeats(connection: Connection, latest: Version, messages: list[Message], job_id: str) -> list[Message]:
    """A repeat with another text or other metadata is refused.

    Another speaker, role or time only gets a warning on the job: a retry often dates its messages anew.
    """
    sent = [{"id": message.id, "metadata": message.metadata} for message in messages if message.id]
    if not sent:
        return messages
    found = connection.execute(SQL["held"], [as_json(sent), latest.source_id, latest.base])
    held = {message_id: _Stored(*columns) for message_id, *columns in found}
    warnings = [
        f"`messages[{position}].{name}`: not changed, since the conversation already has a message with this ID"
        for position, message in enumerate(messages)
        if message.id in held
        for name in _ignored_fields(message, held[message.id], position)
    ]
    if warnings:
        durable.warn(connection, job_id, warnings[:MAX_WARNINGS])
    return [message for message in messages if message.id not in held]


def warn_of_other_labels(connection: Connection, latest: Version, append: Append, job_id: str) -> None:
    """Every message is indexed with its conversation's labels, so an append cannot change them."""
    given = append.model_dump(include={"title", "collection", "metadata", "origin", "standing"}, exclude_defaults=True)
    if other := [name for name, value in given.items() if value != getattr(latest, name)]:
        advice = "not changed by an append. Send the conversation again whole to change it."
        durable.warn(connection, job_id, [f"`{name}`: {advice}" for name in other])


def _ignored_fields(message: Message, stored: _Stored, position: int) -> list[str]:
    """A field that the repeat leaves out is no change."""
    if message.whole_text not in stored.texts:
        raise _conflict("another text", position)
    if message.metadata and not stored.same_metadata:
        raise _conflict("other metadata", position)
    return [n for n in ("speaker", "role", "occurred_at") if getattr(message, n) not in (None, getattr(stored, n))]


def _conflict(what: str, position: int) -> ProblemError:
    detail = f"The conversation has {what} under this message ID. Use a new ID, or edit the message."
    return ProblemError(409, "message_conflict", detail, field=f"messages[{position}].id")
