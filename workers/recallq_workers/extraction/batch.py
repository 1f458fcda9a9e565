"""The messages that one call reads, and what is already known about their user."""

from dataclasses import dataclass, replace
from datetime import datetime

from recallq_shared.access.scopes import NamedScope
from recallq_shared.sources.roles import role_of
from recallq_shared.storage.brains import BrainState
from recallq_shared.storage.database import Connection, named_queries, rows_as
from recallq_workers.extraction.known import KnownClaim, known_claims

SQL = named_queries(__file__)
MAX_MESSAGES = 40
CONTEXT_MESSAGES = 2
CONTEXT_CHARS = 600
"""Of a message that cannot be quoted, the end is enough: it holds the question that the next message answers."""


@dataclass(frozen=True, slots=True)
class Waiting:
    """A conversation in the queue."""

    source_id: int
    base: int
    next_position: int
    end_position: int
    calls: int
    version: int
    scope: NamedScope


@dataclass(frozen=True, slots=True)
class Said:
    position: int
    id: str
    speaker: str | None
    role: str | None
    occurred_at: datetime | None
    text: str
    """Without its tool calls and results."""
    is_new: bool

    @property
    def is_quotable(self) -> bool:
        """Only what a person said is evidence. An assistant may have made its words up."""
        return self.is_new and bool(self.text.strip()) and role_of(self.speaker, self.role) in (None, "user")


@dataclass(frozen=True, slots=True)
class Batch:
    conversation: Waiting
    end_position: int
    messages: list[Said]
    """What the model is shown."""
    new_positions: list[int]
    known: list[KnownClaim]

    @property
    def quotable(self) -> list[Said]:
        return [message for message in self.messages if message.is_quotable]


def next_batch(connection: Connection, brain: BrainState, conversation: Waiting, batch_bytes: int) -> Batch:
    """Each call that has failed halves the batch, in case it was too much for the model."""
    end = min(conversation.next_position + max(MAX_MESSAGES >> conversation.calls, 1), conversation.end_position)
    named = {
        "source": conversation.source_id,
        "base": conversation.base,
        "version": conversation.version,
        "first": conversation.next_position - CONTEXT_MESSAGES,
        "next": conversation.next_position,
        "end": end,
    }
    shown: list[Said] = []
    new_positions: list[int] = []
    room = batch_bytes >> conversation.calls
    for stored in rows_as(Said, connection, SQL["messages"], named):
        message = _as_shown(stored, batch_bytes)
        room -= len(message.text.encode())
        if room < 0 and message.is_new and new_positions:
            end = message.position
            break
        if message.is_new:
            new_positions.append(message.position)
        if message.text.strip():
            shown.append(message)
    known = known_claims(connection, brain, conversation.source_id, conversation.scope) if new_positions else []
    return Batch(conversation, end, shown, new_positions, known)


def _as_shown(message: Said, batch_bytes: int) -> Said:
    """System prompts and tool traffic are never sent. A quotable text keeps its start, so its offsets stay true."""
    if role_of(message.speaker, message.role) in ("system", "tool"):
        return replace(message, text="")
    if message.is_quotable:
        return replace(message, text=message.text.encode()[:batch_bytes].decode(errors="ignore"))
    return replace(message, text=message.text[-CONTEXT_CHARS:])
