"""Documents and conversations."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator
from pydantic_core import PydanticCustomError

from recallq.wire.base import (
    MAX_SOURCES,
    MAX_TEXT_BYTES,
    Count,
    Id,
    Label,
    Metadata,
    Moment,
    Reply,
    Request,
    at_most,
    not_blank,
    size_of,
)
from recallq.wire.scope import Dimension, Scope

Text = Annotated[str, AfterValidator(at_most(MAX_TEXT_BYTES))]


class Message(Request):
    """One turn. `role` and `content` stand for `speaker` and `text`."""

    id: Id | None = None
    speaker: Label | None = None
    text: Text | None = None
    role: Label | None = None
    content: Text | None = None
    occurred_at: Moment | None = None

    @model_validator(mode="after")
    def _one_spelling(self) -> Self:
        if (self.text is None) == (self.content is None):
            raise ValueError("needs either `text` or `content`")
        if self.speaker is not None and self.role is not None:
            raise ValueError("takes either `speaker` or `role`, not both")
        if self.text is None:
            self.text, self.content = self.content, None
        if self.role is not None:
            self.speaker, self.role = self.role, None
        return self


def _one_conversation(messages: list[Message]) -> list[Message]:
    seen: set[str] = set()
    for message in messages:
        if message.id in seen:
            raise ValueError(f"has two messages with the ID {message.id!r}")
        if message.id is not None:
            seen.add(message.id)
    if (size := sum(size_of(message.text or "") for message in messages)) > MAX_TEXT_BYTES:
        raise PydanticCustomError("limit_exceeded", f"hold {size:,} bytes of text, and the limit is {MAX_TEXT_BYTES:,}")
    return messages


Messages = Annotated[list[Message], Field(min_length=1, max_length=100_000), AfterValidator(_one_conversation)]


class Relation(Request):
    """An edge that the writer records between two names, with the source as its evidence."""

    subject: Id
    relation: Id
    object: Id


class Location(Request):
    """From byte `start` until the next location, the text comes from this part of a file."""

    start: Count
    page: Count | None = None
    slide: Count | None = None
    sheet: Label | None = None


class Labels(Request):
    """What a writer says about a source."""

    title: Label | None = None
    occurred_at: Moment | None = None
    collection: Id | None = None
    metadata: Metadata = {}
    scope: Scope = Field(default_factory=Scope)
    for_all: list[Dimension] = []
    """Dimensions that the brain requires and that are left out on purpose."""
    origin: Label | None = None
    """A URL, path or parent. Sources with one origin are one source group."""
    expires_at: Moment | None = None
    """When it is erased."""


class Source(Labels):
    """A document, with `text`, or a conversation, with `messages`."""

    id: Id | None = None
    """Made up if left out. Sent again with other content, it makes a new version."""
    text: Annotated[Text, AfterValidator(not_blank)] | None = None
    messages: Messages | None = None
    aliases: Annotated[list[Id], Field(max_length=100)] = []
    """Other names for what the source is about."""
    relations: Annotated[list[Relation], Field(max_length=1000)] = []
    locations: Annotated[list[Location], Field(max_length=100_000)] = []

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.text is None) == (self.messages is None):
            raise ValueError("needs either `text` or `messages`")
        if self.locations:
            encoded, last = (self.text or "").encode(errors="surrogatepass"), -1
            for location in self.locations:
                if not last < location.start < len(encoded) or encoded[location.start] & 0xC0 == 0x80:
                    raise ValueError("`locations` must start at characters of `text`, in rising order")
                last = location.start
        return self


class SourceBatch(Request):
    sources: Annotated[list[Source], Field(min_length=1, max_length=MAX_SOURCES)]


class Append(Labels):
    """Messages to add. The labels apply if the conversation is new; `expires_at` applies always."""

    messages: Messages


class Written(Reply):
    id: str
    version: int
    outcome: Literal["created", "updated", "unchanged"]


class IngestResult(Reply):
    sources: list[Written]


class SourceSummary(Reply):
    id: str
    kind: Literal["document", "conversation"]
    version: int
    state: Literal["indexing", "searchable", "superseded", "retired"]
    title: str | None
    occurred_at: datetime | None
    collection: str | None
    metadata: dict[str, Any]
    scope: Scope
    origin: str | None
    trusted: bool
    bytes: int
    expires_at: datetime | None
    written_at: datetime


class StoredMessage(Reply):
    id: str
    speaker: str | None
    text: str
    occurred_at: datetime | None


class StoredSource(SourceSummary):
    text: str | None
    messages: list[StoredMessage] | None
    aliases: list[str]
    relations: list[Relation]
    locations: list[Location]


class EvidenceRequest(Request):
    """Where an item says that it comes from."""

    source_id: Id
    version: Count | None = None
    revision: Id | None = None
    """For a code item. Left out, the repository's newest."""
    message_id: Id | None = None
    bytes: tuple[Count, Count]
    around_bytes: Annotated[int, Field(ge=0, le=65_536)] = 1024
    """How much to return on each side."""


class Evidence(Reply):
    """A span in its surroundings."""

    source_id: str
    version: int | None
    title: str | None
    before: str
    text: str
    after: str
    messages_before: list[StoredMessage] = []
    messages_after: list[StoredMessage] = []
