"""A preset's tools as functions, for a model's own tool calling."""

import json
import re
from collections.abc import Sequence
from typing import Any

from agentkit.presets.schema import BUILT_IN_TOOLS, ToolSpec
from agentkit.tools import python_tools

_LONGEST_NAME = 64
_ARGUMENT_NAMES = {
    "calculator": "expression",
    "llm-math": "question",
    "reverse": "text",
    "length": "text",
}


class Functions:
    def __init__(self, specs: Sequence[ToolSpec]) -> None:
        self._specs: dict[str, ToolSpec] = {}
        # A name that is valid as it stands is never given to another tool.
        taken = {spec.name for spec in specs}
        for spec in specs:
            name = stem = re.sub(r"[^A-Za-z0-9_-]+", "_", spec.name)[:_LONGEST_NAME]
            count = 1
            while name != spec.name and name in taken:
                count += 1
                name = f"{stem[: _LONGEST_NAME - 4]}_{count}"
            taken.add(name)
            self._specs[name] = spec
        self.schemas = tuple(_schema(name, spec) for name, spec in self._specs.items())
        self._fields = {
            name: schema["function"]["parameters"].get("properties", {})
            for name, schema in zip(self._specs, self.schemas, strict=True)
        }

    def read_call(self, name: str, arguments: str) -> tuple[str, str]:
        tool = self._specs[name].name if name in self._specs else name
        try:
            value = json.loads(arguments)
        except (ValueError, RecursionError):
            return tool, arguments
        if len(self._fields.get(name, ())) > 1:
            return tool, arguments
        if isinstance(value, dict) and len(value) == 1:
            (value,) = value.values()
            return tool, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        return tool, value if isinstance(value, str) else arguments


def _schema(name: str, spec: ToolSpec) -> dict[str, Any]:
    argument = _ARGUMENT_NAMES.get(spec.use, "query")
    description = spec.description
    parameters: dict[str, Any] = {
        "type": "object",
        "properties": {argument: {"type": "string"}},
        "required": [argument],
    }
    if spec.use not in BUILT_IN_TOOLS and (own := python_tools.registered().get(spec.use)):
        parameters = own.parameters()
        description = own.tool.description if description is None else description
    function = {"name": name, "description": description or "", "parameters": parameters}
    return {"type": "function", "function": function}
