"""Offers the tools through the official SDK."""

import os
import signal
from importlib.metadata import version
from typing import Any, Protocol

import anyio
import mcp_types as types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError

from apps.client.home import Home
from apps.client.mcp import owning
from apps.client.mcp.errands import Errands, Reply
from apps.client.mcp.tools import FOR_OWNERS, INSTRUCTIONS, TOOLS, Tool
from apps.signing.keyring import Unusable

_SECONDS_TO_STOP = 3


class Toolbox(Protocol):
    """More tools, from a package above this one."""

    def offered(self) -> dict[str, Tool]: ...
    async def call(self, name: str, given: dict[str, Any]) -> Reply: ...
    def close(self) -> None: ...


def _offered(home: Home) -> dict[str, Tool]:
    try:
        return TOOLS | (FOR_OWNERS if owning.allowed_sites(home) else {})
    except Unusable:
        # Calling it names the damaged file, which a missing tool could not.
        return TOOLS | FOR_OWNERS


def _described(name: str, tool: Tool) -> types.Tool:
    hints = types.ToolAnnotations(read_only_hint=tool.only_reads, destructive_hint=False)
    return types.Tool(name=name, description=tool.description, input_schema=tool.schema, annotations=hints)


def server_for(home: Home, errands: Errands, more: Toolbox) -> Server[Any]:
    async def list_tools(_context: ServerRequestContext[Any], _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_described(*each) for each in (_offered(home) | more.offered()).items()])

    async def call_tool(_context: ServerRequestContext[Any], call: types.CallToolRequestParams) -> types.CallToolResult:
        own, others, given = _offered(home), more.offered(), call.arguments or {}
        if call.name not in own | others:
            raise MCPError(types.INVALID_PARAMS, f"There is no such tool. Use one of {', '.join(own | others)}.")
        reply = await (
            errands.run(call.name, own[call.name], given) if call.name in own else more.call(call.name, given)
        )
        return types.CallToolResult(content=[types.TextContent(text=reply.text)], is_error=reply.is_error)

    return Server(
        "waggle", version=version("waggle"), instructions=INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
    )


def serve(home: Home, more: Toolbox) -> None:
    """Until standard input ends, or a signal comes."""
    errands = Errands(home)
    server = server_for(home, errands, more)

    def on_signals(handler: Any) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, handler)

    def stop(*_signal: object) -> None:
        on_signals(signal.SIG_DFL)
        more.close()
        errands.close(_SECONDS_TO_STOP)
        # A thread is blocked on standard input, and an ordinary exit would wait for it.
        os._exit(0)

    async def listen() -> None:
        async with stdio_server() as (reading, writing), anyio.create_task_group() as tasks:
            tasks.start_soon(errands.keep_tidy)
            await server.run(reading, writing, server.create_initialization_options())
            tasks.cancel_scope.cancel()

    on_signals(stop)
    anyio.run(listen)
    more.close()
    errands.close()
    on_signals(signal.SIG_DFL)
