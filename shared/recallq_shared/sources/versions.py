"""A version as it is stored, and the digests that tell whether one is new."""

import hashlib
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any

import msgspec
from psycopg.types.json import Jsonb

from recallq.wire.sources import Labels, Message, Source
from recallq_shared.access.scopes import NamedScope
from recallq_shared.storage.database import Connection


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


def digest_of(*parts: object) -> bytes:
    return hashlib.blake2b(msgspec.json.encode(parts, order="deterministic"), digest_size=16).digest()


def _utc(moment: datetime | None) -> datetime | None:
    return moment and moment.astimezone(UTC)


def labels_digest(version: Version) -> bytes:
    v = version
    return digest_of(v.title, _utc(v.occurred_at), v.collection, v.metadata, v.scope, v.origin, v.aliases, v.relations)


def draft(labels: Labels, scope: NamedScope, *, trusted: bool) -> Version:
    """An unnumbered version with its labels and any text, and no messages yet."""
    version = Version(
        title=labels.title,
        occurred_at=labels.occurred_at,
        collection=labels.collection,
        metadata=labels.metadata,
        scope=scope,
        origin=labels.origin,
        trusted=trusted,
    )
    if isinstance(labels, Source):
        version.text, version.aliases = labels.text, labels.aliases
        version.relations = [[r.subject, r.relation, r.object] for r in labels.relations]
        version.locations = [location.model_dump(exclude_none=True) for location in labels.locations]
    version.size = len((version.text or "").encode())
    version.text_digest = digest_of(version.text)
    version.digest = digest_of(labels_digest(version), version.text_digest, version.locations)
    return version


def extended(version: Version, messages: Iterable[Message]) -> Version:
    """The version with more messages. The digests are chains, so this costs only the new ones."""
    longer = msgspec.structs.replace(version)
    for message in messages:
        longer.text_digest = digest_of(longer.text_digest, message.text)
        longer.digest = digest_of(longer.digest, message.id, message.speaker, message.text, _utc(message.occurred_at))
        longer.messages += 1
        longer.size += len((message.text or "").encode())
    return longer


def turns_of(version: Version, added: Sequence[Message]) -> list[Turn]:
    """The rows for the messages with which a version ends."""
    v = version
    return [
        Turn(v.source_id, v.base, position, v.version, m.id or "", m.speaker, m.text or "", m.occurred_at, v.trusted)
        for position, m in enumerate(added, start=v.messages - len(added))
    ]


def store(connection: Connection, versions: Sequence[Version], turns: Sequence[Turn]) -> None:
    with connection.cursor() as cursor:
        with cursor.copy(f"COPY versions ({', '.join(Version.__struct_fields__)}) FROM STDIN") as copy:
            for version in versions:
                row = msgspec.structs.asdict(version)
                as_json = {name: Jsonb(row[name]) for name in ("metadata", "scope", "relations", "locations")}
                copy.write_row(list((row | as_json).values()))
        if turns:
            with cursor.copy(f"COPY messages ({', '.join(Turn.__struct_fields__)}) FROM STDIN") as copy:
                for turn in turns:
                    copy.write_row(msgspec.structs.astuple(turn))
