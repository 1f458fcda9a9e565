"""A store for LangGraph. Each item is a source, with the value in its metadata and the value's words as its text."""

import asyncio
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime, timedelta, timezone
from itertools import islice
from typing import Any

from recallq.arguments import Fields
from recallq.client import Client
from recallq.installation import needing_extra
from recallq.integrations._scoped import ScopeArgument, Scoped, unless_missing
from recallq.wire.sources import SourceSummary

with needing_extra("langgraph", "recallq's LangGraph store"):
    from langgraph.store.base import (
        BaseStore,
        GetOp,
        InvalidNamespaceError,
        Item,
        ListNamespacesOp,
        MatchCondition,
        Op,
        PutOp,
        Result,
        SearchItem,
        SearchOp,
        get_text_at_path,
    )

__all__ = ["RecallqStore"]

Namespace = tuple[str, ...]
_MAX_RECALLED = 50
_SEARCH = {"limit": _MAX_RECALLED, "context_bytes": 262_144, "source_diversity": False, "keep_duplicates": True}


class RecallqStore(BaseStore):
    """`scope` may also be a function from a namespace to its scope, so that one graph can serve many users.

    `options` are a recall's, for searches with a query.
    """

    supports_ttl = True

    def __init__(
        self,
        client: Client,
        *,
        scope: ScopeArgument | Callable[[Namespace], ScopeArgument],
        options: Fields | None = None,
    ) -> None:
        if reserved := {"where", "source_prefix"} & set(options or ()):
            raise ValueError(f"The store sets `{reserved.pop()}` itself. Pass a namespace and `filter` to `search`.")
        self._client, self._scope, self._options = client, scope, options
        self.ttl_config = {"refresh_on_read": False}
        if not callable(scope):
            self._scoped(())

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        run = {GetOp: self._get, PutOp: self._put, SearchOp: self._search, ListNamespacesOp: self._list_namespaces}
        return [run[type(op)](op) for op in ops]

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, ops)

    def _scoped(self, namespace: Namespace) -> Scoped:
        try:
            scope = self._scope(namespace) if callable(self._scope) else self._scope
        except IndexError as error:
            raise ValueError(f"The namespace {namespace} is too short to say whose it is.") from error
        return Scoped(self._client, scope, self._options)

    def _get(self, op: GetOp) -> Item | None:
        scoped = self._scoped(op.namespace)
        with unless_missing():
            source = self._client.source(_source_id(scoped, op.namespace, op.key), **scoped.narrowing)
            return Item(**_item_fields(source))
        return None

    def _put(self, op: PutOp) -> None:
        scoped, now = self._scoped(op.namespace), datetime.now(timezone.utc)
        id = _source_id(scoped, op.namespace, op.key)
        if op.value is None:
            with unless_missing():
                self._client.erase_source(id, **scoped.narrowing)
            return
        value, before = dict(op.value), self._get(GetOp(op.namespace, op.key))
        texts = _words(value) if op.index is None else (t for at in op.index or () for t in get_text_at_path(value, at))
        text = "\n".join(texts).strip()
        self._client.add(
            # A source needs some text.
            text or "-",
            id=id,
            metadata={"value": value, "created_at": before.created_at if before else now, "indexed": bool(text)},
            expires_at=None if op.ttl is None else now + timedelta(minutes=op.ttl),
            # To put a value again after deleting it is deliberate.
            revive=True,
            **scoped.labels,
        )

    def _search(self, op: SearchOp) -> list[SearchItem]:
        scoped, where = self._scoped(op.namespace_prefix), _where(op.filter or {}, "value")
        prefix, end = _source_id(scoped, op.namespace_prefix), op.offset + op.limit
        if not (op.query and op.query.strip()):
            listed = self._client.sources(prefix=prefix, where=where or None, **scoped.narrowing)
            return [SearchItem(**_item_fields(source)) for source in islice(listed, op.offset, end)]
        if end > _MAX_RECALLED:
            raise ValueError(f"With a query, `offset` and `limit` may come to at most {_MAX_RECALLED}.")
        if not (result := scoped.recall(op.query, _SEARCH, source_prefix=prefix, where=where | {"indexed": True})):
            return []
        ids = list(dict.fromkeys(item.source.id for item in result.context.items if item.kind == "fragment"))
        ranked = ids[op.offset : end]
        sources = sorted(self._client.sources(source_ids=ranked, **scoped.narrowing), key=lambda s: ranked.index(s.id))
        return [SearchItem(**_item_fields(source)) for source in sources]

    def _list_namespaces(self, op: ListNamespacesOp) -> list[Namespace]:
        conditions = op.match_conditions or ()
        path = next((tuple(each.path) for each in conditions if each.match_type == "prefix"), ())
        known = path[: path.index("*")] if "*" in path else path
        scoped = self._scoped(known)
        sources = self._client.sources(prefix=_source_id(scoped, known), **scoped.narrowing)
        namespaces = {_namespace_and_key(source.id)[0] for source in sources}
        matching = {each[: op.max_depth] for each in namespaces if all(_matches(each, c) for c in conditions)}
        return sorted(matching)[op.offset : op.offset + op.limit]


def _source_id(scoped: Scoped, namespace: Namespace, key: str | None = None) -> str:
    """`("a", "b")` gives the prefix `a.b.`, and with a key, `a.b..key`."""
    if not all(label and "." not in label for label in namespace) or (key is not None and not namespace):
        raise InvalidNamespaceError(f"The labels of {namespace} must not be empty, or hold a dot.")
    return scoped.source_id("store", "".join(f"{label}." for label in namespace) + ("" if key is None else f".{key}"))


def _namespace_and_key(source_id: str) -> tuple[Namespace, str]:
    labels, _, key = source_id.split("/", 2)[2].partition("..")
    return tuple(labels.split(".")), key


def _item_fields(source: SourceSummary) -> dict[str, Any]:
    namespace, key = _namespace_and_key(source.id)
    stored = {name: source.metadata[name] for name in ("value", "created_at")}
    return {"namespace": namespace, "key": key, "updated_at": source.written_at, **stored}


def _words(value: Any, name: str = "") -> Iterator[str]:
    """A line for each plain value, under the name of its key."""
    if isinstance(value, Mapping):
        for key, child in value.items():
            yield from _words(child, key)
    elif isinstance(value, list | tuple):
        for member in value:
            yield from _words(member, name)
    elif value is not None:
        yield f"{name}: {value}"


def _where(filter: Fields, path: str) -> dict[str, Any]:
    """LangGraph nests a filter as the value is nested, and `where` names each key by its path."""
    where: dict[str, Any] = {}
    for key, asked in filter.items():
        if key.startswith("$"):
            raise ValueError(f"A store's filter has operators only under a key, and `{key}` is not under one.")
        is_nested = isinstance(asked, Mapping) and asked and not any(name.startswith("$") for name in asked)
        where |= _where(asked, f"{path}.{key}") if is_nested else {f"{path}.{key}": asked}
    return where


def _matches(namespace: Namespace, condition: MatchCondition) -> bool:
    size = len(condition.path)
    part = namespace[:size] if condition.match_type == "prefix" else namespace[len(namespace) - size :]
    return len(namespace) >= size and all(
        asked in ("*", label) for asked, label in zip(condition.path, part, strict=True)
    )
