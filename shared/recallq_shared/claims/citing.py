"""Resolving the supports that a writer names into the rows that are stored."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import msgspec
from psycopg.types.json import Jsonb

from recallq.wire.claims import NewSupport
from recallq_shared.access.eligibility import in_scope
from recallq_shared.access.scopes import NamedScope
from recallq_shared.claims.facts import SnapshotFacts
from recallq_shared.claims.freshness import SupportState, check_code_support, check_support, record
from recallq_shared.claims.quotes import Extent, QuoteRange, places_of, text_digest
from recallq_shared.claims.source_versions import SourceVersion, read_version
from recallq_shared.code.catalog import Catalog
from recallq_shared.problems import ProblemError, invalid
from recallq_shared.storage.changes import Change
from recallq_shared.storage.database import Connection, named_queries, one

SQL = named_queries(__file__)
EXCERPT_BYTES = 400


class NotYetError(Exception):
    """The cited version is stored but not yet searchable. Try again when its job has ended."""


class Support(msgspec.Struct, kw_only=True):
    """A row of `supports`, before it has a claim."""

    extent: Extent
    source_id: int | None = None
    version: int | None = None
    message_id: str | None = None
    snapshot_id: int | None = None
    fact: str | None = None
    source_key: str
    span: list[int]
    digest: bytes | None
    excerpt: str | None
    scope: NamedScope
    attribution: dict[str, Any]


class Citation(msgspec.Struct):
    support: Support
    state: SupportState
    items: list[int]
    occurred_at: datetime | None


def cite(connection: Connection, brain_id: int, pin: NamedScope, asked: Sequence[NewSupport]) -> list[Citation]:
    """Resolve the supports of a claim. One that is named twice counts once."""
    citations: list[Citation] = []
    for position, support in enumerate(asked):
        citing = _cite_code if support.code is not None else _cite_source
        citation = citing(connection, brain_id, pin, support, f"supports[{position}]")
        if citation not in citations:
            citations.append(citation)
    return citations


def store(change: Change, claim_id: int, base: int, citations: Sequence[Citation]) -> None:
    for position, citation in enumerate(citations):
        row = msgspec.structs.asdict(citation.support) | {"claim_id": claim_id, "base": base, "position": position}
        row |= {name: Jsonb(row[name]) for name in ("scope", "attribution")}
        record(change, one(change.connection.execute(SQL["add"], row))[0], None, citation.state, citation.items)


def _missing(field: str, what: str) -> ProblemError:
    detail = f"`{field}` names no {what} that is searchable and that this token may see. Store it first."
    return ProblemError(422, "support_not_found", detail, field=field)


def _cite_source(connection: Connection, brain_id: int, pin: NamedScope, asked: NewSupport, field: str) -> Citation:
    seen = in_scope(pin, "v.scope")
    named = {"brain": brain_id, "key": asked.source_id, "version": asked.version}
    source = connection.execute(SQL["source"].format(in_scope=seen.sql), seen.params | named).fetchone()
    if source is None:
        raise _missing(f"{field}.source_id", "source" if asked.version is None else "source with this version")
    source_id, key, version, visible, arriving = source
    if arriving:
        raise NotYetError
    cited = read_version(connection, source_id, version, asked.message_id)
    if cited is None or (asked.version is None and visible is None):
        raise _missing(f"{field}.source_id", "version")
    extent: Extent = "span" if asked.bytes else "message" if asked.message_id else "source"
    text = _text(cited, asked, field)
    place = QuoteRange(asked.message_id, *(asked.bytes or (0, len(text))))
    quote = _quote(text, place, field)
    state, items = check_support(
        extent, place, cited, cited if version == visible else read_version(connection, source_id, visible)
    )
    speaker, said_at = cited.said()
    occurred_at = said_at or cited.occurred_at
    attribution = {"title": cited.title, "speaker": speaker, "occurred_at": occurred_at and occurred_at.astimezone(UTC)}
    of_messages = extent == "source" and not cited.is_document
    lines = [text.count(b"\n", 0, at) + 1 for at in (place.start, place.end - 1)]
    support = Support(
        extent=extent,
        source_id=source_id,
        version=version,
        message_id=asked.message_id,
        source_key=key,
        span=[place.start, place.end, *([1, len(cited.texts)] if of_messages else lines)],
        digest=text_digest(quote),
        # No excerpt is kept of a whole conversation, since any one of its messages can be erased by itself.
        excerpt=None if of_messages else quote[:EXCERPT_BYTES].decode(errors="ignore"),
        scope=cited.scope,
        attribution=msgspec.to_builtins({name: value for name, value in attribution.items() if value}),
    )
    items += cited.items_at(places_of(extent, place, cited.texts))
    items += [item for (item,) in connection.execute(SQL["copies"], {"source": source_id, "items": items})]
    return Citation(support, state, sorted(set(items)), occurred_at)


def _cite_code(connection: Connection, brain_id: int, pin: NamedScope, asked: NewSupport, field: str) -> Citation:
    fact_id, catalog = asked.code or "", Catalog(connection, brain_id, pin)
    repository = fact_id.partition(":")[0]
    snapshot = catalog.find(repository, asked.snapshot, f"{field}.snapshot")
    cited = SnapshotFacts(connection, snapshot.id, [fact_id]).find(fact_id) if snapshot else None
    if snapshot is None or cited is None:
        raise _missing(f"{field}.code", "file or symbol" + (", in this snapshot," if asked.snapshot else ""))
    newest = catalog.find(repository, None) or snapshot
    current = cited if newest == snapshot else SnapshotFacts(connection, newest.id, [fact_id]).find(fact_id)
    support = Support(
        extent="code",
        snapshot_id=snapshot.id,
        fact=fact_id,
        source_key=cited.source_key,
        span=cited.span,
        digest=text_digest(cited.text),
        excerpt=cited.text[:EXCERPT_BYTES].decode(errors="ignore"),
        scope=cited.scope,
        attribution=cited.attribution,
    )
    state, items = check_code_support(text_digest(cited.text), cited.scope, current)
    return Citation(support, state, sorted({*cited.items, *items}), None)


def _text(cited: SourceVersion, asked: NewSupport, field: str) -> bytes:
    if asked.message_id in cited.texts:
        return cited.texts[asked.message_id]
    if asked.message_id:
        raise _missing(f"{field}.message_id", "message")
    if asked.bytes:
        raise invalid(f"{field}.message_id", "is required with `bytes`, because this source is a conversation")
    return b"".join(cited.texts.values())


def _quote(text: bytes, place: QuoteRange, field: str) -> bytes:
    quote = text[place.start : place.end]
    if place.end > len(text) or quote.decode(errors="ignore").encode() != quote:
        raise invalid(f"{field}.bytes", f"must be a span of whole characters within the text's {len(text)} bytes")
    if not quote.decode().strip():
        raise invalid(field, "must cite some text, and this is empty or blank")
    return quote
