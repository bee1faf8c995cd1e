"""The `length` tool."""

from agentkit.tools.base import ToolRequest


def run(request: ToolRequest) -> str:
    return str(len(request.input))
