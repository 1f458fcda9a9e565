"""A session for the OpenAI Agents SDK."""

import asyncio
from collections.abc import Sequence
from typing import Any

from pydantic_core import to_jsonable_python

from recallq.arguments import Fields
from recallq.client import Client
from recallq.installation import needing_extra
from recallq.integrations._conversation import Conversation
from recallq.integrations._scoped import ScopeArgument, Scoped

with needing_extra("openai-agents", "recallq's session for the OpenAI Agents SDK"):
    from agents import SessionSettings, TResponseInputItem
    from agents.memory import SessionABC

__all__ = ["RecallqSession"]


class RecallqSession(SessionABC):
    """One session's items, which can also be recalled. With `wait=False`, adding does not wait for the index."""

    def __init__(
        self,
        client: Client,
        session_id: str,
        *,
        scope: ScopeArgument,
        for_all: Sequence[str] = (),
        wait: bool = True,
        session_settings: SessionSettings | None = None,
    ) -> None:
        self._conversation = Conversation(Scoped(client, scope, {"for_all": for_all}), session_id, wait=wait)
        self.session_id, self.source_id = session_id, self._conversation.id
        self.session_settings = session_settings or SessionSettings()

    async def get_items(self, limit: int | None = None) -> list[TResponseInputItem]:
        """The newest `limit` items, oldest first."""
        items = await asyncio.to_thread(self._conversation.read)
        limit = self.session_settings.limit if limit is None else limit
        return items if limit is None else items[max(len(items) - limit, 0) :]

    async def add_items(self, items: list[TResponseInputItem]) -> None:
        await asyncio.to_thread(self._conversation.add, [(_said(item), item) for item in to_jsonable_python(items)])

    async def pop_item(self) -> TResponseInputItem | None:
        """Erases the newest item, and returns it."""
        return await asyncio.to_thread(self._conversation.pop)

    async def clear_session(self) -> None:
        """Erases the conversation."""
        await asyncio.to_thread(self._conversation.clear)


def _said(item: dict[str, Any]) -> Fields:
    """Without the item's `id`, which the SDK makes the same for every item of a model that is not OpenAI's."""
    if "content" in item and "role" in item:
        return {"role": item["role"], "content": item["content"]}
    # An item with no type is a reference to another.
    return item | {"id": None, "type": item.get("type") or "item_reference"}
