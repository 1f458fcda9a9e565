"""Reading what is stored: sources, their versions, and a span in its surroundings."""

import re
from collections.abc import Iterable
from typing import Annotated, Any, Literal

from fastapi import Query

from recallq.wire.base import Id, Page
from recallq.wire.filters import IdList
from recallq.wire.sources import Evidence, EvidenceRequest, SourceSummary, StoredSource
from recallq_api.auth import Access, require_history
from recallq_api.code_evidence import quoted_file
from recallq_api.filtered_pages import filtered_page
from recallq_api.narrowing import NarrowedReading, Shared
from recallq_api.routing import After, PageSize, PathId, brain_router, page_of
from recallq_shared.access.eligibility import in_scope
from recallq_shared.problems import invalid, not_found
from recallq_shared.storage.database import Row, dict_rows, named_queries, primary

SQL = named_queries(__file__)
MESSAGES_AROUND = 20
router = brain_router("sources")

Number = Annotated[int | None, Query(ge=1, lt=2**31)]


@router.get("/sources", response_model=Page[SourceSummary])
def list_sources(
    access: NarrowedReading,
    after: After = None,
    limit: PageSize = 100,
    prefix: Annotated[str, Query(max_length=512, description="Of the ID")] = "",
    collection: Id | None = None,
    collections: Annotated[IdList | None, Query(description="Any of these")] = None,
    source_ids: Annotated[IdList | None, Query(description="Any of these")] = None,
    where: Annotated[str | None, Query(description="A filter on metadata in JSON, as in a recall")] = None,
    kind: Literal["document", "conversation"] | None = None,
    state: Literal["indexing", "searchable", "retired"] | None = None,
    search: Annotated[str, Query(max_length=200, description="A part of the title or the ID, in any case")] = "",
    standing: bool | None = None,
    shared: Shared = True,
) -> object:
    """The newest version of each source, in the order of their IDs.

    With `where`, a page may be short or even empty before the last. Go on until `next` is null.
    """
    filters = {"prefix": prefix, "collection": collection, "kind": kind, "state": state, "standing": standing}
    lists = {"collections": collections, "source_ids": source_ids}
    own = [] if shared else [name for name, value in access.pin.items() if value]
    matching = {"pattern": _in_any_case(search) or None, "dimensions": own}

    def fetch(after: str, limit: int) -> list[Row]:
        return _versions(access, "list", after=after, limit=limit, **filters, **lists, **matching)

    if where is None:
        return page_of(fetch(after or "", limit + 1), limit, lambda row: row["id"])
    return filtered_page(fetch, where, after or "", limit)


@router.get("/sources/{id:path}", response_model=StoredSource)
def read_source(access: NarrowedReading, id: PathId, version: Number = None) -> object:
    row = _version(access, id, version)
    row["relations"] = [dict(zip(("subject", "relation", "object"), r, strict=True)) for r in row["relations"]]
    row["messages"] = _fetch(SQL["messages"], row | {"first": 0, "last": row["count"]}) if row["text"] is None else None
    return {name: row[name] for name in StoredSource.model_fields}


@router.get("/versions/{id:path}", response_model=Page[SourceSummary])
def list_versions(access: NarrowedReading, id: PathId, after: Number = None, limit: PageSize = 100) -> object:
    """Newest first."""
    rows = _versions(access, "versions", key=id, after=after or 2**31, limit=limit + 1)
    if not rows and after is None:
        raise not_found("source")
    are_old = [row.pop("is_old") for row in rows]
    if any(are_old[:limit]):
        require_history(access)
    return page_of(rows, limit, lambda row: row["version"])


@router.post("/evidence")
def open_evidence(access: NarrowedReading, body: EvidenceRequest) -> Evidence:
    """The span that an item quotes, in the version that it cites, with what stands around it."""
    if access.brain.has_code and body.version is None and (text := quoted_file(access, body)) is not None:
        return Evidence(source_id=body.source_id, version=None, title=None, **surroundings(text, body))
    row = _version(access, body.source_id, body.version)
    cited = {"source_id": row["id"], "version": row["version"], "title": row["title"]}
    if row["text"] is not None and body.message_id is None:
        return Evidence(**cited, **surroundings(row["text"], body))
    if body.message_id is None:
        raise invalid("message_id", "is required, because this source is a conversation")
    found = _fetch(SQL["position"], row | {"message_id": body.message_id})
    if not found:
        raise not_found("message")
    at = found[0]["position"]
    before = _fetch(SQL["messages"], row | {"first": at - MESSAGES_AROUND, "last": at - 1})
    after = _fetch(SQL["messages"], row | {"first": at + 1, "last": at + MESSAGES_AROUND})
    return Evidence(
        **cited,
        **surroundings(found[0]["text"], body),
        messages_before=_within(reversed(before), body.around_bytes)[::-1],
        messages_after=_within(after, body.around_bytes),
    )


def surroundings(text: str, asked: EvidenceRequest) -> Row:
    whole, (start, end) = text.encode(), asked.bytes
    if not start <= end <= len(whole) or any(whole[at : at + 1] and whole[at] & 0xC0 == 0x80 for at in (start, end)):
        raise invalid("bytes", f"must be a span of whole characters within the text's {len(whole)} bytes")
    return {
        "before": whole[max(start - asked.around_bytes, 0) : start].decode(errors="ignore"),
        "text": whole[start:end].decode(),
        "after": whole[end : end + asked.around_bytes].decode(errors="ignore"),
    }


def _in_any_case(text: str) -> str:
    """A regular expression for the text. `ILIKE` would fold only ASCII letters in a database with the C locale."""

    def either(character: str) -> str:
        cases = {case for case in (character, character.lower(), character.upper()) if len(case) == 1}
        return f"[{''.join(sorted(cases))}]" if len(cases) > 1 else re.escape(character)

    return "".join(map(either, text.strip()))


def _within(messages: Iterable[Row], size: int) -> list[Any]:
    kept = []
    for message in messages:
        size -= len(message["text"].encode())
        if size < 0:
            break
        kept.append(message)
    return kept


def _version(access: Access, key: str, version: int | None) -> Row:
    rows = _versions(access, "version", key=key, version=version)
    if not rows:
        raise not_found("source")
    if rows[0]["is_old"]:
        require_history(access)
    return rows[0]


def _versions(access: Access, name: str, **params: object) -> list[Row]:
    scope = in_scope(access.pin, "v.scope")
    scoped = {"in_scope": scope.sql, "claim_in_scope": in_scope(access.pin, "c.scope").sql}
    parts = {part: SQL[part].format(**scoped) for part in ("summary", "visible", "visible_now", "is_old")}
    return _fetch(SQL[name].format(**parts), scope.params | {"brain": access.brain.id} | params)


def _fetch(query: str, params: Row) -> list[Row]:
    with primary().connection() as connection:
        return dict_rows(connection, query, params, prepare=False)
