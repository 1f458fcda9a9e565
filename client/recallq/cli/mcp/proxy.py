"""An MCP server on stdio that passes each call to the service's /mcp, so that the tools are defined once."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from pydantic import BaseModel

from recallq.client import AsyncClient
from recallq.connection import Connection
from recallq.errors import RecallqError
from recallq.exchange import M
from recallq.installation import installed_version

PROTOCOL = "2025-11-25"
"""The protocol version used with the service. The host negotiates its own with this process."""


Context = ServerRequestContext[Any, Any]


def _host(context: Context) -> str:
    """The host's name, by which the service knows what form of result it shows to its model."""
    greeting = context.session.client_params
    return quote(greeting.client_info.name[:100]) if greeting else "recallq-mcp"


class _Answer(BaseModel):
    result: dict[str, Any] | None = None
    error: types.ErrorData | None = None


@dataclass(frozen=True)
class _Service:
    """It keeps no session, so each call stands alone, and its restart does not end the host's connection."""

    client: AsyncClient
    address: Mapping[str, Any]

    async def ask(self, method: str, params: Mapping[str, Any], result: type[M], host: str = "recallq-mcp") -> M:
        headers = {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": PROTOCOL}
        answer = await self.client._call(
            "POST",
            "/mcp",
            _Answer,
            body={"jsonrpc": "2.0", "id": 1, "method": method, "params": params},
            params=self.address,
            headers=headers | {"User-Agent": host},
        )
        if answer.error:
            raise MCPError(answer.error.code, answer.error.message)
        return result.model_validate(answer.result)

    async def list_tools(self, context: Context, params: object) -> types.ListToolsResult:
        try:
            return await self.ask("tools/list", {}, types.ListToolsResult, _host(context))
        except RecallqError as error:
            raise MCPError(types.INTERNAL_ERROR, str(error)) from error

    async def call_tool(self, context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            call = {"name": params.name, "arguments": params.arguments or {}}
            return await self.ask("tools/call", call, types.CallToolResult, _host(context))
        except RecallqError as error:
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)


async def relay(connection: Connection, address: Mapping[str, Any]) -> None:
    """Serve until the host closes standard input. A wrong URL, token or scope fails at once."""
    async with AsyncClient(connection.url, connection.token, retries=4) as client:
        service = _Service(client, address)
        proxy = {"name": "recallq mcp", "version": installed_version()}
        greeting = {"protocolVersion": PROTOCOL, "capabilities": {}, "clientInfo": proxy}
        hello = await service.ask("initialize", greeting, types.InitializeResult)
        server: Server[Any] = Server(
            hello.server_info.name,
            version=hello.server_info.version,
            instructions=hello.instructions,
            on_list_tools=service.list_tools,
            on_call_tool=service.call_tool,
        )
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())
