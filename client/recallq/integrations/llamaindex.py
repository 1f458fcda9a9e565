"""A retriever and a memory for LlamaIndex."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from typing import Any

from pydantic import ConfigDict, Field, PrivateAttr

from recallq.arguments import Fields
from recallq.client import Client
from recallq.installation import needing_extra
from recallq.integrations._scoped import ScopeArgument, Scoped, metadata_of
from recallq.wire.results import Item, Result

with needing_extra("llamaindex", "recallq's LlamaIndex integration"):
    from llama_index.core.llms import ChatMessage
    from llama_index.core.memory import BaseMemoryBlock, InsertMethod, Memory
    from llama_index.core.memory.memory import DEFAULT_TOKEN_LIMIT
    from llama_index.core.retrievers import BaseRetriever
    from llama_index.core.schema import NodeRelationship, NodeWithScore, QueryBundle, RelatedNodeInfo, TextNode
    from llama_index.core.storage.chat_store.base_db import MessageStatus

__all__ = ["RecallqMemory", "RecallqRetriever"]

_NOT_FOR_THE_MODEL = ["bytes", "lines", "version", "message_id", "kind", "channels", "witness", "status"]
_HISTORY_MESSAGES = 4


class RecallqRetriever(BaseRetriever):
    """Recalls items as nodes, best first and without scores. `options` are a recall's."""

    def __init__(self, client: Client, *, scope: ScopeArgument, options: Fields | None = None, **fields: Any) -> None:
        super().__init__(**fields)
        self._scoped = Scoped(client, scope, options)

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        result = self._scoped.recall(query_bundle.query_str)
        return [NodeWithScore(node=_node(item, result)) for item in result.context.items] if result else []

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


class RecallqMemory(Memory):
    """Stores each message as it is put, and recalls for the user's newest. `options` are a recall's.

    It is a whole `Memory` because LlamaIndex hands a memory block only the messages that overflow the chat history.
    """

    # LlamaIndex would ignore a filter that is misspelt or misplaced.
    model_config = ConfigDict(extra="forbid")

    _scoped: Scoped = PrivateAttr()
    _where: Fields | None = PrivateAttr()
    _writer: str = PrivateAttr(default_factory=lambda: secrets.token_hex(8))
    _messages_put: int = PrivateAttr(default=0)

    def __init__(
        self, client: Client, session_id: str, *, scope: ScopeArgument, options: Fields | None = None, **fields: Any
    ) -> None:
        # In the system message, whatever somebody once stored would carry the authority of the program's own prompt.
        usual = {"token_limit": DEFAULT_TOKEN_LIMIT, "insert_method": InsertMethod.USER}
        super().__init__(session_id=session_id, **(usual | fields))
        self._scoped, self._where = Scoped(client, scope, options), (options or {}).get("where")
        self.memory_blocks.append(_RecallBlock(name="recallq", recall=self._recall))

    @property
    def source_id(self) -> str:
        return self._scoped.source_id("chat", self.session_id)

    async def aput(self, message: ChatMessage) -> None:
        await self.aput_messages([message])

    async def aput_messages(self, messages: list[ChatMessage]) -> None:
        await self._store(messages)
        await super().aput_messages(messages)

    async def aset(self, messages: list[ChatMessage]) -> None:
        """An agent that is run on a `chat_history` alone never puts the user's newest message, which ends it."""
        await self._store([last for last in messages[-1:] if last.role == "user"])
        await super().aset(messages)

    async def _store(self, messages: list[ChatMessage]) -> None:
        said = [
            _said(message) | {"metadata": {"writer": self._writer, "number": number}}
            for number, message in enumerate(messages, self._messages_put)
            if _has_words(message)
        ]
        if said:
            await asyncio.to_thread(self._scoped.client.append, self.source_id, said, **self._scoped.labels)
        self._messages_put += len(messages)

    async def _recall(self, messages: list[ChatMessage]) -> str:
        said = [_said(each) for each in messages if each.role in ("user", "assistant") and _has_words(each)]
        while said and said[-1]["role"] != "user":
            said.pop()
        if not said:
            return ""
        *history, asked = said[-_HISTORY_MESSAGES - 1 :]
        # The model reads the chat history anyway, and the question would be its own best match.
        first_in_history = self._messages_put - len(await self.aget_all(MessageStatus.ACTIVE))
        unseen = {"$or": [{"writer": {"$ne": self._writer}}, {"number": {"$lt": first_in_history}}]}
        where = {"$and": [self._where, unseen]} if self._where else unseen
        result = await asyncio.to_thread(
            self._scoped.recall, asked["content"], format="text", history=history, where=where
        )
        return (result.text or "") if result and result.context.items else ""


class _RecallBlock(BaseMemoryBlock[str]):
    recall: Callable[[list[ChatMessage]], Awaitable[str]] = Field(exclude=True, repr=False)

    async def _aget(self, messages: list[ChatMessage] | None = None, **block_kwargs: Any) -> str:
        return await self.recall(messages or [])

    async def _aput(self, messages: list[ChatMessage]) -> None:
        """The messages that overflow the chat history were stored when they were put."""


def _has_words(message: ChatMessage) -> bool:
    return bool((message.content or "").strip())


def _said(message: ChatMessage) -> dict[str, Any]:
    return {"role": message.role.value, "content": message.content}
