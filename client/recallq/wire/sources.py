"""Documents and conversations."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, model_validator
from pydantic.json_schema import SkipJsonSchema
from pydantic_core import PydanticCustomError
from typing_extensions import Self

from recallq.wire import transcripts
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
    small_json,
)
from recallq.wire.scope import ForAll, Scope

MAX_PARTS = 10_000
FRAMEWORK_COPY = "original"
"""The key of a message's metadata under which an integration keeps its framework's own form of the message."""
Text = Annotated[str, AfterValidator(at_most(MAX_TEXT_BYTES))]


def has_framework_copy(metadata: dict[str, Any]) -> bool:
    """Other writers may use the same key for values of their own."""
    return isinstance(copy := metadata.get(FRAMEWORK_COPY), str) and copy.startswith('{"object":')


def _small_but_for_the_copy(metadata: dict[str, Any]) -> dict[str, Any]:
    """A framework's copy may hold a picture or encrypted reasoning, which its model must be given again."""
    if not has_framework_copy(metadata):
        return small_json(metadata)
    at_most(MAX_TEXT_BYTES)(metadata[FRAMEWORK_COPY])
    small_json(metadata | {FRAMEWORK_COPY: ""})
    return metadata


class Message(Request):
    """One turn, in recallq's own shape, or as OpenAI's, Anthropic's or Gemini's API takes or returns it.

    Validation brings every shape to one: `speaker`, `text`, `tool_text`, and `role` where it differs from `speaker`.
    """

    id: Id | None = None
    speaker: Label | None = None
    text: Text | None = None
    role: Label | None = None
    """Such as `user`, `assistant`, `system` or `tool`. With no `speaker` or `name`, it is the speaker."""
    content: str | Annotated[list[str | dict[str, Any]], Field(max_length=MAX_PARTS)] | None = None
    """Stands for `text`. Of a picture, a sound or a file among its parts, only a note such as `[image]` is kept."""
    occurred_at: Moment | None = None
    name: Label | None = None
    """Stands for `speaker`."""
    tool_calls: Annotated[list[dict[str, Any]], Field(max_length=MAX_PARTS)] | None = None
    tool_call_id: Label | None = None
    """It is kept in `metadata`."""
    tool_text: Text | None = None
    """The message's tool calls and results, as text. `tool_calls` and the tool parts of `content` are added to it."""
    metadata: Annotated[dict[str, Any], AfterValidator(_small_but_for_the_copy)] = {}
    left_out: SkipJsonSchema[Annotated[list[Label], Field(max_length=transcripts.MAX_LEFT_OUT)]] = []
    """The provider's fields, or its kind of item, that validation did not keep. The reply to a write names them."""

    @model_validator(mode="before")
    @classmethod
    def _from_a_provider(cls, sent: object) -> object:
        return transcripts.message_fields(sent, _MESSAGE_FIELDS) if isinstance(sent, dict) else sent

    @model_validator(mode="after")
    def _one_shape(self) -> Self:
        is_null = self.role is not None and "content" in self.model_fields_set
        is_empty = self.text is None and self.content is None and not (self.tool_calls or self.tool_text or is_null)
        if is_empty or (self.text is not None and self.content is not None):
            raise ValueError("needs either `text` or `content`")
        if None not in (self.speaker, self.name) and self.speaker != self.name:
            raise ValueError("takes either `speaker` or `name`, not both")
        parts = [self.content] if isinstance(self.content, str) else self.content or [self.text or ""]
        said, tool_text = transcripts.said_and_tool_text(parts)
        if size_of(said) > MAX_TEXT_BYTES:
            reason = f"is {size_of(said):,} bytes, and the limit is {MAX_TEXT_BYTES:,}"
            raise PydanticCustomError("limit_exceeded", reason, {"field": "content"})
        calls = map(transcripts.tool_call, self.tool_calls or ())
        speaker = next((name for name in (self.speaker, self.name or None, self.role) if name is not None), None)
        vars(self).update(
            speaker=speaker,
            role=None if self.role == speaker else self.role,
            text=said,
            tool_text=transcripts.joined(self.tool_text, tool_text, *calls) or None,
            metadata=self.metadata | ({"tool_call_id": self.tool_call_id} if self.tool_call_id else {}),
            **dict.fromkeys(("content", "name", "tool_calls", "tool_call_id")),
        )
        self.model_fields_set.update(name for name, value in self if value or name == "text")
        return self

    @property
    def whole_text(self) -> str:
        """As it is stored: what was said, then any tool calls and results."""
        return transcripts.joined(self.text, self.tool_text)


_MESSAGE_FIELDS = frozenset(Message.model_fields)


def _one_conversation(messages: list[Message]) -> list[Message]:
    seen: set[str] = set()
    for message in messages:
        if message.id in seen:
            raise ValueError(f"has two messages with the ID {message.id!r}")
        if message.id is not None:
            seen.add(message.id)
    if (size := sum(size_of(message.whole_text) for message in messages)) > MAX_TEXT_BYTES:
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
    """What a writer says about a source. A new version keeps each label that it leaves out, and null clears one."""

    title: Label | None = None
    occurred_at: Moment | None = None
    collection: Id | None = None
    metadata: Metadata = {}
    scope: Scope = Field(default_factory=Scope)
    for_all: ForAll = []
    """Dimensions that are left out on purpose. With `user_id`, it is for every user to see."""
    origin: Label | None = None
    """A URL, path or parent. Sources with one origin are one source group."""
    expires_at: Moment | None = None
    """When it is erased."""
    standing: bool | None = None
    """It comes with every recall in its scope."""
    revive: bool = False
    """Store it even if it was erased earlier."""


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
    so_far: bool = False
    """The messages are the conversation so far, or its latest part. Only those after what is stored are added."""


class MessageEdit(Request):
    text: Text
    """In place of all that the message holds, its tool calls and results too."""


class StandingChange(Request):
    standing: bool


class Written(Reply):
    id: str
    version: int
    outcome: Literal["created", "updated", "unchanged"]
    moved_from: Scope | None = None
    """The scope of the version before, if this one has another."""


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
    standing: bool = False
    withheld: bool = False
    """A rejected claim keeps some or all of its text out of recall."""


class StoredMessage(Reply):
    id: str
    speaker: str | None
    text: str
    """What was said, then any tool calls and results."""
    occurred_at: datetime | None
    role: str | None = None
    """Null where `speaker` says it."""
    metadata: dict[str, Any] = {}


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
