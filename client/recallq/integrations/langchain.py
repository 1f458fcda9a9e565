"""A retriever and a chat history for LangChain."""

import asyncio
from collections.abc import Sequence
from typing import Any

from pydantic import ConfigDict, PrivateAttr

from recallq.arguments import Fields
from recallq.client import Client
from recallq.installation import needing_extra
from recallq.integrations._conversation import Conversation
from recallq.integrations._scoped import ScopeArgument, Scoped, metadata_of

with needing_extra("langchain", "recallq's LangChain integration"):
    from langchain_core.chat_history import BaseChatMessageHistory
    from langchain_core.documents import Document
    from langchain_core.messages import BaseMessage, convert_to_messages, message_to_dict, messages_from_dict
    from langchain_core.retrievers import BaseRetriever

__all__ = ["RecallqChatMessageHistory", "RecallqRetriever"]

_ROLES = {"human": "user", "ai": "assistant", "AIMessageChunk": "assistant", "function": "tool"}


class RecallqRetriever(BaseRetriever):
    """Recalls up to `k` items as documents. `options` are a recall's, and `invoke` takes them, and `k`, as keywords."""

    # LangChain would ignore a filter that is misspelt or misplaced.
    model_config = ConfigDict(extra="forbid")

    k: int | None = None
    _scoped: Scoped = PrivateAttr()

    def __init__(self, client: Client, *, scope: ScopeArgument, options: Fields | None = None, **fields: Any) -> None:
        super().__init__(**fields)
        self._scoped = Scoped(client, scope, options)

    def _get_relevant_documents(self, query: str, *, run_manager: object, **options: Any) -> list[Document]:
        options.pop("verbose", None)
        if (k := options.pop("k", self.k)) is not None:
            options.setdefault("limit", k)
        if not (result := self._scoped.recall(query, **options)):
            return []
        return [Document(item.text, id=item.id, metadata=metadata_of(item, result)) for item in result.context.items]

    async def _aget_relevant_documents(self, query: str, *, run_manager: object, **options: Any) -> list[Document]:
        return await asyncio.to_thread(self._get_relevant_documents, query, run_manager=run_manager, **options)


class RecallqChatMessageHistory(BaseChatMessageHistory):
    """One session's messages, which can also be recalled. With `wait=False`, adding does not wait for the index."""

    def __init__(
        self, client: Client, session_id: str, *, scope: ScopeArgument, for_all: Sequence[str] = (), wait: bool = True
    ) -> None:
        self._conversation = Conversation(Scoped(client, scope, {"for_all": for_all}), session_id, wait=wait)
        self.session_id, self.source_id = session_id, self._conversation.id

    @property
    def messages(self) -> list[BaseMessage]:
        stored = self._conversation.read()
        return [(messages_from_dict if "data" in each else convert_to_messages)([each])[0] for each in stored]

    def add_messages(self, messages: Sequence[BaseMessage]) -> None:
        self._conversation.add((_said(message), _as_json(message)) for message in messages)

    def clear(self) -> None:
        """Erases the conversation."""
        self._conversation.clear()


def _said(message: BaseMessage) -> Fields:
    role = getattr(message, "role", None) or _ROLES.get(message.type, message.type)
    said = {"role": role, "content": str(message.text), "tool_calls": getattr(message, "tool_calls", None)}
    return said if role == "tool" else said | {"name": message.name}


def _as_json(message: BaseMessage) -> Any:
    return message_to_dict(message) | {"data": message.model_dump(mode="json")}
