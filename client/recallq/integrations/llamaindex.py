"""A retriever and a memory block for LlamaIndex."""

import asyncio
from typing import Any

from pydantic import ConfigDict, PrivateAttr

from recallq.arguments import Fields
from recallq.client import Client
from recallq.installation import needing_extra
from recallq.integrations._scoped import ScopeArgument, Scoped, metadata_of
from recallq.wire.results import Item, Result

with needing_extra("llamaindex", "recallq's LlamaIndex integration"):
    from llama_index.core.llms import ChatMessage
    from llama_index.core.memory import BaseMemoryBlock
    from llama_index.core.retrievers import BaseRetriever
    from llama_index.core.schema import NodeRelationship, NodeWithScore, QueryBundle, RelatedNodeInfo, TextNode

__all__ = ["RecallqMemoryBlock", "RecallqRetriever"]

_NOT_FOR_THE_MODEL = ["bytes", "lines", "version", "message_id", "kind", "channels", "witness", "status"]
_QUERY_BYTES = 4096
_HISTORY_MESSAGES = 4


class RecallqRetriever(BaseRetriever):
    """Recalls items as nodes, best first and without scores. `options` are a recall's."""

    def __init__(self, client: Client, *, scope: ScopeArgument, options: Fields | None = None, **fields: Any) -> None:
        super().__init__(**fields)
        self._scoped = Scoped(client, scope, options)

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        result = self._scoped.recall(query_bundle.query_str)
        return [NodeWithScore(node=_node(item, result)) for item in result.context.items]

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return await asyncio.to_thread(self._retrieve, query_bundle)


def _node(item: Item, result: Result) -> TextNode:
    return TextNode(
        id_=item.id,
        text=item.text,
        metadata=metadata_of(item, result),
        excluded_llm_metadata_keys=_NOT_FOR_THE_MODEL,
        excluded_embed_metadata_keys=_NOT_FOR_THE_MODEL,
        relationships={NodeRelationship.SOURCE: RelatedNodeInfo(node_id=item.source.id)},
    )


class RecallqMemoryBlock(BaseMemoryBlock[str]):
    """Stores the messages that leave short-term memory, and recalls for the user's newest. `options` are a recall's."""

    # LlamaIndex would ignore a filter that is misspelt or misplaced.
    model_config = ConfigDict(extra="forbid")

    name: str = "recallq"
    _scoped: Scoped = PrivateAttr()

    def __init__(self, client: Client, *, scope: ScopeArgument, options: Fields | None = None, **fields: Any) -> None:
        super().__init__(**fields)
        self._scoped = Scoped(client, scope, options)

    async def _aget(self, messages: list[ChatMessage] | None = None, **block_kwargs: Any) -> str:
        said = [_said(each) for each in messages or () if each.role in ("user", "assistant") and _has_words(each)]
        while said and said[-1]["role"] != "user":
            said.pop()
        if not said:
            return ""
        *history, asked = [each | {"content": _as_query(each["content"])} for each in said[-_HISTORY_MESSAGES - 1 :]]
        result = await asyncio.to_thread(self._scoped.recall, asked["content"], format="text", history=history)
        return (result.text or "") if result.context.items else ""

    async def _aput(self, messages: list[ChatMessage]) -> None:
        if said := [_said(message) for message in messages if _has_words(message)]:
            session = messages[0].additional_kwargs.get("session_id", "default")
            id = self._scoped.source_id("chat", session)
            await asyncio.to_thread(self._scoped.client.append, id, said, **self._scoped.labels)


def _has_words(message: ChatMessage) -> bool:
    return bool((message.content or "").strip())


def _said(message: ChatMessage) -> dict[str, str]:
    return {"role": message.role.value, "content": message.content}


def _as_query(text: str) -> str:
    """A message too long for a query is often something pasted, with the question before or after it."""
    whole, half = text.strip().encode(errors="replace"), _QUERY_BYTES // 2 - 1
    return (whole if len(whole) <= _QUERY_BYTES else whole[:half] + b"\n" + whole[-half:]).decode(errors="ignore")
