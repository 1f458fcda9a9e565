"""A version as it is stored, and the digests that tell whether one is new."""

import hashlib
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any

import msgspec

from recallq.wire.base import size_of
from recallq.wire.sources import Labels, Message, Source
from recallq_shared.access.scopes import NamedScope

KEPT_LABELS = frozenset({"title", "occurred_at", "collection", "metadata", "origin", "aliases"})
"""Relations and locations are not among them: those say something of one text, and go with it."""


class Version(msgspec.Struct, kw_only=True):
    """A row of `versions`."""

    source_id: int = 0
    version: int = 0
    base: int = 0
    digest: bytes = b""
    text_digest: bytes = b""
    text: str | None = None
    messages: int = 0
    size: int = 0
    title: str | None
    occurred_at: datetime | None
    collection: str | None
    metadata: dict[str, Any]
    scope: NamedScope
    origin: str | None
    aliases: list[str] = []
    relations: list[list[str]] = []
    locations: list[dict[str, Any]] = []
    trusted: bool
    standing: bool = False


class Turn(msgspec.Struct):
    """A row of `messages`."""

    source_id: int
    base: int
    position: int
    version: int
    id: str
    speaker: str | None
    text: str
    occurred_at: datetime | None
    trusted: bool
    role: str | None = None
    """None where `speaker` says it."""
    tools_from: int | None = None
    """The byte of `text` at which its tool calls and results begin, if it has any."""
    metadata: dict[str, Any] | None = None


def digest_of(*parts: object) -> bytes:
    return hashlib.blake2b(msgspec.json.encode(parts, order="deterministic"), digest_size=16).digest()


def _utc(moment: datetime | None) -> datetime | None:
    return moment and moment.astimezone(UTC)


def labels_digest(version: Version) -> bytes:
    v = version
    labels = (v.title, _utc(v.occurred_at), v.collection, v.metadata, v.scope, v.origin, v.aliases, v.relations)
    # Stored digests must not change, so a label that is not set adds nothing.
    return digest_of(*labels, "standing") if v.standing else digest_of(*labels)


def draft(labels: Labels, scope: NamedScope, *, trusted: bool, earlier: Version | None = None) -> Version:
    """An unnumbered version with any text, and no messages yet. It keeps the `earlier` labels that it leaves out."""
    version = Version(
        title=labels.title,
        occurred_at=labels.occurred_at,
        collection=labels.collection,
        metadata=labels.metadata,
        scope=scope,
        origin=labels.origin,
        trusted=trusted,
        standing=bool(earlier and earlier.standing) if labels.standing is None else labels.standing,
    )
    if isinstance(labels, Source):
        version.text, version.aliases = labels.text, labels.aliases
        version.relations = [[r.subject, r.relation, r.object] for r in labels.relations]
        version.locations = [location.model_dump(exclude_none=True) for location in labels.locations]
    for name in KEPT_LABELS - labels.model_fields_set if earlier else ():
        setattr(version, name, getattr(earlier, name))
    version.size = len((version.text or "").encode())
    version.text_digest = digest_of(version.text)
    version.digest = digest_of(labels_digest(version), version.text_digest, version.locations)
    return version


def extended(version: Version, messages: Iterable[Message]) -> Version:
    """The version with more messages.

    Its digests are extended and not recomputed, so the cost is that of the new ones.
    """
    longer = msgspec.structs.replace(version)
    for message in messages:
        text = message.whole_text
        longer.text_digest = digest_of(longer.text_digest, text)
        longer.digest = digest_of(longer.digest, message.id, message.speaker, text, _utc(message.occurred_at))
        # Only where there are any, so that the stored digests of messages without them stay valid.
        if message.role or message.tool_text or message.metadata:
            longer.digest = digest_of(longer.digest, message.role, message.tool_text, message.metadata)
        longer.messages += 1
        longer.size += len(text.encode())
    return longer


def turns_of(version: Version, added: Sequence[Message]) -> list[Turn]:
    """The rows for the messages with which a version ends."""
    return [
        Turn(
            source_id=version.source_id,
            base=version.base,
            position=position,
            version=version.version,
            id=message.id or "",
            speaker=message.speaker,
            text=message.whole_text,
            occurred_at=message.occurred_at,
            trusted=version.trusted,
            role=message.role,
            tools_from=size_of(message.whole_text) - size_of(message.tool_text) if message.tool_text else None,
            metadata=message.metadata or None,
        )
        for position, message in enumerate(added, start=version.messages - len(added))
    ]
