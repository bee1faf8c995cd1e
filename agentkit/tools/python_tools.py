"""Users' own LangChain tools: registered by a program, or in files that the operator names."""

import importlib.util
import json
import os
import sys
import threading
import traceback
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agentkit.errors import InputError, ToolError
from agentkit.presets.prompt import ToolText
from agentkit.presets.schema import BUILT_IN_TOOLS, ToolSpec
from agentkit.tools.base import ToolRequest

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool


@dataclass(frozen=True)
class PythonTool:
    tool: "BaseTool"
    read_only: bool

    def text(self) -> ToolText:
        from langchain_core.tools import render_text_description

        line, description = render_text_description([self.tool]), self.tool.description
        return ToolText(
            line.removeprefix(self.tool.name).removesuffix(f" - {description}"), description
        )

    def parameters(self) -> dict[str, Any]:
        """The JSON schema of its arguments."""
        from langchain_core.utils.function_calling import convert_to_openai_tool

        return dict(convert_to_openai_tool(self.tool)["function"]["parameters"])


_from_programs: dict[str, PythonTool] = {}
_loading = threading.RLock()


def register_tool(tool: "BaseTool", read_only: bool = False) -> None:
    """Lets presets name `tool` in `use`. A read-only tool may be shared and run unasked."""
    entry = _checked(tool, read_only)
    _from_programs[tool.name] = entry


def registered() -> dict[str, PythonTool]:
    found: dict[str, PythonTool] = {}
    with _loading:
        for name in filter(None, os.environ.get("AGENTKIT_TOOLS", "").split(os.pathsep)):
            tools = _load(Path(name).expanduser().resolve())
            for use, entry in tools.items():
                if found.setdefault(use, entry).tool is not entry.tool:
                    raise InputError(f'Two tool files define "{use}". Rename the one in {name}.')
    return found | _from_programs


def available_uses() -> list[str]:
    return [*BUILT_IN_TOOLS, *registered()]


def run(request: ToolRequest) -> str:
    from langsmith import tracing_context
    from pydantic import ValidationError

    tool = registered()[request.spec.use].tool
    arguments = _arguments(tool, request.input)
    # The run's own tracer reports this call; LangChain would report it a second time.
    with tracing_context(enabled=False, parent=False):
        try:
            result = _invoke(tool, arguments)
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
            raise ToolError(f"Invalid input. {'; '.join(faults)}.") from None
    return str(result)


def _invoke(tool: "BaseTool", arguments: str | dict[str, Any]) -> object:
    if getattr(tool, "coroutine", None) and not getattr(tool, "func", None):
        import asyncio

        return asyncio.run(tool.arun(arguments))
    return tool.run(arguments)


def _arguments(tool: "BaseTool", text: str) -> str | dict[str, Any]:
    """A tool of one text argument gets the input untouched, as it does from LangChain."""
    fields = tool.args
    if not fields:
        return {}
    first = next(iter(fields))
    untyped = not fields[first].keys() & {"type", "anyOf", "$ref"}
    if len(fields) == 1 and (untyped or fields[first].get("type") == "string"):
        # LangChain refuses a bare text for a tool whose arguments are a JSON schema.
        return {first: text} if isinstance(tool.args_schema, dict) else text
    try:
        value = json.loads(text.strip().strip("`").removeprefix("json"))
    except (ValueError, RecursionError):
        value = text
    if isinstance(value, dict) and (len(fields) > 1 or first in value):
        return value
    if all("default" in field for name, field in fields.items() if name != first):
        return {first: value if isinstance(value, list | dict) else text}
    raise ToolError(f"The input must be a JSON object with the keys {', '.join(fields)}.")


def _checked(tool: "BaseTool", read_only: bool) -> PythonTool:
    from langchain_core.tools import BaseTool

    if not isinstance(tool, BaseTool):
        raise InputError(f"{tool!r} is not a LangChain tool. Decorate the function with @tool.")
    if tool.name in BUILT_IN_TOOLS:
        raise InputError(
            f'The Python tool "{tool.name}" has the name of a built-in tool. Rename it, as in '
            f'@tool("my_{tool.name}"); a preset can still show it to the model under any name.'
        )
    try:
        ToolSpec(use=tool.name)
    except ValueError:
        raise InputError(
            f'The name of the Python tool "{tool.name}" cannot be used in a preset. '
            "Keep to letters, digits, spaces, _ and -."
        ) from None
    return PythonTool(tool, read_only or (tool.metadata or {}).get("read_only") is True)


@cache
def _load(path: Path) -> dict[str, PythonTool]:
    from langchain_core.tools import BaseTool

    name = f"agentkit_tools_{abs(hash(path))}"
    found = importlib.util.spec_from_file_location(name, path)
    if not (path.is_file() and found and found.loader):
        raise InputError(
            f"{path} is not a Python file, so it cannot hold tools. "
            "Correct the path in AGENTKIT_TOOLS, or wherever it was given, and start again."
        )
    module = sys.modules[name] = importlib.util.module_from_spec(found)
    sys.path.append(str(path.parent))  # So that it can import its neighbours.
    before = len(_from_programs)
    try:
        found.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}," for frame in frames if frame.filename == str(path)]
        raise InputError(
            f"{path}{''.join(lines[-1:])} could not be loaded: {type(error).__name__}: {error}"
        ) from None
    tools = [value for value in vars(module).values() if isinstance(value, BaseTool)]
    if not tools and len(_from_programs) == before:
        raise InputError(f"{path} defines no tool. Decorate a function in it with @tool.")
    return {tool.name: _checked(tool, read_only=False) for tool in tools}
