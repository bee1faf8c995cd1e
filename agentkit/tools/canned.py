"""The `canned` tool: a table of inputs and results that is part of the preset."""

from agentkit.tools.base import ToolRequest


def run(request: ToolRequest) -> str:
    table = request.spec.table
    if request.input in table:
        return table[request.input]
    wanted = request.input.strip().casefold()
    close = (result for entry, result in table.items() if entry.strip().casefold() == wanted)
    return next(close, request.spec.otherwise)
