"""What a tool is. Any module in `tools` adds its own with `@tool`."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal, Self, TypeVar, get_type_hints

from mcp import types
from pydantic import BaseModel, PrivateAttr

from recallq.wire.base import Id, Request
from recallq_api.mcp import schemas
from recallq_api.mcp.link import Link


class Arguments(Request):
    """A model reads each field's docstring on every turn, so give one only where the name does not say enough."""


class ScopedArguments(Arguments):
    agent_id: Id | None = None
    session_id: Id | None = None


class Output(BaseModel):
    """A field that is None is left out."""

    _text: str | None = PrivateAttr(default=None)

    def with_text(self, text: str | None) -> Self:
        """Give the model this to read. Without it, the model reads the fields as JSON."""
        self._text = text
        return self

    def text_for_the_model(self) -> str | None:
        return self._text


@dataclass(frozen=True, slots=True)
class Tool:
    listed: types.Tool
    arguments: type[Arguments]
    run: Callable[[Link, Any], Awaitable[BaseModel]]


TOOLS: dict[str, Tool] = {}
Run = TypeVar("Run", bound=Callable[[Link, Any], Awaitable[BaseModel]])


def tool(title: str, effect: Literal["reads", "adds", "destroys"], *, idempotent: bool = True) -> Callable[[Run], Run]:
    """Offer `async def name(link, arguments) -> output`. Its docstring tells a model when to use it."""

    def register(run: Run) -> Run:
        hints = get_type_hints(run)
        listed = types.Tool(
            name=run.__name__,
            title=title,
            description=" ".join((run.__doc__ or "").split()),
            input_schema=schemas.input_schema(hints["arguments"]),
            output_schema=schemas.output_schema(hints["return"]),
            annotations=types.ToolAnnotations(
                read_only_hint=effect == "reads",
                destructive_hint=effect == "destroys",
                idempotent_hint=idempotent,
                open_world_hint=False,
            ),
        )
        TOOLS[listed.name] = Tool(listed, hints["arguments"], run)
        return run

    return register
