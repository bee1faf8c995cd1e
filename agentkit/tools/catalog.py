"""What is known of each kind of tool without loading its code."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module

from agentkit.errors import InputError
from agentkit.presets.schema import ToolSpec
from agentkit.tools import python_tools
from agentkit.tools.base import Effects, ToolRequest

Runner = Callable[[ToolRequest], str]


@dataclass(frozen=True)
class Kind:
    module: str
    """The module in this package whose `run` does the work."""
    effects: Effects = "none"
    instant: bool = False
    """Pure and quick: needs no thread, and gives every variant the same result unaided."""
    shareable: bool = True
    key: str | None = None
    """The name of the key that it needs."""
    settings: tuple[object, ...] = ()
    """Whatever shapes a result, besides the input."""
    prepares: bool = False
    """The module has a `prepare`, for first-use work that the tool's timeout does not cover."""
    direct: bool = False
    """LangChain's `return_direct`."""


_FIXED = {
    **{
        use: Kind(use, instant=True, shareable=False)
        for use in ("calculator", "reverse", "length", "canned")
    },
    "llm-math": Kind("llm_math", "paid", shareable=False),
}
_SEARCH_KEYS = {"serpapi": "SERPAPI_API_KEY", "tavily": "TAVILY_API_KEY", "wikipedia": None}


def kind_of(spec: ToolSpec) -> Kind:
    """Raises InputError for an unknown `use` or a missing collection."""
    if spec.use in _FIXED:
        return _FIXED[spec.use]
    if spec.use in _SEARCH_KEYS:
        key = _SEARCH_KEYS[spec.use]
        return Kind(spec.use, "paid" if key else "none", key=key, settings=(spec.results,))
    if spec.use == "documents":
        from agentkit.tools.documents import storage

        collection = storage.describe(spec.collection)
        paid = collection.embeddings == "openai"
        return Kind(
            "documents.tool",
            "paid" if paid else "none",
            key="OPENAI_API_KEY" if paid else None,
            settings=(spec.results, collection.name, collection.revision),
            prepares=True,
        )
    if registered := python_tools.registered().get(spec.use):
        read_only = registered.read_only
        return Kind(
            "python_tools",
            "none" if read_only else "side-effects",
            shareable=read_only,
            direct=registered.tool.return_direct,
        )
    raise InputError(
        f'The tool "{spec.name}" uses "{spec.use}", which is not known here. '
        f"Choose one of {', '.join(python_tools.available_uses())}, "
        "or start again with AGENTKIT_TOOLS set to the Python file that defines it."
    )


@cache
def entry_point(module: str, function: str) -> Runner:
    found: Runner = getattr(import_module(f"agentkit.tools.{module}"), function)
    return found


def result_key(spec: ToolSpec, kind: Kind, text: str) -> str:
    """Recordings are stored under it, so its recipe must not change."""
    call = json.dumps([kind.settings, text])
    return f"{spec.use}:{hashlib.sha256(call.encode()).hexdigest()}"
