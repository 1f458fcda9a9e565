"""Extraction: a chat model reads a brain's conversations in the background, and proposes claims."""

from typing import Annotated

from pydantic import Field

from recallq.wire.base import Id, Problem, Reply, Request


class ChatModel(Reply):
    """One that the fleet's operator lists."""

    name: str
    model: str


class ExtractionPolicy(Request):
    model: Id
    """The name of one of the fleet's chat models. It is sent the brain's conversations."""
    needs_review: bool = True
    """If false, extracted claims are accepted at once."""
    wait_seconds: Annotated[float, Field(ge=0, le=86_400)] = 30
    """How long a new message waits, so that one call reads several turns."""


class Backfill(Request):
    """Which of the stored conversations to read. Left empty, all of them."""

    user_id: Id | None = None
    source_id: Id | None = None


class Extraction(Reply):
    """A brain's policy, and what extraction has done there so far."""

    model: str | None
    """Null while extraction is off."""
    needs_review: bool
    wait_seconds: float
    waiting_conversations: int
    """Those with messages that are still to be read, or claims that are still to be stored."""
    calls: int
    input_tokens: int
    output_tokens: int
    """As the endpoint reported them."""
    messages_read: int
    messages_failed: int
    """The model gave no usable answer for them. A backfill tries them again."""
    claims_kept: int
    claims_discarded: int
    """Proposals that were malformed, did not quote a message, were known already, or had been rejected."""
    error: Problem | None
    """Why the last call failed, if it did."""
