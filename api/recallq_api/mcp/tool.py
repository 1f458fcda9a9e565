"""What a tool is. Any module in `tools` adds its own with `@tool`."""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar, cast, get_type_hints

from mcp import types
from pydantic import BaseModel, ConfigDict
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from recallq import AsyncClient
from recallq.arguments import Narrowing
from recallq.wire.base import Id, Request
from recallq_api.mcp.address import Address
from recallq_shared.access import scopes
from recallq_shared.problems import ProblemError


class Arguments(Request):
    """The docstring of each field is what the model reads about it."""


class ScopedArguments(Arguments):
    user_id: Id | None = None
    """Narrow the call to this user."""
    agent_id: Id | None = None
    """Narrow the call to this agent."""
    session_id: Id | None = None
    """Narrow the call to this session."""


class Output(BaseModel):
    """A field that is None is left out."""

    model_config = ConfigDict(use_attribute_docstrings=True)


@dataclass(frozen=True, slots=True)
class Link:
    """The connection that a tool is called on."""

    client: AsyncClient
    address: Address

    async def scope(self, arguments: Arguments, *, all_projects: bool = False) -> Narrowing:
        """The connection's scope and its operation's, narrowed by the arguments. Every call must be held to it."""
        held = scopes.named(self.address)
        if all_projects:
            held.pop("project", None)
        if self.address.operation:
            operation = await self.client.operation(self.address.operation)
            if operation.actor != (await self.client.whoami()).id:
                raise ProblemError(403, "forbidden", "This connection's operation was begun by another token.")
            held = scopes.narrow(scopes.named(operation.scope), held, by="operation")
        asked = {name: value for name in scopes.SINGLE + scopes.LISTS if (value := getattr(arguments, name, None))}
        return cast(Narrowing, scopes.narrow(held, asked, by="connection"))


class _PlainSchema(GenerateJsonSchema):
    """Without titles and nulls: they cost a model's tokens, and some hosts refuse `anyOf`."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def field_is_required(self, field: Any, total: bool) -> bool:
        return field["schema"]["type"] != "nullable" and super().field_is_required(field, total)

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        described = super().default_schema(schema)
        return {name: value for name, value in described.items() if (name, value) != ("default", None)}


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
            description=inspect.getdoc(run),
            input_schema=hints["arguments"].model_json_schema(schema_generator=_PlainSchema),
            output_schema=hints["return"].model_json_schema(schema_generator=_PlainSchema, mode="serialization"),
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
