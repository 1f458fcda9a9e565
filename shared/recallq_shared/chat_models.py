"""The chat models that a brain may use for extraction. The fleet's operator lists them in RECALLQ_CHAT_MODELS."""

import os
from functools import cache
from typing import Literal

from pydantic import ConfigDict, Field, JsonValue

from recallq_shared.listings import Service, parse_listing

VARIABLE = "RECALLQ_CHAT_MODELS"


class ChatEndpoint(Service):
    """A model behind an endpoint like OpenAI's `/chat/completions`."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str = ""
    model: str
    response_format: Literal["json_schema", "json_object", "text"] = "json_schema"
    parameters: dict[str, JsonValue] | None = None
    """Further members of each request, in place of the usual ones."""
    batch_bytes: int = Field(default=12_000, ge=1000, le=1_000_000)
    """How much text of new messages one call reads."""
    concurrency: int = Field(default=4, ge=1, le=64)
    """How many calls one brain may have under way."""
    timeout_seconds: float = Field(default=120, gt=0, le=3600)


def parse_chat_models(listed: str) -> dict[str, ChatEndpoint]:
    return parse_listing(listed, ChatEndpoint, VARIABLE, "docs/models.md")


@cache
def listed_chat_models() -> dict[str, ChatEndpoint]:
    return parse_chat_models(os.environ.get(VARIABLE, ""))
