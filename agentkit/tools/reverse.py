"""The `reverse` tool."""

from agentkit.tools.base import ToolRequest


def run(request: ToolRequest) -> str:
    return request.input[::-1]
